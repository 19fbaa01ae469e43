#include "inliner/cgscc/module_plan.h"

#include "inliner/plan/freeze.h"

static void show_member(struct plan *plan, const struct member *member, uint32_t uses)
{
    /* Whichever function is open has the first instance. */
    plan->functions[member->function] = (struct plan_function){.size = member->size,
                                                               .stack_bytes = member->stack_bytes,
                                                               .uses = uses,
                                                               .self_calls = member->self_calls,
                                                               .instance = member->body.tree ? 0 : NONE,
                                                               .alias = member->alias,
                                                               .entry_count = member->entry_count,
                                                               .linkage = member->linkage,
                                                               .profiled = member->profiled};
    plan_set_body(plan, member->function, member->body);
}

struct plan *module_plan_start(struct ir_module *module)
{
    struct plan *plan = module->plan;
    if (module->plan_started)
        return plan;
    module->plan_started = true;
    plan->rules = module->rules;
    plan->module = module->index;
    plan->step = module->step;
    plan->overflowed = false;
    plan->validity = ALWAYS_VALID;
    FOR_EACH_IR_MEMBER (member, module)
        show_member(plan, member, member->uses);
    return plan;
}

void module_plan_open(struct ir_module *module, uint32_t function)
{
    plan_clear(module->plan);
    plan_thaw(module->plan, ir_member(module, function)->body, NONE);
}

void module_plan_close(struct ir_module *module, uint32_t function)
{
    struct plan *plan = module->plan;
    decision_log_take(module->log, plan);
    module_plan_set_body(module, function, plan_freeze(plan, 0, module->store, false));
}

void module_plan_set_body(struct ir_module *module, uint32_t function, struct ir_body body)
{
    struct plan *plan = module->plan;
    struct member *member = ir_member(module, function);
    ir_module_set_body(module, member, body, NULL);
    member->entry_count = plan->functions[function].entry_count;
    member->profiled = plan->functions[function].profiled;
    show_member(plan, member, plan->functions[function].uses);
}
