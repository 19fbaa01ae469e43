/* Directives as text, one to a line: "force main:3 @ parse:7 @ next". docs/policies.md has the format. */
#ifndef INLINER_POLICIES_DIRECTIVE_FILE_H
#define INLINER_POLICIES_DIRECTIVE_FILE_H

#include "callgraph/support/error.h"
#include "inliner/plan/directives.h"

/*
 * Reads a list of calls, and returns its normalized directives. Forcing a call also forces the calls that
 * lead to it. Returns NULL on an error, such as a line that names no call of the program.
 */
DirectiveArray *directive_file_read(const char *path, const struct plan *plan, struct error *err);

/* Appends the directives that make the same run again. `built` is the pipeline's plan. With `planned` NULL,
 * nothing is forced. */
void directive_file_write(GString *out, const struct plan *planned, const struct plan *built);

#endif
