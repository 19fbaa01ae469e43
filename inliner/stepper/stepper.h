/*
 * Lets outside code make a plan call by call. A plugin gets the table of functions below, and runs its own
 * loop. A program that uses the library has the same table, and can also ask for the candidates one at a
 * time.
 */
#ifndef INLINER_STEPPER_STEPPER_H
#define INLINER_STEPPER_STEPPER_H

#include "inliner/plan/choices.h"
#include "inliner/stepper/features.h"

extern const struct inlinesim_api stepper_api;

/* Starts a run. The job and `err`, which receives the first failure, must outlive the run. */
struct inlinesim_run *stepper_new(const struct policy_job *job, struct error *err);
void stepper_free(struct inlinesim_run *run);
const struct policy_job *stepper_job(const struct inlinesim_run *run);
bool stepper_failed(const struct inlinesim_run *run);

/* Makes the run fail with this cause, unless it has failed already. */
void stepper_stop(struct inlinesim_run *run, const char *cause);

/* The next open candidate that has not been offered, in the order of their numbers; or NONE. */
uint32_t stepper_offer(struct inlinesim_run *run);

/* NULL, and the run fails, if there is no such candidate. */
const struct choice *stepper_choice(struct inlinesim_run *run, uint32_t candidate);

/* Fills FEATURE_COUNT values, as the table would give them now. */
void stepper_features(struct inlinesim_run *run, uint32_t candidate, double *values);

/*
 * Decides on candidates by their scores. Those above 0 are inlined, the highest first. Minus infinity is a
 * veto, and any other number a refusal. NaN makes the run fail.
 */
void stepper_decide(struct inlinesim_run *run, const uint32_t *candidates, const double *scores,
                    size_t count);

/* One call of the table that changed the plan. */
struct logged_step {
    enum __attribute__((packed)) {
        LOGGED_ACCEPT,
        LOGGED_REFUSE,
        LOGGED_VETO,
        LOGGED_FOLLOW,
        LOGGED_LEVEL
    } kind;
    uint8_t argument; /* the body, the steps or the level */
    uint32_t candidate;
    const char *text; /* the policy that was followed, or the function's name; both outlive the run */
};
DEFINE_ARRAY(LoggedStepArray, struct logged_step);

/*
 * Starts logging the steps that are not rolled back. The log is far smaller than the plan, and can outlive
 * the run if the caller takes a reference.
 */
LoggedStepArray *stepper_start_log(struct inlinesim_run *run);
/* Takes the logged steps in a new run of the same setting. */
void stepper_replay(struct inlinesim_run *run, const LoggedStepArray *log);

#endif
