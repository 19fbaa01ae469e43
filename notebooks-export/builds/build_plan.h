/* All that the files for build systems are made from. */
#ifndef NOTEBOOKS_EXPORT_BUILDS_BUILD_PLAN_H
#define NOTEBOOKS_EXPORT_BUILDS_BUILD_PLAN_H

#include "sim/export/export.h"
#include "sim/study/study.h"

struct build_plan {
    const struct export *export;
    const struct testbed *testbed;
    const struct study *study; /* may be NULL */
    const char *folder;        /* Where the files will lie in the end, as an absolute path. It is not read. */
    const char *profile; /* its name in the folder; NULL for the user's own build, which gets no flags */
    const char *digest;  /* any text that changes with the bytes of the profile or of a replay file */
};

#endif
