/* Searches settings in the simulator, picks those worth a real build, and learns from the builds. */
#ifndef SIM_TUNE_TUNE_H
#define SIM_TUNE_TUNE_H

#include "sim/belief/correction.h"
#include "sim/belief/penalties.h"
#include "sim/export/export.h"
#include "sim/tune/space.h"

#include <jansson.h>

enum goal { GOAL_SIZE, GOAL_SPEED };

/* The two things that a build is judged on; a goal is the index of the one that it lowers. */
enum { BY_SIZE, BY_COST, JUDGED };

struct tune_options {
    enum goal goal;
    enum cost cost;      /* the estimate that the search goes by */
    double max_bloat;    /* over a build without a profile, as 0.1 for 10%; NAN if none was given */
    double tolerance;    /* by how much a result may pass its limit, as 0.01 for 1% */
    bool allow_accurate; /* Whether to try profile-sample-accurate. */
    bool flags_only;     /* No function may have a level of its own. */
    bool by_call;        /* The result may be the policy `listed`. */
    bool will_build;     /* If so, the search also explores settings whose outcome is uncertain. */
    bool base_first;     /* The user named the first base, so it is built as it is before any other. */
    unsigned seed, jobs;
    bool (*on_point)(void *data); /* may be NULL; false cuts the search short */
    void *data;
};

enum candidate_state {
    CANDIDATE_SIMULATED,
    CANDIDATE_PENDING, /* It is to be built, and counts as having come out as expected. */
    CANDIDATE_MEASURED,
    CANDIDATE_FAILED
};

struct candidate_build {
    /* Where it lies in the space of settings; its `base` is NONE if it lies in none. */
    struct space_point point;
    struct setting setting;
    enum rival rival; /* For a rival, the setting is the nearest that the simulator has. */
    struct totals totals;
    struct fingerprint *fingerprint;
    const char *origin; /* the interned spec that a search by call made it from; NULL if none did */
    uint32_t moves;     /* of that search */
    uint32_t number;    /* of its build, from 1; or 0 */
    bool needs_profile; /* Flags alone cannot export it. */
    bool barred;        /* It breaks max-frame, as only LLVM's default and the rivals can. */
    bool climbed;       /* A search by call has started from it. */
    enum candidate_state state;
    struct measurement measured;
    /* Logarithms of the ratio to LLVM's default. */
    double estimated[JUDGED];
    struct belief beliefs[JUDGED]; /* the posteriors for a new build like it, given all the builds so far */
    double forecast[JUDGED];       /* the posterior means before its own build was made */
    double acquisition;            /* its expected improvement, times its chance of keeping to the limits */
};
DEFINE_ARRAY(CandidateBuildArray, struct candidate_build);

/* The first candidate is LLVM's default. With real builds, the rivals follow. */
enum { TUNE_DEFAULT = 0 };

struct tuner {
    struct testbed *testbed;
    struct tune_options options;
    struct space space;
    enum judge judge; /* Set it before LLVM's default is learnt. */
    CandidateBuildArray *candidates;
    Uint32Array *builds; /* those that were tried or are pending, in order */
    uint32_t first_base; /* the candidate that is the first base as it was given; or NONE */
    bool has_searched;
    unsigned climbs;       /* the turns that the search by call has taken among its kinds of start */
    GHashTable *seen;      /* the settings that were simulated */
    uint32_t believed;     /* how many candidates have beliefs that take every build into account */
    double limits[JUDGED]; /* logarithms of the ratio to LLVM's default */
    struct penalties penalties;
    gsl_rng *random;
    GPtrArray *directives; /* those that the candidates' settings point to */
};

/* Searches around each of `bases`. NULL on failure. */
struct tuner *tuner_new(struct testbed *testbed, const struct setting *bases, size_t base_count,
                        const struct tune_options *options, struct error *err);
void tuner_free(struct tuner *tuner);
typedef struct tuner Tuner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuner, tuner_free)

/* A search may move the candidates in memory, so do not keep the pointer across one. */
static inline struct candidate_build *tuner_candidate(const struct tuner *tuner, uint32_t index)
{
    return &tuner->candidates->at[index];
}

static inline uint32_t tuner_build(const struct tuner *tuner, guint place)
{
    return tuner->builds->at[place];
}

/* Whether builds are held to their instructions, as they are or scaled to time. */
static inline bool tuner_goes_by_instructions(const struct tuner *tuner)
{
    return tuner->options.cost == COST_INSTRUCTIONS || tuner->judge == JUDGE_SCALED_INSTRUCTIONS;
}

/*
 * The candidate that is this rival. NONE if it would only repeat LLVM's default, or if nothing is to be
 * built.
 */
uint32_t tuner_rival(const struct tuner *tuner, enum rival rival);

/* Runs a candidate's setting, or for the rival without a profile the baseline. */
bool candidate_run(const struct candidate_build *candidate, struct runner *runner, struct error *err);

/* Simulates a setting from elsewhere, and takes its directives over. Gives its index, or NONE on failure. */
uint32_t tuner_add(struct tuner *tuner, struct candidate_build candidate, struct error *err);

/* Simulates up to this many more settings. The outcome does not depend on the number of threads. */
void tuner_search(struct tuner *tuner, size_t points);

/* Simulates about this many runs of the search by call, from the best candidates so far. */
void tuner_refine(struct tuner *tuner, size_t runs);

/* The candidate that most deserves the next build; NONE if all that differ have been tried. */
uint32_t tuner_propose(struct tuner *tuner);

/* Marks a candidate as pending: until it is measured, it counts as having come out as predicted. */
void tuner_expect(struct tuner *tuner, uint32_t candidate);
/* Makes all pending candidates simulated ones again. */
void tuner_forget_pending(struct tuner *tuner);

/*
 * Takes a build's measurement, or NULL if it failed. Call it again if the measurement changes. The default
 * must be measured first.
 */
void tuner_learn(struct tuner *tuner, uint32_t candidate, uint32_t number,
                 const struct measurement *measured);

/*
 * Learns penalties from a measured build. `counts` is an object from each symbol's name to the instructions
 * that it ran.
 */
void tuner_learn_counts(struct tuner *tuner, uint32_t candidate, json_t *counts);

/* The logarithm of a candidate's ratio to LLVM's default: as measured, or else its forecast. */
double tuner_outcome(const struct tuner *tuner, uint32_t index, int by);

#endif
