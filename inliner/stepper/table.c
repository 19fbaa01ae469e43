/* The table of functions that a plugin calls. Every argument from the plugin is range-checked. */
#include "inliner/stepper/parts.h"

#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/setting.h"

#include <string.h>

static bool exists(struct inlinesim_run *run, const char *what, int64_t number, int64_t count)
{
    bool found = number >= 0 && number < count;
    if (!found && !run->failed)
        error_format(run->err, run->job->name, 0, "it asked for %s %" G_GINT64_FORMAT ", and there is none",
                     what, number);
    run->failed |= !found;
    return found;
}

static struct choice *choice_of(struct inlinesim_run *run, uint32_t candidate)
{
    return exists(run, "candidate", candidate, run->choices->len) ? &run->choices->at[candidate] : NULL;
}

/* Logs a step, if the run keeps a log, so that it can be replayed. */
static void note(struct inlinesim_run *run, struct logged_step step)
{
    if (run->log)
        array_push(run->log, step);
}

static uint32_t candidates(struct inlinesim_run *run)
{
    return run->choices->len;
}

/* A run that has failed has nothing open, so that the plugin's loop ends. */
static int is_open(struct inlinesim_run *run, uint32_t candidate)
{
    struct choice *choice = choice_of(run, candidate);
    return choice && !run->failed && !run->plan->overflowed && choice_refresh(run->plan, choice);
}

static uint32_t parent(struct inlinesim_run *run, uint32_t candidate)
{
    return choice_of(run, candidate) ? run->parents->at[candidate] : NONE;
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
    return feature_value(&run->features, &decision, (enum inlinesim_feature)which);
}

static double estimate(struct inlinesim_run *run, int which)
{
    const struct estimator *estimator = run->job->estimator;
    if (!run->estimated && !run->failed)
        run->failed = !estimator->build(estimator->data, &run->estimate, run->err);
    run->estimated = true;
    return which == INLINESIM_TEXT_BYTES ? run->estimate.bytes : run->estimate.instructions;
}

static double total(struct inlinesim_run *run, int which)
{
    if (which == INLINESIM_TEXT_BYTES || which == INLINESIM_INSTRUCTIONS)
        return estimate(run, which);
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
    const struct choice *choice = &run->choices->at[candidate];
    struct decision decision = choice_decision(plan, choice, choice_price(plan, choice, body), reason);
    uint32_t instance = plan_take(plan, decision, body);
    if (instance != NONE)
        choices_under(plan, instance, run->choices);
    stepper_adopt(run, candidate);
    run->estimated &= instance == NONE;
    if (instance != NONE)
        g_clear_pointer(&run->samples, g_free);
    return instance != NONE;
}

static int accept(struct inlinesim_run *run, uint32_t candidate, int body)
{
    if (!exists(run, "body", body, INLINESIM_CURRENT_BODY + 1))
        return false;
    note(run, (struct logged_step){LOGGED_ACCEPT, (uint8_t)body, candidate, NULL});
    return settle(run, candidate, body == INLINESIM_CURRENT_BODY ? BODY_CURRENT : BODY_ORIGINAL,
                  REASON_CHOSEN);
}

static void refuse(struct inlinesim_run *run, uint32_t candidate)
{
    note(run, (struct logged_step){.kind = LOGGED_REFUSE, .candidate = candidate});
    settle(run, candidate, BODY_ORIGINAL, REASON_NOT_CHOSEN);
}

static uint32_t checkpoint(struct inlinesim_run *run)
{
    struct saved saved = {plan_checkpoint(run->plan), run->choices->len, run->next,
                          run->log ? run->log->len : 0};
    return array_push(run->saved, saved)->len - 1;
}

static void rollback(struct inlinesim_run *run, uint32_t index)
{
    if (!exists(run, "checkpoint", index, run->saved->len))
        return;
    struct saved saved = array_resize(run->saved, index + 1)->at[index];
    plan_rollback(run->plan, saved.checkpoint);
    array_resize(run->choices, saved.candidates);
    array_resize(run->parents, saved.candidates);
    if (run->log)
        array_resize(run->log, saved.logged);
    run->next = saved.next;
    g_clear_pointer(&run->samples, g_free);
    run->estimated = false;
}

