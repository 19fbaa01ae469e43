/* The `sweep` cell of a row, which keeps rows that cannot be compared out of one table. */
#ifndef SIM_SWEEP_IDENTITY_H
#define SIM_SWEEP_IDENTITY_H

#include "sim/sweep/sweep.h"

/*
 * The version of the CSV's format. Before version 3, rows have no `row_check` column and no release of the
 * model.
 */
enum { SWEEP_VERSION = 3 };

/*
 * Raise this in a release that changes any policy's plan or any estimate: `--resume` then keeps older rows
 * aside and runs them again. If that is forgotten, most changes still alter the hash, and the rows are
 * refused.
 */
enum { MODEL_RELEASE = 3 };

/*
 * "vVERSION.RELEASE-HASH". The hash is of the points, of what the inputs and plugins hold, and of the figures
 * that this build gives for LLVM's default and for each policy's first point, which it runs on `runner`. To
 * be freed; NULL on failure.
 */
char *sweep_identity(const struct sweep *sweep, struct runner *runner, struct error *err);
char *sweep_suite_identity(const struct sweep *sweep, const struct members *members, struct error *err);

struct sweep_origin {
    unsigned version;
    unsigned release; /* of the model; 0 before version 3 */
};

/* False if the text is no identity of any version up to this one. */
bool sweep_identity_parse(const char *identity, struct sweep_origin *origin);

/*
 * Negative if the rows are from an older inlinesim than this one, and positive if they are from a newer one.
 */
int sweep_origin_age(struct sweep_origin origin);

#endif
