/*
 * Each finished build of a tune leaves a record in its folder. The records let an interrupted tune go on, and
 * let --pick make another build the result.
 */
#ifndef CLI_CONFIRM_FINISHED_H
#define CLI_CONFIRM_FINISHED_H

#include "sim/tune/tune.h"

#include <jansson.h>

/* What a record holds beside the candidate itself. */
struct build_details {
    json_t *request;           /* the options that decide which builds are made */
    const char *plan;          /* the digest of its exported files */
    json_t *symbols, *counted; /* as in a struct trials; each may be NULL */
    uint64_t output;           /* a digest of what the workload printed */
};

bool finished_write(const char *folder, const struct tuner *tuner, uint32_t candidate,
                    const struct build_details *details, struct error *err);

/* The record of a build, or NULL if it has no readable one. `builds` holds the numbered folders. */
json_t *finished_read(const char *builds, unsigned number);

/* A list of the records from the first on, as far as they have no gap and the same request. */
json_t *finished_read_all(const char *builds);

/* Whether two records of LLVM's default show the same plan, code and results, measured in the same way. */
bool finished_agree(const json_t *earlier, const json_t *now);

/*
 * Gives a recorded build to the tuner. `default_record` is that of the default which it was measured against.
 * A plugin that the record names must already be among the tuner's policies; it is never loaded from here.
 */
bool finished_restore(struct tuner *tuner, const json_t *record, const json_t *default_record,
                      unsigned number, struct error *err);

#endif
