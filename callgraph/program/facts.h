/*
 * The facts file: a program as versioned JSON, to read and edit, or in a compact form that loads many times
 * faster. docs/facts.md is its reference, and facts_fields.c lists its fields.
 */
#ifndef CALLGRAPH_PROGRAM_FACTS_H
#define CALLGRAPH_PROGRAM_FACTS_H

#include "callgraph/program/program.h"
#include "callgraph/support/file.h"

enum { FACTS_VERSION = 3 };

/*
 * The significant digits that JSON keeps of a real number. The importer rounds to as many, so both forms hold
 * the same values.
 */
enum { FACTS_DIGITS = 4 };

/* Adds the modules of a file in either form to `program`, which is only fit to be freed after a failure. */
bool facts_parse(struct program *program, const char *path, const char *text, size_t size, struct error *err);

/* Adds the modules of an open file whose first piece has been read. JSON is never held in memory whole. */
bool facts_read(struct program *program, struct file_stream *file, struct error *err);

/* Whether a file starts as the compact form does. */
bool facts_are_compact(const char *text, size_t size);

/* The JSON, with one function on each line. */
GString *facts_print(const struct program *program);

/* The compact form. */
GString *facts_pack(const struct program *program);

/* The form that a file of this name gets: JSON for .json, .json.gz, "-" and streams; otherwise compact. */
GString *facts_for_file(const struct program *program, const char *path);

/* The words that the file uses, indexed by value or by bit, and ended by NULL. */
extern const char *const facts_linkages[], *const facts_flags[], *const facts_elisions[];
extern const char *const facts_kinds[], *const facts_verdicts[], *const facts_phases[];
extern const char *const facts_opt_levels[];

#endif
