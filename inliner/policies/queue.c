#include "inliner/policies/queue.h"

#include "callgraph/containers/heap.h"

/*
 * How often a call may be queued again. Each inlining can worsen the rank of every other call in its
 * function, so without a limit the time would be quadratic.
 */
enum { MOST_RETURNS = 100 };

struct entry {
    struct rank rank;
    struct choice choice;
    uint32_t returns; /* how often it has been queued again */
};
DEFINE_ARRAY(EntryArray, struct entry);

struct queue {
    struct plan *plan;
    const struct queue_rules *rules;
    void *data;
    EntryArray *heap;
    ChoiceArray *exposed;
};

static int rank_order(struct rank a, struct rank b)
{
    return a.tier != b.tier ? COMPARE(a.tier, b.tier) : COMPARE(a.value, b.value);
}

static bool lower(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const struct entry *a = left, *b = right;
    int order = rank_order(a->rank, b->rank);
    return order ? order > 0 : a->choice.site > b->choice.site;
}

static void push_exposed(struct queue *queue)
{
    for (guint i = 0; i < queue->exposed->len; i++) {
        struct entry entry = {.choice = queue->exposed->at[i]};
        if (!queue->rules->promotes && queue->plan->sites[entry.choice.site].callee == NONE)
            continue;
        struct price price = choice_price(queue->plan, &entry.choice, BODY_CURRENT);
        entry.rank = queue->rules->rank(queue->data, &entry.choice, price);
        heap_push(queue->heap, &entry, lower, NULL);
    }
    array_resize(queue->exposed, 0);
}

static void take(struct queue *queue, struct entry entry)
{
    struct plan *plan = queue->plan;
    struct price price = choice_price(plan, &entry.choice, BODY_CURRENT);
    struct rank rank = queue->rules->rank(queue->data, &entry.choice, price);
    if (rank_order(rank, entry.rank) > 0 && entry.returns++ < MOST_RETURNS) {
        entry.rank = rank;
        heap_push(queue->heap, &entry, lower, NULL);
        return;
    }
    struct decision decision = choice_decision(plan, &entry.choice, price, REASON_RECURSIVE);
    if (price.verdict != VERDICT_NEVER && !choice_repeats(plan, &entry.choice))
        queue->rules->judge(queue->data, &entry.choice, price, &decision);
    /* Check the budget first, to avoid copying a large callee only to roll it back. */
    if (reason_inlines(decision.reason) && !choice_frees_callee(plan, &entry.choice) &&
        !price_fits(plan, price))
        decision.reason = REASON_BUDGET;
    uint32_t instance = plan_take(plan, decision, BODY_CURRENT);
    if (instance != NONE)
        choices_under(plan, instance, queue->exposed);
}

void queue_run(struct plan *plan, const struct queue_rules *rules, void *data)
{
    g_autoptr(EntryArray) heap = array_new(EntryArray);
    g_autoptr(ChoiceArray) exposed = array_new(ChoiceArray);
    struct queue queue = {plan, rules, data, heap, exposed};
    choices_in_program(plan, exposed);
    for (push_exposed(&queue); heap->len && !plan->overflowed; push_exposed(&queue)) {
        struct entry entry;
        heap_pop(heap, &entry, lower, NULL);
        if (choice_refresh(plan, &entry.choice))
            take(&queue, entry);
    }
}
