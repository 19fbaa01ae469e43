/*
 * Facts do not store the shape of call that each variant was made for. But a call in unchanged code has the
 * same shape as before, and so has a call inside a variant that is already matched. So the old and new facts
 * are walked side by side, starting from the unchanged bodies.
 *
 * Once a callee had used up its quota of shapes, a further shape was given the variant of a shallower one.
 * The walk reaches the shallower one first, and matches no variant twice.
 */
#include "importer/earlier.h"

/* Something that holds calls: a variant of a function, or its own body if `variant` is NONE. */
struct holder {
    uint32_t function, variant;
};

static const struct variant *old_variant(const struct matches *matches, struct holder holder)
{
    return holder.variant == NONE ? NULL
                                  : &matches->earlier->previous[holder.function]
                                         ->variants[matches->variants[holder.function][holder.variant]];
}

static bool folds_alike(const struct variant *a, const struct variant *b)
{
    return a->growth == b->growth && a->step_count == b->step_count && a->exit_block == b->exit_block;
}

static void match(struct matches *matches, uint32_t function, uint32_t variant, uint32_t old)
{
    const struct function *previous = matches->earlier->previous[function];
    if (!previous || variant == NONE || old >= previous->variant_count || matches->taken[function][old] ||
        matches->variants[function][variant] != NONE ||
        !folds_alike(&matches->program->functions[function].variants[variant], &previous->variants[old]))
        return;
    matches->variants[function][variant] = old;
    matches->taken[function][old] = true;
    array_push(matches->pending, (struct holder){function, variant});
}

/* The owner of a step's callee, if the old step calls that function's previous entry; else NONE. */
static uint32_t same_callee(const struct matches *matches, const struct step *step, const struct step *old)
{
    const struct function *before = matches->earlier->program->functions;
    if (!step || !old || step->call != old->call || step->variant == NONE || old->variant == NONE)
        return NONE;
    uint32_t owner = matches->program->functions[step->callee].owner;
    return matches->earlier->previous[owner] == &before[before[old->callee].owner] ? owner : NONE;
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

/*
 * A call that gets a constant from a feeder has the same shape as before only if the feeder is unchanged too.
 */
static void match_feeds(struct matches *matches, struct holder holder)
{
    const struct function *function = &matches->program->functions[holder.function],
                          *previous = matches->earlier->previous[holder.function];
    const struct variant *variant = holder.variant == NONE ? NULL : &function->variants[holder.variant],
                         *old = old_variant(matches, holder);
    struct feed_list feeds = variant ? variant->feeds : function->feeds,
                     before = old ? old->feeds : previous->feeds;
    for (uint32_t i = 0; i < feeds.count && feeds.count == before.count; i++) {
        struct feed feed = feeds.all[i];
        uint32_t callee = same_callee(matches, variant_step(function, variant, feed.call),
                                      variant_step(previous, old, before.all[i].call));
        uint32_t feeder = same_callee(matches, variant_step(function, variant, feed.feeder),
                                      variant_step(previous, old, before.all[i].feeder));
        if (callee != NONE && feeder != NONE)
            match(matches, callee, feed.variant, before.all[i].variant);
    }
}

static void match_first_level(struct matches *matches)
{
    const struct program *program = matches->program;
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *previous = matches->earlier->previous[f];
        if (!previous)
            continue;
        match(matches, f, 0, 0);
        match(matches, f, program->functions[f].invoked, previous->invoked);
    }
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f], *previous = matches->earlier->previous[f];
        if (!previous || previous->call_count != function->call_count)
            continue;
        match_steps(matches, function->body, previous->body, function->call_count);
        array_push(matches->pending, (struct holder){f, NONE});
    }
}

/* Follows the order in which variants.c finds variants: steps until none is new, and then their feeds. */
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
    const struct function *function = &matches->program->functions[id],
                          *previous = matches->earlier->previous[id];
    bool whole = previous && previous->call_count == function->call_count;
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
        if (!earlier->previous[f])
            continue;
        matches->variants[f] = g_new(uint32_t, program->functions[f].variant_count);
        for (uint32_t v = 0; v < program->functions[f].variant_count; v++)
            matches->variants[f][v] = NONE;
        matches->taken[f] = g_new0(bool, earlier->previous[f]->variant_count);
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
        const struct function *previous = matches->earlier->previous[f];
        if (!matches->whole[f] || unit_body(unit, f))
            continue;
        function->flags |= previous->flags & FUNCTION_NORETURN;
        function->simplified_size = previous->simplified_size;
        function->simplified_stack_bytes = previous->simplified_stack_bytes;
        for (uint32_t i = 0; i < function->call_count; i++)
            take_call(&function->calls[i], &previous->calls[i]);
        for (uint32_t v = 0; v < function->variant_count; v++)
            take_variant(unit->program, &function->variants[v], old_variant(matches, (struct holder){f, v}));
    }
}
