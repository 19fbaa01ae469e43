/* Program facts from facts files, IR, folders of IR dumps and compilation databases. */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "callgraph/program/program.h"

/* IR goes through inlinesim-import. NULL on failure. */
struct program *import_program(const GPtrArray *paths, struct error *err);

/* The IR files among those paths, to be freed. Any that it has to make go under `scratch`. */
GPtrArray *import_list_ir(const GPtrArray *paths, const char *scratch, struct error *err);

#endif
