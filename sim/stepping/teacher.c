#include "sim/stepping/teacher.h"

#include "callgraph/support/pair_map.h"
#include "inliner/plan/pairs.h"
#include "sim/analysis/counterparts.h"
#include "sim/analysis/outcomes.h"
#include "sim/stepping/episode.h"

struct teacher {
    const struct runner *runner;
    struct outcomes *outcomes;
    struct counterparts counterparts;
    GHashTable *by_site; /* from a site and its callee's symbol to their outcome */
};

struct teacher *teacher_new(const struct runner *runner)
{
    struct teacher *teacher = g_new(struct teacher, 1);
    *teacher = (struct teacher){runner, outcomes_new(runner), counterparts_find(runner), pair_map_new()};
    for (uint32_t i = 0; i < teacher->outcomes->count; i++) {
        const struct outcome *outcome = &teacher->outcomes->all[i];
        if (outcome->callee != NONE)
            pair_map_set(teacher->by_site, outcome->site, pipeline_symbol(runner->pipeline, outcome->callee),
                         i);
    }
    return teacher;
}

void teacher_free(struct teacher *teacher)
{
    if (!teacher)
        return;
    outcomes_free(teacher->outcomes);
    counterparts_clear(&teacher->counterparts);
    g_hash_table_unref(teacher->by_site);
    g_free(teacher);
}

struct setting teacher_student_setting(const struct teacher *teacher)
{
    struct setting setting = setting_without_limits(&teacher->runner->setting);
    setting.policy = &policy_stepped;
    setting.directives = NULL;
    setting.named = NULL;
    setting_set(&setting, P_VETOES, param_from_text(""));
    return setting;
}

/* A copy of a body in the teacher's plan or, if LLVM's loader made it at the link, in the build's. */
struct copy {
    const struct plan *plan;
    uint32_t instance; /* NONE if the teacher has no such copy */
};

static struct label label_in_plan(const struct teacher *teacher, struct copy *copy, uint32_t site,
                                  const struct outcome *outcome)
{
    /* A plan for the whole program has the link's choices too. The build only replays them. */
    bool at_link =
        teacher->runner->plan->scope != PLAN_PROGRAM && !outcome->planned && outcome->inliner == BY_POLICY;
    const struct site *linked =
        at_link ? counterpart_site(&teacher->counterparts, AT_LINK, site, outcome->callee) : NULL;
    *copy = linked ? (struct copy){expanded_plan(teacher->runner->pipeline), linked->inlined}
                   : (struct copy){copy->plan, copy->plan->sites[site].inlined};
    return (struct label){outcome->inliner, outcome_last_step(outcome), outcome->planned || at_link,
                          outcome->link_loader && at_link ? outcome->link_loader->reason : outcome->reason,
                          outcome_last_reason(outcome)};
}

static const struct label unknown = {.reason = REASON_NOT_CHOSEN, .last_reason = REASON_NOT_CHOSEN};

static struct label label_in_build(struct copy *copy, uint32_t index)
{
    const struct plan *built = copy->plan;
    const struct site *site = &built->sites[index];
    const struct decision *loader = decision_at(built, site, BY_POLICY),
                          *late = decision_at(built, site, BY_CGSCC);
    struct label label = unknown;
    label.step = AT_LINK;
    label.reason = loader ? loader->reason : label.reason;
    label.last_reason = late ? late->reason : label.reason;
    copy->instance = site->state == SITE_INLINED ? site->inlined : NONE;
    if (copy->instance == NONE)
        return label;
    const struct instance *instance = &built->instances[copy->instance];
    bool by_policy = instance->inliner == BY_POLICY;
    return (struct label){instance->inliner, instance->step, by_policy,
                          by_policy ? instance->reason : label.reason, instance->reason};
}

/* Labels a call of the student's in the teacher's copy of its body, and moves `copy` down to the callee's. */
static struct label descend(const struct teacher *teacher, struct copy *copy, const struct plan *student,
                            uint32_t student_site, uint32_t callee)
{
    const struct site *asked = &student->sites[student_site];
    uint32_t calls = student->instances[asked->instance].call_count;
    if (copy->instance != NONE && copy->plan->instances[copy->instance].call_count == calls) {
        uint32_t site = plan_site_for_symbol(copy->plan, copy->instance, asked->call, callee);
        if (copy->plan != teacher->runner->plan)
            return label_in_build(copy, site);
        uint32_t index =
            pair_map_get(teacher->by_site, site, pipeline_symbol(teacher->runner->pipeline, callee));
        if (index != NONE)
            return label_in_plan(teacher, copy, site, &teacher->outcomes->all[index]);
    }
    copy->instance = NONE;
    return unknown;
}

struct label teacher_label(const struct teacher *teacher, const struct runner *learner,
                           const struct choice *choice)
{
    const struct plan *student = learner->plan;
    g_autoptr(Uint32Array) chain = array_new(Uint32Array);
    for (uint32_t site = student->instances[student->sites[choice->site].instance].site; site != NONE;
         site = student->instances[student->sites[site].instance].site)
        array_push(chain, site);
    struct copy copy = {teacher->runner->plan, plan_root(student, choice->site)};
    while (chain->len) {
        uint32_t site = array_pop(chain);
        descend(teacher, &copy, student, site, student->sites[site].callee);
    }
    return descend(teacher, &copy, student, choice->site, choice->callee);
}
