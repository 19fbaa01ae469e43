/* What the commands share. A command is one file in commands/, and the Makefile finds it there. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "callgraph/support/error.h"
#include "notebooks-export/table.h"

#include <argp.h>

enum { EXIT_DONE = 0, EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* commands/NAME.c defines command_NAME. */
struct command {
    const char *name, *summary;
    int rank;                          /* its place in the list that --help prints */
    int (*run)(int argc, char **argv); /* argv[0] is "inlinesim NAME"; gives the exit status */
};

/* These print to standard error. fail() and fail_usage() give the exit status to return. */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_note(const char *text);
void warn_all(GPtrArray *warnings); /* It empties the list. */
int fail(const struct error *err);
int fail_usage(const struct error *err);

/* Whether the path of an output is NULL or "-". */
bool is_standard_output(const char *path);

/* Writes a finished result to a file or to standard output. Gives an exit status. */
int emit(const GString *text, const char *path);
/* Moves the start of a long result to standard output. If that fails, emit() says so with the rest. */
void emit_start(GString *text);

enum format { FORMAT_TEXT = 1, FORMAT_JSON = 2, FORMAT_CSV = 4, FORMAT_REMARKS = 8 };
extern const char *const format_names[]; /* in that order, and ended by NULL */

/* For argp parsers: these end the program with a usage error if the argument is bad. */
enum format parse_format(const struct argp_state *state, const char *word, unsigned allowed);
unsigned parse_count(const struct argp_state *state, const char *option, const char *text, unsigned low,
                     unsigned high);

/* The index of `text` among `words`, which end with NULL. For argp parsers: bad usage ends the program. */
unsigned parse_word(const struct argp_state *state, const char *option, const char *const *words,
                    const char *text);

/* A percentage from `low` to `high`, so 5 for "5" or "5%". For argp parsers: bad usage ends the program. */
double parse_percent(const struct argp_state *state, const char *option, const char *text, double low,
                     double high);

/* How to draw a table on standard output. */
struct display display_for_output(bool raw_names);

/* Runs a program and waits for it. Its standard output is returned; NULL if it failed or could not start. */
GBytes *run_program(const char *const *argv, struct error *err);
/* Like run_program(), but if it succeeds, the warnings that one of our helpers printed are shown too. */
GBytes *run_program_with_warnings(const char *const *argv, struct error *err);

#endif
