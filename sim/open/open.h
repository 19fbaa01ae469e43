/* From the user's files to a testbed. Each function adds to `warnings`, and gives NULL on failure. */
#ifndef SIM_OPEN_OPEN_H
#define SIM_OPEN_OPEN_H

#include "sim/open/warnings.h"

struct study;

/* Reads all programs but ELF binaries. IR takes other processes, which the library never starts. */
typedef struct program *import_function(const GPtrArray *paths, struct error *err);

struct input_files {
    const char *profile;
    const GPtrArray *programs; /* of paths; if it is empty, facts are estimated from the profile */
    const char *calibration, *profiled_binary; /* may be NULL */
    const struct study *study;                 /* that the profile is from; may be NULL */
    import_function *import;
};

/* The warnings are of whatever would make the results of these settings misleading. */
struct testbed *testbed_open(const struct input_files *files, const struct setting *settings, size_t count,
                             GPtrArray *warnings, struct error *err);

/* Another profile of the same program, to score plans on. `first` must outlive it. */
struct testbed *testbed_open_sibling(const struct testbed *first, const char *path, GPtrArray *warnings,
                                     struct error *err);

/* A step of testbed_open(): loads a profile, or that of a study. */
struct profile *open_profile(const char *path, GPtrArray *warnings, struct error *err);
/*
 * A step of testbed_open(): loads the program, of which `files` must name one, and restores the profile's
 * hashed names.
 */
struct program *open_program(const struct input_files *files, struct profile *profile, struct error *err);

#endif
