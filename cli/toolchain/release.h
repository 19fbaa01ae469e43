/* Which release of LLVM serves a job. */
#ifndef CLI_TOOLCHAIN_RELEASE_H
#define CLI_TOOLCHAIN_RELEASE_H

#include "callgraph/support/error.h"

#include <argp.h>

#define RELEASE_OPTION_HELP "the LLVM that reads the IR, and whose rules apply (that of the IR's compiler)"

/* For argp parsers: --llvm-version, which holds for the whole command. */
void release_choose(const struct argp_state *state, const char *text);
/* 0 unless the user has chosen one. */
uint32_t release_chosen(void);

/* The newest that wrote any of these IR files; 0 if none says. */
uint32_t release_of_files(const GPtrArray *paths);

/*
 * Of uint32_t, oldest first: the releases with an importer that may read IR of this release, or of an unknown
 * one given 0. LLVM reads older IR, but not newer. NULL if there is none.
 */
Uint32Array *release_candidates(uint32_t release, struct error *err);

/* The importer of one of those. To be freed. */
char *release_importer(uint32_t release);

/* The name of one of LLVM's programs for IR of this release, as "opt-22". To be freed. */
char *release_tool(const char *name, uint32_t release);

#endif
