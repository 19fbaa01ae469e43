/* The files in which the tracer says what a program did. Every tracer of a run appends to them. */
#ifndef RECORDER_TRACER_LISTS_H
#define RECORDER_TRACER_LISTS_H

/* The absolute path of each file that was opened for writing, renamed or linked. Each ends with a NUL. */
#define TRACED_FILES "written"
/* A byte for each process that exited or crashed: its status as a shell gives it. The file is made when
 * tracing starts. */
#define TRACED_STATUSES "statuses"

#endif