static uint64_t key_of(const struct inlinesim_run *run, const struct choice *choice)
{
    return site_key(run->plan, choice->site, choice->callee, NONE).value;
}

static void veto(struct inlinesim_run *run, uint32_t candidate, int steps)
{
    if (!exists(run, "steps", steps, INLINESIM_AT_EVERY_STEP + 1) || !is_open(run, candidate))
        return;
    note(run, (struct logged_step){LOGGED_VETO, (uint8_t)steps, candidate, NULL});
    settle(run, candidate, BODY_ORIGINAL, steps ? REASON_VETOED : REASON_NOT_CHOSEN);
    const struct choice *choice = choice_of(run, candidate);
    plan_veto(run->plan, choice->site, choice->callee, (enum directive_kind)steps);
    run->estimated = false;
}

/*
 * Parses the spec of a policy to consult. It inherits the plugin's common parameters, except those that it
 * gives.
 */
static bool parse_adviser(const struct inlinesim_run *run, const char *spec, struct setting *setting,
                          struct error *err)
{
    g_autofree char *name = spec_name(spec);
    if (plugin_named(name))
        return error_set(err, "that is no built-in policy");
    const struct policy *policy = policy_find(name, err);
    if (!policy)
        return false;
    *setting = setting_default(policy);
    memcpy(setting->values, run->job->common, COMMON_PARAM_COUNT * sizeof *setting->values);
    if (!setting_apply_spec(setting, spec, err))
        return false;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (param_rebuilds_graph(&common_params[i]) &&
            !param_values_equal(setting->values[i], run->job->common[i]))
            return error_set(err, "%s can only be set for the whole run", common_params[i].name);
    return true;
}

static bool take_advice(struct inlinesim_run *run, const char *spec, struct error *err)
{
    struct setting setting;
    if (!parse_adviser(run, spec, &setting, err))
        return false;
    struct plan *plan = plan_new(run->plan->graph, run->plan->scope);
    plan->rules = rules_resolve(plan->graph, setting.values);
    const struct policy_job job = {.policy = setting.policy,
                                   .plan = plan,
                                   .param = setting.values + COMMON_PARAM_COUNT,
                                   .sizes = run->job->sizes};
    bool ok = policy_run(&job, err);
    plan_list_directives(plan, array_resize(run->advice, 0));
    plan_free(plan);
    return ok;
}

static void consult(struct inlinesim_run *run, const char *spec)
{
    struct error cause;
    run->adviser = spec = g_intern_string(spec ? spec : "");
    if (run->failed || take_advice(run, spec, &cause))
        return;
    run->failed = true;
    error_format(run->err, run->job->name, 0, "it consulted \"%s\": %s", spec, cause.message);
}

static int advised(struct inlinesim_run *run, uint32_t candidate)
{
    const struct choice *choice = choice_of(run, candidate);
    const struct directive *directive = choice ? directives_find(run->advice, key_of(run, choice)) : NULL;
    return directive && directive->kind == DIRECTIVE_FORCE;
}

static void follow(struct inlinesim_run *run)
{
    note(run, (struct logged_step){.kind = LOGGED_FOLLOW, .text = run->adviser});
    g_autoptr(DirectiveArray) own = array_copy(run->plan->vetoes);
    directives_normalize(own);
    for (uint32_t i = 0; i < run->choices->len; i++) {
        const struct choice *choice = choice_of(run, i);
        const struct directive *directive =
            directives_match(own, run->plan, choice->site, choice->callee).directive;
        if (advised(run, i) && (!directive || directive->kind == DIRECTIVE_LEAVE))
            settle(run, i, BODY_ORIGINAL, REASON_CHOSEN);
    }
    plan_list_level_directives(run->plan, own);
    directives_normalize(own);
    g_autoptr(DirectiveArray) taken = array_new(DirectiveArray);
    for (guint i = 0; i < run->advice->len; i++) {
        const struct directive *directive = &run->advice->at[i];
        if (!directives_find(own, directive->key))
            array_push(taken, *directive);
    }
    plan_take_directives(run->plan, taken);
    run->estimated = false;
}

