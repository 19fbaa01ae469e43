/* Checks that an importer can read the compiler's IR, so that `record` can fail before its builds. */
#ifndef CLI_STUDY_IMPORTER_CHECK_H
#define CLI_STUDY_IMPORTER_CHECK_H

#include "cli/record/workspace.h"

bool importer_check(const struct workspace *workspace, struct error *err);

#endif
