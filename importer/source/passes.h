/* Runs LLVM's passes on a module. `path` is only for messages. */
#ifndef IMPORTER_SOURCE_PASSES_H
#define IMPORTER_SOURCE_PASSES_H

#include "callgraph/program/program.h"

#include <llvm-c/TargetMachine.h>

/* Makes the machine for the module's target, or NULL if it names none. A module without a data layout gets
 * the machine's. */
bool passes_make_machine(LLVMModuleRef ir, enum opt_level level, LLVMTargetMachineRef *machine,
                         const char *path, struct error *err);

/* `passes` is a pipeline as `opt` takes it. */
bool passes_run(LLVMModuleRef ir, const char *passes, LLVMTargetMachineRef machine, const char *path,
                struct error *err);

#endif
