/*
 * What really runs. Each context is followed down the trees of the binary, as the plan does for its own, and
 * every call that is still open is counted.
 *
 * Some calls enter no context: in a flat profile, at the end of a context that was cut short, and deeper in a
 * recursion that llvm-profgen has compressed. Their callee's samples are elsewhere, at the top of the profile
 * or in an earlier frame. Those are split between the callee's body and the copies that such calls have come
 * to.
 */
#include "inliner/pipeline/parts.h"

#include <float.h>
#include <string.h>

/* A smaller share of a context is not split again, which bounds the work. */
#define LEAST_SHARE (1.0 / 64)

struct visit {
    uint32_t context;
    struct owner owner;
    double share;
};
DEFINE_ARRAY(VisitArray, struct visit);

/* A copy of a function that calls without a context have entered. */
struct receiver {
    uint32_t instance, next;
    double weight;
};
DEFINE_ARRAY(ReceiverArray, struct receiver);

/* What has entered the functions of one name. */
struct arrivals {
    uint32_t receivers;
    double inlined, called; /* the weight of those, and of the same kind of call where it stays one */
    uint32_t busiest;       /* the copy that any one flow has entered most, or NONE */
    double busiest_weight;
};

struct execution {
    struct pipeline *pipeline;
    struct plan *plan;
    bool record;
    VisitArray *visits;
    ReceiverArray *receivers;
    struct arrivals *arrivals; /* for each name */
    double *flow_shares; /* if it records: the share of each flow that passes its site in `flow_sites` */
};

static struct final_function *final_of(const struct pipeline *pipeline, uint32_t function)
{
    uint32_t symbol = pipeline_symbol(pipeline, function);
    return &pipeline->functions[symbol == NONE ? function : symbol];
}

static void add_visit(struct execution *run, uint32_t context, struct owner owner, double share)
{
    array_push(run->visits, (struct visit){context, owner, share});
}

static void count_flow(struct execution *run, const struct visit *visit, uint32_t flow, uint32_t index)
{
    struct pipeline *pipeline = run->pipeline;
    struct site *site = &run->plan->sites[index];
    double weight = run->plan->graph->flows[flow].weight * visit->share;
    site->weight += weight;
    if (run->record && visit->share > run->flow_shares[flow]) {
        run->flow_shares[flow] = visit->share;
        pipeline->flow_sites[flow] = index;
    }
    if (site->state != SITE_OPEN)
        return;
    pipeline->calls += weight;
    struct final_function *caller = final_of(pipeline, plan_root(run->plan, index));
    caller->calls += weight;
    caller->trivial_calls += site->trivial ? weight : 0;
    caller->indirect_calls += site->callee == NONE ? weight : 0;
    if (site->callee == NONE)
        pipeline->functions[run->plan->graph->program->function_count].called += weight;
    else
        final_of(pipeline, site->callee)->called += weight;
}

static void note_arrival(struct execution *run, const struct flow *flow, uint32_t copy, double weight)
{
    struct arrivals *arrivals = &run->arrivals[flow->name];
    if (copy != NONE && weight > arrivals->busiest_weight) {
        arrivals->busiest = copy;
        arrivals->busiest_weight = weight;
    }
    if (flow->child != NONE)
        return;
    if (copy == NONE) {
        arrivals->called += weight;
        return;
    }
    array_push(run->receivers, (struct receiver){copy, arrivals->receivers, weight});
    arrivals->receivers = run->receivers->len - 1;
    arrivals->inlined += weight;
}

static void enter_child(struct execution *run, const struct visit *visit, const struct flow *flow,
                        const struct site *site)
{
    const struct graph *graph = run->plan->graph;
    uint32_t callee = site && site->callee != NONE ? site->callee : graph->home[flow->name];
    uint32_t copy = site && site->state == SITE_INLINED ? site->inlined : NONE;
    note_arrival(run, flow, copy, flow->weight * visit->share);
    if (flow->child == NONE)
        return;
    double deeper = graph->reentries[flow->child], in_body = copy == NONE ? 1 : 0;
    if (copy != NONE && deeper > 0 && visit->share > LEAST_SHARE && final_of(run->pipeline, callee)->linked)
        in_body = deeper / (deeper + flow->weight);
    if (in_body > 0) {
        uint32_t tree = pipeline_tree(run->pipeline, callee);
        add_visit(run, flow->child,
                  (struct owner){tree == NONE ? run->arrivals[flow->name].busiest : tree, NONE},
                  visit->share * in_body);
    }
    if (in_body < 1)
        add_visit(run, flow->child, (struct owner){copy, NONE}, visit->share * (1 - in_body));
}

