/* The facts file: a program as versioned JSON. docs/facts.md is its reference. */
#ifndef CALLGRAPH_FACTS_H
#define CALLGRAPH_FACTS_H

#include "callgraph/program/program.h"

enum { FACTS_VERSION = 1 };

/* Adds the file's modules to `program`, which is only fit to be freed after a failure. */
bool facts_parse(struct program *program, const char *path, const char *text, size_t size, struct error *err);

/* The file's text, with one function on each line. */
GString *facts_print(const struct program *program);

/* The words that the file uses, indexed by value or by bit, and ended by NULL. */
extern const char *const facts_linkages[], *const facts_flags[], *const facts_elisions[];
extern const char *const facts_kinds[], *const facts_verdicts[], *const facts_stages[];

/* The flags of a step, in a variant's list of calls. */
enum { STEP_INVOKE = 1, STEP_DEAD_END = 2 };

#endif
