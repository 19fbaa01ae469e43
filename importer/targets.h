/*
 * Registers LLVM's targets. There are two definitions: targets.c for the importer that is linked with an
 * LLVM, and loader/targets.c for the one that loads its LLVM at run time.
 */
#ifndef IMPORTER_TARGETS_H
#define IMPORTER_TARGETS_H

void targets_start(void);

#endif
