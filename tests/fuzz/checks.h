/* What the fuzz targets share. Each check aborts if it fails. */
#ifndef TESTS_FUZZ_CHECKS_H
#define TESTS_FUZZ_CHECKS_H

#include "callgraph/profile/profile.h"
#include "callgraph/program/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* If the bytes are a profile, it must survive each rewrite, and be read back equal from each format. */
void check_profile(const uint8_t *data, size_t size);

/* A profile for datasets/tiny's functions, nested or not. */
struct profile *small_profile(bool nested);

/* The path of a file with these bytes, until the next call. */
const char *file_with(const uint8_t *data, size_t size);

/* Runs two policies. Takes both arguments over. */
void check_runs(struct profile *profile, struct program *program);

#endif
