/*
 * Orders for single calls. A call is known by a key: a hash of its callee and of the chain of calls that
 * leads to it, by names and places. So one order speaks for every module's copy, in any plan of the program.
 *
 * A veto binds the CGSCC inliner. It goes with the call when the function that holds it is inlined elsewhere,
 * unless an order for a longer chain says otherwise. An order for a level has a function's key, with no
 * frames.
 */
#ifndef INLINER_PLAN_ORDERS_H
#define INLINER_PLAN_ORDERS_H

#include "inliner/plan/plan.h"

/* A key in the making. It takes frames from the innermost outwards. */
struct chain_key {
    uint64_t value;
    uint32_t frames;
};

struct chain_key key_start(const char *callee);
void key_add_frame(struct chain_key *key, const char *function, uint64_t location);

/* The name that keys have for a function: that of its body. */
const char *key_name(const struct plan *plan, uint32_t function);

/* The key of a call to `callee` at a site, with at most this many frames. NONE takes them all. */
struct chain_key site_key(const struct plan *plan, uint32_t site, uint32_t callee, uint32_t frames);

/* Adds the frames of a site. */
void key_add_site(struct chain_key *key, const struct plan *plan, uint32_t site, uint32_t frames);

static inline void orders_add(OrderArray *orders, struct chain_key key, enum order_kind kind)
{
    array_push(orders, (struct order){key.value, kind});
}

/* Sorts an array of struct order, and keeps the last for each key. The functions below need that. */
void orders_settle(OrderArray *orders);

/* NULL if there is none. */
const struct order *orders_find(const OrderArray *orders, uint64_t key);

struct order_match {
    const struct order *order; /* NULL if none speaks for the call */
    uint32_t frames;           /* that it names */
};

/* The order with the longest chain that ends in a call to `callee` at a site. */
struct order_match orders_match(const OrderArray *orders, const struct plan *plan, uint32_t site,
                                uint32_t callee);

/* The same, and appends the keys that it looks for, as uint64_t. */
struct order_match orders_seek(const OrderArray *orders, const struct plan *plan, uint32_t site,
                               uint32_t callee, Uint64Array *sought);

/* A new, settled array, with an order for each key on which the two differ. */
OrderArray *orders_changed(const OrderArray *before, const OrderArray *after);

/* Fills an empty array with the orders that give a policy's plan again, and settles them. */
void plan_list_orders(const struct plan *plan, OrderArray *orders);

/* The key for a function's level; with NONE, for that of all the rest. */
struct chain_key level_key(const struct plan *plan, uint32_t function);

static inline enum order_kind level_order(enum optimize_for level)
{
    return (enum order_kind)(ORDER_SPEED + (int)level);
}

/* Of uint32_t: a function of each name that a level is asked for, after NONE if one is for all. */
Uint32Array *plan_list_levels(const struct plan *plan);

/* Appends an order for each of those. */
void plan_list_level_orders(const struct plan *plan, OrderArray *orders);

/* Takes the vetoes and levels among settled orders into a policy's plan. */
void plan_take_orders(struct plan *plan, const OrderArray *orders);

/* Gives a call of a policy's plan a veto, or ORDER_LEAVE. */
void plan_veto(struct plan *plan, uint32_t site, uint32_t callee, enum order_kind kind);

/* Vetoes what would make the code larger, in each function that has samples or is inlined by the plan. */
void plan_veto_growth(struct plan *plan);

#endif
