/* Reads the system calls of a traced thread. */
#ifndef RECORDER_TRACER_CALLS_H
#define RECORDER_TRACER_CALLS_H

#include <limits.h>
#include <sys/types.h>

enum call_effect {
    CALL_OTHER,
    CALL_WRITES,       /* It opens a file for writing, or gives one a new name. */
    CALL_GAINS_RIGHTS, /* It starts a set-user-ID or set-group-ID program. */
};

/* The thread must be stopped at a system call. Unless that is CALL_OTHER, `path` gets the file's. */
enum call_effect call_read(pid_t thread, char path[PATH_MAX]);

#endif
