/*
 * The order of the CGSCC pass manager (LazyCallGraph, LLVM 19). One search from the functions that others can
 * see finds the cycles of any kind of use. A second finds the cycles of calls within those. Each lists a
 * cycle's functions last finished first, which puts callers mostly before their callees.
 */
#include "callgraph/support/components.h"
#include "inliner/cgscc/parts.h"

struct search {
    Uint32Array *nodes;   /* the function of each */
    Uint32Array *starts;  /* where each node's edges start in `targets`, and one more */
    Uint32Array *targets; /* nodes */
    uint32_t *finished;   /* for each node, how many had finished before it */
    uint32_t finish_count;
    Uint32Array *out;
    guint listed; /* how much of that is filled */
};

static uint32_t follow(void *data, uint32_t node, uint32_t edge)
{
    struct search *search = data;
    const uint32_t *starts = search->starts->at;
    if (starts[node] + edge < starts[node + 1])
        return search->targets->at[starts[node] + edge];
    search->finished[node] = search->finish_count++;
    return NONE;
}

static int last_finished_first(const void *a, const void *b, void *data)
{
    const uint32_t *finished = data;
    return COMPARE(finished[*(const uint32_t *)b], finished[*(const uint32_t *)a]);
}

static void complete(void *data, Uint32Array *members)
{
    struct search *search = data;
    uint32_t *out = search->out->at;
    if (members->len > 1)
        array_sort_with_data(members, last_finished_first, search->finished);
    for (guint i = 0; i < members->len; i++)
        out[search->listed++] = search->nodes->at[members->at[i]];
    out[search->listed++] = NONE;
}

/*
 * `add_targets` appends the functions that one uses, of which those that are not among `nodes` are dropped.
 */
static void find_components(struct cgscc *cgscc, Uint32Array *nodes,
                            void (*add_targets)(struct cgscc *, uint32_t, Uint32Array *), Uint32Array *out)
{
    g_auto(Uint32Array) starts = {0};
    g_auto(Uint32Array) targets = {0};
    g_autofree uint32_t *finished = g_new0(uint32_t, nodes->len + 1);
    const uint32_t *functions = nodes->at;
    for (guint i = 0; i < nodes->len; i++)
        member_state(cgscc, functions[i])->node = i;
    for (guint i = 0; i < nodes->len; i++) {
        guint kept = targets.len;
        array_push(&starts, kept);
        add_targets(cgscc, functions[i], &targets);
        for (guint t = kept; t < targets.len; t++) {
            uint32_t target = targets.at[t];
            uint32_t node = target == NONE || cgscc->module->places[target] == NONE
                                ? NONE
                                : member_state(cgscc, target)->node;
            if (node < nodes->len && functions[node] == target)
                targets.at[kept++] = node;
        }
        targets.len = kept;
    }
    array_push(&starts, targets.len);
    /* Each function is listed, with at most one NONE after it. */
    struct search search = {.nodes = nodes,
                            .starts = &starts,
                            .targets = &targets,
                            .finished = finished,
                            .out = out,
                            .listed = out->len};
    array_resize(out, out->len + (2 * nodes->len));
    components_visit(&(struct digraph){nodes->len, follow, complete, &search});
    array_resize(out, search.listed);
}

static void add_edges(const struct ir_module *module, uint32_t function, bool calls_only, Uint32Array *out)
{
    struct span edges = ir_member(module, module->places[function])->edges;
    for (uint32_t i = edges.first; i < span_end(edges); i++)
        if (!calls_only || ir_edge(module, i)->site != NONE)
            array_push(out, ir_edge(module, i)->target);
}

static void add_uses(struct cgscc *cgscc, uint32_t function, Uint32Array *out)
{
    add_edges(cgscc->module, function, false, out);
}

static void add_calls(struct cgscc *cgscc, uint32_t function, Uint32Array *out)
{
    add_edges(cgscc->module, function, true, out);
}

static void add_present_calls(struct cgscc *cgscc, uint32_t function, Uint32Array *out)
{
    plan_list_sites(cgscc->plan, cgscc->plan->functions[function].instance, array_resize(cgscc->exposed, 0));
    for (guint i = 0; i < cgscc->exposed->len; i++)
        array_push(out, cgscc->plan->sites[cgscc->exposed->at[i]].callee);
}

/* The search starts from the functions that are not local, and then from the variables. */
static int start_group(const struct plan *plan, uint32_t function)
{
    if (plan->functions[function].instance == NONE)
        return 1;
    return plan->functions[function].linkage == LINKAGE_LOCAL ? 2 : 0;
}

void cgscc_order(struct cgscc *cgscc, Uint32Array *out)
{
    g_autoptr(Uint32Array) nodes = array_new(Uint32Array);
    g_autoptr(Uint32Array) by_uses = array_new(Uint32Array);
    for (int group = 0; group <= 2; group++)
        for (guint i = 0; i < cgscc->module->members->len; i++)
            if (start_group(cgscc->plan, ir_member(cgscc->module, i)->function) == group)
                array_push(nodes, ir_member(cgscc->module, i)->function);
    find_components(cgscc, nodes, add_uses, by_uses);
    array_resize(nodes, 0);
    for (guint i = 0; i < by_uses->len; i++) {
        uint32_t function = by_uses->at[i];
        if (function != NONE && cgscc->plan->functions[function].instance != NONE)
            array_push(nodes, function);
    }
    find_components(cgscc, nodes, add_calls, out);
}

void cgscc_split(struct cgscc *cgscc, const uint32_t *functions, uint32_t count, Uint32Array *out)
{
    g_autoptr(Uint32Array) nodes = array_new(Uint32Array);
    for (uint32_t i = 0; i < count; i++)
        if (!member_state(cgscc, functions[i])->deleted)
            array_push(nodes, functions[i]);
    find_components(cgscc, nodes, add_present_calls, out);
}
