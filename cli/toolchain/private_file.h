/* The parts of inlinesim that are installed under lib/. */
#ifndef CLI_TOOLCHAIN_PRIVATE_FILE_H
#define CLI_TOOLCHAIN_PRIVATE_FILE_H

#include "callgraph/support/error.h"

/* A file that is installed with inlinesim, and that users never start themselves. */
char *private_file(const char *name, struct error *err);

#endif
