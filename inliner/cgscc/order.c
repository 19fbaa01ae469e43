/*
 * The order of the CGSCC pass manager (LazyCallGraph, LLVM 19). One search from the functions that others can
 * see finds the cycles of any kind of use. A second finds the cycles of calls within those. Each lists a
 * cycle's functions last finished first, which puts callers mostly before their callees.
 */
#include "callgraph/support/components.h"
#include "inliner/cgscc/parts.h"

struct search {
    Uint32Array *nodes;   /* the member of each */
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

/* `add_targets` appends the members that one uses. Those that are not among `nodes` are dropped. */
static void find_components(struct cgscc *cgscc, Uint32Array *nodes,
                            void (*add_targets)(struct cgscc *, uint32_t, Uint32Array *), Uint32Array *out)
{
    g_auto(Uint32Array) starts = {0};
    g_auto(Uint32Array) targets = {0};
    g_autofree uint32_t *finished = g_new0(uint32_t, nodes->len + 1);
    const uint32_t *members = nodes->at;
    for (guint i = 0; i < nodes->len; i++)
        member_state(cgscc, members[i])->node = i;
    for (guint i = 0; i < nodes->len; i++) {
        guint kept = targets.len;
        array_push(&starts, kept);
        add_targets(cgscc, members[i], &targets);
        for (guint t = kept; t < targets.len; t++) {
            uint32_t target = targets.at[t];
            uint32_t node = target == NONE ? NONE : member_state(cgscc, target)->node;
            if (node < nodes->len && members[node] == target)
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

static void add_edges(const struct ir_module *module, uint32_t member, bool calls_only, Uint32Array *out)
{
    struct span edges = module->members.at[member].edges;
    for (const struct edge *edge = module->edges.at + edges.first; edges.count--; edge++)
        if (edge->target != NONE && (!calls_only || edge->call != NONE))
            array_push(out, module->places[edge->target]);
}

static void add_uses(struct cgscc *cgscc, uint32_t member, Uint32Array *out)
{
    add_edges(cgscc->module, member, false, out);
}

static void add_calls(struct cgscc *cgscc, uint32_t member, Uint32Array *out)
{
    add_edges(cgscc->module, member, true, out);
}

static void add_present_calls(struct cgscc *cgscc, uint32_t member, Uint32Array *out)
{
    const struct listing *listing = member_at(cgscc, member)->listing;
    for (const struct edge *edge = listing->edges; edge < listing->edges + listing->edge_count; edge++)
        if (edge->target != NONE && edge->call != NONE)
            array_push(out, cgscc->module->places[edge->target]);
}

/* The search starts from the functions that are not local, and then from the variables. */
static int start_group(const struct member *member)
{
    if (!member->body.tree)
        return 1;
    return member->linkage == LINKAGE_LOCAL ? 2 : 0;
}

void cgscc_order(struct cgscc *cgscc, Uint32Array *out)
{
    g_autoptr(Uint32Array) nodes = array_new(Uint32Array);
    g_autoptr(Uint32Array) by_uses = array_new(Uint32Array);
    for (int group = 0; group <= 2; group++)
        for (uint32_t i = 0; i < cgscc->module->members.len; i++)
            if (!member_at(cgscc, i)->removed && start_group(member_at(cgscc, i)) == group)
                array_push(nodes, i);
    find_components(cgscc, nodes, add_uses, by_uses);
    nodes->len = 0;
    for (uint32_t i = 0; i < by_uses->len; i++) {
        if (by_uses->at[i] != NONE) {
            if (member_at(cgscc, by_uses->at[i])->body.tree)
                array_push(nodes, by_uses->at[i]);
            continue;
        }
        if (nodes->len > 1)
            find_components(cgscc, nodes, add_calls, out);
        else if (nodes->len)
            array_push(array_push(out, nodes->at[0]), NONE);
        nodes->len = 0;
    }
}

void cgscc_split(struct cgscc *cgscc, const uint32_t *members, uint32_t count, Uint32Array *out)
{
    g_autoptr(Uint32Array) nodes = array_new(Uint32Array);
    for (uint32_t i = 0; i < count; i++)
        if (!member_state(cgscc, members[i])->deleted)
            array_push(nodes, members[i]);
    find_components(cgscc, nodes, add_present_calls, out);
}
