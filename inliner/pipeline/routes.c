#include "inliner/pipeline/routes.h"

#include "callgraph/containers/prefetch.h"

/* Kept routes lie in the order of their first use, and every run uses them in nearly that order. */
enum { READ_AHEAD_BYTES = 2048 };

struct router router_start(const struct graph *graph, struct tree_store *store)
{
    struct router router = {graph, .store = store};
    if (store)
        router.kept = store_table(store, TABLE_ROUTES, graph->profile->context_count, sizeof(struct route *));
    return router;
}

void router_clear(struct router *router)
{
    g_free(router->spare);
}

/* Which of a call and the promotions split off it a flow takes. NONE if the call is gone or goes elsewhere.
 */
static uint32_t call_taken(const struct graph *graph, const struct tree *tree, uint32_t call,
                           const struct flow *flow)
{
    if (call == NONE || !flow_passes(graph, flow, &tree->calls[call].copy))
        return NONE;
    for (uint32_t direct = tree->calls[call].promoted; direct != NONE; direct = tree->calls[direct].promoted)
        if (flow_passes(graph, flow, &tree->calls[direct].copy))
            return direct;
    return call;
}

static struct passage passage_of(const struct graph *graph, const struct route *route,
                                 const struct flow *flow)
{
    const struct tree *tree = route->tree;
    const struct flow_target target =
        tree ? flow_target(graph, tree->function, route->scope, flow) : (struct flow_target){NONE, NONE};
    struct passage passage = {flow->weight,
                              .name = flow->name,
                              .child = flow->child,
                              .call = call_taken(graph, tree, target.call, flow),
                              .scope = target.scope,
                              .callee = flow->name == NONE ? NONE : graph->home[flow->name],
                              .reentered = flow->child != NONE && graph->reentries[flow->child] > 0};
    if (!tree || passage.call == NONE)
        return passage;
    const struct tree_call *call = &tree->calls[passage.call];
    passage.open = call->state == SITE_OPEN;
    passage.trivial = call->trivial;
    passage.indirect = call->callee == NONE;
    passage.callee = passage.indirect ? passage.callee : call->callee;
    if (call->state == SITE_INLINED) {
        passage.inlined = call->inlined;
        passage.instance = tree_offsets(tree)[passage.call].instance;
        passage.first_site = tree_offsets(tree)[passage.call].site;
    }
    return passage;
}

static size_t route_bytes(uint32_t flow_count)
{
    return sizeof(struct route) + (flow_count * sizeof(struct passage));
}

static struct route *room_for_route(struct router *router, uint32_t context)
{
    uint32_t flow_count = router->graph->context_flows[context].count;
    if (router->kept)
        return router->kept[context] = store_allocate(router->store, route_bytes(flow_count));
    if (!router->spare || flow_count > router->spare_flows) {
        router->spare = g_realloc(router->spare, route_bytes(flow_count));
        router->spare_flows = flow_count;
    }
    return router->spare;
}

const struct route *router_route(struct router *router, uint32_t context, const struct tree *tree,
                                 uint32_t scope)
{
    const struct graph *graph = router->graph;
    struct route *route = router->kept ? router->kept[context] : NULL;
    if (route)
        prefetch_bytes(route, READ_AHEAD_BYTES, route_bytes(route->flow_count));
    if (route && route->tree == tree && route->scope == scope)
        return route;
    const struct span flows = graph->context_flows[context];
    route = route ? route : room_for_route(router, context);
    *route = (struct route){tree, scope, flows.count, graph->context_counts[context],
                            !tree && graph->home[graph->profile->contexts[context].name] == NONE};
    for (uint32_t i = 0; i < flows.count; i++)
        route->passages[i] = passage_of(graph, route, &graph->flows[flows.first + i]);
    return route;
}
