#include "inliner/stepper/parts.h"

struct inlinesim_run *stepper_new(const struct policy_job *job, struct error *err)
{
    struct inlinesim_run *run = g_new(struct inlinesim_run, 1);
    *run = (struct inlinesim_run){
        .job = job,
        .plan = job->plan,
        .features = {job->plan, function_features_of(job->plan->graph), job->estimator},
        .choices = array_new(ChoiceArray),
        .parents = array_new(Uint32Array),
        .saved = array_new(SavedArray),
        .advice = array_new(DirectiveArray),
        .functions = array_new(Uint32Array),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .err = err};
    choices_in_program(job->plan, run->choices);
    stepper_adopt(run, NONE);
    return run;
}

void stepper_free(struct inlinesim_run *run)
{
    if (!run)
        return;
    g_free((void *)run->features.functions);
    array_unref(run->choices);
    array_unref(run->parents);
    array_unref(run->saved);
    array_unref(run->advice);
    array_unref(run->functions);
    g_clear_pointer(&run->log, array_unref);
    g_hash_table_unref(run->by_name);
    g_free(run->samples);
    g_free(run);
}

const struct policy_job *stepper_job(const struct inlinesim_run *run)
{
    return run->job;
}

bool stepper_failed(const struct inlinesim_run *run)
{
    return run->failed;
}

void stepper_stop(struct inlinesim_run *run, const char *cause)
{
    if (!run->failed)
        error_format(run->err, NULL, 0, "%s", cause);
    run->failed = true;
}

uint32_t stepper_offer(struct inlinesim_run *run)
{
    while (run->next < run->choices->len)
        if (stepper_api.is_open(run, run->next++))
            return run->next - 1;
    return NONE;
}

const struct choice *stepper_choice(struct inlinesim_run *run, uint32_t candidate)
{
    stepper_api.is_open(run, candidate);
    return candidate < run->choices->len ? &run->choices->at[candidate] : NULL;
}

void stepper_features(struct inlinesim_run *run, uint32_t candidate, double *values)
{
    const struct choice *choice = stepper_choice(run, candidate);
    if (!choice)
        return;
    const struct decision decision = choice_decision(run->plan, choice, (struct price){0}, REASON_CHOSEN);
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        values[feature] = feature_value(&run->features, &decision, feature);
}

struct scored {
    double value;
    uint32_t candidate;
};
DEFINE_ARRAY(ScoredArray, struct scored);

static int highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct scored *)b)->value, ((const struct scored *)a)->value);
}

static void decide_one(struct inlinesim_run *run, struct scored scored)
{
    if (scored.value > 0) {
        stepper_api.accept(run, scored.candidate, INLINESIM_ORIGINAL_BODY);
    } else if (isinf(scored.value)) {
        stepper_api.veto(run, scored.candidate, INLINESIM_AT_EVERY_STEP);
    } else if (!isnan(scored.value)) {
        stepper_api.refuse(run, scored.candidate);
    } else {
        stepper_stop(run, "an answer of the policy is not a number");
    }
}

void stepper_decide(struct inlinesim_run *run, const uint32_t *candidates, const double *scores, size_t count)
{
    if (count == 1) {
        decide_one(run, (struct scored){*scores, *candidates});
        return;
    }
    g_autoptr(ScoredArray) wanted = array_new(ScoredArray);
    for (size_t i = 0; i < count; i++) {
        const struct scored scored = {scores[i], candidates[i]};
        if (scored.value > 0)
            array_push(wanted, scored);
        else
            decide_one(run, scored);
    }
    array_sort(wanted, highest_first); /* The sort is stable, so ties keep their order. */
    for (guint i = 0; i < wanted->len; i++)
        decide_one(run, wanted->at[i]);
}

LoggedStepArray *stepper_start_log(struct inlinesim_run *run)
{
    return run->log = array_new(LoggedStepArray);
}

void stepper_replay(struct inlinesim_run *run, const LoggedStepArray *log)
{
    for (guint i = 0; i < log->len; i++) {
        const struct logged_step *step = &log->at[i];
        switch (step->kind) {
        case LOGGED_ACCEPT:
            stepper_api.accept(run, step->candidate, step->argument);
            break;
        case LOGGED_REFUSE:
            stepper_api.refuse(run, step->candidate);
            break;
        case LOGGED_VETO:
            stepper_api.veto(run, step->candidate, step->argument);
            break;
        case LOGGED_FOLLOW:
            if (step->text)
                stepper_api.consult(run, step->text);
            stepper_api.follow(run);
            break;
        case LOGGED_LEVEL:
            stepper_api.set_level(run, step->text, step->argument);
            break;
        }
    }
}
