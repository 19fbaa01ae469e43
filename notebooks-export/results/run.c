#include "notebooks-export/results/run.h"

#include "callgraph/program/facts.h"
#include "notebooks-export/stack/stack.h"
#include "sim/analysis/attribution.h"
#include "sim/analysis/saved_result.h"

#include <string.h>

const char *const result_facts_words[] = {[FACTS_FROM_IR] = "ir",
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

static const char *const build_sources[] = {
    [BUILD_ASSUMED] = "assumed", [BUILD_FROM_FACTS] = "facts", [BUILD_GIVEN] = "given"};

static json_t *build_json(const struct build *build)
{
    return json_pack("{si ss ss ss sb sb sb s{ss ss ss ss ss}}", "llvm", (int)build->release, "opt_level",
                     facts_opt_levels[build->level], "link_opt_level", facts_opt_levels[build->link_level],
                     "lto", common_params[P_LTO].words[build->lto], "pie", build->pie, "gc_sections",
                     build->link.gc_sections, "export_dynamic", build->link.export_dynamic, "sources",
                     "opt_level", build_sources[build->level_source], "link_opt_level",
                     build_sources[build->link_level_source], "lto", build_sources[build->lto_source], "pie",
                     build_sources[build->pie_source], "gc_sections", build_sources[build->gc_source]);
}

static void describe_build(GString *out, const struct testbed *testbed)
{
    static const char *const kinds[] = {
        [LTO_NONE] = "no LTO", [LTO_THIN] = "ThinLTO", [LTO_FULL] = "full LTO"};
    static const char *const notes[] = {
        [BUILD_ASSUMED] = " (assumed)", [BUILD_FROM_FACTS] = "", [BUILD_GIVEN] = ""};
    const struct build *build = &testbed->build;
    const char *lto = build->within_crates ? "ThinLTO within each crate" : kinds[build->lto];
    g_autofree char *link =
        build->lto != LTO_NONE && (build->link_level == OPT_O3) != (build->level == OPT_O3)
            ? g_strconcat(" linked at -", facts_opt_levels[build->link_level], NULL)
            : g_strdup("");
    g_string_append_printf(
        out, "build: -%s%s, %s%s%s, %s%s, %s%s%s, LLVM %u\n", facts_opt_levels[build->level],
        notes[build->level_source], testbed->graph->link_only ? "an LTO link alone" : lto,
        notes[build->lto_source], link, build->pie ? "PIE" : "no PIE", notes[build->pie_source],
        build->link.gc_sections ? "--gc-sections" : "no --gc-sections", notes[build->gc_source],
        build->link.export_dynamic ? ", -rdynamic" : "", build->release);
}

json_t *result_inputs(const struct testbed *testbed)
{
    return json_pack("{so ss ss so so so}", "profile", json_text(testbed->profile->path), "profile_kind",
                     profile_kind(testbed->profile), "facts", result_facts_words[testbed->program->source],
                     "samples", json_figure((double)testbed->graph->samples), "matched",
                     json_figure(matched_share(testbed->graph)), "build", build_json(&testbed->build));
}

json_t *result_header(const struct testbed *testbed, const char *kind)
{
    return json_pack("{si ss so}", "schema", RESULT_SCHEMA, "kind", kind, "inputs", result_inputs(testbed));
}

void result_describe_inputs(GString *out, const struct testbed *testbed)
{
    g_autofree char *path = readable_name(testbed->profile->path, true);
    g_string_append_printf(out, "%s: %s profile; %s; %.1f%% of samples matched\n", path,
                           profile_kind(testbed->profile), source_phrases[testbed->program->source],
                           floor(matched_share(testbed->graph) * 1000) / 10);
    describe_build(out, testbed);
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

void result_figure_columns(ColumnArray *columns)
{
    static const enum cell_style styles[] = {
        [FIGURE_COUNT] = CELL_COUNT, [FIGURE_CHANGE] = CELL_CHANGE, [FIGURE_RATIO] = CELL_RATIO};
    for (const struct figure *figure = figures; figure->key; figure++) {
        struct column column = {figure->key, figure->key, styles[figure->style]};
        array_push(columns, column);
    }
}

json_t *result_optional(int64_t value)
{
    return value == NO_FIGURE ? json_null() : json_integer(value);
}

json_t *result_decision(const struct listed_decision *listed)
{
    const struct decision *decision = &listed->decision;
    const struct call_site site = site_of_decision(listed);
    const struct place *place = site.place;
    const struct decision_names names = names_of_decision(listed);
    g_autofree char *context = site_context(site.trees, site.site, names.callee);
    return json_pack(
        "{ss so so so so sb ss so so so si sb so sI sI ss so}", "stage", inliner_word(listed->inliner),
        "caller", json_text(names.caller), "callee", json_text(names.callee), "context", json_text(context),
        "module", json_text(names.module), "inlined", decision->inlined, "reason",
        reason_name(decision->reason), "count", json_figure((double)decision->count), "cost",
        result_optional(decision->cost), "threshold", result_optional(decision->threshold), "depth",
        (int)site.depth, "indirect", site.indirect, "file", json_text_or_null(place->file), "line",
        (json_int_t)place->line, "column", (json_int_t)place->column, "step", lto_step_word(decision->step),
        "cause", json_text_or_null(decision->cause));
}

json_t *result_next_decision(const struct outcomes *outcomes, enum inliner inliner, guint *next)
{
    while (*next < outcomes->decisions->len) {
        const struct listed_decision *listed = outcomes_decision(outcomes, (*next)++);
        if (listed->inliner != inliner)
            continue;
        json_t *object = result_decision(listed);
        if (inliner == BY_POLICY) {
            json_object_set_new(object, "size", result_optional(listed->decision.size));
            json_object_set_new(object, "limit", result_optional(listed->decision.limit));
        } else {
            json_object_set_new(object, "exposed", json_boolean(listed->decision.exposed));
        }
        return object;
    }
    return NULL;
}

static json_t *next_of_run(const void *outcomes, enum inliner inliner, guint *next)
{
    return result_next_decision(outcomes, inliner, next);
}

struct decision_source result_decision_source(const struct outcomes *outcomes)
{
    return (struct decision_source){next_of_run, outcomes};
}

static json_t *result_functions(const struct runner *runner)
{
    const struct program *program = runner->testbed->program;
    json_t *array = json_array();
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function_result function = runner_function(runner, f);
        if (!function.linked || !function_defined(&program->functions[f]))
            continue;
        json_array_append_new(array, json_pack("{so so so so so sI sI ss}", "name", json_text(function.name),
                                               "module", json_text(function.module), "text_bytes",
                                               json_figure(round(function.text_bytes)), "hot_bytes",
                                               json_figure(round(function.hot_bytes)), "calls",
                                               json_figure(round(function.calls)), "ir_size_before",
                                               (json_int_t)function.ir_size_before, "ir_size",
                                               (json_int_t)function.ir_size, "optimize_for",
                                               optimize_for_words[function.level]));
        stack_add_frame(json_array_get(array, json_array_size(array) - 1), runner, f);
    }
    return array;
}

static json_t *result_callees(const struct runner *runner)
{
    const struct program *program = runner->testbed->program;
    g_autofree struct callee_share *shares = callee_shares(runner);
    json_t *array = json_array();
    for (uint32_t f = 0; f <= program->function_count; f++) {
        double bytes = round(shares[f].text_bytes), calls = round(shares[f].calls);
        const char *name = runner_name(runner, f < program->function_count ? f : NONE);
        if (bytes != 0 || calls != 0)
            json_array_append_new(array, json_pack("{so so so}", "name", json_text(name), "text_bytes",
                                                   json_figure(bytes), "calls", json_figure(calls)));
    }
    return array;
}

static const enum inliner decision_lists[] = {BY_POLICY, BY_CGSCC};

json_t *result_without_decisions(const struct runner *runner)
{
    json_t *object = result_header(runner->testbed, "run");
    g_autofree char *spec = setting_spec(&runner->setting);
    json_object_set_new(object, "policy", json_text(spec));
    json_object_set_new(object, "summary", result_summary(&runner->totals));
    for (size_t i = 0; i < G_N_ELEMENTS(decision_lists); i++)
        json_object_set_new(object, saved_result_list(decision_lists[i]), json_array());
    json_object_set_new(object, "functions", result_functions(runner));
    json_object_set_new(object, "callees", result_callees(runner));
    json_object_set_new(object, "stack", stack_json(runner));
    return object;
}

json_t *result_field(const struct runner *runner, const char *key, struct error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(decision_lists); i++) {
        if (!g_str_equal(key, saved_result_list(decision_lists[i])))
            continue;
        g_autoptr(Outcomes) outcomes = outcomes_new(runner);
        json_t *rows = json_array(), *row = NULL;
        for (guint next = 0; (row = result_next_decision(outcomes, decision_lists[i], &next));)
            json_array_append_new(rows, row);
        return rows;
    }
    json_auto_t *all = result_without_decisions(runner);
    json_t *field = json_object_get(all, key);
    if (!field)
        error_format(err, NULL, 0, "a result has no field \"%s\"", key);
    return json_incref(field);
}

