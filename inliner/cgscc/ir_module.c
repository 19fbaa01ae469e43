#include "inliner/cgscc/ir_module.h"

#include <string.h>

struct ir_module *ir_module_new(struct plan *plan)
{
    uint32_t count = plan->graph->program->function_count;
    struct ir_module *module = g_new(struct ir_module, 1);
    *module = (struct ir_module){.plan = plan,
                                 .members = array_new(MemberArray),
                                 .places = g_new(uint32_t, count + 1),
                                 .copies = g_new(uint32_t, count + 1),
                                 .listed = array_new(Uint32Array)};
    memset(module->places, 0xff, count * sizeof *module->places);
    memset(module->copies, 0xff, count * sizeof *module->copies);
    return module;
}

void ir_module_free(struct ir_module *module)
{
    array_unref(module->members);
    array_clear(&module->edges);
    array_clear(&module->pending);
    array_unref(module->listed);
    g_free(module->places);
    g_free(module->copies);
    g_free(module);
}

static void remove_member(struct ir_module *module, uint32_t function)
{
    uint32_t definition = module->plan->graph->functions[function].definition;
    if (definition != NONE && module->copies[definition] == function)
        module->copies[definition] = NONE;
    module->places[function] = NONE;
    module->plan->functions[function] = (struct plan_function){.instance = NONE, .alias = NONE};
}

void ir_module_start(struct ir_module *module, uint32_t index, enum lto_step step)
{
    while (module->members->len)
        remove_member(module, array_pop(module->members).function);
    plan_clear(module->plan);
    module->plan->module = index;
    module->plan->step = step;
}

bool ir_module_add(struct ir_module *module, uint32_t function, enum linkage linkage)
{
    if (module->places[function] != NONE)
        return false;
    uint32_t definition = module->plan->graph->functions[function].definition;
    if (definition != NONE && module->copies[definition] == NONE)
        module->copies[definition] = function;
    module->places[function] = module->members->len;
    array_push(module->members, (struct member){.function = function});
    if (plan_facts(module->plan, function)->variants)
        plan_add_root(module->plan, function);
    module->plan->functions[function].linkage = (uint8_t)linkage;
    return true;
}

/* An inline function may have a different body in each module, but a module has one symbol for them all. */
static uint32_t member_for(const struct ir_module *module, uint32_t function)
{
    if (function == NONE || module->places[function] != NONE)
        return function;
    uint32_t definition = module->plan->graph->functions[function].definition;
    return definition == NONE || module->copies[definition] == NONE ? function : module->copies[definition];
}

void ir_module_resolve_calls(struct ir_module *module)
{
    struct plan *plan = module->plan;
    for (uint32_t site = 0; site < plan->site_count; site++) {
        uint32_t callee = member_for(module, plan->sites[site].callee);
        if (plan->sites[site].state == SITE_OPEN && callee != plan->sites[site].callee)
            plan_redirect(plan, site, callee);
    }
}

static void add_edge(struct ir_module *module, uint32_t target, uint32_t site)
{
    target = member_for(module, target);
    array_push(&module->edges, (struct edge){target, site});
    if (target != NONE && module->places[target] != NONE && !module->plan->functions[target].uses++ &&
        linkage_discardable(module->plan->functions[target].linkage))
        array_push(&module->pending, target);
}

static void add_refs(struct ir_module *module, uint32_t function)
{
    const struct function *facts = plan_facts(module->plan, function);
    for (uint32_t i = 0; i < facts->ref_count; i++)
        add_edge(module, module->plan->graph->functions[facts->refs[i]].body, NONE);
}

static void list_edges(struct ir_module *module, uint32_t function)
{
    struct plan *plan = module->plan;
    uint32_t first = module->edges.len, root = plan->functions[function].instance;
    if (root == NONE) {
        add_refs(module, function);
    } else {
        plan_list_sites(plan, root, array_resize(module->listed, 0));
        for (guint i = 0; i < module->listed->len; i++) {
            uint32_t site = module->listed->at[i];
            add_edge(module, plan->sites[site].callee, site);
            /* The guard of a promoted call compares with its target's address. */
            FOR_EACH_PROMOTION (direct, plan, &plan->sites[site])
                if (!plan->sites[site].is_promotion)
                    add_edge(module, plan->sites[direct].callee, NONE);
        }
        if (plan->functions[function].takes_addresses) {
            plan_list_instances(plan, root, array_resize(module->listed, 0));
            for (guint i = 0; i < module->listed->len; i++)
                add_refs(module, plan->instances[module->listed->at[i]].function);
        }
    }
    ir_member(module, module->places[function])->edges = (struct span){first, module->edges.len - first};
}

void ir_module_count_uses(struct ir_module *module)
{
    module->edges.len = 0;
    for (guint i = 0; i < module->members->len; i++)
        module->plan->functions[ir_member(module, i)->function].uses = 0;
    for (guint i = 0; i < module->members->len; i++)
        list_edges(module, ir_member(module, i)->function);
    module->pending.len = 0;
}

void ir_module_prune(struct ir_module *module)
{
    struct plan_function *functions = module->plan->functions;
    module->edges.len = 0;
    for (guint i = 0; i < module->members->len; i++) {
        uint32_t function = ir_member(module, i)->function;
        functions[function].uses = 0;
        if (!linkage_discardable(functions[function].linkage))
            array_push(&module->pending, function);
    }
    while (module->pending.len)
        list_edges(module, array_pop(&module->pending));
    guint kept = 0;
    for (guint i = 0; i < module->members->len; i++) {
        struct member member = *ir_member(module, i);
        if (!functions[member.function].uses && linkage_discardable(functions[member.function].linkage)) {
            remove_member(module, member.function);
            continue;
        }
        module->places[member.function] = kept;
        *ir_member(module, kept++) = member;
    }
    array_resize(module->members, kept);
}
