/* What `record` found. */
#ifndef NOTEBOOKS_EXPORT_STUDIES_RECORD_H
#define NOTEBOOKS_EXPORT_STUDIES_RECORD_H

#include "sim/study/study.h"
#include "sim/verify/verification.h"

/* `runner` has run LLVM's default, whose real build has `text_bytes`. */
void record_describe(GString *out, GPtrArray *warnings, const struct runner *runner,
                     const struct verification *verification, const struct study *study, double text_bytes);

#endif
