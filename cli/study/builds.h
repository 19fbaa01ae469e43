/* The builds of `record`. Each leaves its binaries and their notes in the recording. */
#ifndef CLI_STUDY_BUILDS_H
#define CLI_STUDY_BUILDS_H

#include "cli/study/recording_state.h"

/* Makes the training build, on which the profile is recorded. */
bool build_for_training(struct recording *recording, struct error *err);

/* Opens and checks the training build that is in the workspace, which an earlier run may have left. */
bool build_reopen_training(struct recording *recording, struct error *err);

/* Builds with the study's profile at LLVM's default, and opens only the binaries that the study lists. */
bool build_default(struct recording *recording, struct error *err);

/* Closes the last build's binaries. */
void build_forget(struct recording *recording);

#endif
