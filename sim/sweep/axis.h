/* The values that a sweep gives one parameter. docs/sweep.md has the syntax. */
#ifndef SIM_SWEEP_AXIS_H
#define SIM_SWEEP_AXIS_H

#include "callgraph/support/error.h"
#include "inliner/params.h"

enum { SWEEP_POINT_LIMIT = 1000000 };

struct axis {
    const struct param *param;
    DoubleArray *values; /* NULL for a range that is sampled anywhere from `low` to `high` */
    double low, high;
    bool logarithmic;
};
DEFINE_ARRAY(AxisArray, struct axis);

/*
 * Reads a list of values and ranges, LOW..HIGH[:STEP|:xFACTOR|:log]. If `sampled`, a lone range with no
 * step or factor is left continuous. The axis is to be cleared, even after a failure.
 */
bool axis_parse(struct axis *axis, const struct param *param, const char *text, bool sampled,
                struct error *err);
/* Takes a `struct axis *`, in the form that an owning array calls. */
void axis_clear(void *element);

/* The value at a fraction of the way along the axis, from 0 up to but not including 1. */
double axis_at(const struct axis *axis, double place);

#endif
