/* What the files of a sketch share. */
#ifndef SIM_SKETCH_PARTS_H
#define SIM_SKETCH_PARTS_H

#include "sim/sketch/sketch.h"

extern const enum line inliner_lines[BY_POLICY + 1];

uint32_t sketch_add_node(struct sketch *sketch, const char *name, struct sketch_edge entry);

/*
 * Returns the set of calls that only one side of `diff` inlines, each keyed by its last frame and its callee.
 */
GHashTable *changed_calls_of(const struct diff *diff);
/* Whether the set from changed_calls_of() has the call at a site. */
bool changed_calls_have(GHashTable *changed, const struct plan *plan, uint32_t site, const char *callee);

/* Fills an empty sketch with the view of contexts. `changed` is NULL for one run. */
void sketch_add_contexts(struct sketch *sketch, GHashTable *changed);
/* Fills an empty sketch with the view of calls. `changed` is NULL for one run. */
void sketch_add_calls(struct sketch *sketch, GHashTable *changed);

/* Picks the nodes for the view of calls of two runs: it shows the largest changes, and keeps their edges. */
void sketch_pick_changes(struct sketch *sketch, struct sketch_limits limits);

#endif
