/* The studies of a suite, from the paths that a user gives: each is a study, or a folder of studies. */
#ifndef SIM_SUITE_PATHS_H
#define SIM_SUITE_PATHS_H

#include "callgraph/support/error.h"

enum { SUITE_STUDY_LIMIT = 10000 };

/* Whether it is a folder that is no study, but has one directly in it. */
bool suite_recognise(const char *path);

/* Whether it is that, or a study. */
bool suite_takes(const char *path);

/* Appends copies of the paths of its studies, by name. */
bool suite_add_path(GPtrArray *studies, const char *path, struct error *err);

/* Fails if two paths lead to one study. */
bool suite_check_distinct(const GPtrArray *studies, struct error *err);

#endif
