/* Lists the files that the guest opens for writing, renames or links, for `tune --run` to compare. */
#ifndef RECORDER_WRITTEN_H
#define RECORDER_WRITTEN_H

#include "recorder/machine.h"

/* `arguments` are the call's first four, and `base` is where the guest's memory lies in ours. */
void written_before_call(const struct machine *machine, int64_t number, uintptr_t base,
                         const uint64_t arguments[4]);

/* Adds an absolute path and a NUL to the file `list`, if the call has made one. */
void written_after_call(const char *list, int64_t result);

#endif
