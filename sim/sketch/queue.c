#include "sim/sketch/queue.h"

#include "sim/analysis/frames.h"

/* The policy's own plan has the compile step, and the pipeline's what LLVM's loader does at the link. */
static const struct plan *plan_at(const struct runner *runner, enum lto_step step)
{
    return step == AT_COMPILE ? runner->plan : expanded_plan(runner->pipeline);
}

/* Many modules may compile one function. Only the decisions in the copy that the linker keeps count. */
static bool counts(const struct plan *plan, const struct decision *decision)
{
    return decision->inliner == BY_POLICY &&
           plan->graph->functions[decision->caller].definition == decision->caller &&
           (decision->module == plan_facts(plan, decision->caller)->module ||
            plan->rules.build.lto == LTO_FULL);
}

struct stake {
    double calls;
    bool stopped, weighed;
};

static uint32_t choose_function(const struct runner *runner, GHashTable *names)
{
    uint32_t count = runner->testbed->program->function_count, best = NONE;
    g_autofree struct stake *stakes = g_new0(struct stake, count + 1);
    for (enum lto_step step = AT_COMPILE; step <= AT_LINK; step++) {
        const struct plan *plan = plan_at(runner, step);
        for (guint i = 0; i < plan->decisions->len; i++) {
            const struct pick pick = {.decision = &plan->decisions->at[i]};
            if (!counts(plan, pick.decision))
                continue;
            struct stake *stake = &stakes[pick.decision->caller];
            *stake = (struct stake){stake->calls + (double)pick.decision->count,
                                    stake->stopped || pick_is_stopped(&pick), true};
        }
    }
    for (uint32_t f = 0; f < count; f++) {
        if (!stakes[f].weighed || (names && !g_hash_table_contains(names, plan_facts(runner->plan, f)->name)))
            continue;
        if (best == NONE ||
            (stakes[f].stopped != stakes[best].stopped ? stakes[f].stopped
                                                       : stakes[f].calls > stakes[best].calls))
            best = f;
    }
    return best;
}

static PickArray *list_picks(const struct plan *plan, uint32_t function, bool is_loader)
{
    PickArray *picks = array_new(PickArray);
    for (guint i = 0; i < plan->decisions->len; i++) {
        const struct decision *decision = &plan->decisions->at[i];
        if (decision->caller != function || !counts(plan, decision))
            continue;
        const struct site *site = &plan->sites[decision->site];
        struct pick *before = picks->len ? &picks->at[picks->len - 1] : NULL;
        /*
         * A callee may bring its own inlined bodies along, which shows only in the next decision's size. That
         * size is unreliable for a refusal by a policy other than LLVM's, which may have repeated the refusal
         * later.
         */
        if (before && before->decision->inlined && (decision->inlined || is_loader))
            before->size_after = decision->size;
        const struct pick pick = {
            callee_name(plan, decision->callee), plan_depth(plan, decision->site), decision,
            decision->size + (decision->inlined && site->variant ? site->variant->growth : 0)};
        array_push(picks, pick);
    }
    return picks;
}

bool queue_trace_find(struct queue_trace *trace, const struct runner *runner, GHashTable *names)
{
    uint32_t function = choose_function(runner, names);
    if (function == NONE)
        return false;
    trace->function = plan_facts(runner->plan, function)->name;
    for (enum lto_step step = AT_COMPILE; step <= AT_LINK; step++)
        trace->picks[step] =
            list_picks(plan_at(runner, step), function, step == AT_LINK || runner->setting.policy->is_loader);
    return true;
}

void queue_trace_clear(struct queue_trace *trace)
{
    for (enum lto_step step = AT_COMPILE; step <= AT_LINK; step++)
        g_clear_pointer(&trace->picks[step], array_unref);
}
