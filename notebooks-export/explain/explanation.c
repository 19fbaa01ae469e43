/* An explanation as JSON. */
#include "notebooks-export/explain/explanation.h"

#include "notebooks-export/short_name.h"
#include "sim/analysis/frames.h"

enum { MOST_EARLIER = 100 };

char *explanation_note(const struct outcomes *outcomes, const struct outcome *outcome, bool raw_names)
{
    const struct plan *plan = outcomes->runner->plan;
    uint32_t root = plan_root(plan, outcome->site);
    g_autofree char *caller = short_name(plan_facts(plan, root)->name, raw_names);
    g_autofree char *callee = short_name(outcome->name, raw_names);
    switch (circumstance_of(outcomes, outcome)) {
    case CIRCUMSTANCE_COPIED:
        return g_strdup_printf("it was inlined further down first, and came into %s with that body", caller);
    case CIRCUMSTANCE_CALLER_BARRED:
        return g_strdup_printf("the sample loader skips %s, since %s", caller,
                               plan->graph->functions[root].stale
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

json_t *explanation_call(const struct outcomes *outcomes, const struct outcome *outcome)
{
    const struct plan *plan = outcomes->runner->plan;
    const struct variant *variant = plan->sites[outcome->site].variant;
    struct decision decision = plan_decision(plan, outcome->site, outcome->reason);
    decision.count = count_from_real(outcome_count(outcome));
    decision.cost = variant && variant->verdict != VERDICT_NEVER ? variant->cost : NO_FIGURE;
    decision.inlined = outcome->inliner == BY_POLICY;
    decision.size = NO_FIGURE;
    if (outcome->decision)
        decision = *outcome->decision;
    json_t *object = result_decision(plan, &decision, "policy");
    /* A target that the program does not have still has a name. */
    g_autofree char *context = site_context(plan, outcome->site, outcome->name);
    json_object_update_new(
        object, json_pack("{so so so so ss}", "callee", json_text(outcome->name), "context",
                          json_text(context), "size", result_optional(decision.size), "limit",
                          result_optional(decision.limit), "outcome", inliner_word(outcome->inliner)));
    return object;
}

static json_t *described(const struct outcomes *outcomes, const struct outcome *outcome)
{
    json_t *object = explanation_call(outcomes, outcome);
    g_autofree char *note = explanation_note(outcomes, outcome, true);
    const struct late_decision *late = outcome->late;
    json_object_update_new(
        object,
        json_pack("{ss ss? so?}", "meaning", reason_meaning(outcome->reason), "note", note, "cleanup",
                  late ? json_pack("{sb ss so so so}", "inlined", late->inlined, "reason",
                                   reason_name(late->reason), "count", json_figure((double)late->count),
                                   "cost", result_optional(late->cost), "threshold",
                                   result_optional(late->threshold))
                       : NULL));
    return object;
}

static json_t *flips_json(const struct setting *setting, const struct flips *flips)
{
    json_t *array = flips->searched ? json_array() : json_null();
    for (unsigned i = 0; i < flips->count; i++) {
        const struct flip *flip = &flips->found[i];
        struct setting changed = *setting;
        changed.values[flip->param] = flip->to;
        g_autofree char *spec = setting_spec(&changed);
        json_array_append_new(
            array, json_pack("{ss so so ss ss ss so so so sb}", "parameter",
                             setting_param(setting, flip->param)->name, "from", json_figure(flip->from), "to",
                             json_figure(flip->to), "policy", spec, "outcome", inliner_word(flip->inliner),
                             "reason", reason_name(flip->reason), "context", json_text(flip->context),
                             "text_bytes_change", json_figure(flip->text_bytes_change), "calls_change",
                             json_figure(flip->calls_change), "moved", flip->moved));
    }
    return array;
}

static json_t *explained(const struct outcomes *outcomes, const struct explanation *explanation)
{
    const struct runner *runner = outcomes->runner;
    const GArray *earlier = explanation->earlier;
    json_t *object = described(outcomes, explanation->outcome), *before = json_array();
    for (guint i = earlier->len - MIN(earlier->len, MOST_EARLIER); i < earlier->len; i++) {
        const struct earlier *each = &ELEMENTS(earlier, struct earlier)[i];
        json_t *item = result_decision(runner->plan, each->decision, "policy");
        json_object_set_new(item, "growth", json_integer(each->growth));
        json_array_append_new(before, item);
    }
    const struct flips *flips = explanation->flips;
    json_object_update_new(
        object, json_pack("{so sI so so? so so sb}", "hot_count", json_figure(runner->totals.hot_count),
                          "inlined_before", (json_int_t)earlier->len, "before", before, "blocked_by",
                          explanation->blocker ? described(outcomes, explanation->blocker) : NULL, "flips",
                          flips_json(&runner->setting, &flips[FLIP_POLICY]), "cleanup_flips",
                          flips_json(&runner->setting, &flips[FLIP_CLEANUP]), "search_cut_short",
                          flips[FLIP_POLICY].cut_short || flips[FLIP_CLEANUP].cut_short));
    return object;
}

static json_t *calls_json(const struct outcomes *outcomes, const GArray *matches)
{
    json_t *array = json_array();
    for (guint i = 0; i < matches->len; i++)
        json_array_append_new(array, explanation_call(outcomes, ELEMENTS(matches, struct match)[i].outcome));
    return array;
}

json_t *explanation_json(const struct answer *answer)
{
    const struct runner *runner = answer->outcomes->runner;
    json_t *object = result_header(runner->testbed, "explain"), *list = json_array(), *function = NULL;
    for (guint i = 0; i < answer->explanations->len; i++)
        json_array_append_new(
            list, explained(answer->outcomes, &ELEMENTS(answer->explanations, struct explanation)[i]));
    if (answer->query->names) {
        struct function_summary summary = explain_function(runner, answer->query->names);
        function = json_pack("{sI sI so so sI sI}", "names", (json_int_t)summary.functions, "linked",
                             (json_int_t)summary.linked, "samples", json_figure(summary.samples),
                             "text_bytes", json_figure(round(summary.text_bytes)), "ir_size_before",
                             (json_int_t)summary.size_before, "ir_size", (json_int_t)summary.size);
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
