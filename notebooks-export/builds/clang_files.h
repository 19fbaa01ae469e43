/* The files that clang needs to build a result under any build system: two configurations and a header. */
#ifndef NOTEBOOKS_EXPORT_BUILDS_CLANG_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_CLANG_FILES_H

#include "notebooks-export/builds/build_plan.h"

#define COMPILE_CONFIG "inlinesim-compile.cfg"
#define LINK_CONFIG "inlinesim-link.cfg"
#define ANY_LTO_CONFIG "inlinesim-any-lto.cfg" /* for an LTO link that gets no other part of the plan */
#define STAMP "inlinesim-plan.h"
#define PROBES_SCRIPT "inlinesim-probes.ld"
#define NO_PROBES_SCRIPT "inlinesim-no-probes.ld"

/* The lines that every build of a study starts with. To be freed. */
char *common_flags(char *const *study_flags);

/*
 * Appends an option that holds the profile's digest. sccache does not read the profile, and would otherwise
 * miss a change in it. To be freed.
 */
char *flags_with_plan_tag(const char *flags, const char *digest);

/*
 * What the link does with pseudo probes. Without a recorded study they are left, as the link may use gold,
 * mold or a script of its own, which do not work with our linker script.
 */
enum study_probes plan_probes(const struct build_plan *plan);

/* These texts are to be freed. */
char *clang_link_config(const struct build_plan *plan);
char *clang_compile_config(const struct build_plan *plan, const char *link_config);

/* The header that each compile includes, so that build systems and caches see a change in `everything`. */
char *clang_stamp(const char *everything);

#endif
