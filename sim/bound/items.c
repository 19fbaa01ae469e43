#include "sim/bound/items.h"

#include "inliner/plan/choices.h"

/*
 * The least growths are found by fixed-point iteration, which takes a few rounds. With hand-written facts it
 * may never converge.
 */
enum { MOST_ROUNDS = 64 };

/* One call of the program, over all the copies and variants of its function. */
struct call_view {
    double size;     /* the least growth; infinite if no copy may be inlined */
    bool may_vanish; /* Some variant folds it away. */
    bool may_change; /* Some copy has another callee. */
};

struct analysis {
    const struct plan *plan;
    const struct program *program;
    uint32_t *first_variant;
    double *least;           /* for each variant: its growth, with every inlining under it that shrinks it */
    struct call_view *views; /* for each site of the blank plan */
    bool *present;           /* for each function: whether every plan has its code, in some copy */
    bool *stays;             /* for each function: whether every plan has its body */
};

/* `function` holds the step, and is NONE for a promoted call. */
static double least_growth(const struct analysis *analysis, uint32_t function, const struct step *written)
{
    const struct step resolved = function == NONE ? *written : plan_step(analysis->plan, function, written),
                      *step = &resolved;
    const struct variant *variant = step_variant(analysis->program, step);
    bool legal = variant && variant->verdict != VERDICT_NEVER &&
                 !(analysis->program->functions[step->callee].flags & FUNCTION_NO_DEBUG_INFO);
    return legal ? analysis->least[analysis->first_variant[step->callee] + step->variant] : INFINITY;
}

static double shrinkage(const struct analysis *analysis, uint32_t function, const struct step *steps,
                        uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += MIN(least_growth(analysis, function, &steps[i]), 0);
    return sum;
}

/* Gives whether the iteration converged. */
static bool find_least_growths(struct analysis *analysis)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        for (uint32_t f = 0; f < analysis->program->function_count; f++) {
            const struct function *function = &analysis->program->functions[f];
            for (uint32_t v = 0; v < function->variant_count; v++) {
                const struct variant *variant = &function->variants[v];
                double least = variant->growth + shrinkage(analysis, f, variant->steps, variant->step_count);
                changed |= least != analysis->least[analysis->first_variant[f] + v];
                analysis->least[analysis->first_variant[f] + v] = least;
            }
        }
        if (!changed)
            return true;
    }
    return false;
}

static uint32_t body_of(const struct analysis *analysis, uint32_t callee)
{
    return callee == NONE ? NONE : analysis->plan->graph->functions[callee].definition;
}

static void view_steps(struct analysis *analysis, uint32_t owner, uint32_t copy, const struct step *steps,
                       uint32_t count)
{
    const struct function *function = &analysis->program->functions[owner];
    struct call_view *views = &analysis->views[analysis->plan->instances[owner].first_site];
    g_autofree bool *seen = count < function->call_count ? g_new0(bool, function->call_count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct call_view *view = &views[steps[i].call];
        uint32_t callee = function->body[steps[i].call].callee;
        view->size = MIN(view->size, MAX(least_growth(analysis, copy, &steps[i]), 0));
        view->may_change |= body_of(analysis, steps[i].callee) != body_of(analysis, callee);
        if (seen)
            seen[steps[i].call] = true;
    }
    for (uint32_t call = 0; seen && call < function->call_count; call++)
        views[call].may_vanish |= !seen[call];
}

/* Adds one module's copy of a function to the views of the copy that holds the counts, or the body. */
static void view_copy(struct analysis *analysis, uint32_t owner, uint32_t copy)
{
    if (owner == NONE)
        return;
    const struct function *function = &analysis->program->functions[copy];
    uint32_t calls = analysis->program->functions[owner].call_count;
    if (function->call_count != calls) {
        for (uint32_t call = 0; call < calls; call++)
            analysis->views[analysis->plan->instances[owner].first_site + call] =
                (struct call_view){0, true, true};
        return;
    }
    view_steps(analysis, owner, copy, function->body, calls);
    for (uint32_t v = 0; v < function->variant_count; v++)
        view_steps(analysis, owner, copy, function->variants[v].steps, function->variants[v].step_count);
}

static void view_calls(struct analysis *analysis)
{
    const struct graph *graph = analysis->plan->graph;
    for (uint32_t site = 0; site < analysis->plan->site_count; site++)
        analysis->views[site].size = INFINITY;
    for (uint32_t f = 0; f < analysis->program->function_count; f++) {
        const struct function *function = &analysis->program->functions[f];
        if (!function_defined(function))
            continue;
        uint32_t name = graph->functions[f].own_name;
        view_copy(analysis, f, f);
        if (body_of(analysis, f) != f)
            view_copy(analysis, body_of(analysis, f), f);
        if (name != NONE && function->linkage != LINKAGE_LOCAL && graph->home[name] != body_of(analysis, f))
            view_copy(analysis, graph->home[name], f);
    }
}

