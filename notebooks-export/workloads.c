#include "notebooks-export/workloads.h"

static const char *const changes[] = {
    [COST_INSTRUCTIONS] = "instructions_change", [COST_TIME] = "time_change"};

json_t *workload_estimates_json(const struct workload_scorer *scorer, const struct runner *runner,
                                bool profiled)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < scorer->workloads->len; i++) {
        const struct named_workload *workload = &scorer->workloads->at[i];
        json_t *each = json_pack("{ss so}", "name", workload->name, "weight", json_figure(workload->weight));
        for (enum cost cost = 0; cost < COSTS; cost++)
            json_object_set_new(each, changes[cost],
                                json_figure(workload_change(scorer, i, runner, profiled, cost)));
        json_array_append_new(list, each);
    }
    return list;
}

/* Gives the key, which lasts as long as the row. */
static const char *flatten(json_t *row, const json_t *workload, const char *figure)
{
    g_autofree char *key = g_strconcat(figure, "_", text_in(workload, "name"), NULL);
    json_object_set(row, key, json_object_get(workload, figure));
    return json_object_iter_key(json_object_iter_at(row, key));
}

static void add_columns(ColumnArray *columns, json_t *rows, const char *figure)
{
    for (size_t r = 0; r < json_array_size(rows); r++) {
        json_t *row = json_array_get(rows, r);
        const json_t *workloads = json_object_get(row, "workloads");
        for (size_t i = 0; i < json_array_size(workloads); i++) {
            const json_t *workload = json_array_get(workloads, i);
            const char *key = flatten(row, workload, figure);
            if (!r && key)
                array_push(columns, (struct column){key, text_in(workload, "name"), CELL_CHANGE});
        }
    }
}

void workloads_text(GString *out, const char *title, const json_t *rows, const char *label,
                    const char *figure, struct display display)
{
    json_auto_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_array_size(json_object_get(json_array_get(rows, i), "workloads")))
            json_array_append_new(shown, json_copy(json_array_get(rows, i)));
    if (!json_array_size(shown))
        return;
    g_autoptr(ColumnArray) columns =
        array_push(array_new(ColumnArray), (struct column){label, label, CELL_TEXT});
    add_columns(columns, shown, figure);
    g_string_append_printf(out, "\n%s\n", title);
    table_text(out, array_terminated(columns), shown, display);
}

void workloads_add_columns(ColumnArray *columns, json_t *rows)
{
    for (enum cost cost = 0; cost < COSTS; cost++)
        add_columns(columns, rows, changes[cost]);
}
