#include "notebooks-export/sweep/sweep.h"

static void add_column(ColumnArray *columns, const char *key, const char *title, enum cell_style style)
{
    struct column column = {.key = key, .title = title, .style = style};
    array_push(columns, column);
}

ColumnArray *sweep_key_columns(const struct sweep *sweep)
{
    ColumnArray *columns = array_new(ColumnArray);
    if (sweep->bases->len > 1)
        add_column(columns, "policy", "policy", CELL_TEXT);
    for (unsigned axis = 0; axis < sweep->axes->len; axis++) {
        const char *key = sweep_axis(sweep, axis)->param->name;
        add_column(columns, key, key, CELL_NUMBER);
    }
    return columns;
}

json_t *sweep_policy_value(const struct sweep *sweep, size_t point)
{
    return json_text(setting_name(&sweep->bases->at[sweep_base(sweep, point)]));
}

json_t *sweep_axis_value(const struct sweep *sweep, size_t point, unsigned axis)
{
    const struct param *param = sweep_axis(sweep, axis)->param;
    double value = sweep_value(sweep, point, axis);
    g_autofree char *word = isnan(value) || param->kind == PARAM_WORD ? param_format(param, value) : NULL;
    return word ? json_text(word) : json_figure(value);
}

json_t *sweep_varied_values(const struct sweep *sweep, size_t point)
{
    json_t *object = json_object();
    if (sweep->bases->len > 1)
        json_object_set_new(object, "policy", sweep_policy_value(sweep, point));
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        json_object_set_new(object, sweep_axis(sweep, axis)->param->name,
                            sweep_axis_value(sweep, point, axis));
    return object;
}

static json_t *flat_row(const struct sweep *sweep, size_t point)
{
    json_t *row = sweep_varied_values(sweep, point);
    json_object_update_new(row, result_figures(&sweep->totals[point]));
    return row;
}

bool *sweep_frontier_marks(const struct sweep *sweep)
{
    g_autoptr(SizeArray) frontier = frontier_of(sweep->totals, sweep->done, sweep->count);
    bool *marks = g_new0(bool, sweep->count);
    for (guint i = 0; i < frontier->len; i++)
        marks[frontier->at[i]] = true;
    return marks;
}

static size_t count_better(const struct sweep *sweep, const struct totals *usual)
{
    double speedup = round_to_digits(usual->speedup, SWEEP_DIGITS);
    size_t count = 0;
    for (size_t point = 0; point < sweep->count; point++) {
        const struct totals *totals = &sweep->totals[point];
        count += sweep->done[point] && totals->text_bytes <= usual->text_bytes &&
                 totals->speedup >= speedup &&
                 (totals->text_bytes < usual->text_bytes || totals->speedup > speedup);
    }
    return count;
}

json_t *sweep_influence_rows(const struct sweep *sweep)
{
    g_autoptr(InfluenceArray) list = sweep_influences(sweep);
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct influence *each = &list->at[i];
        json_array_append_new(
            rows, json_pack("{ss so so so so}", "key", each->key, "size_share", json_figure(each->size_share),
                            "speed_share", json_figure(each->speed_share), "size_spread",
                            json_figure(each->size_spread), "speed_spread", json_figure(each->speed_spread)));
    }
    return rows;
}

json_t *sweep_json(const struct sweep *sweep, const struct runner *usual)
{
    g_autofree bool *frontier = sweep_frontier_marks(sweep);
    json_t *points = json_array();
    for (size_t point = 0; point < sweep->count; point++) {
        if (!sweep->done[point])
            continue;
        struct setting setting = sweep_setting(sweep, point);
        g_autofree char *spec = setting_spec(&setting);
        json_array_append_new(points, json_pack("{sI so so sb so}", "point", (json_int_t)point + 1, "policy",
                                                json_text(spec), "values", sweep_varied_values(sweep, point),
                                                "frontier", frontier[point], "summary",
                                                result_summary(&sweep->totals[point])));
    }
    json_t *object = result_header(usual->testbed, "sweep");
    json_object_update_new(object, json_pack("{s{sb so} so so}", "default", "frontier",
                                             !count_better(sweep, &usual->totals), "summary",
                                             result_summary(&usual->totals), "influence",
                                             sweep_influence_rows(sweep), "points", points));
    return object;
}

static int by_bytes(const void *a, const void *b, void *data)
{
    const struct totals *totals = data;
    return COMPARE(totals[*(const size_t *)a].text_bytes, totals[*(const size_t *)b].text_bytes);
}

/* Smallest first, with LLVM's default in its place among them. */
static json_t *text_rows(const struct sweep *sweep, const struct totals *usual, bool all)
{
    g_autofree bool *frontier = sweep_frontier_marks(sweep);
    g_autoptr(SizeArray) shown = array_new(SizeArray);
    for (size_t point = 0; point < sweep->count; point++)
        if (all ? sweep->done[point] : frontier[point])
            array_push(shown, point);
    array_sort_with_data(shown, by_bytes, sweep->totals);
    json_t *rows = json_array();
    size_t smaller = 0;
    for (guint i = 0; i < shown->len; i++) {
        size_t point = shown->at[i];
        json_t *row = flat_row(sweep, point);
        json_object_set_new(row, "mark", json_string(frontier[point] ? "frontier" : ""));
        json_array_append_new(rows, row);
        smaller += sweep->totals[point].text_bytes < usual->text_bytes;
    }
    json_t *row = result_figures(usual);
    json_object_set_new(row, "mark", json_string("LLVM's default"));
    json_array_insert_new(rows, smaller, row);
    return rows;
}

void sweep_influence_text(GString *out, const struct sweep *sweep, struct display display)
{
    static const struct column columns[] = {
        {"key", "parameter", CELL_TEXT},          {"size_spread", "moves size by", CELL_SHARE},
        {"speed_spread", "speed by", CELL_SHARE}, {"size_share", "explains of size", CELL_SHARE},
        {"speed_share", "of speed", CELL_SHARE},  {0}};
    json_auto_t *rows = sweep_influence_rows(sweep);
    g_string_append(out, "\nWhat matters most, each averaged over the others:\n");
    table_text(out, columns, rows, display);
}

void sweep_text(GString *out, const struct sweep *sweep, const struct runner *usual, struct display display)
{
    size_t done = 0;
    for (size_t point = 0; point < sweep->count; point++)
        done += sweep->done[point];
    result_describe_inputs(out, usual->testbed);
    g_string_append_printf(out, "\nPoints: %zu. ", done);
    if (program_is_guessed(usual->testbed->program))
        g_string_append(out, "Their sizes are guesses, which cannot show that one is better than another.\n");
    else
        g_string_append_printf(out, "Better than LLVM's default in size or speed, and no worse: %zu.\n",
                               count_better(sweep, &usual->totals));
    g_string_append(out,
                    done > SMALL_SWEEP ? "This is the frontier; --format csv gives every point.\n\n" : "\n");
    g_autoptr(ColumnArray) columns = sweep_key_columns(sweep);
    add_column(columns, "inlined", "inlined", CELL_COUNT);
    add_column(columns, "text_bytes", ".text", CELL_COUNT);
    add_column(columns, "bloat", "bloat", CELL_CHANGE);
    add_column(columns, "speedup", "speed-up", CELL_RATIO);
    add_column(columns, "mark", "", CELL_TEXT);
    json_auto_t *rows = text_rows(sweep, &usual->totals, done <= SMALL_SWEEP);
    table_text(out, array_terminated(columns), rows, display);
    sweep_influence_text(out, sweep, display);
    g_string_append(out, "\n.text, bloat and speed-up are estimates, against a build without a profile.\n");
}
