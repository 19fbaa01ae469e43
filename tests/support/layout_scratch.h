#ifndef TESTS_SUPPORT_LAYOUT_SCRATCH_H
#define TESTS_SUPPORT_LAYOUT_SCRATCH_H

#include "tests/support/shell.h"

#include <unistd.h>

/* scratch_file() for a name that is used again: it writes over a longer file without shortening it. */
static inline void scratch_anew(const char *name, const char *text)
{
    unlink(scratch_path(name));
    scratch_file(name, text);
}

#endif
