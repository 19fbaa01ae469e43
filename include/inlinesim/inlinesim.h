/*
 * libinlinesim: open a study, simulate a setting or make a plan call by call, read the result, and export it.
 * Build with `pkg-config --cflags --libs inlinesim`. docs/library.md has a whole program.
 *
 * A function that fails gives NULL, NaN or -1, and inlinesim_error() then says why. None prints, exits, or
 * starts a thread or a program. A process may fork at any time, and both sides go on using what was open.
 *
 * Threads may share a study, a result or a table. A run or a suite belongs to one thread at a time.
 */
#ifndef INLINESIM_INLINESIM_H
#define INLINESIM_INLINESIM_H

#include <inlinesim/plugin.h>
#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define INLINESIM_VERSION "0.1.0"

/* The version of the library that is loaded, which may be newer than this header. */
const char *inlinesim_version(void);

/* The cause of this thread's last failure, with the file and the place if there are any. */
const char *inlinesim_error(void);

/* The name of a built-in policy; NULL past the last. */
const char *inlinesim_policy_name(size_t index);

/* The name of an enum inlinesim_feature; NULL past the last. */
const char *inlinesim_feature_name(size_t index);

/* --- Studies --- */

struct inlinesim_study;

/*
 * Loads a study, or a profile. `options` is NULL, or ends with NULL. Each is spelled as on the command line,
 * with its "=": --program, --set, --llvm, --calibration and --profiled-binary. A program is a facts file or
 * a binary. The options describe the build that every result is compared with.
 */
struct inlinesim_study *inlinesim_open(const char *path, const char *const *options);

/* What may make its results misleading, one to a line; or "". */
const char *inlinesim_study_warnings(const struct inlinesim_study *study);

/* The study's results and runs stay usable. Like every function that frees, this accepts NULL. */
void inlinesim_close(struct inlinesim_study *study);

/* --- Results --- */

struct inlinesim_result;

/* `policy` is "NAME[:KEY=VALUE,...]", as for --policy. A result is small, so thousands can be kept. */
struct inlinesim_result *inlinesim_simulate(struct inlinesim_study *study, const char *policy);
void inlinesim_result_free(struct inlinesim_result *result);

/* A field of the `summary` of `inlinesim run --format json`, such as "text_bytes" or "speedup". */
double inlinesim_figure(const struct inlinesim_result *result, const char *key);

const char *inlinesim_result_policy(const struct inlinesim_result *result);
const char *inlinesim_result_warnings(const struct inlinesim_result *result);

/* Rows, each with named cells. */
struct inlinesim_table;

/*
 * Any field of that JSON: "functions", "callees", "decisions" and "cleanup_decisions" have many rows, and
 * "summary", "inputs" and "stack" have one. All but the summary and the inputs simulate the result again.
 */
struct inlinesim_table *inlinesim_read(const struct inlinesim_result *result, const char *field);

/*
 * Writes the folder that `inlinesim export` would, from which stock clang follows the plan. The table has one
 * row: `planned`, `missed` and `extra` count inlinings, and `advice` says how to build.
 */
struct inlinesim_table *inlinesim_export(const struct inlinesim_result *result, const char *folder);

size_t inlinesim_rows(const struct inlinesim_table *table);
/* A cell as a number. True is 1, false is 0, and an empty cell is NaN. */
double inlinesim_number(const struct inlinesim_table *table, size_t row, const char *key);

/* A cell as a text, which lasts as long as the table. NULL if the cell has none. */
const char *inlinesim_text(const struct inlinesim_table *table, size_t row, const char *key);
/* The whole table: an array of objects, or one object. */
const char *inlinesim_json(struct inlinesim_table *table);
void inlinesim_table_free(struct inlinesim_table *table);

/* --- Making a plan call by call --- */

/*
 * Starts an empty plan. `policy` is "NAME[:KEY=VALUE,...]": any name for its result, and the parameters that
 * all policies have, such as max-bloat. After a step that fails, all later ones do, and so does finishing.
 */
struct inlinesim_run *inlinesim_start(struct inlinesim_study *study, const char *policy);

/* The table that a plugin is given. All of it works on such a run. */
const struct inlinesim_api *inlinesim_plugin_api(void);

/* The values in one row of features, in the order of enum inlinesim_feature. An unknown one is -1. */
#define INLINESIM_FEATURES 27

/*
 * Offers at most this many open candidates that were not offered before, and gives how many; 0 when none is
 * left. `features` gets a row for each, and may be NULL. Inlining one adds those that it exposes.
 */
size_t inlinesim_offer(struct inlinesim_run *run, size_t most, uint32_t *candidates, double *features);

/* The answer that leaves a call, and forbids LLVM's CGSCC inliner to inline it too. */
#define INLINESIM_VETO (-HUGE_VAL)

/*
 * Inlines each candidate whose answer is above 0, the highest first, where that is legal and within the
 * limits. Any other is left to LLVM's CGSCC inliner. Gives 0, or -1.
 */
int inlinesim_decide(struct inlinesim_run *run, size_t count, const uint32_t *candidates,
                     const double *answers);

/* Decides one candidate and offers the next. Gives INLINESIM_NO_CANDIDATE at the end, or on failure. */
uint32_t inlinesim_step(struct inlinesim_run *run, uint32_t candidate, double answer, double *features);

/* Gives a number for the present state of the plan, to roll back to. */
uint32_t inlinesim_checkpoint(struct inlinesim_run *run);

/* Undoes all since the checkpoint. What was offered since is offered again. Gives 0, or -1. */
int inlinesim_rollback(struct inlinesim_run *run, uint32_t checkpoint);

/* Simulates the rest of the build. The run takes no more steps, and must still be freed. */
struct inlinesim_result *inlinesim_finish(struct inlinesim_run *run);
void inlinesim_run_free(struct inlinesim_run *run);

/*
 * Starts a run for imitation learning, which takes its labels from the result's policy. Deciding one
 * candidate at a time by those labels goes through the same rows as `inlinesim features`.
 */
struct inlinesim_run *inlinesim_imitate(const struct inlinesim_result *result);

/* Sets each label to 1 if the imitated policy inlined that candidate, and else to 0. Gives 0, or -1. */
int inlinesim_labels(struct inlinesim_run *run, size_t count, const uint32_t *candidates, double *labels);

/* --- Suites --- */

struct inlinesim_suite;

/*
 * An empty table of policies by studies; both lists end with NULL. Each path is a study, or a folder of them.
 * The policies are only names. With several, changes are from the first; with one, from LLVM's default.
 */
struct inlinesim_suite *inlinesim_suite_new(const char *const *paths, const char *const *policies);
void inlinesim_suite_free(struct inlinesim_suite *suite);

/* The path of a study; NULL past the last. */
const char *inlinesim_suite_study(const struct inlinesim_suite *suite, size_t study);

/* Enters a result's figures, and keeps nothing else of it. Threads may enter different studies at once. */
int inlinesim_suite_enter(struct inlinesim_suite *suite, size_t study, size_t policy,
                          const struct inlinesim_result *result);

/* "results", "means" or "studies", as `inlinesim compare` has them; or "text", with one cell of that name. */
struct inlinesim_table *inlinesim_suite_read(const struct inlinesim_suite *suite, const char *field);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
