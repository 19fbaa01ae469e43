#include "sim/stepping/episode.h"

#include "sim/estimator.h"

const struct policy policy_stepped = {.name = "stepped", .summary = "", .is_external = true};

void episode_start(struct episode *episode, struct runner *runner, const struct setting *setting)
{
    runner_start(runner, setting);
    episode->runner = runner;
    episode->estimator = estimator_of(runner);
    episode->job = runner_job(runner, &episode->estimator);
    episode->run = stepper_new(&episode->job, &episode->failure);
}

bool episode_finish(struct episode *episode, struct error *err)
{
    if (stepper_failed(episode->run)) {
        *err = episode->failure;
        return false;
    }
    stepper_stop(episode->run, "the run is finished, and takes no more steps");
    return policy_check_plan(&episode->job, err) && runner_add_vetoes(episode->runner, err) &&
           runner_finish(episode->runner, err);
}

void episode_clear(struct episode *episode)
{
    g_clear_pointer(&episode->run, stepper_free);
}

struct episode *episode_of(struct inlinesim_run *run)
{
    return (struct episode *)(void *)((char *)stepper_job(run) - offsetof(struct episode, job));
}