static const char *file(struct inlinesim_run *run, uint32_t candidate)
{
    const struct choice *choice = choice_of(run, candidate);
    const char *name = choice ? plan_call(run->plan, choice->site)->place.file : NULL;
    return name ? name : "";
}

static const char *text(struct inlinesim_run *run, uint32_t index)
{
    const struct policy *policy = run->job->policy;
    uint32_t numbers = policy->plugin ? policy->plugin->param_count : 0;
    return exists(run, "text parameter", index, policy->param_count - numbers)
               ? param_text(run->job->param[numbers + index])
               : "";
}

static uint32_t functions(struct inlinesim_run *run)
{
    if (run->functions->len)
        return run->functions->len;
    for (uint32_t f = 0; f < run->plan->graph->program->function_count; f++) {
        if (!graph_is_first_of_name(run->plan->graph, f))
            continue;
        array_push(run->functions, f);
        g_hash_table_insert(run->by_name, (char *)plan_facts(run->plan, f)->name, GUINT_TO_POINTER(f + 1));
    }
    return run->functions->len;
}

static uint32_t function_at(struct inlinesim_run *run, uint32_t index)
{
    return exists(run, "function", index, functions(run)) ? run->functions->at[index] : NONE;
}

static uint32_t function_named(struct inlinesim_run *run, const char *name)
{
    return name && functions(run) ? GPOINTER_TO_UINT(g_hash_table_lookup(run->by_name, name)) - 1 : NONE;
}

static const char *function_name(struct inlinesim_run *run, uint32_t index)
{
    uint32_t function = function_at(run, index);
    return function == NONE ? "" : plan_facts(run->plan, function)->name;
}

static double *count_samples(const struct plan *plan)
{
    const struct graph *graph = plan->graph;
    double *samples = g_new0(double, graph->program->function_count + 1);
    for (uint32_t c = 1; c < graph->profile->context_count; c++)
        if (plan->owners[c].instance != NONE)
            samples[graph->functions[plan->instances[plan->owners[c].instance].root].namesake] +=
                (double)graph->context_counts[c].samples;
    return samples;
}

static double function_samples(struct inlinesim_run *run, uint32_t index)
{
    uint32_t function = function_at(run, index);
    if (!run->samples)
        run->samples = count_samples(run->plan);
    return function == NONE ? NAN : run->samples[function];
}

static int level(struct inlinesim_run *run, const char *name)
{
    G_STATIC_ASSERT((int)INLINESIM_NO_LEVEL == (int)OPTIMIZE_UNSET);
    uint32_t function = function_named(run, name);
    return function == NONE ? INLINESIM_NO_LEVEL : (int)plan_level(run->plan, function);
}

static int set_level(struct inlinesim_run *run, const char *name, int wanted)
{
    uint32_t function = function_named(run, name);
    bool set = exists(run, "level", wanted, INLINESIM_NO_LEVEL + 1) && function != NONE &&
               plan_set_level(run->plan, function, (enum optimize_for)wanted);
    if (set)
        note(run, (struct logged_step){LOGGED_LEVEL, (uint8_t)wanted,
                                       .text = plan_facts(run->plan, function)->name});
    run->estimated &= !set;
    return set;
}

const struct inlinesim_api stepper_api = {sizeof stepper_api,
                                          candidates,
                                          is_open,
                                          parent,
                                          caller,
                                          callee,
                                          feature,
                                          total,
                                          accept,
                                          refuse,
                                          checkpoint,
                                          rollback,
                                          veto,
                                          consult,
                                          advised,
                                          follow,
                                          file,
                                          text,
                                          functions,
                                          function_name,
                                          function_samples,
                                          level,
                                          set_level};
