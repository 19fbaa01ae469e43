#include "inliner/plan/levels.h"

#include "inliner/plan/parts.h"

#include <string.h>

static enum optimize_for level_of_flags(uint32_t flags)
{
    if (flags & FUNCTION_MINSIZE)
        return OPTIMIZE_FOR_MINSIZE;
    return flags & FUNCTION_OPTSIZE ? OPTIMIZE_FOR_SIZE : OPTIMIZE_FOR_SPEED;
}

/* Returns the function's index in `plan->levels`. */
static uint32_t slot_of(const struct plan *plan, uint32_t function)
{
    const struct graph *graph = plan->graph;
    return function == NONE ? graph->program->function_count
                            : graph->functions[graph->functions[function].body].namesake;
}

enum optimize_for plan_built_level(const struct plan *plan, uint32_t function)
{
    const struct program *program = plan->graph->program;
    uint32_t own = function_own_size_flags(program, function);
    return own & FUNCTION_OPTNONE
               ? OPTIMIZE_FOR_SPEED
               : level_of_flags(own | build_size_flags(&plan->rules.build, program, function));
}

enum optimize_for plan_asked_level(const struct plan *plan, uint32_t function)
{
    double given = plan->rules.values[P_OPTIMIZE_FOR];
    return (enum optimize_for)(function == NONE && isfinite(given) ? (int)given
                                                                   : plan->levels[slot_of(plan, function)]);
}

enum optimize_for plan_level(const struct plan *plan, uint32_t function)
{
    enum optimize_for built = plan_built_level(plan, function), all = plan_asked_level(plan, NONE),
                      own = plan_asked_level(plan, function), asked = own == OPTIMIZE_UNSET ? all : own;
    if (asked == OPTIMIZE_UNSET)
        return built;
    /*
     * A build can only remove an attribute from all functions of a name, and must remove it from one that is
     * `optnone`.
     */
    uint32_t flags = plan->graph->functions[slot_of(plan, function)].namesakes_flags;
    if (flags & FUNCTION_OPTNONE)
        return OPTIMIZE_FOR_SPEED;
    enum optimize_for marked = all == OPTIMIZE_UNSET ? built : MAX(built, all),
                      kept = MIN(marked, level_of_flags(flags));
    return MAX(asked, kept);
}

uint32_t flags_at_level(const struct function *function, enum optimize_for level)
{
    static const uint32_t flags[] = {
        [OPTIMIZE_FOR_SIZE] = FUNCTION_OPTSIZE, [OPTIMIZE_FOR_MINSIZE] = FUNCTION_OPTSIZE | FUNCTION_MINSIZE};
    return (function->flags & ~flags[OPTIMIZE_FOR_MINSIZE]) | flags[level];
}

/*
 * LLVM ends a name at its first colon, rustc ends an option at a space, and a list of calls trims spaces from
 * the ends of a line.
 */
bool plan_can_name(const struct plan *plan, uint32_t function)
{
    const char *name = plan_facts(plan, function)->name;
    for (const char *letter = name; *letter; letter++)
        if (*letter == ':' || g_ascii_iscntrl(*letter) ||
            (*letter == ' ' && (plan->rules.build.rust || letter == name || !letter[1])))
            return false;
    return true;
}

bool plan_set_level(struct plan *plan, uint32_t function, enum optimize_for level)
{
    uint32_t slot = slot_of(plan, function);
    if (function != NONE &&
        (!function_defined(plan_facts(plan, plan->graph->functions[function].body)) ||
         plan->graph->functions[slot].namesakes_flags & FUNCTION_OPTNONE || !plan_can_name(plan, slot)))
        return false;
    array_push(&plan->work->level_changes, (struct level_change){slot, plan->levels[slot]});
    plan->levels[slot] = (uint8_t)level;
    return true;
}

bool plan_has_levels(const struct plan *plan)
{
    return plan->work->level_changes.len;
}

bool plan_copy_levels(struct plan *plan, const struct plan *from)
{
    size_t count = (size_t)plan->graph->program->function_count + 1;
    bool same = from
                    ? !memcmp(plan->levels, from->levels, count)
                    : plan->levels[0] == OPTIMIZE_UNSET && !memcmp(plan->levels, plan->levels + 1, count - 1);
    if (!same && from)
        memcpy(plan->levels, from->levels, count);
    else if (!same)
        memset(plan->levels, OPTIMIZE_UNSET, count);
    return !same;
}

void levels_roll_back(struct plan *plan, uint32_t changes)
{
    while (plan->work->level_changes.len > changes) {
        struct level_change undone = array_pop(&plan->work->level_changes);
        plan->levels[undone.slot] = undone.before;
    }
}

void levels_repeat(const struct plan *from, struct plan *to)
{
    for (uint32_t i = 0; i < from->work->level_changes.len; i++) {
        uint32_t slot = from->work->level_changes.at[i].slot;
        array_push(&to->work->level_changes, (struct level_change){slot, to->levels[slot]});
        to->levels[slot] = from->levels[slot];
    }
}
