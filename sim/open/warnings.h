/* What makes results misleading without making them impossible. Each function adds texts to `warnings`. */
#ifndef SIM_OPEN_WARNINGS_H
#define SIM_OPEN_WARNINGS_H

#include "sim/testbed.h"

#define WARNING_NO_PROGRAM "no --program was given, so sizes and costs are estimated from the profile"

static inline GPtrArray *warnings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void warning_add(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds every warning that applies to a testbed, and to these settings on it. */
void warn_of_inputs(GPtrArray *warnings, const struct testbed *testbed, const struct setting *settings,
                    size_t count);

/*
 * Warns if a limit has made LLVM's loader plan across all modules, which changes more than the calls that
 * exceed it.
 */
void warn_of_limits(GPtrArray *warnings, const struct runner *runner);

void warn_of_build(GPtrArray *warnings, const struct testbed *testbed);

/* These are parts of warn_of_inputs(), for a caller that has no testbed. */
void warn_of_joined_names(GPtrArray *warnings, const struct graph *graph);
void warn_of_staleness(GPtrArray *warnings, const struct graph *graph, const struct summary *summary);
void warn_of_idle_trimming(GPtrArray *warnings, const struct profile *profile, const double *values);

#endif
