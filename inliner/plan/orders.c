#include "inliner/plan/orders.h"

#include "inliner/plan/choices.h"
#include "inliner/plan/levels.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct chain_key key_start(const char *callee)
{
    return (struct chain_key){XXH3_64bits(callee, strlen(callee)), 0};
}

void key_add_frame(struct chain_key *key, const char *function, uint64_t location)
{
    const uint64_t parts[] = {key->value, XXH3_64bits(function, strlen(function)), location};
    *key = (struct chain_key){XXH3_64bits(parts, sizeof parts), key->frames + 1};
}

const char *key_name(const struct plan *plan, uint32_t function)
{
    return plan_facts(plan, plan->graph->functions[function].body)->name;
}

/* Gives the site at which this one's instance hangs. */
static uint32_t add_frame_of(struct chain_key *key, const struct plan *plan, uint32_t site)
{
    const struct instance *instance = &plan->instances[plan->sites[site].instance];
    key_add_frame(key, key_name(plan, instance->function),
                  graph_location(plan->graph, &plan_call(plan, site)->place));
    return instance->site;
}

void key_add_site(struct chain_key *key, const struct plan *plan, uint32_t site, uint32_t frames)
{
    for (; site != NONE && frames; frames--)
        site = add_frame_of(key, plan, site);
}

struct chain_key site_key(const struct plan *plan, uint32_t site, uint32_t callee, uint32_t frames)
{
    struct chain_key key = key_start(key_name(plan, callee));
    key_add_site(&key, plan, site, frames);
    return key;
}

static int by_key(const void *a, const void *b)
{
    return COMPARE(((const struct order *)a)->key, ((const struct order *)b)->key);
}

void orders_settle(OrderArray *orders)
{
    array_sort(orders, by_key); /* It is stable. */
    struct order *all = orders->at;
    guint kept = 0;
    for (guint i = 0; i < orders->len; i++)
        if (i + 1 == orders->len || all[i + 1].key != all[i].key)
            all[kept++] = all[i];
    array_resize(orders, kept);
}

const struct order *orders_find(const OrderArray *orders, uint64_t key)
{
    return array_search(orders, &(struct order){.key = key}, by_key);
}

struct order_match orders_seek(const OrderArray *orders, const struct plan *plan, uint32_t site,
                               uint32_t callee, Uint64Array *sought)
{
    struct order_match match = {0};
    if (!orders->len)
        return match;
    struct chain_key key = key_start(key_name(plan, callee));
    while (site != NONE) {
        site = add_frame_of(&key, plan, site);
        if (sought)
            array_push(sought, key.value);
        const struct order *order = orders_find(orders, key.value);
        if (order)
            match = (struct order_match){order, key.frames};
    }
    return match;
}

struct order_match orders_match(const OrderArray *orders, const struct plan *plan, uint32_t site,
                                uint32_t callee)
{
    return orders_seek(orders, plan, site, callee, NULL);
}

static void add_unmatched(OrderArray *out, const OrderArray *orders, const OrderArray *others)
{
    for (guint i = 0; i < orders->len; i++) {
        const struct order *order = &orders->at[i], *other = orders_find(others, order->key);
        if (!other || other->kind != order->kind)
            array_push(out, *order);
    }
}

OrderArray *orders_changed(const OrderArray *before, const OrderArray *after)
{
    OrderArray *changed = array_new(OrderArray);
    add_unmatched(changed, before, after);
    add_unmatched(changed, after, before);
    orders_settle(changed);
    return changed;
}

struct chain_key level_key(const struct plan *plan, uint32_t function)
{
    return key_start(function == NONE ? "" : key_name(plan, function));
}

Uint32Array *plan_list_levels(const struct plan *plan)
{
    Uint32Array *functions = array_new(Uint32Array);
    if (plan_asked_level(plan, NONE) != OPTIMIZE_UNSET)
        array_push(functions, NONE);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (plan->levels[f] != OPTIMIZE_UNSET)
            array_push(functions, f);
    return functions;
}

static void take_level(struct plan *plan, const OrderArray *orders, uint32_t function)
{
    const struct order *order = orders_find(orders, level_key(plan, function).value);
    if (order && order->kind >= ORDER_SPEED)
        plan_set_level(plan, function, (enum optimize_for)(order->kind - ORDER_SPEED));
}

void plan_take_orders(struct plan *plan, const OrderArray *orders)
{
    bool has_levels = false;
    for (guint i = 0; i < orders->len; i++) {
        const struct order *order = &orders->at[i];
        has_levels |= order->kind >= ORDER_SPEED;
        if (order->kind < ORDER_FORCE)
            array_push(plan->vetoes, *order);
    }
    if (!has_levels)
        return;
    take_level(plan, orders, NONE);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (graph_is_first_of_name(plan->graph, f))
            take_level(plan, orders, f);
}

void plan_list_level_orders(const struct plan *plan, OrderArray *orders)
{
    g_autoptr(Uint32Array) levelled = plan_list_levels(plan);
    for (guint i = 0; i < levelled->len; i++) {
        uint32_t function = levelled->at[i];
        orders_add(orders, level_key(plan, function), level_order(plan_asked_level(plan, function)));
    }
}

void plan_list_orders(const struct plan *plan, OrderArray *orders)
{
    plan_list_level_orders(plan, orders);
    array_append(orders, plan->vetoes->at, plan->vetoes->len);
    FOR_EACH_INLINED (i, plan)
        orders_add(orders, site_key(plan, plan->instances[i].site, plan->instances[i].function, NONE),
                   ORDER_FORCE);
    orders_settle(orders);
}

void plan_veto(struct plan *plan, uint32_t site, uint32_t callee, enum order_kind kind)
{
    orders_add(plan->vetoes, site_key(plan, site, callee, NONE), kind);
}

/* The call takes an instruction, as do the callee's return and each argument. */
static bool grows(const struct plan *plan, const struct choice *choice)
{
    const struct call *call = plan_call(plan, choice->site);
    uint64_t copied =
        (uint64_t)plan_facts(plan, choice->callee)->simplified_size * choice->variant->share / 100;
    return !call->trivial && choice->variant->verdict == VERDICT_BY_COST && copied > call->arguments + 2 &&
           !choice_frees_callee(plan, choice);
}

void plan_veto_growth(struct plan *plan)
{
    g_autofree bool *decided = plan_sampled_functions(plan);
    /* ThinLTO imports a body as its own module has left it, even if every call to it is inlined. */
    FOR_EACH_INLINED (i, plan)
        decided[plan->instances[i].function] = true;
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (decided[plan_root(plan, site)])
            choices_at(plan, site, choices);
    for (guint i = 0; i < choices->len; i++) {
        const struct choice *choice = &choices->at[i];
        plan_veto(plan, choice->site, choice->callee, grows(plan, choice) ? ORDER_VETO : ORDER_LEAVE);
    }
}
