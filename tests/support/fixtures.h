/* Testbeds for tests that call the library. Each of these fails the test on an error. */
#ifndef TESTS_SUPPORT_FIXTURES_H
#define TESTS_SUPPORT_FIXTURES_H

#include "sim/testbed.h"

struct profile *profile_of(const char *text);

/* `functions` is the inside of a facts file's list of them, with ' for "; NULL estimates the facts. */
struct testbed *testbed_of(const char *profile, const char *functions);
/* Likewise, from the inside of the list of modules. */
struct testbed *testbed_of_modules(const char *profile, const char *modules);
struct testbed *testbed_of_dataset(const char *name);

void run_spec(struct runner *runner, const char *spec);

/* The policy's inlinings in order, as contexts joined by "; ". */
const char *inlinings(const struct runner *runner);

/*
 * A seeded random program with its profile: `size` functions f0, f1... with direct calls, cycles among
 * them, and a context-sensitive profile that is `nested` if asked. `ir` is the same program for LLVM.
 */
struct random_program {
    const char *profile, *functions, *ir;
};

struct random_program random_program(unsigned seed, unsigned size, bool nested);

#endif
