/* Finds the project's shared libraries in a build that the user made, wherever it lies. */
#ifndef CLI_RECORD_LIBRARIES_H
#define CLI_RECORD_LIBRARIES_H

#include "callgraph/elf/facts.h"

/*
 * Loads the `given` binaries, the libraries that they need, and those in `recorded`, a study's list of
 * binaries. A library without pseudo probes is skipped. Each that cannot be found adds a text to `warnings`.
 */
bool libraries_load(struct elf_facts *facts, const GPtrArray *given, char *const *recorded,
                    GPtrArray *warnings, struct error *err);

#endif
