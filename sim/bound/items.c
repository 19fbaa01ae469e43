#include "sim/bound/items.h"

#include "inliner/plan/choices.h"

/* Callees that shrink their callers settle in a few rounds. In hand-written facts they may never. */
enum { MOST_ROUNDS = 64 };

/* One call of the program, over all the copies and variants of its function. */
struct call_view {
    double size;     /* the least growth; infinite if no copy may be inlined */
    bool may_vanish; /* Some variant folds it away. */
    bool may_change; /* Some copy has another callee. */
};

struct survey {
    const struct plan *plan;
    const struct program *program;
    uint32_t *first_variant;
    double *least;           /* for each variant: its growth, with every inlining under it that shrinks it */
    struct call_view *views; /* for each site of the blank plan */
    bool *present;           /* for each function: whether every plan has its code, in some copy */
    bool *stays;             /* for each function: whether every plan has its body */
};

static double least_growth(const struct survey *survey, const struct step *step)
{
    const struct variant *variant = step_variant(survey->program, step);
    bool legal = variant && variant->verdict != VERDICT_NEVER &&
                 !(survey->program->functions[step->callee].flags & FUNCTION_NO_DEBUG_INFO);
    return legal ? survey->least[survey->first_variant[step->callee] + step->variant] : INFINITY;
}

static double shrinkage(const struct survey *survey, const struct step *steps, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += MIN(least_growth(survey, &steps[i]), 0);
    return sum;
}

/* Gives whether they settled. */
static bool find_least_growths(struct survey *survey)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        for (uint32_t f = 0; f < survey->program->function_count; f++) {
            const struct function *function = &survey->program->functions[f];
            for (uint32_t v = 0; v < function->variant_count; v++) {
                const struct variant *variant = &function->variants[v];
                double least = variant->growth + shrinkage(survey, variant->steps, variant->step_count);
                changed |= least != survey->least[survey->first_variant[f] + v];
                survey->least[survey->first_variant[f] + v] = least;
            }
        }
        if (!changed)
            return true;
    }
    return false;
}

static uint32_t body_of(const struct survey *survey, uint32_t callee)
{
    return callee == NONE ? NONE : survey->plan->graph->functions[callee].definition;
}

static void view_steps(struct survey *survey, uint32_t owner, const struct step *steps, uint32_t count)
{
    const struct function *function = &survey->program->functions[owner];
    struct call_view *views = &survey->views[survey->plan->instances[owner].first_site];
    g_autofree bool *seen = count < function->call_count ? g_new0(bool, function->call_count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct call_view *view = &views[steps[i].call];
        uint32_t callee = function->body[steps[i].call].callee;
        view->size = MIN(view->size, MAX(least_growth(survey, &steps[i]), 0));
        view->may_change |= body_of(survey, steps[i].callee) != body_of(survey, callee);
        if (seen)
            seen[steps[i].call] = true;
    }
    for (uint32_t call = 0; seen && call < function->call_count; call++)
        views[call].may_vanish |= !seen[call];
}

/* Adds one module's copy of a function to the views of the copy that holds the counts, or the body. */
static void view_copy(struct survey *survey, uint32_t owner, uint32_t copy)
{
    if (owner == NONE)
        return;
    const struct function *function = &survey->program->functions[copy];
    uint32_t calls = survey->program->functions[owner].call_count;
    if (function->call_count != calls) {
        for (uint32_t call = 0; call < calls; call++)
            survey->views[survey->plan->instances[owner].first_site + call] =
                (struct call_view){0, true, true};
        return;
    }
    view_steps(survey, owner, function->body, calls);
    for (uint32_t v = 0; v < function->variant_count; v++)
        view_steps(survey, owner, function->variants[v].steps, function->variants[v].step_count);
}

static void view_calls(struct survey *survey)
{
    const struct graph *graph = survey->plan->graph;
    for (uint32_t site = 0; site < survey->plan->site_count; site++)
        survey->views[site].size = INFINITY;
    for (uint32_t f = 0; f < survey->program->function_count; f++) {
        const struct function *function = &survey->program->functions[f];
        if (!function_defined(function))
            continue;
        uint32_t name = graph->functions[f].own_name;
        view_copy(survey, f, f);
        if (body_of(survey, f) != f)
            view_copy(survey, body_of(survey, f), f);
        if (name != NONE && function->linkage != LINKAGE_LOCAL && graph->home[name] != body_of(survey, f))
            view_copy(survey, graph->home[name], f);
    }
}