/* Prints the decisions, indented as the elements of a list at the top level. */
static void print_decisions(GString *out, const struct outcomes *outcomes, enum inliner inliner,
                            void (*drain)(GString *out))
{
    /* Jansson cannot start at a depth. So each row is printed inside two lists, whose brackets are cut off.
     */
    static const char opening[] = "[\n [", closing[] = "\n ]\n]\n";
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *row = NULL;
    for (guint next = 0; (row = result_next_decision(outcomes, inliner, &next));) {
        g_string_append(out, text->len ? "," : "");
        json_append(g_string_truncate(text, 0), json_pack("[[o]]", row));
        g_string_append_len(out, text->str + strlen(opening),
                            (gssize)(text->len - strlen(opening) - strlen(closing)));
        if (drain)
            drain(out);
    }
    g_string_append(out, text->len ? "\n " : "");
}

void result_print_json(GString *out, const struct runner *runner, json_t *more, void (*drain)(GString *out))
{
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_autoptr(GString) frame = g_string_new(NULL);
    json_t *object = result_without_decisions(runner);
    json_object_update_new(object, more);
    json_append(frame, object);
    const char *rest = frame->str;
    for (size_t i = 0; i < G_N_ELEMENTS(decision_lists); i++) {
        /* This finds the empty list. It cannot match inside a string, as JSON escapes line breaks there. */
        g_autofree char *opening = g_strdup_printf("\n \"%s\": [", saved_result_list(decision_lists[i]));
        const char *inside = strstr(rest, opening) + strlen(opening);
        print_decisions(g_string_append_len(out, rest, inside - rest), outcomes, decision_lists[i], drain);
        rest = inside;
    }
    g_string_append(out, rest);
}
