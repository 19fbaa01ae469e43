/* The parts of inlinesim that are installed under lib/. */
#ifndef CLI_TOOLCHAIN_PRIVATE_FILE_H
#define CLI_TOOLCHAIN_PRIVATE_FILE_H

#include "callgraph/support/error.h"

/* The path of a helper that users never start themselves, to be freed. NULL if it is missing. */
char *private_file(const char *name, struct error *err);

#endif
