/*
 * The progress of a long job. The workers count here, and another thread or process may read it at any time.
 */
#ifndef CALLGRAPH_SUPPORT_METER_H
#define CALLGRAPH_SUPPORT_METER_H

#include <stdatomic.h>
#include <stddef.h>

enum meter_stage { METER_LOADING, METER_RUNS, METER_MODULES, METER_PRICING, METER_COMPILING };

struct meter {
    _Atomic enum meter_stage stage;
    atomic_size_t done;
    atomic_size_t expected; /* No more than `done` if it is not known. */
};

/* Each takes NULL for no meter. */
static inline void meter_start(struct meter *meter, enum meter_stage stage, size_t expected)
{
    if (!meter)
        return;
    meter->done = 0;
    meter->expected = expected;
    meter->stage = stage;
}

static inline void meter_step(struct meter *meter)
{
    if (meter)
        meter->done++;
}

#endif
