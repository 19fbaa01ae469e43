/* Gets a project's IR by compiling it again from its compile_commands.json. */
#ifndef CLI_DUMP_IR_H
#define CLI_DUMP_IR_H

#include "callgraph/support/error.h"

/* Makes a folder of dumps under `scratch` for each source file, and appends their paths to `folders`. */
bool dump_ir(const char *path, GBytes *database, const char *scratch, GPtrArray *folders, struct error *err);

#endif
