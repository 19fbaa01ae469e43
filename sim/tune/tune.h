/* Searches settings in the simulator, picks those worth a real build, and learns from the builds. */
#ifndef SIM_TUNE_TUNE_H
#define SIM_TUNE_TUNE_H

#include "sim/tune/correction.h"
#include "sim/tune/fingerprint.h"
#include "sim/tune/lessons.h"
#include "sim/tune/space.h"

enum goal { GOAL_SIZE, GOAL_SPEED };

/* The two things that a build is judged on; a goal is the index of the one that it lowers. */
enum { BY_SIZE, BY_COST, JUDGED };

struct tune_options {
    enum goal goal;
    double max_bloat;    /* over a build without a profile, as 0.1 for 10%; NAN if none was given */
    double tolerance;    /* by which a result may pass its limit, likewise */
    bool allow_accurate; /* Whether to try profile-sample-accurate. */
    bool will_build;     /* If so, the search also likes settings whose outcome is in doubt. */
    bool by_function;    /* Whether the builds will be measured function by function. */
    bool base_first;     /* The user named the first base, so it is built as it is before any other. */
    unsigned jobs;
    bool (*on_point)(void *data); /* may be NULL; false cuts the search short */
    void *data;
};

enum trial_state { TRIAL_SIMULATED, TRIAL_MEASURED, TRIAL_FAILED };

struct candidate_build {
    struct spot spot; /* where it lies in the space of settings */
    struct setting setting;
    struct totals totals;
    struct fingerprint *fingerprint;
    GArray *ledger;      /* with `by_function`; else NULL */
    uint32_t origin;     /* the candidate that a search by call made it from; NONE if none did */
    uint32_t moves;      /* of that search */
    uint32_t number;     /* of its build, from 1; or 0 */
    uint32_t lesson;     /* its build's number among the lessons, or NONE */
    bool needs_profile;  /* Flags alone cannot export it. */
    bool climbed;        /* Such a search has started from it. */
    bool climbed_gently; /* likewise */
    enum trial_state state;
    /* Logarithms of the ratio to LLVM's default. */
    double estimated[JUDGED];
    double taught[JUDGED];         /* the estimates that the lessons give, if there are any */
    struct belief beliefs[JUDGED]; /* corrected by the builds before its own */
    double measured[JUDGED];       /* as the build gave them */
    double promise;                /* the gain to expect, weighed by its chance of keeping to the limits */
};

/* The first candidate is LLVM's default. */
enum { TUNE_DEFAULT = 0 };

struct tuner {
    struct testbed *testbed;
    struct tune_options options;
    struct space space;
    GArray *candidates;     /* of struct candidate_build */
    GArray *builds;         /* of uint32_t: those that were tried, in order */
    GHashTable *seen;       /* the specs that were simulated */
    uint32_t believed;      /* the candidates whose beliefs take every build into account */
    double limits[JUDGED];  /* logarithms of the ratio to LLVM's default */
    bool default_is_barred; /* It breaks max-frame, which all the other candidates have. */
    gsl_rng *random;
    struct lessons *lessons;
    GArray *taught;    /* of struct taught_build, beside the lessons */
    GPtrArray *orders; /* those that the candidates' settings point to */
};

/* Searches around each of `bases`. NULL on failure. */
struct tuner *tuner_new(struct testbed *testbed, const struct setting *bases, size_t base_count,
                        const struct tune_options *options, struct error *err);
void tuner_free(struct tuner *tuner);
typedef struct tuner Tuner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuner, tuner_free)

/* Searching moves the candidates. */
static inline struct candidate_build *tuner_candidate(const struct tuner *tuner, uint32_t index)
{
    return &ELEMENTS(tuner->candidates, struct candidate_build)[index];
}

/* Simulates up to this many more settings. The outcome does not depend on the number of threads. */
void tuner_search(struct tuner *tuner, size_t points);

/* Simulates about this many runs of the search by call, from the best candidates so far. */
void tuner_refine(struct tuner *tuner, size_t runs);

/* The candidate that most deserves the next build; NONE if all that differ have been tried. */
uint32_t tuner_propose(struct tuner *tuner);

/* Takes a build's size and cost, both above 0, or NULL if it failed. The default must be measured first. */
void tuner_learn(struct tuner *tuner, uint32_t candidate, const double *measured);

/* Takes a candidate as built, with the figures that it is expected to have, until only `builds` are kept. */
void tuner_suppose(struct tuner *tuner, uint32_t candidate);
void tuner_forget(struct tuner *tuner, guint builds);

/* Takes a real build function by function. It needs `by_function`. */
void tuner_learn_functions(struct tuner *tuner, uint32_t candidate, const struct measured_function *functions,
                           size_t count);

/* Makes max-bloat count from the measured size of a build without a profile, and not from its estimate. */
void tuner_learn_baseline(struct tuner *tuner, double size);

/* The winner: on measured figures if there are any. NONE if not even the default keeps to the limits. */
uint32_t tuner_choose(struct tuner *tuner);

#endif
