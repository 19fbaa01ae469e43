/* Program facts from facts files, IR, folders of IR dumps and compilation databases. */
#ifndef CLI_TOOLCHAIN_IMPORT_H
#define CLI_TOOLCHAIN_IMPORT_H

#include "callgraph/compiler/import_control.h"
#include "callgraph/program/program.h"

/* Reads the facts of all these paths, running inlinesim-import on any IR. NULL on failure. */
struct program *import_program(const GPtrArray *paths, struct error *err);

/* Sets the options of all later imports. */
void import_set_options(const struct import_options *given);

/* The IR files among those paths, to be freed. Any that it has to make go under `scratch`. */
GPtrArray *import_list_ir(const GPtrArray *paths, const char *scratch, struct error *err);

#endif
