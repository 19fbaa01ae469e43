/* What clang takes to build a result, whichever build system runs it: two configurations and a header. */
#ifndef NOTEBOOKS_EXPORT_BUILDS_CLANG_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_CLANG_FILES_H

#include "notebooks-export/builds/build_files.h"

#define STAMP "inlinesim-plan.h"
#define PROBES_SCRIPT "inlinesim-probes.ld"
#define NO_PROBES_SCRIPT "inlinesim-no-probes.ld"

/* Without a recorded study, the link may use gold, mold or a script of its own, which refuse ours. */
enum study_probes plan_probes(const struct build_plan *plan);

/* These texts are to be freed. */
char *clang_link_config(const struct build_plan *plan);
char *clang_compile_config(const struct build_plan *plan, const char *link_config);

/* The header that each compile includes, so that build systems and caches see a change in `everything`. */
char *clang_stamp(const char *everything);

#endif
