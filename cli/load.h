/* From the user's files to a testbed. */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include "sim/testbed.h"

/* `programs` holds paths, and may be empty. NULL on failure. */
struct testbed *load_testbed(const char *profile_path, const GPtrArray *programs, struct error *err);

/* Warns of whatever would make the results of these settings misleading. */
void warn_of_inputs(const struct testbed *testbed, const struct setting *settings, size_t count);

#endif
