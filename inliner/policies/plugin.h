/* Policies from shared objects, which are built against include/inlinesim/plugin.h. */
#ifndef INLINER_POLICIES_PLUGIN_H
#define INLINER_POLICIES_PLUGIN_H

#include "inliner/policy.h"

/* Whether a policy's name is a path: it has a slash, or ends in ".so". */
bool plugin_named(const char *name);

/* The policy has the path as its name, and stays loaded until the program ends. NULL on failure. */
const struct policy *plugin_load(const char *path, struct error *err);

/* The `run` of every such policy. */
bool plugin_run(const struct policy_job *job, struct error *err);

#endif
