/* From the user's files to a testbed. */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include "sim/testbed.h"

/* Prints the file's warnings too. NULL on failure. */
struct profile *load_profile(const char *path, struct error *err);

/* The facts in `programs`, which holds at least one path. They give hashed names back. NULL on failure. */
struct program *load_program(struct profile *profile, const GPtrArray *programs, struct error *err);

/* `programs` holds paths, and may be empty. NULL on failure. */
struct testbed *load_testbed(const char *profile_path, const GPtrArray *programs, struct error *err);

/* Warns of whatever would make the results of these settings misleading. */
void warn_of_inputs(const struct testbed *testbed, const struct setting *settings, size_t count);

/* Parts of that. */
void warn_of_joined_names(const struct graph *graph);
void warn_of_idle_trimming(const struct profile *profile, const double *values);

#endif
