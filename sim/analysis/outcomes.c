#include "sim/analysis/outcomes.h"

#include "callgraph/support/pair_map.h"
#include "sim/analysis/counterparts.h"
#include "sim/analysis/frames.h"

#include <string.h>

const char *inliner_word(enum inliner inliner)
{
    static const char *const names[] = {
        [BY_NEITHER] = "called", [BY_CGSCC] = "cleanup", [BY_POLICY] = "policy"};
    return names[inliner];
}

const char *lto_step_word(enum lto_step step)
{
    return step == AT_LINK ? "link" : "compile";
}

/* Whether a refusal is final. It is not if the call was later inlined, promoted or refused again. */
static bool still_stands(const struct plan *plan, const struct decision *decision, GHashTable *later)
{
    const struct site *site = &plan->sites[decision->site];
    if (site->state != SITE_OPEN ||
        (site->callee == NONE && plan_promoted_to(plan, decision->site, decision->callee)))
        return false;
    bool last = pair_map_get(later, decision->site, decision->callee) == NONE;
    pair_map_set(later, decision->site, decision->callee, 0);
    return last;
}

static bool flow_has_context(const struct graph *graph, uint32_t flow)
{
    uint32_t child = graph->flows[flow].child;
    return child != NONE && graph->profile->contexts[child].has_samples;
}

/* Returns the reason to report for an open site with `weight` calls that the policy never considered. */
static enum reason reason_untried(const struct plan *plan, uint32_t index, double weight, bool has_context)
{
    const struct site *site = &plan->sites[index];
    struct price legality = plan_legality(plan, index);
    if (site->callee != NONE && legality.verdict == VERDICT_NEVER)
        return legality.reason;
    if (!has_context)
        return REASON_NO_CONTEXT;
    return weight < (double)plan->rules.hot_count ? REASON_COLD : REASON_NOT_CHOSEN;
}

static enum reason why_untried(const struct plan *plan, uint32_t site)
{
    bool context = false;
    FOR_EACH_FLOW (f, plan, &plan->sites[site])
        context |= flow_has_context(plan->graph, f);
    return reason_untried(plan, site, plan->sites[site].weight, context);
}

static DecisionArray *standing_decisions(const struct plan *plan)
{
    const struct decision *all = plan->decisions->at;
    g_autoptr(GHashTable) later = pair_map_new();
    g_autofree bool *kept = g_new0(bool, plan->decisions->len + 1);
    g_autofree bool *decided = g_new0(bool, plan->site_count + 1);
    for (guint i = plan->decisions->len; i-- > 0;) {
        kept[i] = all[i].inlined || still_stands(plan, &all[i], later);
        decided[all[i].site] |= kept[i];
    }
    DecisionArray *list = array_new(DecisionArray);
    for (guint i = 0; i < plan->decisions->len; i++)
        if (kept[i])
            array_push(list, all[i]);
    for (uint32_t site = 0; site < plan->site_count; site++) {
        if (decided[site] || plan->sites[site].state != SITE_OPEN || plan->sites[site].weight <= 0)
            continue;
        struct decision decision = plan_decision(plan, site, why_untried(plan, site));
        decision.cause = plan_legality(plan, site).cause;
        decision.cost = plan->sites[site].variant ? plan->sites[site].variant->cost : NO_FIGURE;
        array_push(list, decision);
    }
    return list;
}

struct builder {
    struct outcomes *outcomes;
    const struct plan *plan;
    OutcomeArray *all;
    const struct counterparts *counterparts;
    GHashTable *decided; /* by site and callee */
    GHashTable *targets; /* by site and name */
};

/*
 * Returns the step at which a decision takes effect. In a whole-program plan, that is the link if the compile
 * step lacks one of the bodies that lead to the call.
 */
static enum lto_step step_of(const struct builder *builder, uint32_t index)
{
    const struct plan *plan = builder->plan;
    if (plan->scope != PLAN_PROGRAM)
        return plan->step;
    const struct site *site = &plan->sites[index];
    const struct site *built_site = counterpart_site(builder->counterparts, AT_COMPILE, index, site->callee);
    if (built_site && built_site->state == SITE_INLINED)
        return AT_COMPILE;
    bool local = site->callee != NONE &&
                 plan_facts(plan, site->callee)->module == plan_facts(plan, plan_root(plan, index))->module;
    return local && built_site && site->state != SITE_INLINED ? AT_COMPILE : AT_LINK;
}

