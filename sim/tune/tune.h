/* Searches policies and parameters in the simulator, picks the settings worth a real build, and learns from
 * those. */
#ifndef SIM_TUNE_H
#define SIM_TUNE_H

#include "sim/tune/correction.h"
#include "sim/tune/fingerprint.h"
#include "sim/tune/space.h"

enum goal { GOAL_SIZE, GOAL_SPEED };

/* The two things that a build is judged on; a goal is the index of the one that it lowers. */
enum { BY_SIZE, BY_COST, JUDGED };

struct tune_options {
    enum goal goal;
    double max_bloat; /* over a build without a profile, as 0.1 for 10%; NAN if none was given */
    double tolerance; /* by which a result may pass its limit, likewise */
    bool allow_accurate;
    bool will_build; /* If so, the search also likes settings whose outcome is in doubt. */
    unsigned jobs;
    bool (*on_point)(void *data); /* may be NULL; false cuts the search short */
    void *data;
};

enum trial_state { TRIAL_SIMULATED, TRIAL_MEASURED, TRIAL_FAILED };

struct candidate_build {
    struct spot spot;
    struct setting setting;
    struct totals totals;
    struct outline *outline;
    enum trial_state state;
    /* Logarithms of the ratio to LLVM's default. */
    double estimated[JUDGED];
    struct belief beliefs[JUDGED]; /* corrected by the builds before its own */
    double measured[JUDGED];       /* as the build gave them */
    double promise;
};

/* The first candidate is LLVM's default. */
enum { TUNE_DEFAULT = 0 };

struct tuner {
    struct testbed *testbed;
    struct tune_options options;
    struct space space;
    GArray *candidates;    /* of struct candidate_build */
    GArray *builds;        /* of uint32_t: those that were tried, in order */
    GHashTable *seen;      /* the specs that were simulated */
    uint32_t believed;     /* the candidates whose beliefs take every build into account */
    double limits[JUDGED]; /* logarithms of the ratio to LLVM's default */
    gsl_rng *random;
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

/* The candidate that most deserves the next build; NONE if all that differ have been tried. */
uint32_t tuner_propose(struct tuner *tuner);

/* Takes a build's size and cost, both above 0, or NULL if it failed. The default must be measured first. */
void tuner_learn(struct tuner *tuner, uint32_t candidate, const double *measured);

/* Makes max-bloat count from the measured size of a build without a profile, and not from its estimate. */
void tuner_learn_baseline(struct tuner *tuner, double size);

/* The winner: on measured figures if there are any. NONE if not even the default keeps to the limits. */
uint32_t tuner_choose(struct tuner *tuner);

#endif
