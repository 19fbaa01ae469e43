/* Chooses the release of LLVM whose importer and tools are used. */
#ifndef CLI_TOOLCHAIN_RELEASE_H
#define CLI_TOOLCHAIN_RELEASE_H

#include "callgraph/support/error.h"

#include <argp.h>

#define RELEASE_OPTION_HELP "the LLVM that reads the IR, and whose rules apply (that of the IR's compiler)"

/* For argp parsers: --llvm-version, which holds for the whole command. */
void release_choose(const struct argp_state *state, const char *text);
/* 0 unless the user has chosen one. */
uint32_t release_chosen(void);

/* The newest release that wrote any of these IR files; 0 if none names one. */
uint32_t release_of_files(const GPtrArray *paths);

/*
 * The releases, oldest first, whose importers may read IR of this release; 0 stands for an unknown one. LLVM
 * reads IR of its own and older releases. NULL if there is no importer.
 */
Uint32Array *release_candidates(uint32_t release, struct error *err);

/* Has release_importer() look first beside the programs of this folder, as a compiler's own library lies
 * there. */
void release_look_beside(const char *folder);

/* The words that start a release's importer, to be freed. NULL if that release is not installed. */
GStrv release_importer(uint32_t release);

/* The name of one of LLVM's programs for IR of this release, as "opt-22". To be freed. */
char *release_tool(const char *name, uint32_t release);

#endif