/* Whether every plan has this call somewhere in the program, open or inlined. */
static bool always_there(const struct survey *survey, uint32_t site)
{
    uint32_t caller = survey->plan->sites[site].instance;
    const struct call_view *view = &survey->views[site];
    return survey->stays[caller] || (survey->present[caller] && !view->may_vanish && !view->may_change);
}

static void reach(struct survey *survey, GArray *pending, uint32_t function, bool stays)
{
    if (function == NONE || (stays ? survey->stays : survey->present)[function])
        return;
    survey->present[function] = true;
    survey->stays[function] = stays;
    g_array_append_val(pending, function);
}

static void find_present(struct survey *survey)
{
    const struct plan *plan = survey->plan;
    g_autoptr(GArray) pending = ARRAY_OF(uint32_t);
    for (uint32_t f = 0; f < survey->program->function_count; f++)
        if (plan->graph->functions[f].pinned)
            reach(survey, pending, f, true);
    while (pending->len) {
        uint32_t caller = ARRAY_POP(pending, uint32_t), first = plan->instances[caller].first_site;
        for (uint32_t site = first; site < first + plan_facts(plan, caller)->call_count; site++)
            if (always_there(survey, site))
                reach(survey, pending, body_of(survey, plan->sites[site].callee),
                      isinf(survey->views[site].size));
    }
}

static bool may_go(const struct survey *survey, uint32_t body)
{
    return body != NONE && survey->plan->functions[body].live && !survey->stays[body];
}

static void add_targets(const struct survey *survey, uint32_t site, GArray *items)
{
    g_autoptr(GArray) choices = ARRAY_OF(struct choice);
    choices_at(survey->plan, site, choices);
    for (guint i = 0; i < choices->len; i++) {
        const struct choice *choice = &ELEMENTS(choices, struct choice)[i];
        const struct function *target = &survey->program->functions[choice->callee];
        double size = INFINITY;
        /* A call in an inlined copy may have become an invoke. */
        for (int invoke = 0; invoke < 2; invoke++) {
            struct step step = {.callee = choice->callee, .variant = invoke ? target->invoked : 0};
            size = MIN(size, least_growth(survey, &step) +
                                 (double)promotion_growth(plan_call(survey->plan, site), invoke));
        }
        struct bound_item item = {NONE, false, MAX(size, 0), choice->count};
        if (isfinite(size))
            g_array_append_val(items, item);
    }
}

static void add_site(const struct survey *survey, uint32_t index, GArray *items)
{
    const struct site *site = &survey->plan->sites[index];
    const struct call_view *view = &survey->views[index];
    uint32_t body = body_of(survey, site->callee);
    struct bound_item item = {may_go(survey, body) ? body : NONE, always_there(survey, index), view->size,
                              site->weight};
    bool copied_abroad = survey->program->module_count > 1 &&
                         plan_facts(survey->plan, site->instance)->linkage != LINKAGE_LOCAL;
    /* An indirect call that folding resolves, or that other modules may promote, is taken as free. */
    if (site->callee == NONE && (view->may_change || copied_abroad))
        item.size = 0;
    else if (site->callee == NONE)
        add_targets(survey, index, items);
    if (isfinite(item.size))
        g_array_append_val(items, item);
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
    struct survey survey = {blank, program, first_variant, least, views, present, stays};
    bool settled = find_least_growths(&survey);
    view_calls(&survey);
    find_present(&survey);

    struct bound_items items = {ARRAY_OF(struct bound_item), 0};
    for (uint32_t site = 0; site < blank->site_count; site++)
        add_site(&survey, site, items.list);
    for (uint32_t f = 0; f < count; f++) {
        /* A body may go without any inlining, when the calls to it are folded away. */
        if (may_go(&survey, f))
            g_array_append_vals(items.list, &(struct bound_item){.body = f}, 1);
        if (blank->functions[f].live)
            items.least_growth +=
                shrinkage(&survey, program->functions[f].body, program->functions[f].call_count);
    }
    for (guint i = 0; i < items.list->len && !settled; i++)
        ELEMENTS(items.list, struct bound_item)[i].size = 0;
    return items;
}
