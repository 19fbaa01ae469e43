/* The settings that a report or a notebook shows: one that it is about, and others to set it against. */
#ifndef SIM_SURVEY_H
#define SIM_SURVEY_H

#include "sim/sweep/sweep.h"

enum { SURVEY_AXES = 2, SURVEY_GRID_LIMIT = 2500, SURVEY_POLICY_LIMIT = 100 };

enum series {
    SERIES_COMPARED, /* the settings given, and LLVM's default */
    SERIES_GRID,     /* the first of them, with two parameters varied */
    SERIES_BUDGET,   /* the whole-program policies, at a range of max-bloat */
};

struct survey_point {
    struct setting setting;
    enum series series;
    bool frontier;
};

struct survey {
    GArray *points;        /* of struct survey_point, by series; the first is the subject */
    struct sweep *grid;    /* Its points are those of SERIES_GRID, in order. */
    struct totals *totals; /* for each point */
    struct runner *runner; /* the subject's run, recorded */
    GArray *bound;         /* of struct bound_point, over the points' range of growth */
};

/*
 * Lays the points out; a lone setting is compared with the usual policies. `varied` holds up to two
 * "KEY=VALUES" and ends with NULL, and those that it lacks are chosen here. NULL on failure.
 */
struct survey *survey_new(const struct setting *settings, size_t count, const char *const *varied,
                          struct error *err);
bool survey_run(struct survey *survey, struct testbed *testbed, unsigned jobs, struct error *err);
void survey_free(struct survey *survey);

typedef struct survey Survey;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

static inline struct survey_point *survey_point(const struct survey *survey, size_t index)
{
    return &ELEMENTS(survey->points, struct survey_point)[index];
}

/* Whether a setting is LLVM's with no options. */
bool survey_is_default(const struct setting *setting);

#endif
