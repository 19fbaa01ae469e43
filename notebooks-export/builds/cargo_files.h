/*
 * The files that Cargo needs to build a result: a configuration, and the wrapper of rustc that it names. A
 * wrapper can find the other files relative to itself, which flags in a configuration cannot.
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
    bool spares_dev_profile; /* Whether to leave Cargo's dev profile alone, even if it is optimised. */
};

/* `files` is any text that changes with the profile or the replay file. To be freed. */
char *rustc_flags_digest(const struct rustc_flags *flags, const char *files);

/* The wrapper's text, without its "#!" line. It is run with rustc and rustc's arguments. To be freed. */
char *rustc_wrapper_body(const struct rustc_flags *flags);

/* The text of CARGO_CONFIG, to be freed. `plan` is the digest that the wrapper has. */
char *cargo_config(const char *folder, const char *plan);

#endif