/* Whether every plan has this call somewhere in the program, open or inlined. */
static bool always_there(const struct analysis *analysis, uint32_t site)
{
    uint32_t caller = analysis->plan->sites[site].instance;
    const struct call_view *view = &analysis->views[site];
    return analysis->stays[caller] || (analysis->present[caller] && !view->may_vanish && !view->may_change);
}

static void reach(struct analysis *analysis, Uint32Array *pending, uint32_t function, bool stays)
{
    if (function == NONE || (stays ? analysis->stays : analysis->present)[function])
        return;
    analysis->present[function] = true;
    analysis->stays[function] = stays;
    array_push(pending, function);
}

static void find_present(struct analysis *analysis)
{
    const struct plan *plan = analysis->plan;
    g_autoptr(Uint32Array) pending = array_new(Uint32Array);
    for (uint32_t f = 0; f < analysis->program->function_count; f++)
        if (plan->graph->functions[f].pinned)
            reach(analysis, pending, f, true);
    while (pending->len) {
        uint32_t caller = array_pop(pending), first = plan->instances[caller].first_site;
        for (uint32_t site = first; site < first + plan_facts(plan, caller)->call_count; site++)
            if (always_there(analysis, site))
                reach(analysis, pending, body_of(analysis, plan->sites[site].callee),
                      isinf(analysis->views[site].size));
    }
}

static bool may_go(const struct analysis *analysis, uint32_t body)
{
    return body != NONE && analysis->plan->functions[body].live && !analysis->stays[body];
}

static void add_targets(const struct analysis *analysis, uint32_t site, BoundItemArray *items)
{
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    choices_at(analysis->plan, site, choices);
    for (guint i = 0; i < choices->len; i++) {
        const struct choice *choice = &choices->at[i];
        const struct function *target = &analysis->program->functions[choice->callee];
        double size = INFINITY;
        /* A call in an inlined copy may have become an invoke. */
        for (int invoke = 0; invoke < 2; invoke++) {
            struct step step = {.callee = choice->callee, .variant = invoke ? target->invoked : 0};
            size = MIN(size, least_growth(analysis, NONE, &step) +
                                 (double)promotion_growth(plan_call(analysis->plan, site), invoke));
        }
        struct bound_item item = {NONE, false, MAX(size, 0), choice->count};
        if (isfinite(size))
            array_push(items, item);
    }
}

static void add_site(const struct analysis *analysis, uint32_t index, BoundItemArray *items)
{
    const struct site *site = &analysis->plan->sites[index];
    const struct call_view *view = &analysis->views[index];
    uint32_t body = body_of(analysis, site->callee);
    struct bound_item item = {may_go(analysis, body) ? body : NONE, always_there(analysis, index), view->size,
                              site->weight};
    bool copied_abroad = analysis->program->module_count > 1 &&
                         plan_facts(analysis->plan, site->instance)->linkage != LINKAGE_LOCAL;
    /* An indirect call that folding resolves, or that other modules may promote, is taken as free. */
    if (site->callee == NONE && (view->may_change || copied_abroad))
        item.size = 0;
    else if (site->callee == NONE)
        add_targets(analysis, index, items);
    if (isfinite(item.size))
        array_push(items, item);
}

struct bound_items bound_items_of(const struct plan *blank)
{
    const struct program *program = blank->graph->program;
    uint32_t count = program->function_count;
    g_autofree uint32_t *first_variant = g_new0(uint32_t, count + 1);
    for (uint32_t f = 0; f < count; f++)
        first_variant[f + 1] = first_variant[f] + program->functions[f].variant_count;
    g_autofree double *least = g_new0(double, first_variant[count] + 1);
    g_autofree struct call_view *views = g_new0(struct call_view, blank->site_count + 1);
    g_autofree bool *present = g_new0(bool, count + 1), *stays = g_new0(bool, count + 1);
    struct analysis analysis = {blank, program, first_variant, least, views, present, stays};
    bool settled = find_least_growths(&analysis);
    view_calls(&analysis);
    find_present(&analysis);

    struct bound_items items = {array_new(BoundItemArray), 0};
    for (uint32_t site = 0; site < blank->site_count; site++)
        add_site(&analysis, site, items.list);
    for (uint32_t f = 0; f < count; f++) {
        /* A body may go without any inlining, when the calls to it are folded away. */
        if (may_go(&analysis, f))
            array_push(items.list, (struct bound_item){.body = f});
        if (blank->functions[f].live)
            items.least_growth +=
                shrinkage(&analysis, f, program->functions[f].body, program->functions[f].call_count);
    }
    for (guint i = 0; i < items.list->len && !settled; i++)
        items.list->at[i].size = 0;
    return items;
}
