/* Registers LLVM's targets. The importer that is linked with an LLVM has targets.c, and the other
 * loader/targets.c. */
#ifndef IMPORTER_TARGETS_H
#define IMPORTER_TARGETS_H

void targets_start(void);

#endif
