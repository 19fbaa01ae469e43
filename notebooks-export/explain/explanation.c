/* An explanation as JSON. */
#include "notebooks-export/explain/explanation.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/stack/stack.h"
#include "sim/analysis/reading.h"

enum { MOST_EARLIER = 100 };

char *explanation_note_about(const struct outcomes *outcomes, const struct outcome *outcome,
                             const char *caller, const char *callee)
{
    uint32_t root = site_of_outcome(outcomes, outcome).caller;
    switch (circumstance_of(outcomes, outcome)) {
    case CIRCUMSTANCE_COPIED:
        return g_strdup_printf("it was inlined further down first, and came into %s with that body", caller);
    case CIRCUMSTANCE_CALLER_BARRED:
        return g_strdup_printf("the sample loader skips %s, since %s", caller,
                               runner_graph(outcomes->runner)->functions[root].stale
                                   ? "its profile is stale"
                                   : "it was not compiled to take this kind of profile");
    case CIRCUMSTANCE_CALLEE_SILENT:
        return g_strdup_printf("%s has no samples of its own here, only longer contexts that pass through it",
                               callee);
    case CIRCUMSTANCE_CALLER_SILENT:
        return g_strdup_printf("%s has no samples of its own, and the policy never looked at its calls",
                               caller);
    case CIRCUMSTANCE_NOT_SAMPLED:
        return g_strdup("no sample shows this call running here");
    case CIRCUMSTANCE_NO_CONTEXT:
        return g_strdup_printf("the profile counts the call, but has no samples of %s under it", callee);
    case CIRCUMSTANCE_PASSED_OVER:
        return g_strdup("it was never among the policy's candidates");
    default:
        return NULL;
    }
}

char *explanation_note(const struct outcomes *outcomes, const struct outcome *outcome, bool raw_names)
{
    g_autofree char *caller =
        short_name(runner_name(outcomes->runner, site_of_outcome(outcomes, outcome).caller), raw_names);
    g_autofree char *callee = short_name(outcome->name, raw_names);
    return explanation_note_about(outcomes, outcome, caller, callee);
}

json_t *explanation_call(const struct outcomes *outcomes, const struct outcome *outcome)
{
    const struct listed_decision listed = listed_for_outcome(outcomes, outcome);
    const struct decision decision = listed.decision;
    json_t *object = result_decision(&listed);
    /* A target that the program does not have still has a name. */
    g_autofree char *context =
        site_context(site_of_outcome(outcomes, outcome).trees, outcome->site, outcome->name);
    json_object_update_new(
        object, json_pack("{so so so so ss}", "callee", json_text(outcome->name), "context",
                          json_text(context), "size", result_optional(decision.size), "limit",
                          result_optional(decision.limit), "outcome", inliner_word(outcome->inliner)));
    return object;
}

static json_t *later_json(const struct decision *decision)
{
    if (!decision)
        return json_null();
    return json_pack("{sb ss so so so ss so}", "inlined", decision->inlined, "reason",
                     reason_name(decision->reason), "count", json_figure((double)decision->count), "cost",
                     result_optional(decision->cost), "threshold", result_optional(decision->threshold),
                     "step", lto_step_word(decision->step), "cause", json_text_or_null(decision->cause));
}

static json_t *described(const struct outcomes *outcomes, const struct outcome *outcome)
{
    json_t *object = explanation_call(outcomes, outcome);
    g_autofree char *note = explanation_note(outcomes, outcome, true);
    json_object_update_new(
        object,
        json_pack("{ss ss? so so so ss}", "meaning", reason_meaning(outcome->reason), "note", note, "cleanup",
                  later_json(outcome->late), "link_loader", later_json(outcome->link_loader), "link_cleanup",
                  later_json(outcome->link_late), "last_reason", reason_name(outcome_last_reason(outcome))));
    return object;
}

