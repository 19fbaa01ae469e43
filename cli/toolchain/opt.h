/* Gets remarks without a build, by running both of LLVM's inliners on the IR. */
#ifndef CLI_TOOLCHAIN_OPT_H
#define CLI_TOOLCHAIN_OPT_H

#include "callgraph/program/remarks.h"
#include "sim/testbed.h"

struct opt_job {
    const char *opt; /* NULL for that of the IR's release */
    const char *profile;
    const GPtrArray *llvm_options; /* as the user gave them */
    const GPtrArray *paths;        /* as --program takes them */
    const struct runner *runner;
};

/* Adds the remarks, and to `steps` a bit for each enum lto_step that some file is from. */
bool opt_run(const struct opt_job *job, struct remarks *remarks, unsigned *steps, struct error *err);

#endif
