/*
 * What real builds teach, function by function. A function that a run makes much as some build had it is
 * taken to have that build's bytes and instructions; the less alike the two are, the more the estimate
 * counts.
 */
#ifndef SIM_TUNE_LESSONS_H
#define SIM_TUNE_LESSONS_H

#include "sim/testbed.h"

/* One symbol of a real build. Several may belong to one function. */
struct measured_function {
    const char *name;
    double bytes, instructions; /* The second is NAN if they were not counted. */
};

/* What a run estimates for a function of the binary. Instructions are in the model's units. */
struct ledger_entry {
    uint32_t function;
    float bytes;
    float samples;
    float overhead; /* the instructions of its calls, and of its frame */
};

/* Of struct ledger_entry, in the order of the functions. */
GArray *ledger_of(const struct runner *runner);

struct lessons;
struct lessons *lessons_new(const struct testbed *testbed);
void lessons_free(struct lessons *lessons);

/*
 * Takes the build of the runner's last run, which must have recorded. Gives its number, from 0; or NONE, and
 * learns nothing, if no symbol is a function of the program.
 */
uint32_t lessons_add(struct lessons *lessons, const struct runner *runner,
                     const struct measured_function *measured, size_t count);

uint32_t lessons_count(const struct lessons *lessons);

/* A run's corrected bytes, and its instructions in the model's units. */
struct estimate lessons_total(const struct lessons *lessons, const GArray *ledger);

/* What one build measured in a function; 0 if it lacks it. */
struct estimate lessons_measured(const struct lessons *lessons, uint32_t build, uint32_t function);

/* By how much a function of a run is expected to do worse than it did in a build, estimates apart. */
struct estimate lessons_regret(const struct lessons *lessons, uint32_t build,
                               const struct ledger_entry *entry);

#endif
