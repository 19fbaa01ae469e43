/*
 * Keeps the training build of a recording that stops, for the next to go on from. Nothing later is kept, as
 * what a workload reads cannot be known. Nor can what a build script reads, so a kept build is used on trust,
 * and is then compared with the build that has the profile.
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

/* Takes up an earlier run's training build, if it has one that still holds as far as can be seen. */
bool resume_restore(struct recording *recording, struct kept_build *kept);

/* Before a new training build, and after it. */
void resume_discard(struct recording *recording);
bool resume_save(struct recording *recording, struct error *err);

/* Right before the workload. */
bool resume_watch_reads(const struct recording *recording, const struct kept_build *kept, struct error *err);

/* After the workload, it moves the training build out of the next build's way. */
bool resume_set_aside(struct recording *recording, struct kept_build *kept, struct error *err);

/* After the next build: whether the kept one was of the same program. */
bool resume_was_right(const struct recording *recording, const struct kept_build *kept);

#endif
