/*
 * Lets `record` reuse the training build of a run that was stopped. The profile is never reused, as the
 * inputs of a workload cannot be known.
 *
 * Not all inputs of a build script can be known either. So a kept build is used provisionally, and is checked
 * afterwards against the build with the profile, which is always new.
 */
#ifndef CLI_STUDY_RESUME_H
#define CLI_STUDY_RESUME_H

#include "cli/study/recording_state.h"

struct kept_build {
    char *fingerprint; /* NULL unless the training build is an earlier run's */
    GPtrArray *read;   /* the files of that build which the workload read */
};

void kept_build_clear(struct kept_build *kept);
typedef struct kept_build KeptBuild;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeptBuild, kept_build_clear)

/* Opens an earlier run's training build. Gives false if there is none, or if its inputs have changed. */
bool resume_restore(struct recording *recording, struct kept_build *kept);

/* Drops any kept build, before a new training build is made. */
void resume_discard(struct recording *recording);

/* Records that the training build just made may be reused, if it has a fingerprint. */
bool resume_save(struct recording *recording, struct error *err);

/* Resets the access times of a kept build's files, to show which ones the workload then reads. */
bool resume_watch_reads(const struct recording *recording, const struct kept_build *kept, struct error *err);

/* Moves the training build out of the next build's way. Call it after the workload. */
bool resume_set_aside(struct recording *recording, struct kept_build *kept, struct error *err);

/* Whether a kept build was of the same program as the build with the profile, which must be done. */
bool resume_was_right(const struct recording *recording, const struct kept_build *kept);

#endif