static uint32_t add(struct builder *builder, uint32_t site, uint32_t callee, const char *name)
{
    struct outcome outcome = {site, callee, name, NONE, .reason = REASON_NO_CONTEXT};
    array_push(builder->all, outcome);
    return builder->all->len - 1;
}

static uint32_t target_of(struct builder *builder, uint32_t site, uint32_t name)
{
    const struct plan *plan = builder->plan;
    uint32_t index = pair_map_get(builder->targets, site, name);
    if (index != NONE)
        return index;
    uint32_t callee = name == NONE ? NONE : plan_symbol(plan, plan_root(plan, site), name);
    index = add(builder, site, callee,
                callee == NONE && name != NONE ? plan->graph->profile->names[name].text
                                               : callee_name(plan, callee));
    pair_map_set(builder->targets, site, name, index);
    return index;
}

static void add_site(struct builder *builder, uint32_t index)
{
    const struct plan *plan = builder->plan;
    const struct site *site = &plan->sites[index];
    const struct flow *flows = plan->graph->flows;
    uint32_t whole = site->callee != NONE || site->flows == NONE
                         ? add(builder, index, site->callee, callee_name(plan, site->callee))
                         : NONE;
    FOR_EACH_FLOW (f, plan, site) {
        builder->outcomes->of_flow[f] = whole != NONE ? whole : target_of(builder, index, flows[f].name);
        struct outcome *outcome = &builder->all->at[builder->outcomes->of_flow[f]];
        outcome->weight += flows[f].weight;
        if (outcome->flow == NONE || flows[f].weight > flows[outcome->flow].weight)
            outcome->flow = f;
        if (flow_has_context(plan->graph, f))
            outcome->reason = REASON_NOT_CHOSEN;
    }
    if (whole != NONE)
        builder->all->at[whole].weight = site->weight;
}

/*
 * Returns the reason for a call that has no decision. A policy that gives up on an indirect call records that
 * for one target, but it applies to all the remaining ones.
 */
static enum reason reason_of_unweighed(const struct plan *plan, const struct outcome *outcome)
{
    const struct site *site = &plan->sites[outcome->site];
    bool has_context = outcome->reason != REASON_NO_CONTEXT;
    if (site->state == SITE_INLINED)
        return REASON_CHOSEN;
    if (site->callee == NONE && site->decision != NONE && has_context) {
        enum reason last = plan->decisions->at[site->decision].reason;
        if (last == REASON_SIZE_LIMIT || last == REASON_MINOR_TARGET || last == REASON_DISABLED)
            return last;
        if (outcome->callee == NONE)
            return REASON_NO_DEFINITION;
    }
    return reason_untried(plan, outcome->site, outcome->weight, has_context);
}

const struct decision *decision_at(const struct plan *built, const struct site *site, enum inliner inliner)
{
    const struct decision *all = built->decisions->at;
    for (uint32_t index = site ? site->decision : NONE; index != NONE; index = all[index].earlier)
        if (all[index].inliner == inliner)
            return &all[index];
    return NULL;
}

static void follow_build(const struct builder *builder, struct outcome *outcome)
{
    const struct plan *plan = builder->plan, *built = expanded_plan(builder->outcomes->runner->pipeline);
    const struct site *first =
        counterpart_site(builder->counterparts, plan->step, outcome->site, outcome->callee);
    const struct site *second = plan->step == AT_LINK ? NULL
                                                      : counterpart_site(builder->counterparts, AT_LINK,
                                                                         outcome->site, outcome->callee);
    outcome->late = decision_at(built, first, BY_CGSCC);
    outcome->link_loader = decision_at(built, second, BY_POLICY);
    outcome->link_late = decision_at(built, second, BY_CGSCC);
    bool unseen =
        second && second->state == SITE_OPEN && !outcome->link_late && rules_flag(&plan->rules, P_CGSCC);
    outcome->not_imported = unseen && plan->rules.build.lto == LTO_THIN && second->variant &&
                            built->graph->functions[second->callee].definition != NONE;
    const struct site *inlined = first && first->inlined != NONE ? first : second;
    if (inlined && inlined->inlined != NONE) {
        outcome->inliner = built->instances[inlined->inlined].inliner;
        outcome->step = built->instances[inlined->inlined].step;
    }
}

