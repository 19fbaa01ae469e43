/* Chooses a recorder, and has it make the profile of a workload. */
#ifndef CLI_RECORD_PROFILER_H
#define CLI_RECORD_PROFILER_H

#include "cli/record/recorder.h"

/* The recorders, as --recorder names them; ended by NULL. */
extern const char *const recorder_names[];

/*
 * Sets `recorder` to the one that `wanted` names, or else to the first that works here, and prints which.
 * Call this after setting the fields that the user chooses.
 */
bool profiler_start(struct profiler *profiler, const struct workspace *workspace, struct error *err);

/*
 * Goes on to the next recorder if this one cannot record a training build, unless the user has asked for it.
 * `bypassed` is whether a compile of that build went round the launcher.
 */
bool profiler_suit_build(struct profiler *profiler, const struct workspace *workspace,
                         const struct elf_file *program, bool bypassed, struct error *err);

/* Runs the workload and gives its profile, or NULL on failure. */
struct profile *profiler_record(struct profiler *profiler, struct workload *workload, bool *used,
                                struct error *err);

void profiler_clear(struct profiler *profiler);

#endif
