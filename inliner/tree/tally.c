#include "inliner/tree/tally.h"

/* The guard of a promoted call: a comparison and a branch. */
enum { GUARD_COST = 2 * COST_INSTRUCTION };

/* A subtree with fewer sites is added up faster than it is found in the cache. */
enum { LEAST_CACHED_SITES = 4 };

/* The tally of all that is inlined into one instance, without the instance's own price. */
struct part {
    const struct tree *tree;
    const struct variant *variant;
    struct body_tally sum;
    uint32_t parent; /* on the stack, or NONE */
    bool as_written;
    bool in_tail; /* It is reached by `musttail` calls alone, so a jump back to the top becomes a loop. */
    bool expanded;
};
DEFINE_ARRAY(PartArray, struct part);

struct tallying {
    struct tree_store *store;
    uint32_t function; /* whose calls to itself are sought, or NONE */
    PartArray *stack;
};

static int64_t cost_of(const struct tree_store *store, const struct variant *variant, bool as_written)
{
    return store->scope != PLAN_BUILD || as_written ? variant->cost : variant->simplified_cost;
}

static void add_call(const struct tallying *tallying, uint32_t index, const struct tree_call *call,
                     const struct variant *variant)
{
    const struct tree_store *store = tallying->store;
    struct part *part = &tallying->stack->at[index];
    bool in_tail =
        part->in_tail && graph_facts(store->graph, part->tree->function)->calls[call->call].musttail;
    if (call->state != SITE_INLINED) {
        part->sum.recursive |= tallying->function != NONE && call->callee == tallying->function && !in_tail;
        return;
    }
    bool as_written = part->as_written && call->provenance.inliner == BY_POLICY;
    part->sum.cost += cost_of(store, variant, as_written);
    part->sum.growth += call_growth(store->graph, store->scope, &call->copy, variant);
    part->sum.branches |= !variant->single_block && !call->trivial;
    if (!tree_is_bare(call->inlined) || tallying->function != NONE)
        array_push(tallying->stack, (struct part){call->inlined, variant, .parent = index,
                                                  .as_written = as_written, .in_tail = in_tail});
}

static void add_promotions(const struct tallying *tallying, uint32_t index, const struct step *step)
{
    const struct graph *graph = tallying->store->graph;
    const struct tree *tree = tallying->stack->at[index].tree;
    const struct call *facts = &graph_facts(graph, tree->function)->calls[step->call];
    for (uint32_t i = tree->calls[step->call].promoted; i != NONE; i = tree->calls[i].promoted) {
        const struct tree_call *direct = &tree->calls[i];
        if (step->callee == NONE) {
            struct body_tally *sum = &tallying->stack->at[index].sum;
            sum->cost += GUARD_COST + call_cost(facts->arguments);
            sum->growth += promotion_growth(facts, step->invoke);
            sum->branches = true;
            add_call(tallying, index, direct, direct->variant);
        } else if (step->callee == direct->callee) {
            add_call(tallying, index, direct, step_variant(graph->program, step));
        }
    }
}

/* Takes each call that survives the variant, and puts the subtrees on the stack. */
static void expand(const struct tallying *tallying, uint32_t index)
{
    const struct tree_store *store = tallying->store;
    const struct tree *tree = tallying->stack->at[index].tree;
    const struct variant *variant = tallying->stack->at[index].variant;
    tallying->stack->at[index].expanded = true;
    for (uint32_t i = 0; i < variant->step_count; i++) {
        const struct tree_call *call = &tree->calls[variant->steps[i].call];
        if (call->state == SITE_OPEN && tallying->function != NONE)
            add_call(tallying, index, call, NULL);
        if (call->state != SITE_INLINED && call->promoted == NONE)
            continue;
        const struct step step =
            step_in_scope(store->graph, store->scope, tree->function, &variant->steps[i]);
        if (call->state == SITE_INLINED)
            add_call(tallying, index, call,
                     step.callee == call->callee ? step_variant(store->graph->program, &step)
                                                 : call->variant);
        if (call->promoted != NONE)
            add_promotions(tallying, index, &step);
    }
}

static void add_tally(struct body_tally *sum, const struct body_tally *part)
{
    *sum = (struct body_tally){sum->cost + part->cost, sum->growth + part->growth,
                               sum->recursive || part->recursive, sum->branches || part->branches};
}

struct body_tally tree_tally(struct tree_store *store, struct tally_question question)
{
    const struct variant *variant = question.variant;
    struct body_tally tally = {cost_of(store, variant, question.as_written), variant->growth,
                               .branches = !variant->single_block};
    if (tree_is_bare(question.tree) && !question.calls_itself)
        return tally;
    const struct tallying tallying = {store, question.calls_itself ? question.tree->function : NONE,
                                      store_scratch(store, SCRATCH_TALLY, sizeof(PartArray))};
    bool in_tail = question.calls_itself && store->scope == PLAN_BUILD && !question.as_written;
    array_push(tallying.stack, (struct part){question.tree, variant, .parent = NONE,
                                             .as_written = question.as_written, .in_tail = in_tail});
    while (tallying.stack->len) {
        uint32_t index = tallying.stack->len - 1;
        const struct part *part = &tallying.stack->at[index];
        const struct cache_key key = {part->tree, (uintptr_t)part->variant, tallying.function,
                                      .flags = (uint32_t)part->as_written << 1 | part->in_tail, CACHED_TALLY};
        bool cached = part->tree->site_count >= LEAST_CACHED_SITES;
        const struct body_tally *sum = part->expanded ? &part->sum : cached ? store_find(store, &key) : NULL;
        if (!sum) {
            expand(&tallying, index);
            continue;
        }
        if (part->expanded && cached)
            *(struct body_tally *)store_add(store, &key, sizeof *sum) = *sum;
        add_tally(part->parent == NONE ? &tally : &tallying.stack->at[part->parent].sum, sum);
        tallying.stack->len--;
    }
    return tally;
}
