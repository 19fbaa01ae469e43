#include "inliner/cgscc/ir_module.h"

#include "callgraph/containers/prefetch.h"

#include <string.h>

static uint32_t *all_none(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

struct ir_module *ir_module_new(struct tree_store *store)
{
    uint32_t count = store->graph->program->function_count;
    struct ir_module *module = g_new(struct ir_module, 1);
    *module = (struct ir_module){store->graph,
                                 store,
                                 .places = all_none(count),
                                 .copies = all_none(count),
                                 .latest_uses = all_none(count),
                                 .budget.limit = plan_site_limit(store->graph),
                                 .loaded_names = g_new0(bool, store->graph->profile->name_count + 1)};
    module->plan = plan_new_for_module(store, &module->budget);
    /* Loops take pointers into these even while they are empty. */
    array_resize(&module->members, 0);
    array_resize(&module->edges, 0);
    return module;
}

void ir_module_free(struct ir_module *module)
{
    plan_free(module->plan);
    store_free(module->store);
    array_clear(&module->members);
    array_clear(&module->edges);
    array_clear(&module->pending);
    g_free(module->places);
    g_free(module->copies);
    g_free(module->latest_uses);
    g_free(module->loaded_names);
    g_free(module);
}

static void remove_member(struct ir_module *module, struct member *member)
{
    uint32_t definition = module->graph->linker_symbols[member->function];
    if (definition != NONE && module->copies[definition] == member->function)
        module->copies[definition] = NONE;
    module->places[member->function] = NONE;
    member->removed = true;
    if (module->plan_started)
        module->plan->functions[member->function] = (struct plan_function){.instance = NONE, .alias = NONE};
}

void ir_module_start(struct ir_module *module, uint32_t index, enum lto_step step)
{
    FOR_EACH_IR_MEMBER (member, module)
        remove_member(module, member);
    module->members.len = 0;
    module->plan_started = false;
    module->budget.sites = module->budget.instances = 0;
    module->index = index;
    module->step = step;
}

struct member *ir_module_add(struct ir_module *module, uint32_t function, enum linkage linkage)
{
    if (module->places[function] != NONE)
        return NULL;
    uint32_t definition = module->graph->linker_symbols[function];
    if (definition != NONE && module->copies[definition] == NONE)
        module->copies[definition] = function;
    module->places[function] = module->members.len;
    array_push(&module->members,
               (struct member){.function = function, .alias = NONE, .linkage = (uint8_t)linkage});
    return ir_member(module, function);
}

void ir_module_set_body(struct ir_module *module, struct member *member, struct ir_body body,
                        const struct listing *listing)
{
    const struct function *facts = graph_facts(module->graph, member->function);
    member->body = body;
    member->listing = listing ? listing : tree_listing(module->store, body.tree);
    member->size = facts->simplified_size + tree_growth(body.tree);
    member->stack_bytes = facts->simplified_stack_bytes + body.tree->inlined_stack_bytes;
    member->self_calls = member->listing->self_calls;
    member->edge_count = member->listing->edge_count;
}

/* An inline function may have a different body in each module, but a module has one symbol for them all. */
static uint32_t member_for(const struct ir_module *module, uint32_t function)
{
    if (function == NONE || module->places[function] != NONE)
        return function;
    uint32_t definition = module->graph->linker_symbols[function];
    return definition == NONE || module->copies[definition] == NONE ? function : module->copies[definition];
}

static void prefetch_edges(const struct member *member)
{
    prefetch_bytes(member->listing, 0,
                   sizeof *member->listing + ((member->edge_count + 2) * sizeof(struct edge)));
}

void ir_module_resolve_calls(struct ir_module *module)
{
    FOR_EACH_IR_MEMBER (member, module)
        prefetch_edges(member);
    FOR_EACH_IR_MEMBER (member, module) {
        struct tree_edit edit = {module->store, member->listing, false};
        for (uint32_t i = 0; i < member->edge_count; i++) {
            const struct edge *edge = &member->listing->edges[i];
            uint32_t callee = member_for(module, edge->target);
            if (edge->call != NONE && callee != edge->target)
                call_redirect(module->graph, &tree_edit_call(&edit, edge->call)->copy, callee);
        }
        if (edit.started)
            ir_module_set_body(module, member,
                               (struct ir_body){tree_edit_finish(&edit), member->body.annotations}, NULL);
    }
}

static inline void count_edge(struct ir_module *module, struct edge *edge)
{
    edge->target = member_for(module, edge->target);
    struct member *used = ir_member(module, edge->target);
    if (used && !used->uses++ && linkage_discardable(used->linkage))
        array_push(&module->pending, module->places[edge->target]);
}

static void list_edges(struct ir_module *module, struct member *member)
{
    member->edges.first = module->edges.len;
    if (member->listing) {
        struct edge *edges =
            &array_resize(&module->edges, member->edges.first + member->edge_count)->at[member->edges.first];
        memcpy(edges, member->listing->edges, member->edge_count * sizeof *edges);
    } else {
        const struct function *facts = graph_facts(module->graph, member->function);
        for (uint32_t i = 0; i < facts->ref_count; i++)
            array_push(&module->edges,
                       (struct edge){module->graph->functions[facts->refs[i]].body, .call = NONE});
    }
    for (uint32_t i = member->edges.first; i < module->edges.len; i++)
        count_edge(module, &module->edges.at[i]);
    member->edges.count = module->edges.len - member->edges.first;
}

void ir_module_count_uses(struct ir_module *module)
{
    module->edges.len = 0;
    FOR_EACH_IR_MEMBER (member, module)
        member->uses = 0;
    FOR_EACH_IR_MEMBER (member, module)
        list_edges(module, member);
    module->pending.len = 0;
}

void ir_module_prune(struct ir_module *module)
{
    module->edges.len = 0;
    FOR_EACH_IR_MEMBER (member, module) {
        member->uses = 0;
        prefetch_edges(member);
        if (!linkage_discardable(member->linkage))
            array_push(&module->pending, module->places[member->function]);
    }
    while (module->pending.len)
        list_edges(module, &module->members.at[array_pop(&module->pending)]);
    FOR_EACH_IR_MEMBER (member, module)
        if (!member->uses && linkage_discardable(member->linkage))
            remove_member(module, member);
}
