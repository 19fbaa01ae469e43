/* Finds qemu's user-mode emulator, and the build of our plugin that it can load. */
#ifndef CLI_SAMPLING_QEMU_H
#define CLI_SAMPLING_QEMU_H

#include "callgraph/support/error.h"

/* Both give a path to be freed, or NULL on failure. `target` is a target triple. */
char *qemu_for_target(const char *target, struct error *err);
char *qemu_plugin(const char *qemu, struct error *err);

/* Whether this qemu runs a program for the target with our plugin. */
bool qemu_check(const char *qemu, const char *target, struct error *err);

#endif
