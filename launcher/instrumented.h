#ifndef LAUNCHER_INSTRUMENTED_H
#define LAUNCHER_INSTRUMENTED_H

#include "launcher/launch.h"

/*
 * Like run_command(), but the code that clang makes counts its own contexts. clang's arguments start at index
 * `first`. `verbose` is whether they have -v.
 */
int run_instrumented(struct launch *launch, guint first, bool verbose);

#endif
