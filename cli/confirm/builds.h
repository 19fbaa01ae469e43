/* Builds a tuner's candidates for real, with the study's command or the user's --confirm. */
#ifndef CLI_CONFIRM_BUILDS_H
#define CLI_CONFIRM_BUILDS_H

#include "cli/confirm/trial.h"
#include "folder/out_folder.h"
#include "sim/tune/schedule.h"

struct builds {
    const char *command;  /* that of --confirm; NULL if `trials` makes the builds */
    const char *launcher; /* may be NULL */
    struct trials trials;
    const struct study *study; /* may be NULL */
    json_t *request;           /* the options that an earlier tune must share for this one to go on from it */
    const char *folder;
    struct out_folder *out; /* `folder`, opened and locked */
    unsigned count;         /* how many builds to make, failed ones included */
    unsigned timeout;       /* in seconds; 0 takes it from the builds so far */
    struct testbed *testbed;
    double longest;  /* of the builds that worked, in seconds */
    json_t *earlier; /* the records of an interrupted tune, until they are restored; or NULL */
};

/* Fails if the files of any build would replace an input. */
bool builds_check(const struct builds *builds, bool flags_only, struct error *err);

/* Sets `earlier`, if the folder has an unfinished tune with the same request. */
void builds_find_earlier(struct builds *builds);

/*
 * Makes and measures one round of builds. It is the `build` callback of struct schedule, and `data` is a
 * struct builds.
 */
bool builds_make(void *data, struct tuner *tuner, unsigned first, const Uint32Array *candidates,
                 struct error *err);

/*
 * Exports a candidate, and adds its files for `folder` to `files`. `named` is as in struct export_request.
 * NULL on failure.
 */
struct export *builds_export(const struct builds *builds, const struct candidate_build *candidate,
                             const char *folder, const char *named, GTree *files, struct error *err);

/* A digest of exported files, which two sets share only if they give the same build. To be freed. */
char *builds_plan_digest(GTree *files);

void builds_clear(struct builds *builds);

#endif
