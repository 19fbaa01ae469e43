/* The settings that a report or a notebook shows: one that it is about, and others to set it against. */
#ifndef SIM_SWEEP_OVERVIEW_H
#define SIM_SWEEP_OVERVIEW_H

#include "sim/analysis/outcomes.h"
#include "sim/sweep/sweep.h"

enum { OVERVIEW_AXES = 2, OVERVIEW_GRID_LIMIT = 2500, OVERVIEW_POLICY_LIMIT = 100 };

enum series {
    SERIES_COMPARED, /* the settings given, and LLVM's default */
    SERIES_GRID,     /* the first of them, with two parameters varied */
    SERIES_BUDGET,   /* the whole-program policies, at a range of max-bloat */
    SERIES_THRIFTY,  /* LLVM's policy and `cluster`, with lower thresholds for the CGSCC inliner */
};

/* As tables name them. */
extern const char *const series_names[];

struct overview_point {
    struct setting setting;
    enum series series;
    bool frontier;
};
DEFINE_ARRAY(OverviewPointArray, struct overview_point);

typedef union BoundPointArray BoundPointArray;

typedef union CalleeGrowthArray CalleeGrowthArray;

typedef union FunctionGrowthArray FunctionGrowthArray;

struct overview {
    OverviewPointArray *points; /* the first is the subject */
    struct sweep *grid;         /* Its points are those of SERIES_GRID, in order. */
    struct totals *totals;      /* for each point */
    struct runner *runner;      /* the subject's run, recorded */
    struct outcomes *outcomes;  /* of that run, as are the two lists of attribution.h */
    FunctionGrowthArray *function_growth;
    CalleeGrowthArray *callee_growth;
    BoundPointArray *bound; /* over the points' range of growth */
};

/*
 * Lays the points out; a lone setting is compared with the usual policies. `varied` holds up to two
 * "KEY=VALUES" and ends with NULL, and those that it lacks are chosen here. NULL on failure.
 */
struct overview *overview_new(const struct setting *settings, size_t count, const char *const *varied,
                              struct error *err);
/* Before the run: compares one more setting, unless it is there already. Gives its point. */
uint32_t overview_add(struct overview *overview, const struct setting *setting);
bool overview_run(struct overview *overview, struct testbed *testbed, unsigned jobs, struct error *err);
/*
 * Runs the points on every study of a suite, in place of overview_run(), and marks the frontier of the means.
 */
struct suite *overview_run_suite(struct overview *overview, const struct members *members, struct error *err);
void overview_free(struct overview *overview);

typedef struct overview Overview;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_free)

static inline struct overview_point *overview_point(const struct overview *overview, size_t index)
{
    return &overview->points->at[index];
}

/* Whether a point is LLVM's policy with no options, in the first point's build. */
bool overview_is_default(const struct overview *overview, uint32_t index);

#endif
