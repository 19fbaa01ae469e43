/* Builds a tuner's candidates for real, with the study's command or the user's --confirm. */
#ifndef CLI_CONFIRM_BUILDS_H
#define CLI_CONFIRM_BUILDS_H

#include "cli/confirm/trial.h"
#include "cli/folder/out_folder.h"
#include "sim/tune/schedule.h"

struct builds {
    const char *command;  /* of --confirm; or NULL, for the trials */
    const char *launcher; /* may be NULL */
    struct trials trials;
    const struct study *study; /* may be NULL */
    json_t *timings;           /* a row for each build that was timed in pairs */
    bool for_speed;
    const char *folder;
    struct out_folder *out; /* the same, opened */
    unsigned count;         /* Every run of the command counts. */
    unsigned timeout;       /* in seconds; 0 takes it from the builds so far */
    struct testbed *testbed;
    double longest; /* of the builds that worked, in seconds */
    GArray *round;  /* private: the builds that were last made at once */
};

/* Fails if the files of any build would replace an input. */
bool builds_check(const struct builds *builds, bool flags_only, struct error *err);

/* The three functions of a struct schedule, whose `data` is a struct builds. */
bool builds_make(void *data, unsigned first, const struct setting *const *settings, unsigned count,
                 struct error *err);
enum build_result builds_measure(void *data, unsigned index, double measured[JUDGED], struct error *err);
const GArray *builds_functions(void *data);

void builds_clear(struct builds *builds);

#endif
