/*
 * Facts do not hold the shapes that their variants were made for. But a call in unchanged code has the shape
 * that it had, and so has a call in a matched variant. So old and new facts are walked side by side.
 *
 * A shape past its callee's share got the variant of a shallower one. The walk comes to that one first, and
 * matches no variant twice.
 */
#include "importer/earlier.h"

/* A function's own body if `variant` is NONE. */
struct holder {
    uint32_t function, variant;
};

static const struct variant *old_variant(const struct matches *matches, struct holder holder)
{
    return holder.variant == NONE ? NULL
                                  : &matches->earlier->twins[holder.function]
                                         ->variants[matches->variants[holder.function][holder.variant]];
}

static bool folds_alike(const struct variant *a, const struct variant *b)
{
    return a->growth == b->growth && a->step_count == b->step_count && a->exit_block == b->exit_block;
}

static void match(struct matches *matches, uint32_t function, uint32_t variant, uint32_t old)
{
    const struct function *twin = matches->earlier->twins[function];
    if (!twin || variant == NONE || old >= twin->variant_count || matches->taken[function][old] ||
        matches->variants[function][variant] != NONE ||
        !folds_alike(&matches->program->functions[function].variants[variant], &twin->variants[old]))
        return;
    matches->variants[function][variant] = old;
    matches->taken[function][old] = true;
    array_push(matches->pending, (struct holder){function, variant});
}

/* The owner of a step's callee, if that is the twin of the old step's; else NONE. */
static uint32_t same_callee(const struct matches *matches, const struct step *step, const struct step *old)
{
    const struct function *before = matches->earlier->program->functions;
    if (!step || !old || step->call != old->call || step->variant == NONE || old->variant == NONE)
        return NONE;
    uint32_t owner = matches->program->functions[step->callee].owner;
    return matches->earlier->twins[owner] == &before[before[old->callee].owner] ? owner : NONE;
}

static void match_steps(struct matches *matches, const struct step *steps, const struct step *old,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t callee = same_callee(matches, &steps[i], &old[i]);
        if (callee != NONE)
            match(matches, callee, steps[i].variant, old[i].variant);
    }
}

/* A fed call has the constant that it had only if its feeder is unchanged too. */
static void match_feeds(struct matches *matches, struct holder holder)
{
    const struct function *function = &matches->program->functions[holder.function],
                          *twin = matches->earlier->twins[holder.function];
    const struct variant *variant = holder.variant == NONE ? NULL : &function->variants[holder.variant],
                         *old = old_variant(matches, holder);
    struct feed_list feeds = variant ? variant->feeds : function->feeds,
                     before = old ? old->feeds : twin->feeds;
    for (uint32_t i = 0; i < feeds.count && feeds.count == before.count; i++) {
        struct feed feed = feeds.all[i];
        uint32_t callee = same_callee(matches, variant_step(function, variant, feed.call),
                                      variant_step(twin, old, before.all[i].call));
        uint32_t feeder = same_callee(matches, variant_step(function, variant, feed.feeder),
                                      variant_step(twin, old, before.all[i].feeder));
        if (callee != NONE && feeder != NONE)
            match(matches, callee, feed.variant, before.all[i].variant);
    }
}

static void match_first_level(struct matches *matches)
{
    const struct program *program = matches->program;
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *twin = matches->earlier->twins[f];
        if (!twin)
            continue;
        match(matches, f, 0, 0);
        match(matches, f, program->functions[f].invoked, twin->invoked);
    }
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f], *twin = matches->earlier->twins[f];
        if (!twin || twin->call_count != function->call_count)
            continue;
        match_steps(matches, function->body, twin->body, function->call_count);
        array_push(matches->pending, (struct holder){f, NONE});
    }
}

/* In the order of the search: steps for as long as they bring anything new, and then their feeds. */
static void match_deeper(struct matches *matches)
{
    for (guint fed = 0, next = 0; fed < matches->pending->len;) {
        for (; next < matches->pending->len; next++) {
            struct holder holder = matches->pending->at[next];
            const struct variant *old = old_variant(matches, holder);
            if (old)
                match_steps(matches,
                            matches->program->functions[holder.function].variants[holder.variant].steps,
                            old->steps, old->step_count);
        }
        for (; fed < next; fed++)
            match_feeds(matches, matches->pending->at[fed]);
    }
}

static bool is_whole(const struct matches *matches, uint32_t id)
{
    const struct function *function = &matches->program->functions[id], *twin = matches->earlier->twins[id];
    bool whole = twin && twin->call_count == function->call_count;
    for (uint32_t v = 0; whole && v < function->variant_count; v++)
        whole = matches->variants[id][v] != NONE;
    return whole;
}

struct matches *matches_new(const struct unit *unit, const struct earlier *earlier)
{
    const struct program *program = unit->program;
    struct matches *matches = g_new(struct matches, 1);
    *matches = (struct matches){program,
                                earlier,
                                g_new0(uint32_t *, program->function_count),
                                g_new0(bool *, program->function_count),
                                g_new0(bool, program->function_count),
                                array_new(HolderArray)};
    for (uint32_t f = 0; f < program->function_count; f++) {
        if (!earlier->twins[f])
            continue;
        matches->variants[f] = g_new(uint32_t, program->functions[f].variant_count);
        for (uint32_t v = 0; v < program->functions[f].variant_count; v++)
            matches->variants[f][v] = NONE;
        matches->taken[f] = g_new0(bool, earlier->twins[f]->variant_count);
    }
    match_first_level(matches);
    match_deeper(matches);
    for (uint32_t f = 0; f < program->function_count; f++)
        matches->whole[f] = is_whole(matches, f);
    return matches;
}

void matches_free(struct matches *matches)
{
    for (uint32_t f = 0; f < matches->program->function_count; f++) {
        g_free(matches->variants[f]);
        g_free(matches->taken[f]);
    }
    g_free((void *)matches->variants);
    g_free((void *)matches->taken);
    g_free(matches->whole);
    array_unref(matches->pending);
    g_free(matches);
}

static void take_variant(struct program *program, struct variant *variant, const struct variant *old)
{
    const struct variant found = *variant;
    *variant = *old;
    variant->cause = program_text(program, old->cause);
    variant->whole = found.whole;
    variant->steps = found.steps;
    variant->feeds = found.feeds;
}

static void take_call(struct call *call, const struct call *old)
{
    call->frequency = old->frequency;
    call->loop_depth = old->loop_depth;
    call->constants = old->constants;
    call->dropped = old->dropped;
    call->trivial = old->trivial;
}

void matches_take_prices(const struct matches *matches, struct unit *unit)
{
    for (uint32_t f = 0; f < unit->program->function_count; f++) {
        struct function *function = &unit->program->functions[f];
        const struct function *twin = matches->earlier->twins[f];
        if (!matches->whole[f] || unit_body(unit, f))
            continue;
        function->flags |= twin->flags & FUNCTION_NORETURN;
        function->simplified_size = twin->simplified_size;
        function->simplified_stack_bytes = twin->simplified_stack_bytes;
        for (uint32_t i = 0; i < function->call_count; i++)
            take_call(&function->calls[i], &twin->calls[i]);
        for (uint32_t v = 0; v < function->variant_count; v++)
            take_variant(unit->program, &function->variants[v], old_variant(matches, (struct holder){f, v}));
    }
}
