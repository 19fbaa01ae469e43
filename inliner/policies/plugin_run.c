/* The table of functions that a plugin works through. Nothing that it passes is trusted to be in range. */
#include "inliner/policies/plugin.h"

#include "inliner/plan/choices.h"
#include "inliner/plan/features.h"

struct saved {
    struct checkpoint checkpoint;
    uint32_t candidates;
};

struct inlinesim_run {
    struct plan *plan;
    struct function_features *functions;
    GArray *choices, *parents, *saved;
    const char *fault; /* the first thing that the plugin asked for and that does not exist */
    int64_t asked;
};

static bool exists(struct inlinesim_run *run, const char *what, int64_t number, int64_t count)
{
    bool found = number >= 0 && number < count;
    if (!found && !run->fault) {
        run->fault = what;
        run->asked = number;
    }
    return found;
}

static struct choice *choice_of(struct inlinesim_run *run, uint32_t candidate)
{
    return exists(run, "candidate", candidate, run->choices->len)
               ? &ELEMENTS(run->choices, struct choice)[candidate]
               : NULL;
}

static void adopt(struct inlinesim_run *run, uint32_t parent)
{
    while (run->parents->len < run->choices->len)
        g_array_append_val(run->parents, parent);
}

static uint32_t candidates(struct inlinesim_run *run)
{
    return run->choices->len;
}

/* A run that has failed has nothing open, so that the plugin's loop ends. */
static int is_open(struct inlinesim_run *run, uint32_t candidate)
{
    struct choice *choice = choice_of(run, candidate);
    return choice && !run->fault && !run->plan->overflowed && choice_refresh(run->plan, choice);
}

static uint32_t parent(struct inlinesim_run *run, uint32_t candidate)
{
    return choice_of(run, candidate) ? ELEMENTS(run->parents, uint32_t)[candidate] : NONE;
}

static const char *caller(struct inlinesim_run *run, uint32_t candidate)
{
    const struct choice *choice = choice_of(run, candidate);
    return choice ? plan_facts(run->plan, plan_root(run->plan, choice->site))->name : "";
}

static const char *callee(struct inlinesim_run *run, uint32_t candidate)
{
    const struct choice *choice = choice_of(run, candidate);
    return choice ? plan_facts(run->plan, choice->callee)->name : "";
}

static double feature(struct inlinesim_run *run, uint32_t candidate, int which)
{
    struct choice *choice = choice_of(run, candidate);
    if (!choice || !exists(run, "feature", which, FEATURE_COUNT))
        return NAN;
    choice_refresh(run->plan, choice);
    struct decision decision = choice_decision(run->plan, choice, (struct price){0}, REASON_CHOSEN);
    return feature_value(run->plan, run->functions, &decision, (enum inlinesim_feature)which);
}

static double total(struct inlinesim_run *run, int which)
{
    const struct plan *plan = run->plan;
    const double totals[] = {[INLINESIM_PROGRAM_SIZE] = (double)plan->size,
                             [INLINESIM_PROGRAM_FIRST_SIZE] = (double)plan->initial_size,
                             [INLINESIM_CALLS] = plan->calls,
                             [INLINESIM_CALLS_REMOVED] = plan->calls_removed,
                             [INLINESIM_HOT_COUNT] = (double)plan->rules.hot_count,
                             [INLINESIM_COLD_COUNT] = (double)plan->rules.cold_count,
                             [INLINESIM_MAX_BLOAT] = plan->rules.values[P_MAX_BLOAT]};
    return exists(run, "total", which, G_N_ELEMENTS(totals)) ? totals[which] : NAN;
}

static bool settle(struct inlinesim_run *run, uint32_t candidate, enum body body, enum reason reason)
{
    if (!is_open(run, candidate))
        return false;
    struct plan *plan = run->plan;
    const struct choice *choice = &ELEMENTS(run->choices, struct choice)[candidate];
    struct decision decision = choice_decision(plan, choice, choice_price(plan, choice, body), reason);
    uint32_t instance = choice_settle(plan, choice, decision, body);
    if (instance != NONE)
        choices_under(plan, instance, run->choices);
    adopt(run, candidate);
    return instance != NONE;
}

static int accept(struct inlinesim_run *run, uint32_t candidate, int body)
{
    return exists(run, "body", body, INLINESIM_CURRENT_BODY + 1) &&
           settle(run, candidate, body == INLINESIM_CURRENT_BODY ? BODY_CURRENT : BODY_ORIGINAL,
                  REASON_CHOSEN);
}

static void refuse(struct inlinesim_run *run, uint32_t candidate)
{
    settle(run, candidate, BODY_ORIGINAL, REASON_NOT_CHOSEN);
}

static uint32_t checkpoint(struct inlinesim_run *run)
{
    struct saved saved = {plan_checkpoint(run->plan), run->choices->len};
    return g_array_append_val(run->saved, saved)->len - 1;
}

static void rollback(struct inlinesim_run *run, uint32_t index)
{
    if (!exists(run, "checkpoint", index, run->saved->len))
        return;
    struct saved saved = ELEMENTS(g_array_set_size(run->saved, index + 1), struct saved)[index];
    plan_rollback(run->plan, saved.checkpoint);
    g_array_set_size(run->choices, saved.candidates);
    g_array_set_size(run->parents, saved.candidates);
}

bool plugin_run(const struct policy_job *job, struct error *err)
{
    static const struct inlinesim_api api = {sizeof api, candidates, is_open, parent, caller,     callee,
                                             feature,    total,      accept,  refuse, checkpoint, rollback};
    g_autofree struct function_features *functions = function_features_of(job->plan->graph);
    g_autoptr(GArray) choices = ARRAY_OF(struct choice);
    g_autoptr(GArray) parents = ARRAY_OF(uint32_t);
    g_autoptr(GArray) saved = ARRAY_OF(struct saved);
    struct inlinesim_run run = {job->plan, functions, choices, parents, saved, NULL, 0};
    choices_in_program(job->plan, choices);
    adopt(&run, NONE);
    const char *message = job->policy->plugin->run(&api, &run, job->param);
    if (run.fault)
        return error_at(err, job->policy->name, 0, "it asked for %s %" G_GINT64_FORMAT ", and there is none",
                        run.fault, run.asked);
    return !message || error_at(err, job->policy->name, 0, "%s", message);
}
