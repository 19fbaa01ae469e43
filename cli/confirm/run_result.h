/* What a run of the workload gave, and whether that is what LLVM's default build gives. */
#ifndef CLI_CONFIRM_RUN_RESULT_H
#define CLI_CONFIRM_RUN_RESULT_H

#include "cli/confirm/file_watch.h"

struct run_result {
    struct digest streams[SHELL_STREAMS];
    GTree *files; /* from name to struct written_file */
    /* As in struct workload. */
    bool discarded;
    uint64_t statuses;
};

void run_result_clear(struct run_result *result);
typedef struct run_result RunResult;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunResult, run_result_clear)

/* Removes the files that the watch does not attribute to the workload. */
void run_result_keep_own(struct run_result *result, const struct file_watch *watch);

/* What the default build gives every time. */
struct expectation {
    struct run_result usual;
    GTree *first_files; /* of its first run, which may write what later ones find ready, such as a cache */
    bool errors_vary;   /* If so, standard error is not compared. Progress and times there are common. */
    bool statuses_vary; /* Exit statuses may vary, as when a client retries until its server is up. */
    bool names_vary; /* It writes the same bytes under other names each time, as in a new temporary folder. */
};

void expectation_clear(struct expectation *expected);

/* Whether two runs agree in everything, so that no third is needed. */
bool run_results_agree(const struct run_result *a, const struct run_result *b);

/*
 * Sets the expectation from two or three runs of the default. It fails if the last two differ, or if they
 * leave nothing to compare.
 */
bool expectation_learn(struct expectation *expected, const struct run_result *runs, unsigned count,
                       struct error *err);

enum run_kind {
    RUN_NORMAL,
    RUN_WARM_UP, /* A first run. Its output may differ, but files that only first runs write must match. */
    RUN_TIMED,   /* One of the many runs of a timing, which does not list its paths. */
};

/* What differs, such as "standard output", to be freed; NULL if nothing does. */
char *expectation_check(const struct expectation *expected, const struct run_result *result,
                        enum run_kind kind);

#endif
