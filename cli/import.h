/* Program facts from facts files, IR, folders of IR dumps and compilation databases. */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "callgraph/program.h"

/* IR goes through inlinesim-import. NULL on failure. */
struct program *import_program(const GPtrArray *paths, struct error *err);

#endif
