/* The last steps of `record`, once the build with the profile is there. */
#ifndef CLI_STUDY_FINISH_H
#define CLI_STUDY_FINISH_H

#include "cli/study/recording_state.h"

/*
 * Imports the dumps, and writes the facts in the workspace. Gives each module's struct compile_note, or NULL
 * on failure.
 */
GPtrArray *finish_import(struct recording *recording, struct error *err);

/* Compares a simulation with the build, adds the findings to `out`, and writes the study. */
bool finish_study(struct recording *recording, const GPtrArray *of_module, GString *out, struct error *err);

#endif
