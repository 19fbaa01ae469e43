/* Stack frames, as `run`, `diff` and `explain` show them. docs/results.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_STACK_STACK_H
#define NOTEBOOKS_EXPORT_STACK_STACK_H

#include "notebooks-export/table.h"
#include "sim/analysis/stack_use.h"

/* Adds `stack_bytes` to a function's row, and `stack_from` if the frame is large. */
void stack_add_frame(json_t *row, const struct runner *runner, uint32_t function);

/* A run's `stack`. */
json_t *stack_json(const struct runner *runner);

/* ", of which 4,096 from a, 200 from b" for such a row; or an empty text. To be freed. */
char *stack_sources_text(const json_t *row, bool raw_names);

/* The lines of `run`; none if the facts say nothing of frames. */
void stack_text(GString *out, const struct runner *runner, struct display display);

/*
 * The large frames that differ between two runs, the greatest change first. It is empty if either has no
 * frames.
 */
json_t *stack_changes(json_t *const results[2]);
void stack_changes_text(GString *out, json_t *const results[2], unsigned top, struct display display);

/* Adds a text to `warnings` if the run's max-frame cannot be trusted, or is not kept. */
void stack_warn(GPtrArray *warnings, const struct runner *runner);

#endif
