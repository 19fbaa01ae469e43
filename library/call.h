/* What every function of the public header does on its way in and out. */
#ifndef LIBRARY_CALL_H
#define LIBRARY_CALL_H

#include "callgraph/support/error.h"

#include <locale.h>

/* This thread's last error, which inlinesim_error() gives. */
struct error *library_error(void);

/* Sets that error, and gives NULL. */
#define LIBRARY_FAIL(...) (error_format(library_error(), NULL, 0, __VA_ARGS__), NULL)

struct library_call {
    locale_t locale;
    int threads;
};

struct library_call library_enter(void);
void library_leave(struct library_call *call);

/* Put first in a function that may take a lock, reach OpenMP, or read or write a number. */
#define LIBRARY_CALL                                                                                         \
    __attribute__((cleanup(library_leave))) G_GNUC_UNUSED struct library_call call = library_enter()

/* Joins a list of warnings into lines. To be freed. */
char *library_lines(const GPtrArray *warnings);

#endif
