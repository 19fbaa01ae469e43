/*
 * The machine instructions that each block of a function costs, once that is optimised and compiled. The code
 * generator reports the length of each machine block, and pseudo probes show which blocks of the source it
 * stands for.
 */
#ifndef IMPORTER_MACHINE_WORK_H
#define IMPORTER_MACHINE_WORK_H

#include "importer/unit.h"

/*
 * Before code is generated: names the blocks of the functions that have probes, and gives an empty table of
 * lengths.
 */
GHashTable *work_name_blocks(LLVMModuleRef ir);

/* Adds to that table, if the remark is about one of those blocks. */
void work_read_remark(GHashTable *lengths, const char *text);

/*
 * After code is generated: sets the work at one level in `blocks`, which has an element for each of the
 * function's own blocks. `frequencies` are those of the compiled function's blocks. False if it has no
 * probes.
 */
bool work_of_blocks(const struct function *function, LLVMValueRef compiled, const FloatArray *frequencies,
                    GHashTable *lengths, enum optimize_for level, struct block *blocks);

#endif
