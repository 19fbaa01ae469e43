/* Two plans for one small file, and a cache's server, for the tests of the files that build systems take. */
#ifndef TESTS_SUPPORT_PLANS_H
#define TESTS_SUPPORT_PLANS_H

#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <stdbool.h>

/* After write_program(). The first inlines `leaf` into `main`; the second does not, and has the same flags.
 */
#define EXPORT_TO(calls, folder)                                                                             \
    "inlinesim export p --program facts.json --policy listed:file=" calls " --out " folder " >log"
#define INLINING(folder) EXPORT_TO("force-leaf", folder)
#define NOT_INLINING(folder) EXPORT_TO("force-twig", folder)

/* Writes a.c, its profile and its facts to $T. `flags` are those of its build, such as -flto=thin. */
void write_program(const char *flags);

/* Whether an object or a program, in $T, holds a call of `leaf`. */
bool calls_leaf(const char *binary);

/* Starts a server of the test's own, which later commands of shell() find. The test must stop it. */
void sccache_start(void);
void sccache_stop(void);

#endif