static void count_samples(const struct execution *run, const struct visit *visit)
{
    struct pipeline *pipeline = run->pipeline;
    const struct context_counts *counts = &run->plan->graph->context_counts[visit->context];
    uint32_t instance = visit->owner.instance;
    double samples = visit->share * (double)counts->samples;
    final_of(pipeline, run->plan->instances[instance].root)->samples += samples;
    if (run->record)
        pipeline->instance_samples->at[instance] += samples;
    struct instance_work *work = &pipeline->instance_work->at[instance];
    for (int level = 0; level < MEASURED_LEVELS; level++)
        work->at[level] += (float)visit->share * counts->work[level];
}

static void run_context(struct execution *run, const struct visit *visit)
{
    const struct plan *plan = run->plan;
    const struct graph *graph = plan->graph;
    if (visit->owner.instance != NONE)
        count_samples(run, visit);
    for (uint32_t f = graph->context_flows[visit->context].first;
         f < span_end(graph->context_flows[visit->context]); f++) {
        const struct flow *flow = &graph->flows[f];
        struct flow_route route = plan_route(plan, visit->owner, flow);
        if (route.scope != NONE && flow->child != NONE)
            add_visit(run, flow->child, (struct owner){visit->owner.instance, route.scope}, visit->share);
        if (route.site != NONE)
            count_flow(run, visit, f, route.site);
        else if (visit->owner.instance == NONE &&
                 graph->home[graph->profile->contexts[visit->context].name] == NONE)
            run->pipeline->outside_calls += flow->weight * visit->share;
        if (route.scope == NONE && flow->name != NONE)
            enter_child(run, visit, flow, route.site == NONE ? NULL : &plan->sites[route.site]);
    }
}

static void start_outermost(struct execution *run, uint32_t context)
{
    const struct graph *graph = run->plan->graph;
    const struct context *outermost = &graph->profile->contexts[context];
    const struct arrivals *arrivals = &run->arrivals[outermost->name];
    uint32_t home = graph->home[outermost->name], tree = pipeline_tree(run->pipeline, home);
    bool linked = home != NONE && final_of(run->pipeline, home)->linked;
    double in_body = linked ? MAX(arrivals->called, (double)outermost->entry - arrivals->inlined) : 0;
    double all = in_body + arrivals->inlined, left = 1;
    for (uint32_t i = arrivals->receivers; i != NONE && all > 0; i = run->receivers->at[i].next) {
        const struct receiver *receiver = &run->receivers->at[i];
        if (receiver->weight / all < LEAST_SHARE)
            continue;
        add_visit(run, context, (struct owner){receiver->instance, NONE}, receiver->weight / all);
        left -= receiver->weight / all;
    }
    if (left > FLT_EPSILON)
        add_visit(run, context,
                  (struct owner){linked || arrivals->busiest == NONE ? tree : arrivals->busiest, NONE}, left);
}

static void run_outermost(struct execution *run, uint32_t context)
{
    start_outermost(run, context);
    while (run->visits->len) {
        struct visit visit = array_pop(run->visits);
        run_context(run, &visit);
    }
}

void count_calls(struct pipeline_work *work)
{
    struct pipeline *pipeline = work->pipeline;
    const struct graph *graph = work->plan->graph;
    const struct profile *profile = graph->profile;
    g_auto(VisitArray) visits = {0};
    g_autoptr(ReceiverArray) receivers = array_new(ReceiverArray);
    g_autofree struct arrivals *arrivals = g_new0(struct arrivals, profile->name_count + 1);
    g_autofree double *flow_shares = work->options.record ? g_new0(double, graph->flow_count + 1) : NULL;
    struct execution run = {pipeline,  work->plan, work->options.record, &visits,
                            receivers, arrivals,   flow_shares};
    for (uint32_t name = 0; name < profile->name_count; name++)
        arrivals[name] = (struct arrivals){.receivers = NONE, .busiest = NONE};
    if (run.record)
        memset(pipeline->flow_sites, 0xff, graph->flow_count * sizeof *pipeline->flow_sites);
    array_resize_zeroed(array_resize(pipeline->instance_samples, 0),
                        run.record ? work->plan->instance_count : 0);
    array_resize_zeroed(array_resize(pipeline->instance_work, 0), work->plan->instance_count);
    pipeline->calls = pipeline->outside_calls = 0;
    for (guint i = 0; i < graph->outermost->len; i++)
        run_outermost(&run, graph->outermost->at[i]);
    pipeline->calls += pipeline->outside_calls;
}