json_t *explanation_flips(const struct setting *setting, const struct what_ifs *what_ifs)
{
    json_t *array = what_ifs->searched ? json_array() : json_null();
    for (unsigned i = 0; i < what_ifs->count; i++) {
        const struct what_if *what_if = &what_ifs->found[i];
        struct setting changed = *setting;
        changed.values[what_if->param] = what_if->to;
        g_autofree char *spec = setting_spec(&changed);
        json_array_append_new(array, json_pack("{ss so so ss ss ss so so so sb}", "parameter",
                                               setting_param(setting, what_if->param)->name, "from",
                                               json_figure(what_if->from), "to", json_figure(what_if->to),
                                               "policy", spec, "outcome", inliner_word(what_if->inliner),
                                               "reason", reason_name(what_if->reason), "context",
                                               json_text(what_if->context), "text_bytes_change",
                                               json_figure(what_if->text_bytes_change), "calls_change",
                                               json_figure(what_if->calls_change), "moved", what_if->moved));
    }
    return array;
}

static json_t *explained(const struct outcomes *outcomes, const struct explanation *explanation)
{
    const struct runner *runner = outcomes->runner;
    const EarlierArray *earlier = explanation->earlier;
    json_t *object = described(outcomes, explanation->outcome), *before = json_array();
    for (guint i = earlier->len - MIN(earlier->len, MOST_EARLIER); i < earlier->len; i++) {
        const struct earlier *each = &earlier->at[i];
        const struct listed_decision listed = listed_of(runner, each->decision);
        json_t *item = result_decision(&listed);
        json_object_set_new(item, "growth", json_integer(each->growth));
        json_array_append_new(before, item);
    }
    enum optimize_for level =
        runner_function(runner, site_of_outcome(outcomes, explanation->outcome).caller).level;
    json_object_set_new(object, "optimize_for", json_string(optimize_for_words[level]));
    const struct what_ifs *what_ifs = explanation->what_ifs;
    json_object_update_new(
        object, json_pack("{so sI so so? so so sb}", "hot_count", json_figure(runner->totals.hot_count),
                          "inlined_before", (json_int_t)earlier->len, "before", before, "blocked_by",
                          explanation->blocker ? described(outcomes, explanation->blocker) : NULL, "flips",
                          explanation_flips(&runner->setting, &what_ifs[WHAT_IF_POLICY]), "cleanup_flips",
                          explanation_flips(&runner->setting, &what_ifs[WHAT_IF_CGSCC]), "search_cut_short",
                          what_ifs[WHAT_IF_POLICY].cut_short || what_ifs[WHAT_IF_CGSCC].cut_short));
    return object;
}

static json_t *calls_json(const struct outcomes *outcomes, const MatchArray *matches)
{
    json_t *array = json_array();
    for (guint i = 0; i < matches->len; i++)
        json_array_append_new(array, explanation_call(outcomes, matches->at[i].outcome));
    return array;
}

json_t *explanation_json(const struct answer *answer)
{
    const struct runner *runner = answer->outcomes->runner;
    json_t *object = result_header(runner->testbed, "explain"), *list = json_array(), *function = NULL;
    for (guint i = 0; i < answer->explanations->len; i++)
        json_array_append_new(list, explained(answer->outcomes, &answer->explanations->at[i]));
    if (answer->query->names) {
        struct function_summary summary = explain_function(runner, answer->query->names);
        function = json_pack("{sI sI so so sI sI ss?}", "names", (json_int_t)summary.functions, "linked",
                             (json_int_t)summary.linked, "samples", json_figure(summary.samples),
                             "text_bytes", json_figure(round(summary.text_bytes)), "ir_size_before",
                             (json_int_t)summary.size_before, "ir_size", (json_int_t)summary.size,
                             "optimize_for", optimize_for_words[summary.level]);
        if (summary.largest_frame != NONE)
            stack_add_frame(function, runner, summary.largest_frame);
    }
    g_autofree char *spec = setting_spec(&runner->setting);
    json_object_update_new(object,
                           json_pack("{so so so? so so so so}", "policy", json_text(spec), "query",
                                     json_text(answer->text), "function", function, "explained", list,
                                     "calls", calls_json(answer->outcomes, answer->query->matches),
                                     "calls_inside", calls_json(answer->outcomes, answer->query->inside),
                                     "unplaced", json_figure(answer->query->unplaced)));
    return object;
}
