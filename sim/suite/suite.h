/* The figures of several settings on several studies, and their means. docs/suites.md defines each. */
#ifndef SIM_SUITE_SUITE_H
#define SIM_SUITE_SUITE_H

#include "sim/testbed.h"

enum measure { MEASURE_SIZE, MEASURE_TIME, MEASURES };

struct suite {
    GPtrArray *studies, *settings; /* their names */
    GPtrArray *short_names;        /* of the studies, without the folders that all their paths share */
    struct totals *totals;         /* by study and then setting; `text_bytes` is NaN where there is no run */
    double (*errors)[MEASURES];    /* for each study: the error bar of a change */
    bool against_first;            /* Changes are from the first setting; or else from LLVM's default. */
};

/* It keeps a reference to `studies`, and takes `settings` over. */
struct suite *suite_new(GPtrArray *studies, GPtrArray *settings, bool against_first);
void suite_free(struct suite *suite);
typedef struct suite Suite;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* The specs of some settings, as a list for suite_new(). */
GPtrArray *suite_names_of(const struct setting *settings, size_t count);

static inline struct totals *suite_totals(const struct suite *suite, size_t study, size_t setting)
{
    return &suite->totals[(study * suite->settings->len) + setting];
}

/* Widens a study's error bars to those of a run. */
void suite_widen_errors(double errors[MEASURES], const struct runner *runner);

/* The name of what changes are measured from. */
const char *suite_reference(const struct suite *suite);

/* 0.1 for a tenth more bytes, or time. NaN if a run is missing. */
double suite_change(const struct suite *suite, size_t study, size_t setting, enum measure measure);

/* Whether a change is too small to show in tenths of a percent. */
bool change_is_tie(double change);

/*
 * Whether a change is no tie but is within its error bar, so that real builds could well show the opposite.
 */
static inline bool change_is_unclear(double change, double error)
{
    return !change_is_tie(change) && fabs(change) <= error;
}

/* One setting over the whole suite. Less is better. */
struct suite_score {
    double mean;  /* geometric, as a change; NaN if a run is missing */
    double error; /* the error bar of that mean */
    double worst;
    uint32_t worst_study;
    unsigned wins, losses;
    unsigned unclear; /* the wins and losses that are within their study's error bar */
};

/* `left_out` is a study, or NONE. */
struct suite_score suite_score(const struct suite *suite, size_t setting, enum measure measure,
                               uint32_t left_out);

/*
 * For each setting: totals with its mean size and speed over the reference's, in `text_bytes` and `speedup`.
 */
struct totals *suite_mean_totals(const struct suite *suite);

#endif
