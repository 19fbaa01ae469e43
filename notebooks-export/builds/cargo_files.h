/*
 * What Cargo takes to build a result: a configuration, and the wrapper of rustc that it names. The wrapper
 * finds the other files beside itself, which flags in a configuration could not.
 */
#ifndef NOTEBOOKS_EXPORT_BUILDS_CARGO_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_CARGO_FILES_H

#include "callgraph/support/base.h"

#define CARGO_CONFIG "inlinesim.toml"
#define RUSTC_WRAPPER "inlinesim-rustc"

struct rustc_flags {
    char *const *own;                      /* of rustc itself; ended by NULL */
    const GPtrArray *for_llvm;             /* may be NULL, like the three below */
    const char *profile, *replay, *levels; /* names in the wrapper's folder */
    const char *plan;                      /* for a result, its rustc_flags_digest(); otherwise NULL */
    bool spares_dev_profile;               /* even where that is optimised */
};

/* `files` is any text that changes with the profile or the replay file. To be freed. */
char *rustc_flags_digest(const struct rustc_flags *flags, const char *files);

/* The lines of a script for sh, to be freed. Its arguments are rustc and that one's own. */
char *rustc_wrapper_body(const struct rustc_flags *flags);

/* `plan` is the wrapper's. To be freed. */
char *cargo_config(const char *folder, const char *plan);

#endif
