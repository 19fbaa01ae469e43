/* One run as text, CSV or remarks. */
#include "notebooks-export/results/run.h"

#include "notebooks-export/stack/stack.h"

#include <inttypes.h>

void result_csv(GString *out, const struct runner *runner)
{
    static const struct column columns[] = {
        {.key = "stage"},  {.key = "caller"}, {.key = "callee"},   {.key = "context"},   {.key = "inlined"},
        {.key = "reason"}, {.key = "count"},  {.key = "cost"},     {.key = "threshold"}, {.key = "size"},
        {.key = "limit"},  {.key = "depth"},  {.key = "indirect"}, {.key = "module"},    {.key = "file"},
        {.key = "line"},   {.key = "column"}, {.key = "step"},     {.key = "cause"},     {0}};
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    static const enum inliner inliners[] = {BY_POLICY, BY_CGSCC};
    table_csv_header(out, columns);
    json_t *row = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(inliners); i++)
        for (guint next = 0; (row = result_next_decision(outcomes, inliners[i], &next)); json_decref(row))
            table_csv_row(out, columns, row);
}

static void append_cost(GString *out, const struct decision *decision)
{
    if (decision->reason == REASON_ALWAYS || decision->reason == REASON_MARKED)
        g_string_append_printf(out, " with (cost=always): %s",
                               decision->reason == REASON_MARKED ? "preinliner" : "always inline attribute");
    else if (decision->cost != NO_FIGURE && decision->threshold != NO_FIGURE)
        g_string_append_printf(out, " with (cost=%" PRId64 ", threshold=%" PRId64 ")", decision->cost,
                               decision->threshold);
    else if (decision->cost != NO_FIGURE)
        g_string_append_printf(out, " with (cost=%" PRId64 ")", decision->cost);
}

static void append_remark(GString *out, const char *prefix, const struct runner *runner,
                          const struct listed_decision *listed)
{
    const struct decision *decision = &listed->decision;
    const struct call_site site = site_of_decision(listed);
    const struct place *place = site.place;
    g_autofree char *chain = site_chain(site.trees, site.site);
    g_autoptr(GString) line = g_string_new(prefix);
    g_string_append_printf(line, "%s:%u:%u: '%s' inlined into '%s' to match profiling context",
                           place->file ? place->file : "<unknown>", place->line, place->column,
                           runner_name(runner, decision->callee), runner_name(runner, site.caller));
    append_cost(line, decision);
    g_string_append_printf(line, " at callsite %s;", chain);
    g_autofree char *safe = readable_name(line->str, true);
    g_string_append_c(g_string_append(out, safe), '\n');
}

void result_replay(GString *out, const struct runner *runner)
{
    g_autoptr(ListedDecisionArray) all = runner_planned_decisions(runner);
    for (guint i = 0; i < all->len; i++)
        if (all->at[i].decision.inlined)
            append_remark(out, "remark: ", runner, &all->at[i]);
}

void result_remarks(GString *out, const struct runner *runner)
{
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    for (guint i = 0; i < outcomes->policy_decisions; i++) {
        const struct listed_decision *listed = outcomes_decision(outcomes, i);
        /*
         * lld's remarks lack the prefix "remark: ", which is how `verify` tells the link's from the
         * compiler's.
         */
        bool by_linker = runner_rules(runner)->build.lto != LTO_NONE && listed->decision.step == AT_LINK;
        if (listed->decision.inlined)
            append_remark(out, by_linker ? "" : "remark: ", runner, listed);
    }
}

static void append_totals(GString *out, const struct totals *totals)
{
    g_string_append_printf(out,
                           "policy    %.0f calls inlined, %.0f promoted; IR %+.1f%%; hot from %.0f samples\n",
                           totals->inlined, totals->promoted, totals->ir_growth * 100, totals->hot_count);
    g_string_append_printf(out, "clean-up  %.0f calls inlined by the CGSCC inliner\n\nEstimates:\n",
                           totals->cleanup_inlined);
    g_string_append_printf(out, "  .text     %.0f bytes (%.0f to %.0f), of which %.0f run\n",
                           totals->text_bytes, totals->text_bytes_low, totals->text_bytes_high,
                           totals->hot_bytes);
    g_string_append_printf(out, "  calls     %.0f still executed, in samples; the policy removed %.0f\n",
                           totals->calls, totals->calls_removed);
    g_string_append_printf(out, "  bloat     %+.1f%% over no profile; %+.1f%% over LLVM's default\n",
                           totals->bloat * 100, totals->bloat_vs_default * 100);
    g_string_append_printf(out, "  speed-up  %.3f (%.3f to %.3f) over no profile; %.3f over LLVM's default\n",
                           totals->speedup, totals->speedup_low, totals->speedup_high,
                           totals->speedup_vs_default);
}

static void append_levels(GString *out, const struct runner *runner)
{
    unsigned counts[OPTIMIZE_UNSET] = {0};
    bool changed = false;
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        const struct function_result function = runner_function(runner, f);
        if (!function.linked || !function_defined(&runner->testbed->program->functions[f]))
            continue;
        counts[function.level]++;
        changed |= function.level != function.built_level;
    }
    if (changed)
        g_string_append_printf(
            out, "levels    functions in the binary: %u for speed, %u for size, %u for minsize\n",
            counts[OPTIMIZE_FOR_SPEED], counts[OPTIMIZE_FOR_SIZE], counts[OPTIMIZE_FOR_MINSIZE]);
}

static json_t *brief_row(const struct runner *runner, const struct brief_decision *brief)
{
    const struct decision *decision = brief->decision;
    return json_pack("{so sb ss so so si so so}", "count", json_figure((double)decision->count), "inlined",
                     decision->inlined, "reason", reason_name(decision->reason), "cost",
                     result_optional(decision->cost), "threshold", result_optional(decision->threshold),
                     "depth", (int)brief->depth, "callee", json_text(runner_name(runner, decision->callee)),
                     "caller", json_text(runner_name(runner, decision->caller)));
}

void result_text(GString *out, const struct runner *runner, unsigned rows, struct display display)
{
    static const struct column columns[] = {{"count", "count", CELL_COUNT},
                                            {"inlined", "inlined", CELL_TEXT},
                                            {"reason", "reason", CELL_TEXT},
                                            {"cost", "cost", CELL_COUNT},
                                            {"threshold", "threshold", CELL_COUNT},
                                            {"depth", "depth", CELL_COUNT},
                                            {"callee", "callee", CELL_NAME},
                                            {"caller", "into", CELL_NAME},
                                            {0}};
    g_autofree char *spec = setting_spec(&runner->setting);
    result_describe_inputs(out, runner->testbed);
    g_string_append_printf(out, "\nsetting   %s\n", spec);
    append_levels(out, runner);
    append_totals(out, &runner->totals);
    stack_text(out, runner, display);

    g_auto(HottestDecisions) hottest = outcomes_hottest_decisions(runner);
    const BriefDecisionArray *list = &hottest.all;
    json_auto_t *shown = json_array();
    for (guint i = 0; i < MIN(list->len, rows); i++)
        json_array_append_new(shown, brief_row(runner, &list->at[i]));
    if (!json_array_size(shown))
        return;
    if (list->len > rows)
        g_string_append_printf(out, "\nThe hottest %u of the policy's %u decisions (--top N shows more):\n",
                               rows, list->len);
    else
        g_string_append(out, "\nThe policy's decisions:\n");
    table_text(out, columns, shown, display);
}
