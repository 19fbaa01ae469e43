/*
 * The record that each finished build of a tune leaves in its folder. From those, an interrupted tune goes
 * on, and --pick makes another build the result.
 */
#ifndef CLI_CONFIRM_FINISHED_H
#define CLI_CONFIRM_FINISHED_H

#include "sim/tune/tune.h"

#include <jansson.h>

/* What a record holds beside the candidate itself. */
struct build_details {
    json_t *request;           /* the options that the tune's course depends on */
    const char *plan;          /* the digest of its exported files */
    json_t *symbols, *counted; /* as in a struct trials; each may be NULL */
    uint64_t output;           /* a digest of what the workload printed */
};

bool finished_write(const char *folder, const struct tuner *tuner, uint32_t candidate,
                    const struct build_details *details, struct error *err);

/* NULL if that build left none that can be read. `builds` is the folder that holds the numbered ones. */
json_t *finished_read(const char *builds, unsigned number);

/* A list of the records from the first on, as far as they have no gap and the same request. */
json_t *finished_read_all(const char *builds);

/* Whether two records of LLVM's default show the same plan, code and results, measured in the same way. */
bool finished_agree(const json_t *earlier, const json_t *now);

/*
 * Gives the tuner a recorded build. `usual` is the record of the default that it was measured against. A
 * plugin is only taken from among the tuner's bases, never loaded.
 */
bool finished_restore(struct tuner *tuner, const json_t *record, const json_t *default_record,
                      unsigned number, struct error *err);

#endif
