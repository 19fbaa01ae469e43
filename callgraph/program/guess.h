/* The part of program_guess() that facts from a binary build on. */
#ifndef CALLGRAPH_PROGRAM_GUESS_H
#define CALLGRAPH_PROGRAM_GUESS_H

#include "callgraph/profile/profile.h"
#include "callgraph/program/program.h"

/* Function i is the profile's name i, and is only declared unless defined[i]. */
struct program *program_guess_some(const struct profile *profile, const bool *defined);

#endif
