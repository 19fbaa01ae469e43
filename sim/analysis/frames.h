/* A finished plan's decisions as users see them, and the names of their places. */
#ifndef SIM_DECISIONS_H
#define SIM_DECISIONS_H

#include "inliner/plan/plan.h"

/*
 * Of struct decision: the inlinings in the order they were made, among them the last refusal of each
 * call that is left, and then the sampled calls that the policy never looked at.
 */
GArray *decisions_list(const struct plan *plan);

/* Whether the calls of a flow enter a context that has samples of its own. */
bool flow_has_context(const struct graph *graph, uint32_t flow);

/* What stands in the way of `weight` calls at an open site that the policy never looked at. */
enum reason reason_untried(const struct plan *plan, uint32_t site, double weight, bool has_context);

/* An instance's site for a call, or the one that was split off it for this callee. */
uint32_t site_in(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee);

/* One level of the chain of calls that leads to a site. */
struct frame {
    const char *function;
    const struct place *place; /* of the call in it */
};

/* Of struct frame, innermost first. It ends after `limit` frames. */
GArray *site_frames(const struct plan *plan, uint32_t site, uint32_t limit);

/* Appends "parse:7.1 @ ". */
void frame_append(GString *text, const char *function, uint64_t location);

/* As a profile writes it: "main:3 @ parse:7.1 @ callee". A chain of over 100 frames loses its outer part. */
char *site_context(const struct plan *plan, uint32_t site, const char *callee);

/* As a remark writes it: "parse:7:12.1 @ main:3:5". */
char *site_chain(const struct plan *plan, uint32_t site);

/* "(indirect)" if the function is NONE. */
const char *callee_name(const struct plan *plan, uint32_t callee);

#endif
