/* A run as JSON values, from which every format is written. docs/results.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_RUN_H
#define NOTEBOOKS_EXPORT_RESULTS_RUN_H

#include "notebooks-export/table.h"
#include "sim/analysis/diff.h"
#include "sim/analysis/reading.h"

enum { RESULT_SCHEMA = 1 };

/* The word for each source of facts, such as "ir" for FACTS_FROM_IR. */
extern const char *const result_facts_words[];

/* The `inputs` of a result: the profile, the source of the facts, and the build. */
json_t *result_inputs(const struct testbed *testbed);

/* The start of any command's JSON: `schema`, `kind`, and those `inputs`. */
json_t *result_header(const struct testbed *testbed, const char *kind);

/* result_header(), with `rows` added under `key`. */
static inline json_t *result_with_rows(const struct testbed *testbed, const char *kind, const char *key,
                                       json_t *rows)
{
    json_t *object = result_header(testbed, kind);
    json_object_set(object, key, rows);
    return object;
}

/* The inputs as one line of text. */
void result_describe_inputs(GString *out, const struct testbed *testbed);

/* An object with every figure under its key. */
json_t *result_figures(const struct totals *totals);

/* result_figures(), with those against LLVM's default repeated under "vs_default". */
json_t *result_summary(const struct totals *totals);
/* Appends a column for each figure. */
void result_figure_columns(ColumnArray *columns);

/* Null for NO_FIGURE. */
json_t *result_optional(int64_t value);

json_t *result_decision(const struct listed_decision *listed);

/*
 * Iterates over an inliner's decisions; `*next` starts at 0. Gives NULL at the end. The CGSCC inliner's are
 * there only if the runner recorded them.
 */
json_t *result_next_decision(const struct outcomes *outcomes, enum inliner inliner, guint *next);

/* That iterator, in the form that a diff reads. */
struct decision_source result_decision_source(const struct outcomes *outcomes);

/* What `run --format json` prints, but with empty lists of decisions. */
json_t *result_without_decisions(const struct runner *runner);
/* One field of what `run --format json` prints. NULL if there is none of that name. */
json_t *result_field(const struct runner *runner, const char *key, struct error *err);
/*
 * Prints all of `run --format json`, and then the fields of `more`, which it frees. The decisions of a
 * large program take hundreds of megabytes, so `drain` may empty `out` after each. It may be NULL.
 */
void result_print_json(GString *out, const struct runner *runner, json_t *more, void (*drain)(GString *out));

void result_text(GString *out, const struct runner *runner, unsigned rows, struct display display);
void result_csv(GString *out, const struct runner *runner);
void result_remarks(GString *out, const struct runner *runner);
/* The remarks of the policy's plan alone, for -sample-profile-inline-replay. */
void result_replay(GString *out, const struct runner *runner);

#endif
