#include "inliner/plan/choices.h"

static int heaviest_first(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->callee, b->callee);
}

static struct choice target_choice(const struct plan *plan, uint32_t site, uint32_t callee, double count)
{
    bool invoke = plan->sites[site].invoke;
    const struct function *target = plan_facts(plan, callee);
    const struct variant *variant = &target->variants[invoke ? target->invoked : 0];
    return (struct choice){site, callee, variant, count,
                           variant->growth + promotion_growth(plan_call(plan, site), invoke)};
}

static struct choice direct_choice(const struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    return (struct choice){index, site->callee, site->variant, MAX(site->weight, 0), site->variant->growth};
}

static void add_targets(const struct plan *plan, uint32_t site, ChoiceArray *out)
{
    if (plan->sites[site].flows == NONE)
        return;
    uint32_t first = out->len;
    g_autoptr(CallTargetArray) targets = plan_targets(plan, site);
    for (guint i = 0; i < targets->len; i++) {
        const struct call_target *target = &targets->at[i];
        uint32_t callee = plan_symbol(plan, plan_root(plan, site), target->name);
        if (callee != NONE && function_defined(plan_facts(plan, callee))) {
            struct choice choice = target_choice(plan, site, callee, target->weight);
            array_push(out, choice);
        }
    }
    if (out->len > first)
        qsort(&out->at[first], out->len - first, sizeof(struct choice), heaviest_first);
}

void choices_at(const struct plan *plan, uint32_t index, ChoiceArray *out)
{
    const struct site *site = &plan->sites[index];
    if (site->state != SITE_OPEN)
        return;
    if (site->callee == NONE) {
        add_targets(plan, index, out);
    } else if (site->variant) {
        struct choice choice = direct_choice(plan, index);
        array_push(out, choice);
    }
}

bool choice_for(const struct plan *plan, uint32_t index, uint32_t callee, struct choice *choice)
{
    const struct site *site = &plan->sites[index];
    bool direct = site->callee != NONE;
    if (site->state != SITE_OPEN || callee == NONE ||
        (direct ? !site->variant : !function_defined(plan_facts(plan, callee))))
        return false;
    *choice = direct ? direct_choice(plan, index) : target_choice(plan, index, callee, 0);
    return true;
}

void choices_under(struct plan *plan, uint32_t instance, ChoiceArray *out)
{
    g_autoptr(OpenSiteArray) open = array_new(OpenSiteArray);
    plan_open_sites(plan, instance, open);
    for (guint i = 0; i < open->len; i++)
        choices_at(plan, open->at[i].site, out);
}

void choices_in_program(struct plan *plan, ChoiceArray *out)
{
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (plan->functions[f].live && plan_can_change(plan, f))
            choices_under(plan, f, out);
}

static bool needs_promotion(const struct plan *plan, const struct choice *choice)
{
    return plan->sites[choice->site].callee == NONE;
}

bool choice_refresh(const struct plan *plan, struct choice *choice)
{
    const struct site *site = &plan->sites[choice->site];
    if (site->state != SITE_OPEN || !plan->functions[plan_root(plan, choice->site)].live)
        return false;
    if (!needs_promotion(plan, choice)) {
        choice->count = MAX(site->weight, 0);
        return true;
    }
    if (plan_promoted_to(plan, choice->site, choice->callee))
        return false;
    choice->count = 0;
    FOR_EACH_FLOW (f, plan, site)
        if (plan->graph->flows[f].name == plan->graph->functions[choice->callee].own_name)
            choice->count += plan->graph->flows[f].weight;
    return true;
}

struct price choice_price(struct plan *plan, const struct choice *choice, enum body body)
{
    if (!needs_promotion(plan, choice))
        return plan_price(plan, choice->site, body);
    struct price price = {VERDICT_NEVER, .cost = NO_FIGURE};
    if (!plan_can_promote(plan, choice->site, choice->callee, &price.reason))
        return price;
    struct checkpoint checkpoint = plan_checkpoint(plan);
    price = plan_price(plan, plan_promote(plan, choice->site, choice->callee), body);
    plan_rollback(plan, checkpoint);
    price.growth += choice->growth - choice->variant->growth;
    return price;
}

bool choice_frees_callee(const struct plan *plan, const struct choice *choice)
{
    uint32_t body = plan->graph->functions[choice->callee].definition;
    return body != NONE && !needs_promotion(plan, choice) && !plan->graph->functions[body].pinned &&
           plan->functions[body].callers == 1;
}

bool price_fits(const struct plan *plan, struct price price)
{
    return price.growth <= 0 || !plan_over_budget(plan, price.growth);
}

bool choice_repeats(const struct plan *plan, const struct choice *choice)
{
    for (uint32_t site = choice->site; site != NONE; site = plan->instances[plan->sites[site].instance].site)
        if (plan->instances[plan->sites[site].instance].function == choice->callee)
            return true;
    return false;
}

bool choice_strands_recursion(const struct plan *plan, const struct choice *choice)
{
    const struct graph *graph = plan->graph;
    double deeper = 0;
    FOR_EACH_FLOW (f, plan, &plan->sites[choice->site])
        if (graph->flows[f].child != NONE &&
            graph->flows[f].name == graph->functions[choice->callee].own_name)
            deeper += graph->reentries[graph->flows[f].child];
    return deeper > (double)plan->rules.cold_count && choice->callee != plan_root(plan, choice->site);
}

uint32_t choice_inline(struct plan *plan, const struct choice *choice, enum body body)
{
    bool promote = needs_promotion(plan, choice);
    return plan_inline(plan, promote ? plan_promote(plan, choice->site, choice->callee) : choice->site, body);
}

struct decision choice_decision(const struct plan *plan, const struct choice *choice, struct price price,
                                enum reason reason)
{
    struct decision decision =
        plan_decision(plan, choice->site, price.verdict == VERDICT_NEVER ? price.reason : reason);
    decision.callee = choice->callee;
    decision.count = count_from_real(choice->count);
    decision.cost = price.cost;
    decision.cause = price.cause;
    return decision;
}

bool *plan_sampled_functions(const struct plan *plan)
{
    const struct profile *profile = plan->graph->profile;
    bool *sampled = g_new0(bool, plan->graph->program->function_count + 1);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint32_t root =
            plan->owners[c].instance == NONE ? NONE : plan->instances[plan->owners[c].instance].root;
        if (root != NONE && profile->contexts[c].total)
            sampled[root] = plan_can_change(plan, root);
    }
    return sampled;
}

double plan_live_calls_removed(const struct plan *plan)
{
    double calls = 0;
    for (uint32_t i = 0; i < plan->site_count; i++) {
        const struct site *site = &plan->sites[i];
        /*
         * A site's weight is negative if it has lent its copies more than it has left (see counts.c). Adding
         * it keeps those calls from being counted twice.
         */
        if (site->weight < 0 || (site->state == SITE_INLINED && plan->functions[plan_root(plan, i)].live))
            calls += site->weight;
    }
    return calls;
}
