/* Policies from shared objects, which are built against include/inlinesim/plugin.h. */
#ifndef INLINER_POLICIES_PLUGIN_H
#define INLINER_POLICIES_PLUGIN_H

#include "inliner/policy.h"

/* The policy has the path as its name, and stays loaded until the program ends. NULL on failure. */
const struct policy *plugin_load(const char *path, struct error *err);

#endif
