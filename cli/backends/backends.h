/* The toolchains that inlinesim can build with. To add one, write its table and list it in backends.c. */
#ifndef CLI_BACKENDS_BACKENDS_H
#define CLI_BACKENDS_BACKENDS_H

#include "cli/record/toolchain.h"

extern const struct toolchain toolchain_clang, toolchain_rustc;

/* The toolchain of a build command that runs in the folder `sources`. */
const struct toolchain *toolchain_of_command(const char *command, const char *sources);

/* The toolchain of a stored study, from its `compiler_version`. */
const struct toolchain *toolchain_of_version(const char *version);

#endif
