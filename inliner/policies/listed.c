/* Follows a list of directives: it inlines the calls that are forced, sets the levels, and hands the vetoes
 * to the CGSCC inliner. */
#include "inliner/key_filter.h"
#include "inliner/plan/choices.h"
#include "inliner/policies/directive_file.h"
#include "inliner/policy.h"

static const struct param params[] = {
    [LISTED_FILE] = {"file", PARAM_TEXT,
                     .help = "the list of calls, such as the calls.txt that export and tune write"},
};

static void force_at(struct plan *plan, const DirectiveArray *directives, const struct key_filter *forced,
                     uint32_t site, ChoiceArray *choices)
{
    choices_at(plan, site, array_resize(choices, 0));
    for (guint i = 0; i < choices->len; i++) {
        const struct choice *choice = &choices->at[i];
        uint64_t key = site_key(plan, site, choice->callee, NONE).value;
        const struct directive *directive =
            key_filter_may_have(forced, key) ? directives_find(directives, key) : NULL;
        if (directive && directive->kind == DIRECTIVE_FORCE)
            plan_take(plan,
                      choice_decision(plan, choice, choice_price(plan, choice, BODY_ORIGINAL), REASON_CHOSEN),
                      BODY_ORIGINAL);
    }
}

/* `only` may be NULL; or else it says which functions to change. */
static void follow(struct plan *plan, const DirectiveArray *directives, const bool *only)
{
    plan_take_directives(plan, directives);
    struct key_filter forced = {{0}};
    for (uint32_t i = 0; i < directives->len; i++)
        if (directives->at[i].kind == DIRECTIVE_FORCE)
            key_filter_add(&forced, directives->at[i].key);
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    /* Inlining adds sites at the end, so this meets them too. Of a function's copies, one has the profile. */
    for (uint32_t site = 0; site < plan->site_count && directives->len && !plan->overflowed; site++) {
        uint32_t root = plan_root(plan, site);
        if ((!only || only[root]) && plan_owns_profile(plan, root) && plan_can_change(plan, root))
            force_at(plan, directives, &forced, site, choices);
    }
    plan_update_decision_counts(plan);
}

/*
 * A mark would make a function without samples cold. A search leaves directives for such functions behind, as
 * its moves take their samples away, and means no such thing.
 */
static void follow_where_sampled(struct plan *plan, const DirectiveArray *directives)
{
    struct checkpoint empty = plan_checkpoint(plan);
    follow(plan, directives, NULL);
    g_autofree bool *sampled = plan_sampled_functions(plan);
    bool strayed = false;
    FOR_EACH_INLINED (i, plan)
        strayed |= !sampled[plan->instances[i].root];
    if (strayed && !plan->overflowed) {
        plan_rollback(plan, empty);
        follow(plan, directives, sampled);
    }
}

static bool run(const struct policy_job *job, struct error *err)
{
    const char *path = param_text(job->param[LISTED_FILE]);
    if (job->directives)
        follow_where_sampled(job->plan, job->directives);
    if (job->directives || !*path)
        return true;
    g_autoptr(DirectiveArray) directives = directive_file_read(path, job->plan, err);
    if (directives)
        follow(job->plan, directives, NULL);
    return directives;
}

const struct policy policy_listed = {
    .name = "listed",
    .summary = "forces and vetoes the calls that a file lists, and leaves the rest to the CGSCC inliner",
    .params = params,
    .param_count = G_N_ELEMENTS(params),
    .run = run,
    .ignores_cgscc = true,
};