static void judge(const struct builder *builder, struct outcome *outcome)
{
    const struct plan *plan = builder->plan;
    bool inlined = plan->sites[outcome->site].state == SITE_INLINED;
    uint32_t decided = pair_map_get(builder->decided, outcome->site, outcome->callee);
    if (decided != NONE && plan->decisions->at[decided].inlined == inlined)
        outcome->decision = &plan->decisions->at[decided];
    outcome->reason = outcome->decision ? outcome->decision->reason : reason_of_unweighed(plan, outcome);
    outcome->step = step_of(builder, outcome->site);
    outcome->cause = outcome->decision ? outcome->decision->cause : plan_legality(plan, outcome->site).cause;
    outcome->planned = inlined;
    if (inlined)
        outcome->inliner = BY_POLICY;
    else
        follow_build(builder, outcome);
}

const struct decision *outcome_last_decision(const struct outcome *outcome)
{
    const struct decision *in_order[] = {outcome->decision, outcome->late, outcome->link_loader,
                                         outcome->link_late};
    for (size_t i = G_N_ELEMENTS(in_order); i-- > 0;)
        if (in_order[i])
            return in_order[i];
    return NULL;
}

static void index_decisions(struct builder *builder)
{
    for (guint i = 0; i < builder->plan->decisions->len; i++) {
        const struct decision *decision = &builder->plan->decisions->at[i];
        pair_map_set(builder->decided, decision->site, decision->callee, i);
    }
}

static void list_policy_decisions(const struct builder *builder)
{
    struct outcomes *outcomes = builder->outcomes;
    g_autoptr(GHashTable) calls = pair_map_new();
    for (uint32_t i = 0; i < outcomes->count; i++)
        pair_map_set(calls, outcomes->all[i].site, outcomes->all[i].callee, i);
    g_autoptr(DecisionArray) list = standing_decisions(builder->plan);
    for (guint i = 0; i < list->len; i++) {
        struct listed_decision listed = {builder->plan, list->at[i], .inliner = BY_POLICY};
        uint32_t call = pair_map_get(calls, listed.decision.site, listed.decision.callee);
        listed.call = call == NONE ? NULL : &outcomes->all[call];
        listed.decision.step = (uint8_t)step_of(builder, listed.decision.site);
        array_push(outcomes->decisions, listed);
    }
}

static void list_later_decisions(ListedDecisionArray *out, const struct plan *built, enum inliner inliner)
{
    for (guint i = 0; i < built->decisions->len; i++) {
        struct listed_decision listed = {built, built->decisions->at[i], .inliner = inliner};
        /* Skip a refusal if the same inliner decided on the call again later. */
        const struct site *site = &built->sites[listed.decision.site];
        bool stands = site->callee == NONE || decision_at(built, site, inliner) == &built->decisions->at[i];
        if (listed.decision.inliner == inliner && stands)
            array_push(out, listed);
    }
}

static void list_decisions(const struct builder *builder)
{
    struct outcomes *outcomes = builder->outcomes;
    outcomes->decisions = array_new(ListedDecisionArray);
    list_policy_decisions(builder);
    outcomes->planned_decisions = outcomes->decisions->len;
    list_later_decisions(outcomes->decisions, expanded_plan(outcomes->runner->pipeline), BY_POLICY);
    outcomes->policy_decisions = outcomes->decisions->len;
    list_later_decisions(outcomes->decisions, expanded_plan(outcomes->runner->pipeline), BY_CGSCC);
}

static int largest_count_first(const void *a, const void *b)
{
    return COMPARE(((const struct brief_decision *)b)->decision->count,
                   ((const struct brief_decision *)a)->decision->count);
}

struct hottest_decisions outcomes_hottest_decisions(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    struct hottest_decisions hottest = {.planned = standing_decisions(plan)};
    for (guint i = 0; i < hottest.planned->len; i++) {
        const struct decision *decision = &hottest.planned->at[i];
        array_push(&hottest.all, (struct brief_decision){decision, plan_depth(plan, decision->site)});
    }
    pipeline_list_link_decisions(runner->pipeline, &hottest.all);
    array_sort(&hottest.all, largest_count_first);
    return hottest;
}

