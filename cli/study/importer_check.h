/* Finds out before the builds whether the compiler's IR can be read. */
#ifndef CLI_STUDY_IMPORTER_CHECK_H
#define CLI_STUDY_IMPORTER_CHECK_H

#include "cli/record/workspace.h"

bool importer_check(const struct workspace *workspace, struct error *err);

#endif
