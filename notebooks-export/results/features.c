#include "notebooks-export/features_csv.h"

#include "inliner/plan/features.h"
#include "notebooks-export/results/run.h"
#include "sim/analysis/frames.h"

static GArray *make_columns(void)
{
    static const struct column names[] = {
        {.key = "module"}, {.key = "caller"}, {.key = "callee"}, {.key = "context"}};
    static const struct column outcomes[] = {
        {.key = "inlined"}, {.key = "reason"}, {.key = "cleanup_inlined"}};
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(struct column));
    g_array_append_vals(columns, names, G_N_ELEMENTS(names));
    for (int i = 0; i < FEATURE_COUNT; i++)
        g_array_append_vals(columns, &(struct column){.key = feature_names[i]}, 1);
    return g_array_append_vals(columns, outcomes, G_N_ELEMENTS(outcomes));
}

static GBytes *key_of(uint32_t site, uint32_t callee)
{
    const uint32_t key[] = {site, callee};
    return g_bytes_new(key, sizeof key);
}

static GHashTable *taken_by_cleanup(const struct cleanup *cleanup)
{
    GHashTable *taken =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint i = 0; i < cleanup->decisions->len; i++) {
        const struct late_decision *late = &ELEMENTS(cleanup->decisions, struct late_decision)[i];
        if (late->inlined && !late->exposed)
            g_hash_table_add(taken, key_of(late->site, late->callee));
    }
    return taken;
}

void features_csv(GString *out, const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    g_autoptr(GArray) columns = make_columns();
    g_autoptr(GArray) decisions = decisions_list(plan);
    g_autoptr(GHashTable) taken = taken_by_cleanup(runner->cleanup);
    g_autofree struct function_features *functions = function_features_of(plan->graph);
    table_csv_header(out, ELEMENTS(columns, struct column));
    for (guint i = 0; i < decisions->len; i++) {
        const struct decision *decision = &ELEMENTS(decisions, struct decision)[i];
        json_auto_t *row = result_decision(plan, decision, "policy");
        g_autoptr(GBytes) key = key_of(decision->site, decision->callee);
        for (unsigned f = 0; f < FEATURE_COUNT; f++)
            json_object_set_new(row, feature_names[f],
                                json_figure(feature_value(plan, functions, decision, f)));
        json_object_set_new(row, "inlined", json_integer(decision->inlined));
        json_object_set_new(row, "cleanup_inlined", json_integer(g_hash_table_contains(taken, key)));
        table_csv_row(out, ELEMENTS(columns, struct column), row);
    }
}
