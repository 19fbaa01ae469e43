/* Plans that the library's user makes call by call. */
#include "library/call.h"
#include "library/result.h"
#include "sim/stepping/episode.h"
#include "sim/stepping/teacher.h"

struct library_run {
    struct episode episode; /* It must be first, so that a pointer to it is also one to this struct. */
    struct inlinesim_study *study;
    GPtrArray *owned;
    LoggedStepArray *steps;
    struct runner *taught_by; /* These two are NULL unless it imitates. */
    struct teacher *teacher;
};

static struct library_run *library_run_of(struct inlinesim_run *run)
{
    return (struct library_run *)episode_of(run);
}

static struct library_run *start(struct inlinesim_study *study, const struct setting *setting)
{
    struct library_run *run = g_new0(struct library_run, 1);
    run->study = study_hold(study);
    run->owned = g_ptr_array_new_with_free_func(g_free);
    episode_start(&run->episode, study_take_runner(study), setting);
    run->steps = stepper_start_log(run->episode.run);
    return run;
}

struct inlinesim_run *inlinesim_start(struct inlinesim_study *study, const char *policy)
{
    LIBRARY_CALL;
    if (!study || !policy)
        return LIBRARY_FAIL("a study and a policy's name are needed");
    g_autofree char *name = spec_name(policy);
    struct setting setting = setting_default(&policy_stepped);
    g_autofree struct named_setting *named = g_new(struct named_setting, 1);
    *named = (struct named_setting){g_intern_string(*name ? name : policy_stepped.name), setting};
    if (inputs_apply(&study->inputs, &setting, library_error()) != NO_FAULT ||
        !setting_apply_spec(&setting, policy, library_error()))
        return NULL;
    setting.named = named;
    struct library_run *run = start(study, &setting);
    g_ptr_array_add(run->owned, g_steal_pointer(&named));
    return run->episode.run;
}

struct inlinesim_run *inlinesim_imitate(const struct inlinesim_result *result)
{
    LIBRARY_CALL;
    struct runner *runner = result_run_again(result);
    if (!runner)
        return NULL;
    struct teacher *teacher = teacher_new(runner);
    const struct setting setting = teacher_student_setting(teacher);
    struct library_run *run = start(result->study, &setting);
    run->taught_by = runner;
    run->teacher = teacher;
    return run->episode.run;
}

void inlinesim_run_free(struct inlinesim_run *run)
{
    LIBRARY_CALL;
    if (!run)
        return;
    struct library_run *owner = library_run_of(run);
    episode_clear(&owner->episode);
    study_give_back(owner->study, owner->episode.runner);
    teacher_free(owner->teacher);
    runner_free(owner->taught_by);
    g_ptr_array_unref(owner->owned);
    inlinesim_close(owner->study);
    g_free(owner);
}

static int status_of(struct inlinesim_run *run)
{
    if (run && !stepper_failed(run))
        return 0;
    error_format(library_error(), NULL, 0, "%s",
                 run ? library_run_of(run)->episode.failure.message : "a run is needed");
    return -1;
}

/*
 * A plugin runs inside one call of the library. But the library's user calls the functions of the table
 * directly, so those that do more than read are wrapped in LIBRARY_CALL.
 */
#define RUN struct inlinesim_run *run
#define EACH_FUNCTION(DO)                                                                                    \
    DO(int, accept, (RUN, uint32_t candidate, int body), (run, candidate, body))                             \
    DO(void, refuse, (RUN, uint32_t candidate), (run, candidate))                                            \
    DO(void, veto, (RUN, uint32_t candidate, int steps), (run, candidate, steps))                            \
    DO(double, total, (RUN, int which), (run, which))                                                        \
    DO(uint32_t, checkpoint, (RUN), (run))                                                                   \
    DO(void, rollback, (RUN, uint32_t index), (run, index))                                                  \
    DO(void, consult, (RUN, const char *policy), (run, policy))                                              \
    DO(void, follow, (RUN), (run))                                                                           \
    DO(int, set_level, (RUN, const char *name, int level), (run, name, level))

/* NOLINTBEGIN(bugprone-macro-parentheses): the macro's arguments are lists in parentheses already. */
#define WRAP(type, name, parameters, arguments)                                                              \
    static type wrapped_##name parameters                                                                    \
    {                                                                                                        \
        LIBRARY_CALL;                                                                                        \
        return stepper_api.name arguments;                                                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_FUNCTION(WRAP)

static struct inlinesim_api api;

__attribute__((constructor)) static void fill_api(void)
{
    api = stepper_api;
#define USE(type, name, parameters, arguments) api.name = wrapped_##name;
    EACH_FUNCTION(USE)
}

const struct inlinesim_api *inlinesim_plugin_api(void)
{
    return &api;
}

/* Most learning libraries refuse NaN. */
static void read_features(struct inlinesim_run *run, uint32_t candidate, double *features)
{
    stepper_features(run, candidate, features);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        features[i] = isnan(features[i]) ? -1 : features[i];
}

size_t inlinesim_offer(struct inlinesim_run *run, size_t most, uint32_t *candidates, double *features)
{
    LIBRARY_CALL;
    size_t count = 0;
    for (uint32_t next = 0; !status_of(run) && count < most && (next = stepper_offer(run)) != NONE; count++) {
        candidates[count] = next;
        if (features)
            read_features(run, next, features + (count * FEATURE_COUNT));
    }
    return count;
}

int inlinesim_decide(struct inlinesim_run *run, size_t count, const uint32_t *candidates,
                     const double *answers)
{
    LIBRARY_CALL;
    if (run)
        stepper_decide(run, candidates, answers, count);
    return status_of(run);
}

uint32_t inlinesim_step(struct inlinesim_run *run, uint32_t candidate, double answer, double *features)
{
    LIBRARY_CALL;
    inlinesim_decide(run, 1, &candidate, &answer);
    return inlinesim_offer(run, 1, &candidate, features) ? candidate : INLINESIM_NO_CANDIDATE;
}

uint32_t inlinesim_checkpoint(struct inlinesim_run *run)
{
    return status_of(run) ? NONE : api.checkpoint(run);
}

int inlinesim_rollback(struct inlinesim_run *run, uint32_t checkpoint)
{
    if (run)
        api.rollback(run, checkpoint);
    return status_of(run);
}

int inlinesim_labels(struct inlinesim_run *run, size_t count, const uint32_t *candidates, double *labels)
{
    LIBRARY_CALL;
    if (run && !library_run_of(run)->teacher) {
        error_format(library_error(), NULL, 0, "only a run from inlinesim_imitate() has labels");
        return -1;
    }
    for (size_t i = 0; run && i < count; i++) {
        const struct choice *choice = stepper_choice(run, candidates[i]);
        labels[i] =
            choice &&
            teacher_label(library_run_of(run)->teacher, library_run_of(run)->episode.runner, choice).inlined;
    }
    return status_of(run);
}

struct inlinesim_result *inlinesim_finish(struct inlinesim_run *run)
{
    LIBRARY_CALL;
    if (status_of(run))
        return NULL;
    struct library_run *owner = library_run_of(run);
    /* The result gets a copy of the log, as calls through the plugin table could still add to the run's. */
    g_autoptr(LoggedStepArray) steps = array_copy(owner->steps);
    return episode_finish(&owner->episode, library_error())
               ? result_new(owner->study, owner->episode.runner, owner->owned, steps)
               : NULL;
}
