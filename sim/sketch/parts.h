/* What the files of a sketch share. */
#ifndef SIM_SKETCH_PARTS_H
#define SIM_SKETCH_PARTS_H

#include "sim/sketch/sketch.h"

extern const enum line inliner_lines[BY_POLICY + 1];

uint32_t sketch_add_node(struct sketch *sketch, const char *name, struct sketch_edge entry);

/* The set of calls that `diff` finds inlined on one side alone, each by its last frame and its callee. */
GHashTable *changed_calls_of(const struct diff *diff);
bool changed_calls_have(GHashTable *changed, const struct plan *plan, uint32_t site, const char *callee);

/* Each fills an empty sketch. `changed` is NULL for one run. */
void sketch_add_contexts(struct sketch *sketch, GHashTable *changed);
void sketch_add_calls(struct sketch *sketch, GHashTable *changed);

/* In place of the usual choice, for the calls of two runs: shows the largest changes, and keeps their edges.
 */
void sketch_pick_changes(struct sketch *sketch, struct sketch_limits limits);

#endif
