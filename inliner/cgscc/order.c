/*
 * The order of the CGSCC pass manager (LazyCallGraph, LLVM 19). One search from the functions that others can
 * see finds the cycles of any kind of use. A second finds the cycles of calls within those. Each lists a
 * cycle's functions last finished first, which puts callers mostly before their callees.
 */
#include "callgraph/support/components.h"
#include "inliner/cgscc/parts.h"

struct search {
    GArray *nodes;          /* of uint32_t: the function of each */
    struct vector *starts;  /* of uint32_t: where each node's edges start in `targets`, and one more */
    struct vector *targets; /* of uint32_t: nodes */
    uint32_t *finished;     /* for each node, how many had finished before it */
    uint32_t finish_count;
    GArray *out;
    guint listed; /* how much of that is filled */
};

static uint32_t follow(void *data, uint32_t node, uint32_t edge)
{
    struct search *search = data;
    const uint32_t *starts = ELEMENTS(search->starts, uint32_t);
    if (starts[node] + edge < starts[node + 1])
        return ELEMENTS(search->targets, uint32_t)[starts[node] + edge];
    search->finished[node] = search->finish_count++;
    return NONE;
}

static int last_finished_first(const void *a, const void *b, void *data)
{
    const uint32_t *finished = data;
    return COMPARE(finished[*(const uint32_t *)b], finished[*(const uint32_t *)a]);
}

static void complete(void *data, GArray *members)
{
    struct search *search = data;
    uint32_t *out = ELEMENTS(search->out, uint32_t);
    if (members->len > 1)
        g_array_sort_with_data(members, last_finished_first, search->finished);
    for (guint i = 0; i < members->len; i++)
        out[search->listed++] = ELEMENTS(search->nodes, uint32_t)[ELEMENTS(members, uint32_t)[i]];
    out[search->listed++] = NONE;
}

/*
 * `add_targets` appends the functions that one uses, of which those that are not among `nodes` are dropped.
 */
static void find_components(struct cgscc *cgscc, GArray *nodes,
                            void (*add_targets)(struct cgscc *, uint32_t, struct vector *), GArray *out)
{
    g_auto(Vector) starts = {0};
    g_auto(Vector) targets = {0};
    g_autofree uint32_t *finished = g_new0(uint32_t, nodes->len + 1);
    const uint32_t *functions = ELEMENTS(nodes, uint32_t);
    for (guint i = 0; i < nodes->len; i++)
        member_state(cgscc, functions[i])->node = i;
    for (guint i = 0; i < nodes->len; i++) {
        guint kept = targets.len;
        VECTOR_PUSH(&starts, uint32_t, kept);
        add_targets(cgscc, functions[i], &targets);
        for (guint t = kept; t < targets.len; t++) {
            uint32_t target = ELEMENTS(&targets, uint32_t)[t];
            uint32_t node = target == NONE || cgscc->module->places[target] == NONE
                                ? NONE
                                : member_state(cgscc, target)->node;
            if (node < nodes->len && functions[node] == target)
                ELEMENTS(&targets, uint32_t)[kept++] = node;
        }
        targets.len = kept;
    }
    VECTOR_PUSH(&starts, uint32_t, targets.len);
    /* Each function is listed, with at most one NONE after it. */
    struct search search = {.nodes = nodes,
                            .starts = &starts,
                            .targets = &targets,
                            .finished = finished,
                            .out = out,
                            .listed = out->len};
    g_array_set_size(out, out->len + (2 * nodes->len));
    components_visit(&(struct digraph){nodes->len, follow, complete, &search});
    g_array_set_size(out, search.listed);
}

static void add_edges(const struct ir_module *module, uint32_t function, bool calls_only, struct vector *out)
{
    struct span edges = ir_member(module, module->places[function])->edges;
    for (uint32_t i = edges.first; i < span_end(edges); i++)
        if (!calls_only || ir_edge(module, i)->site != NONE)
            VECTOR_PUSH(out, uint32_t, ir_edge(module, i)->target);
}

static void add_uses(struct cgscc *cgscc, uint32_t function, struct vector *out)
{
    add_edges(cgscc->module, function, false, out);
}

static void add_calls(struct cgscc *cgscc, uint32_t function, struct vector *out)
{
    add_edges(cgscc->module, function, true, out);
}

static void add_present_calls(struct cgscc *cgscc, uint32_t function, struct vector *out)
{
    plan_list_sites(cgscc->plan, cgscc->plan->functions[function].instance,
                    g_array_set_size(cgscc->exposed, 0));
    for (guint i = 0; i < cgscc->exposed->len; i++)
        VECTOR_PUSH(out, uint32_t, cgscc->plan->sites[ELEMENTS(cgscc->exposed, uint32_t)[i]].callee);
}

/* The search starts from the functions that are not local, and then from the variables. */
static int start_group(const struct plan *plan, uint32_t function)
{
    if (plan->functions[function].instance == NONE)
        return 1;
    return plan->functions[function].linkage == LINKAGE_LOCAL ? 2 : 0;
}

void cgscc_order(struct cgscc *cgscc, GArray *out)
{
    g_autoptr(GArray) nodes = ARRAY_OF(uint32_t);
    g_autoptr(GArray) by_uses = ARRAY_OF(uint32_t);
    for (int group = 0; group <= 2; group++)
        for (guint i = 0; i < cgscc->module->members->len; i++)
            if (start_group(cgscc->plan, ir_member(cgscc->module, i)->function) == group)
                g_array_append_val(nodes, ir_member(cgscc->module, i)->function);
    find_components(cgscc, nodes, add_uses, by_uses);
    g_array_set_size(nodes, 0);
    for (guint i = 0; i < by_uses->len; i++) {
        uint32_t function = ELEMENTS(by_uses, uint32_t)[i];
        if (function != NONE && cgscc->plan->functions[function].instance != NONE)
            g_array_append_val(nodes, function);
    }
    find_components(cgscc, nodes, add_calls, out);
}

void cgscc_split(struct cgscc *cgscc, const uint32_t *functions, uint32_t count, GArray *out)
{
    g_autoptr(GArray) nodes = ARRAY_OF(uint32_t);
    for (uint32_t i = 0; i < count; i++)
        if (!member_state(cgscc, functions[i])->deleted)
            g_array_append_val(nodes, functions[i]);
    find_components(cgscc, nodes, add_present_calls, out);
}
