/* Gets a project's IR by compiling it again from its compile_commands.json. */
#ifndef CLI_TOOLCHAIN_DUMP_IR_H
#define CLI_TOOLCHAIN_DUMP_IR_H

#include "callgraph/program/program.h"

/* Makes a folder of dumps under `scratch` for each source file, and appends their paths to `folders`. */
bool dump_ir(const char *path, GBytes *database, const char *scratch, GPtrArray *folders,
             enum known *function_sections, struct error *err);

#endif
