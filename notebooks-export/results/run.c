#include "notebooks-export/results/run.h"

#include "sim/analysis/frames.h"
#include "sim/callees.h"

#include <string.h>

static const char *const source_words[] = {[FACTS_FROM_IR] = "ir",
                                           [FACTS_FROM_FILE] = "facts",
                                           [FACTS_FROM_ELF] = "elf",
                                           [FACTS_GUESSED] = "estimated"};

static const char *const source_phrases[] = {
    [FACTS_FROM_IR] = "sizes and costs from IR",
    [FACTS_FROM_FILE] = "sizes and costs from a facts file",
    [FACTS_FROM_ELF] = "sizes from a binary's symbols, costs estimated",
    [FACTS_GUESSED] = "no program given, so sizes and costs are estimated from the profile",
};

static const char *profile_kind(const struct profile *profile)
{
    if (profile->preinlined)
        return "pre-inlined";
    if (profile->context_sensitive)
        return "context-sensitive";
    return profile->probe_based ? "probe-based" : "line-based";
}

static double matched_share(const struct graph *graph)
{
    return graph->samples ? (double)graph->matched_samples / (double)graph->samples : 1;
}

json_t *result_header(const struct testbed *testbed, const char *kind)
{
    return json_pack("{sisss{sosssssoso}}", "schema", RESULT_SCHEMA, "kind", kind, "inputs", "profile",
                     json_text(testbed->profile->path), "profile_kind", profile_kind(testbed->profile),
                     "facts", source_words[testbed->program->source], "samples",
                     json_figure((double)testbed->graph->samples), "matched",
                     json_figure(matched_share(testbed->graph)));
}

void result_describe_inputs(GString *out, const struct testbed *testbed)
{
    g_autofree char *path = readable_name(testbed->profile->path, true);
    g_string_append_printf(out, "%s: %s profile; %s; %.1f%% of samples matched\n", path,
                           profile_kind(testbed->profile), source_phrases[testbed->program->source],
                           floor(matched_share(testbed->graph) * 1000) / 10);
}

json_t *result_figures(const struct totals *totals)
{
    json_t *object = json_object();
    for (const struct figure *figure = figures; figure->key; figure++)
        json_object_set_new(object, figure->key, json_figure(figure_value(figure, totals)));
    return object;
}

json_t *result_summary(const struct totals *totals)
{
    json_t *object = result_figures(totals);
    json_object_set_new(object, "vs_default",
                        json_pack("{soso}", "bloat", json_figure(totals->bloat_vs_default), "speedup",
                                  json_figure(totals->speedup_vs_default)));
    return object;
}

void result_figure_columns(GArray *columns)
{
    static const enum cell_style styles[] = {
        [FIGURE_COUNT] = CELL_COUNT, [FIGURE_CHANGE] = CELL_CHANGE, [FIGURE_RATIO] = CELL_RATIO};
    for (const struct figure *figure = figures; figure->key; figure++) {
        struct column column = {figure->key, figure->key, styles[figure->style]};
        g_array_append_val(columns, column);
    }
}

json_t *result_optional(int64_t value)
{
    return value == NO_FIGURE ? json_null() : json_integer(value);
}

json_t *result_decision(const struct plan *plan, const struct decision *decision, const char *stage)
{
    const char *callee = callee_name(plan, decision->callee);
    const struct function *caller = plan_facts(plan, plan_root(plan, decision->site));
    const struct place *place = &plan_call(plan, decision->site)->place;
    g_autofree char *context = site_context(plan, decision->site, callee);
    return json_pack("{ss so so so so sb ss so so so si sb so sI sI}", "stage", stage, "caller",
                     json_text(caller->name), "callee", json_text(callee), "context", json_text(context),
                     "module", json_text(plan->graph->program->modules[caller->module].name), "inlined",
                     decision->inlined, "reason", reason_name(decision->reason), "count",
                     json_figure((double)decision->count), "cost", result_optional(decision->cost),
                     "threshold", result_optional(decision->threshold), "depth",
                     (int)plan->instances[plan->sites[decision->site].instance].depth + 1, "indirect",
                     plan_call(plan, decision->site)->kind == CALL_INDIRECT, "file",
                     place->file ? json_text(place->file) : json_null(), "line", (json_int_t)place->line,
                     "column", (json_int_t)place->column);
}