void hottest_decisions_clear(struct hottest_decisions *hottest)
{
    array_clear(&hottest->all);
    array_unref(hottest->planned);
}

static void settle_context(const struct builder *builder, struct context_outcome *context, uint32_t flow)
{
    const struct pipeline *pipeline = builder->outcomes->runner->pipeline;
    const struct plan *built = expanded_plan(pipeline);
    const struct site *site = pipeline_expand(pipeline)->flow_sites[flow] == NONE
                                  ? NULL
                                  : &built->sites[pipeline_expand(pipeline)->flow_sites[flow]];
    context->inliner = site ? BY_NEITHER : context->call->inliner;
    context->reason = outcome_last_reason(context->call);
    context->step = outcome_last_step(context->call);
    if (site && site->state == SITE_INLINED) {
        context->inliner = built->instances[site->inlined].inliner;
        context->reason = built->instances[site->inlined].reason;
        context->step = built->instances[site->inlined].step;
    } else if (site && site->callee != NONE && site->decision != NONE && !context->call->not_imported) {
        context->reason = built->decisions->at[site->decision].reason;
        context->step = built->decisions->at[site->decision].step;
    }
}

static void follow_contexts(const struct builder *builder)
{
    struct outcomes *outcomes = builder->outcomes;
    const struct graph *graph = builder->plan->graph;
    const struct profile *profile = graph->profile;
    struct context_outcome *all = outcomes->contexts = g_new0(struct context_outcome, profile->context_count);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint32_t flow = outcomes->flow_into[c];
        const struct outcome *call = outcome_of_flow(outcomes, flow);
        double own = (double)profile_own_samples(profile, c);
        all[c] = (struct context_outcome){.call = call,
                                          .own_samples = own,
                                          .samples = own,
                                          .calls = flow == NONE ? (double)profile->contexts[c].entry
                                                                : graph->flows[flow].weight,
                                          .depth = all[profile->contexts[c].parent].depth + 1};
        if (builder->plan->owners[c].instance != NONE && profile->contexts[c].total)
            outcomes->sampled[builder->plan->owners[c].instance] = true;
        if (call)
            settle_context(builder, &all[c], flow);
    }
    for (uint32_t c = profile->context_count; c-- > 1;)
        all[profile->contexts[c].parent].samples += all[c].samples;
}

static uint32_t *all_none(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

struct outcomes *outcomes_new(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    const struct graph *graph = plan->graph;
    struct outcomes *outcomes = g_new(struct outcomes, 1);
    *outcomes = (struct outcomes){runner, .of_flow = all_none(graph->flow_count),
                                  .flow_into = all_none(graph->profile->context_count),
                                  .sampled = g_new0(bool, plan->instance_count + 1)};
    for (uint32_t f = 0; f < graph->flow_count; f++)
        if (graph->flows[f].child != NONE)
            outcomes->flow_into[graph->flows[f].child] = f;

    g_autoptr(GHashTable) decided = pair_map_new();
    g_auto(Counterparts) counterparts = counterparts_find(runner);
    g_autoptr(GHashTable) targets = pair_map_new();
    struct builder builder = {outcomes, plan, array_new(OutcomeArray), &counterparts, decided, targets};
    index_decisions(&builder);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (plan->sites[site].state != SITE_FOLDED)
            add_site(&builder, site);
    outcomes->count = builder.all->len;
    outcomes->all = array_steal(builder.all);
    for (uint32_t i = 0; i < outcomes->count; i++)
        judge(&builder, &outcomes->all[i]);
    list_decisions(&builder);
    follow_contexts(&builder);
    return outcomes;
}

void outcomes_free(struct outcomes *outcomes)
{
    if (!outcomes)
        return;
    g_free(outcomes->all);
    g_free(outcomes->contexts);
    array_unref(outcomes->decisions);
    g_free(outcomes->of_flow);
    g_free(outcomes->flow_into);
    g_free(outcomes->sampled);
    g_free(outcomes);
}
