/* A sweep: the points of a grid or of a quasi-random sample, their totals, and what those show. */
#ifndef SIM_SWEEP_SWEEP_H
#define SIM_SWEEP_SWEEP_H

#include "sim/suite/members.h"
#include "sim/sweep/axis.h"

/* Figures are rounded as the output rounds them, so that a point read back equals a point just run. */
enum { SWEEP_DIGITS = 9 };

struct sweep {
    SettingArray *bases;    /* each is swept over all the axes */
    AxisArray *axes;        /* in a grid, the last changes fastest */
    Uint32Array *indexes;   /* by axis and then base: the parameter's; NONE if the policy lacks it */
    size_t samples;         /* for each base; 0 for a grid */
    double *places;         /* by sample and then axis, from 0 up to 1 */
    size_t count;           /* of points, on all the studies */
    size_t study_points;    /* of those, on each; a suite's are numbered study by study */
    GPtrArray *studies;     /* the names of a suite's; NULL for one program */
    GPtrArray *study_bases; /* for each of them: the same bases, with its own options */
    GMutex lock;            /* for the two below, while it runs */
    struct totals *totals;  /* for each point, where it is `done` */
    bool *done;
};

/* `varied` holds "KEY=VALUES" for each axis, and ends with NULL. Gives NULL on failure. */
struct sweep *sweep_new(const struct setting *bases, size_t base_count, const char *const *varied,
                        size_t samples, struct error *err);
/* Repeats all the points on each study of a suite. It borrows their bases. */
bool sweep_over_suite(struct sweep *sweep, const struct members *members, struct error *err);
void sweep_free(struct sweep *sweep);
typedef struct sweep Sweep;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

static inline const struct axis *sweep_axis(const struct sweep *sweep, unsigned axis)
{
    return &sweep->axes->at[axis];
}

/* The index of a point's base. */
size_t sweep_base(const struct sweep *sweep, size_t point);
/* How far along an axis a point lies, from 0 up to 1. */
double sweep_place(const struct sweep *sweep, size_t point, unsigned axis);
double sweep_value(const struct sweep *sweep, size_t point, unsigned axis);
struct setting sweep_setting(const struct sweep *sweep, size_t point);

static inline void figure_set(const struct figure *figure, struct totals *totals, double value)
{
    *(double *)(void *)((char *)totals + figure->offset) = value;
}

/* Zeroed, these run every point on every processor. */
struct sweep_options {
    unsigned jobs;
    uint32_t study;         /* of a suite: the one whose points to run */
    unsigned shard, shards; /* Only the points that leave `shard` when divided by `shards`. */
    bool (*on_point)(void *data, size_t point); /* One thread calls it at a time; false stops the sweep. */
    void *data;
};

/* The points that these options leave to be run, in an order in which each reuses much of the one before. */
SizeArray *sweep_pending(struct sweep *sweep, const struct sweep_options *options);

/* Runs the pending points. Threads may run different studies at once. */
bool sweep_run(struct sweep *sweep, struct testbed *testbed, const struct sweep_options *options,
               struct error *err);

/* The points that are done, as a suite with no error bars yet. Changes are from LLVM's default. */
struct suite *sweep_as_suite(const struct sweep *sweep);

/*
 * The Pareto frontier of size and speed, smallest first. Of equal points, the first stands for all. Only the
 * points that are `done` count; NULL means all.
 */
SizeArray *frontier_of(const struct totals *totals, const bool *done, size_t count);

/* How much one parameter matters, averaged over the rest. */
struct influence {
    const char *key;
    double size_share, speed_share;   /* of the variance */
    double size_spread, speed_spread; /* between its best and worst values, relative to the mean */
};
DEFINE_ARRAY(InfluenceArray, struct influence);

/* The influence of each axis, and of "policy" if there are several bases, strongest first. */
InfluenceArray *sweep_influences(const struct sweep *sweep);

#endif
