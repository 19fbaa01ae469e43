#include "notebooks-export/results/features.h"

#include "inliner/plan/features.h"
#include "notebooks-export/results/run.h"
#include "sim/analysis/frames.h"
#include "sim/estimator.h"

static GArray *make_columns(void)
{
    static const struct column names[] = {
        {.key = "module"}, {.key = "caller"}, {.key = "callee"}, {.key = "context"}};
    static const struct column outcomes[] = {
        {.key = "inlined"}, {.key = "reason"}, {.key = "cleanup_inlined"}};
    static const struct column endings[] = {
        {.key = "file"}, {.key = "outcome"}, {.key = "outcome_step"}, {.key = "outcome_reason"}};
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(struct column));
    g_array_append_vals(columns, names, G_N_ELEMENTS(names));
    for (int i = 0; i < FEATURE_COUNT; i++) {
        /* The released columns keep their places. */
        if (i == INLINESIM_LOOP_DEPTH)
            g_array_append_vals(columns, outcomes, G_N_ELEMENTS(outcomes));
        g_array_append_vals(columns, &(struct column){.key = feature_names[i]}, 1);
    }
    return g_array_append_vals(columns, endings, G_N_ELEMENTS(endings));
}

static void add_outcome(json_t *row, const struct listed_decision *listed)
{
    const struct outcome *call = listed->call;
    const struct decision *last = call ? outcome_last_decision(call) : NULL;
    enum lto_step step =
        call && call->inliner != BY_NEITHER ? call->step : (last ? last : &listed->decision)->step;
    json_object_update_new(
        row,
        json_pack("{si si ss ss ss}", "inlined", listed->decision.inlined, "cleanup_inlined",
                  call && call->inliner == BY_CGSCC, "outcome",
                  inliner_word(call ? call->inliner : BY_NEITHER), "outcome_step", lto_step_word(step),
                  "outcome_reason", reason_name(call ? outcome_last_reason(call) : listed->decision.reason)));
}

void features_csv(GString *out, const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    g_autoptr(GArray) columns = make_columns();
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_autofree struct function_features *functions = function_features_of(plan->graph);
    const struct estimator estimator = estimator_of(runner);
    const struct feature_source source = {plan, functions, &estimator};
    table_csv_header(out, ELEMENTS(columns, struct column));
    for (guint i = 0; i < outcomes->planned_decisions; i++) {
        const struct listed_decision *listed = outcomes_decision(outcomes, i);
        const struct decision *decision = &listed->decision;
        json_auto_t *row = result_decision(listed);
        for (unsigned f = 0; f < FEATURE_COUNT; f++)
            json_object_set_new(row, feature_names[f], json_figure(feature_value(&source, decision, f)));
        add_outcome(row, listed);
        table_csv_row(out, ELEMENTS(columns, struct column), row);
    }
}