json_t *result_decisions(const struct runner *runner)
{
    g_autoptr(GArray) list = decisions_list(runner->plan);
    json_t *array = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct decision *decision = &ELEMENTS(list, struct decision)[i];
        json_t *object = result_decision(runner->plan, decision, "policy");
        json_object_set_new(object, "size", result_optional(decision->size));
        json_object_set_new(object, "limit", result_optional(decision->limit));
        json_array_append_new(array, object);
    }
    return array;
}

json_t *result_cleanup_decisions(const struct runner *runner)
{
    json_t *array = json_array();
    for (guint i = 0; i < runner->cleanup->decisions->len; i++) {
        const struct late_decision *late = &ELEMENTS(runner->cleanup->decisions, struct late_decision)[i];
        /* A call that was never sampled and is left alone is no news. */
        if (!late->inlined && !late->count)
            continue;
        struct decision decision = {late->site,
                                    late->callee,
                                    late->count,
                                    late->cost,
                                    late->threshold,
                                    .reason = late->reason,
                                    .inlined = late->inlined};
        json_t *object = result_decision(runner->plan, &decision, "cleanup");
        json_object_set_new(object, "exposed", json_boolean(late->exposed));
        json_array_append_new(array, object);
    }
    return array;
}

json_t *result_functions(const struct runner *runner)
{
    const struct program *program = runner->plan->graph->program;
    json_t *array = json_array();
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct late_function *late = &runner->cleanup->functions[f];
        if (!late->linked || !function_defined(&program->functions[f]))
            continue;
        json_array_append_new(
            array, json_pack("{so so so so so sI sI}", "name", json_text(program->functions[f].name),
                             "module", json_text(program->modules[program->functions[f].module].name),
                             "text_bytes", json_figure(round(runner_function_bytes(runner, f))), "hot_bytes",
                             json_figure(round(
                                 MIN((double)late->code.parts[CODE_RUNS], runner_function_bytes(runner, f)))),
                             "calls", json_figure(round(late->calls)), "ir_size_before",
                             (json_int_t)program->functions[f].size, "ir_size",
                             (json_int_t)runner->plan->functions[f].size));
    }
    return array;
}

json_t *result_callees(const struct runner *runner)
{
    const struct program *program = runner->plan->graph->program;
    g_autofree struct callee_share *shares = callee_shares(runner);
    json_t *array = json_array();
    for (uint32_t f = 0; f <= program->function_count; f++) {
        double bytes = round(shares[f].text_bytes), calls = round(shares[f].calls);
        const char *name = callee_name(runner->plan, f < program->function_count ? f : NONE);
        if (bytes != 0 || calls != 0)
            json_array_append_new(array, json_pack("{so so so}", "name", json_text(name), "text_bytes",
                                                   json_figure(bytes), "calls", json_figure(calls)));
    }
    return array;
}

json_t *result_json(const struct runner *runner)
{
    json_t *object = result_header(runner->testbed, "run");
    g_autofree char *spec = setting_spec(&runner->setting);
    json_object_set_new(object, "policy", json_text(spec));
    json_object_set_new(object, "summary", result_summary(&runner->totals));
    json_object_set_new(object, "decisions", result_decisions(runner));
    json_object_set_new(object, "cleanup_decisions", result_cleanup_decisions(runner));
    json_object_set_new(object, "functions", result_functions(runner));
    json_object_set_new(object, "callees", result_callees(runner));
    return object;
}
