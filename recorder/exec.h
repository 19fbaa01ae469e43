/* When a guest calls execve(), qemu-user runs the new program natively. This runs it under qemu instead. */
#ifndef RECORDER_EXEC_H
#define RECORDER_EXEC_H

#include "recorder/tally.h"

/*
 * Takes the arguments of the guest's execve(); adding `base` to a guest address gives ours. It returns only
 * if the program is not for the tally's machine, or cannot be started. qemu then makes the call as usual.
 */
void exec_under_qemu(const struct tally *tally, uintptr_t base, uint64_t path, uint64_t argv, uint64_t envp);

#endif
