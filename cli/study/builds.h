/* The builds of `record`. Each leaves its binaries and their notes in the recording. */
#ifndef CLI_STUDY_BUILDS_H
#define CLI_STUDY_BUILDS_H

#include "cli/study/recording_state.h"

/* The first is for the recorder. The second takes up one that an earlier run left in the workspace. */
bool build_for_training(struct recording *recording, struct error *err);
bool build_reopen_training(struct recording *recording, struct error *err);

/* With the study's profile, at LLVM's default. The binaries are then only the study's. */
bool build_default(struct recording *recording, struct error *err);

/* Closes the last build's binaries. */
void build_forget(struct recording *recording);

#endif
