#include "sim/explain/explain.h"

#include "inliner/plan/levels.h"
#include "sim/analysis/frames.h"
#include "sim/analysis/stack_use.h"

#include <string.h>

enum { WORK_LIMIT = 40000000, LEAST_RUNS = 60 };

enum circumstance circumstance_of(const struct outcomes *outcomes, const struct outcome *outcome)
{
    const struct plan *plan = outcomes->runner->plan;
    uint32_t root = plan_root(plan, outcome->site);
    if (outcome->decision)
        return CIRCUMSTANCE_NONE;
    if (outcome->planned)
        return plan->instances[plan->sites[outcome->site].inlined].copied ? CIRCUMSTANCE_COPIED
                                                                          : CIRCUMSTANCE_NONE;
    if (!plan_can_change(plan, root))
        return CIRCUMSTANCE_CALLER_BARRED;
    if (outcome->reason == REASON_NO_CONTEXT) {
        if (outcome->flow != NONE && plan->graph->flows[outcome->flow].child != NONE)
            return CIRCUMSTANCE_CALLEE_SILENT;
        return outcome->weight > 0 ? CIRCUMSTANCE_NO_CONTEXT : CIRCUMSTANCE_NOT_SAMPLED;
    }
    if (outcome->reason != REASON_COLD && outcome->reason != REASON_NOT_CHOSEN)
        return CIRCUMSTANCE_NONE;
    return outcomes->sampled[root] ? CIRCUMSTANCE_PASSED_OVER : CIRCUMSTANCE_CALLER_SILENT;
}

/* What each instance added to its function, with the copies that came along. */
static int64_t *growths_of(const struct plan *plan)
{
    int64_t *growths = g_new0(int64_t, plan->instance_count + 1);
    for (uint32_t i = plan->instance_count; i-- > plan->graph->program->function_count;) {
        const struct site *site = &plan->sites[plan->instances[i].site];
        growths[i] += site->variant->growth;
        if (plan->instances[i].copied)
            growths[site->instance] += growths[i];
    }
    return growths;
}

static EarlierArray *earlier_than(const struct plan *plan, const struct outcome *outcome,
                                  const int64_t *growths)
{
    EarlierArray *earlier = array_new(EarlierArray);
    const struct decision *own = outcome->decision, *all = plan->decisions->at;
    for (const struct decision *each = all; own && each < all + plan->decisions->len; each++) {
        if (!each->inlined || plan_root(plan, each->site) != plan_root(plan, own->site))
            continue;
        /*
         * A repeated refusal keeps its first place in the list but has the later size, so compare sizes too.
         */
        if (each >= own && each->size >= own->size)
            break;
        array_push(earlier, (struct earlier){each, growths[plan->sites[each->site].inlined]});
    }
    return earlier;
}

static uint32_t context_of_flow(const struct graph *graph, uint32_t flow)
{
    uint32_t context = 1;
    while (span_end(graph->context_flows[context]) <= flow)
        context++;
    return context;
}

static const struct outcome *blocker_of(const struct outcomes *outcomes, const struct match *match)
{
    const struct graph *graph = outcomes->runner->plan->graph;
    uint32_t flow = match->flow != NONE ? match->flow : match->outcome->flow;
    if (flow == NONE || (match->flow == NONE && match->outcome->planned))
        return NULL;
    for (uint32_t c = context_of_flow(graph, flow); c != ROOT_CONTEXT;
         c = graph->profile->contexts[c].parent) {
        const struct outcome *outer = outcome_of_flow(outcomes, outcomes->flow_into[c]);
        if (outer && !outer->planned)
            return outer == match->outcome ? NULL : outer;
    }
    return NULL;
}

static void clear_explanation(void *data)
{
    struct explanation *explanation = data;
    array_unref(explanation->earlier);
    for (int question = 0; question < WHAT_IF_QUESTIONS; question++)
        what_ifs_clear(&explanation->what_ifs[question]);
}

ExplanationArray *explain_matches(const struct outcomes *outcomes, const struct match *matches, size_t count,
                                  bool find_flips)
{
    const struct plan *plan = outcomes->runner->plan;
    g_autofree int64_t *growths = growths_of(plan);
    g_autofree struct what_ifs(*what_ifs)[WHAT_IF_QUESTIONS] = g_malloc0_n(count + 1, sizeof *what_ifs);
    if (find_flips)
        what_ifs_find(outcomes, matches, count, (struct what_if_effort){WORK_LIMIT, LEAST_RUNS}, what_ifs);
    ExplanationArray *explanations = array_new_owning(ExplanationArray, clear_explanation);
    for (size_t i = 0; i < count; i++) {
        struct explanation explanation = {matches[i].outcome, earlier_than(plan, matches[i].outcome, growths),
                                          .blocker = blocker_of(outcomes, &matches[i])};
        memcpy(explanation.what_ifs, what_ifs[i], sizeof explanation.what_ifs);
        array_push(explanations, explanation);
    }
    return explanations;
}

struct function_summary explain_function(const struct runner *runner, GHashTable *names)
{
    const struct graph *graph = runner->plan->graph;
    const struct profile *profile = graph->profile;
    struct function_summary summary = {
        .functions = g_hash_table_size(names), .largest_frame = NONE, .level = OPTIMIZE_UNSET};
    double most = -1;
    for (uint32_t c = 1; c < profile->context_count; c++)
        if (g_hash_table_contains(names, profile->names[profile->contexts[c].name].text))
            summary.samples += (double)profile_own_samples(profile, c);
    g_autoptr(GHashTable) borrowed = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct function *function = &graph->program->functions[f];
        uint32_t definition = graph->functions[f].definition;
        if (!function_defined(function) || !g_hash_table_contains(names, function->name))
            continue;
        /*
         * A library's function has no definition, only each module's copy for inlining. Count the first copy
         * alone.
         */
        if (definition == NONE ? !g_hash_table_add(borrowed, (char *)function->name) : definition != f)
            continue;
        enum optimize_for level = plan_level(runner->plan, f);
        summary.level = !summary.defined || summary.level == level ? level : OPTIMIZE_UNSET;
        summary.defined++;
        summary.linked += runner->pipeline->functions[f].linked;
        summary.text_bytes += runner_function_bytes(runner, f);
        summary.size_before += function->size;
        summary.size += runner->plan->functions[f].size;
        double frame = runner->pipeline->functions[f].linked ? stack_frame_bytes(runner, f) : -1;
        summary.largest_frame = frame > most ? f : summary.largest_frame;
        most = MAX(most, frame);
    }
    return summary;
}
