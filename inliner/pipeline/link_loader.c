/*
 * The sample loader at an LTO link. LLVM's own policy runs again there, now with bodies for calls that had
 * none. Any other plan reaches a build as a nested profile, whose marks the loader follows at both steps. So
 * the link walks each function's tree beside the plan's, and inlines what the compile step could not.
 */
#include "inliner/cgscc/module_plan.h"
#include "inliner/pipeline/object.h"
#include "inliner/plan/pairs.h"

struct link_loader {
    struct ir_module *module;
    struct object *object;
    struct size_budget budget; /* as the open function found it */
};

static void open_function(void *data, uint32_t function)
{
    struct link_loader *loader = data;
    loader->budget = loader->module->budget;
    module_plan_open(loader->module, function);
}

static void count_changes(struct object *object, const struct loaded_function *loaded)
{
    object->link_inlined += loaded->inlined;
    object->link_promoted += loaded->promoted;
}

static struct loaded_function close_function(void *data, uint32_t function)
{
    const struct link_loader *loader = data;
    struct ir_module *module = loader->module;
    /* A build's plan logs no inlining, as it undoes none. */
    uint32_t promoted = plan_checkpoint(module->plan).history,
             changes = module->plan->functions[function].changes;
    module_plan_close(module, function);
    const struct member *member = ir_member(module, function);
    const struct loaded_function loaded = {member->body,
                                           member->entry_count,
                                           module->budget.sites - loader->budget.sites,
                                           module->budget.instances - loader->budget.instances,
                                           changes - promoted,
                                           promoted};
    count_changes(loader->object, &loaded);
    return loaded;
}

static void restore_function(void *data, uint32_t function, const struct loaded_function *loaded)
{
    const struct link_loader *loader = data;
    struct ir_module *module = loader->module;
    module->plan->functions[function].profiled = true;
    module->plan->functions[function].entry_count = loaded->entry_count;
    module_plan_set_body(module, function, loaded->body);
    size_budget_add(&module->budget, loaded->sites, loaded->instances);
    count_changes(loader->object, loaded);
}

static void show_names(struct ir_module *module, const Uint32Array *functions, bool loaded)
{
    for (uint32_t i = 0; i < functions->len; i++) {
        uint32_t name = module->graph->functions[functions->at[i]].own_name;
        if (name != NONE)
            module->loaded_names[name] = loaded;
    }
    module->plan->loaded_names = loaded ? module->loaded_names : NULL;
}

static void run_policy(struct ir_module *module, const struct policy *policy, const InputArray *inputs,
                       struct object *object)
{
    struct plan *plan = module->plan;
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    for (uint32_t i = 0; i < inputs->len; i++)
        array_push(order, inputs->at[i].function);
    show_names(module, order, true);
    const struct plan_host host = {open_function, close_function, restore_function,
                                   &(struct link_loader){.module = module, object}, module->store};
    struct error ignored; /* It can only overflow, which the module's budget shows. */
    plan->order = order;
    plan->host = &host;
    plan->muted = object->detail == DETAIL_TOTALS;
    policy_run(&(struct policy_job){.policy = policy, .plan = plan}, &ignored);
    plan->order = NULL;
    plan->host = NULL;
    plan->muted = false;
    show_names(module, order, false);
    validity_narrow(&object->dependencies.validity, &plan->validity);
}

/* --- Following a plan --- */

struct follower {
    struct plan *plan;
    const struct plan *planned;
};

static bool can_inline(struct plan *plan, uint32_t site)
{
    return !plan->sites[site].aliased && plan_price(plan, site, BODY_CURRENT).verdict != VERDICT_NEVER;
}

static uint32_t follow_site(void *data, uint32_t planned_site, uint32_t instance)
{
    const struct follower *follower = data;
    struct plan *plan = follower->plan;
    const struct site *wanted = &follower->planned->sites[planned_site];
    if (wanted->state == SITE_FOLDED ||
        plan->sites[plan->instances[instance].first_site + wanted->call].state == SITE_FOLDED)
        return NONE;
    uint32_t callee = wanted->callee == NONE ? NONE : plan->graph->functions[wanted->callee].body;
    uint32_t site = plan_site_in(plan, instance, wanted->call, callee);
    enum reason ignored = REASON_NEVER;
    if (wanted->is_promotion && wanted->state == SITE_INLINED && plan->sites[site].callee == NONE &&
        plan_can_promote(plan, site, callee, &ignored))
        site = plan_promote(plan, site, callee);
    if (plan->sites[site].callee != callee)
        return NONE;
    if (wanted->counted) {
        plan->sites[site].count = wanted->count;
        plan->sites[site].counted = true;
    }
    if (wanted->state == SITE_INLINED && plan->sites[site].state == SITE_OPEN && can_inline(plan, site))
        plan_inline(plan, site, BODY_CURRENT);
    return plan->sites[site].inlined;
}

static void follow_plan(struct ir_module *module, const struct plan *planned, const struct input *input)
{
    struct plan *plan = module->plan;
    if (!input->followed.tree || plan->functions[input->function].alias != NONE)
        return;
    module_plan_open(module, input->function);
    plan->functions[input->function].entry_count = input->followed_entry_count;
    plan_walk_pair(planned, input->followed_root, plan, 0, follow_site, &(struct follower){plan, planned});
    module_plan_close(module, input->function);
}

/* --- Both --- */

static int by_rank(const void *a, const void *b, void *graph)
{
    const struct graph_function *functions = ((const struct graph *)graph)->functions;
    return COMPARE(functions[((const struct input *)a)->function].rank,
                   functions[((const struct input *)b)->function].rank);
}

/* The first input of each function that the profile names. */
static InputArray *loader_order(const struct ir_module *module, const struct job *job)
{
    InputArray *order = array_new(InputArray);
    for (uint32_t i = 0, members = 0; i < job->inputs->len; i++) {
        const struct input *input = &job->inputs->at[i];
        if (module->places[input->function] != members)
            continue;
        if (module->members.at[members++].body.tree && module->graph->functions[input->function].rank != NONE)
            array_push(order, *input);
    }
    if (rules_flag(&module->rules, P_TOP_DOWN) || !job->request->loader)
        array_sort_with_data(order, by_rank, (void *)module->graph);
    return order;
}

void load_profile(struct ir_module *module, const struct job *job, struct object *object)
{
    const struct pipeline_request *request = job->request;
    g_autoptr(InputArray) order = loader_order(module, job);
    object->loaded = order->len;
    if (!order->len)
        return;
    if (request->loader)
        ir_module_count_uses(module);
    module_plan_start(module);
    if (request->loader)
        run_policy(module, request->loader, order, object);
    for (uint32_t i = 0; i < order->len; i++)
        follow_plan(module, request->plan, &order->at[i]);
}
