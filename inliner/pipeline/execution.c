/*
 * What really runs. Each context is followed down the trees of the binary, as the plan does for its own, and
 * every call that is still open is counted.
 *
 * Some calls enter no context: in a flat profile, at the end of a context that was cut short, and deeper in a
 * recursion that llvm-profgen has compressed. Their callee's samples are elsewhere, at the top of the profile
 * or in an earlier frame. Those are split between the callee's body and the copies that such calls have come
 * to.
 */
#include "callgraph/containers/prefetch.h"
#include "inliner/pipeline/parts.h"
#include "inliner/pipeline/routes.h"

#include <float.h>
#include <string.h>

/* A smaller share of a context is not split again, which bounds the work. */
#define LEAST_SHARE (1.0 / 64)

/* One copy of a function in the binary. */
struct copy {
    const struct tree *tree;       /* NULL for code that the binary has no tree of */
    uint32_t holder;               /* the symbol of the function that it is in */
    uint32_t instance, first_site; /* its numbers in that function's tree */
};

struct visit {
    struct copy copy;
    uint32_t context;
    uint32_t scope; /* within the copy, if the IR had the context's function inlined already; else NONE */
    double share;
};
DEFINE_ARRAY(VisitArray, struct visit);

/* A copy of a function that calls without a context have entered. */
struct receiver {
    struct copy copy;
    uint32_t next;
    double weight;
};
DEFINE_ARRAY(ReceiverArray, struct receiver);

/* What has entered the functions of one name. */
struct arrivals {
    uint32_t receivers;     /* the last, plus one */
    double inlined, called; /* the weight of those, and of the same kind of call where it stays one */
    struct copy busiest;    /* the one that any one flow has entered most */
    double busiest_weight;
};

struct execution {
    struct pipeline_work *work;
    const struct graph *graph;
    struct expansion
        *expansion; /* If it is not NULL, its sites are counted instead of the pipeline's functions. */
    VisitArray visits;
    ReceiverArray receivers;
    struct arrivals *arrivals; /* for each name */
    struct router router;
    bool *is_read;       /* by definition: whether it is in the work's `executed` */
    double *flow_shares; /* with DETAIL_ALL: the share of each flow that passes its site in `flow_sites` */
};

static struct executed state_of(const struct pipeline *pipeline, uint32_t symbol)
{
    const struct final_function *function = &pipeline->functions[symbol];
    return (struct executed){function->body == NONE ? NULL : pipeline_body(pipeline, function->body)->ir.tree,
                             symbol, function->linked};
}

/* What the binary has of a function, which may be NONE. The counts then depend on that. */
static struct executed read_function(struct execution *run, uint32_t function)
{
    uint32_t symbol = function == NONE ? NONE : pipeline_symbol(run->work->pipeline, function);
    if (symbol == NONE)
        return (struct executed){NULL, NONE, false};
    const struct executed state = state_of(run->work->pipeline, symbol);
    if (!run->expansion && !run->is_read[symbol])
        array_push(&run->work->executed, state);
    run->is_read[symbol] = true;
    return state;
}

static void add_visit(struct execution *run, uint32_t context, struct copy copy, double share)
{
    array_push(&run->visits, (struct visit){copy, context, NONE, share});
}

static void weigh_site(const struct execution *run, const struct visit *visit, uint32_t flow, uint32_t call)
{
    struct plan *plan = run->expansion->plan;
    uint32_t site =
        plan->instances[run->expansion->roots[visit->copy.holder]].first_site + visit->copy.first_site + call;
    plan->sites[site].weight += run->graph->flows[flow].weight * visit->share;
    if (run->flow_shares && visit->share > run->flow_shares[flow]) {
        run->flow_shares[flow] = visit->share;
        run->expansion->flow_sites[flow] = site;
    }
}

static void count_call(const struct execution *run, uint32_t holder, const struct passage *call,
                       double weight)
{
    struct pipeline *pipeline = run->work->pipeline;
    struct final_function *caller = &pipeline->functions[holder];
    pipeline->calls += weight;
    caller->calls += weight;
    caller->trivial_calls += call->trivial ? weight : 0;
    caller->indirect_calls += call->indirect ? weight : 0;
    uint32_t symbol =
        call->indirect ? run->graph->program->function_count : pipeline_symbol(pipeline, call->callee);
    pipeline->functions[symbol == NONE ? call->callee : symbol].called += weight;
}

static void note_arrival(struct execution *run, const struct passage *flow, struct copy copy, double weight)
{
    struct arrivals *arrivals = &run->arrivals[flow->name];
    if (copy.tree && weight > arrivals->busiest_weight) {
        arrivals->busiest = copy;
        arrivals->busiest_weight = weight;
    }
    if (flow->child != NONE)
        return;
    if (!copy.tree) {
        arrivals->called += weight;
        return;
    }
    arrivals->inlined += weight;
    if (weight >= arrivals->inlined * LEAST_SHARE / 2) /* Its share only falls from here on. */
        arrivals->receivers =
            array_push(&run->receivers, (struct receiver){copy, arrivals->receivers, weight})->len;
}

static void enter_child(struct execution *run, const struct visit *visit, const struct passage *flow)
{
    struct copy copy = {0};
    if (flow->inlined)
        copy = (struct copy){flow->inlined, visit->copy.holder, visit->copy.instance + flow->instance,
                             visit->copy.first_site + flow->first_site};
    note_arrival(run, flow, copy, flow->weight * visit->share);
    if (flow->child == NONE)
        return;
    double deeper = flow->reentered ? run->graph->reentries[flow->child] : 0, in_body = copy.tree ? 0 : 1;
    if (copy.tree && deeper > 0 && visit->share > LEAST_SHARE && read_function(run, flow->callee).linked)
        in_body = deeper / (deeper + flow->weight);
    if (in_body > 0) {
        const struct executed body = read_function(run, flow->callee);
        add_visit(run, flow->child,
                  body.tree ? (struct copy){body.tree, body.symbol, 0, 0} : run->arrivals[flow->name].busiest,
                  visit->share * in_body);
    }
    if (in_body < 1)
        add_visit(run, flow->child, copy, visit->share * (1 - in_body));
}

static void count_samples(const struct execution *run, const struct visit *visit,
                          const struct context_counts *counts)
{
    struct pipeline *pipeline = run->work->pipeline;
    double samples = visit->share * (double)counts->samples;
    if (run->expansion) {
        if (run->flow_shares)
            run->expansion->instance_samples
                ->at[run->expansion->roots[visit->copy.holder] + visit->copy.instance] += samples;
        return;
    }
    struct final_function *holder = &pipeline->functions[visit->copy.holder];
    holder->samples += samples;
    if (holder->first_work == NONE) {
        holder->first_work = pipeline->instance_work->len;
        array_resize_zeroed(pipeline->instance_work,
                            holder->first_work +
                                pipeline_body(pipeline, holder->body)->ir.tree->instance_count);
    }
    struct instance_work *work = &pipeline->instance_work->at[holder->first_work + visit->copy.instance];
    for (int level = 0; level < MEASURED_LEVELS; level++)
        work->at[level] += (float)visit->share * counts->work[level];
}

static void run_context(struct execution *run, const struct visit *visit)
{
    const struct route *route = router_route(&run->router, visit->context, visit->copy.tree, visit->scope);
    if (route->tree)
        count_samples(run, visit, &route->counts);
    for (uint32_t i = 0; i < route->flow_count; i++) {
        const struct passage *flow = &route->passages[i];
        if (flow->scope != NONE && flow->child != NONE)
            array_push(&run->visits, (struct visit){visit->copy, flow->child, flow->scope, visit->share});
        if (run->expansion && flow->call != NONE)
            weigh_site(run, visit, run->graph->context_flows[visit->context].first + i, flow->call);
        else if (flow->open)
            count_call(run, visit->copy.holder, flow, flow->weight * visit->share);
        else if (route->outside && !run->expansion)
            run->work->pipeline->outside_calls += flow->weight * visit->share;
        if (flow->scope == NONE && flow->name != NONE)
            enter_child(run, visit, flow);
    }
}

static void start_outermost(struct execution *run, uint32_t context)
{
    const struct context *outermost = &run->graph->profile->contexts[context];
    const struct arrivals *arrivals = &run->arrivals[outermost->name];
    const struct executed body = read_function(run, run->graph->home[outermost->name]);
    double in_body = body.linked ? MAX(arrivals->called, (double)outermost->entry - arrivals->inlined) : 0;
    double all = in_body + arrivals->inlined, left = 1;
    for (uint32_t i = arrivals->receivers; i && all > 0; i = run->receivers.at[i - 1].next) {
        const struct receiver *receiver = &run->receivers.at[i - 1];
        if (receiver->weight / all < LEAST_SHARE)
            continue;
        add_visit(run, context, receiver->copy, receiver->weight / all);
        left -= receiver->weight / all;
    }
    if (left > FLT_EPSILON)
        add_visit(run, context,
                  body.linked || !arrivals->busiest.tree ? (struct copy){body.tree, body.symbol, 0, 0}
                                                         : arrivals->busiest,
                  left);
}

static void execute(struct pipeline_work *work, const struct graph *graph, struct expansion *expansion)
{
    g_autofree struct arrivals *arrivals = g_new0(struct arrivals, graph->profile->name_count + 1);
    g_autofree bool *is_read = g_new0(bool, graph->program->function_count + 1);
    g_autofree double *flow_shares =
        expansion && work->request.detail == DETAIL_ALL ? g_new0(double, graph->flow_count + 1) : NULL;
    struct execution run = {
        work, graph, expansion, .arrivals = arrivals, .is_read = is_read, .flow_shares = flow_shares};
    /* Threads may ask for an expansion, and so must not change the store. */
    bool keeps = work_repeats(work) && graph == work->graph && !expansion;
    run.router = router_start(graph, keeps ? work->pipeline->store : NULL);
    for (uint32_t i = 0; i < graph->outermost->len; i++) {
        if (i + PREFETCH_DISTANCE < graph->outermost->len)
            prefetch_bytes(&graph->profile->contexts[graph->outermost->at[i + PREFETCH_DISTANCE]], 0,
                           sizeof(struct context));
        start_outermost(&run, graph->outermost->at[i]);
        while (run.visits.len) {
            const struct visit visit = array_pop(&run.visits);
            run_context(&run, &visit);
        }
    }
    router_clear(&run.router);
    array_clear(&run.visits);
    array_clear(&run.receivers);
}

static bool counts_hold(const struct pipeline_work *work)
{
    bool hold = work->has_executed;
    for (uint32_t i = 0; hold && i < work->executed.len; i++) {
        const struct executed *before = &work->executed.at[i], now = state_of(work->pipeline, before->symbol);
        hold = before->tree == now.tree && before->linked == now.linked;
    }
    return hold;
}

void pipeline_count_calls_in(struct pipeline *pipeline, const struct graph *graph)
{
    struct pipeline_work *work = pipeline->work;
    for (uint32_t f = 0; f <= work->graph->program->function_count; f++) {
        struct final_function *function = &pipeline->functions[f];
        *function = (struct final_function){function->body, NONE, .linked = function->linked};
    }
    pipeline->instance_work->len = work->executed.len = 0;
    pipeline->calls = pipeline->outside_calls = 0;
    execute(work, graph, NULL);
    pipeline->calls += pipeline->outside_calls;
    work->has_executed = graph == work->graph;
}

void count_calls(struct pipeline_work *work)
{
    if (!counts_hold(work))
        pipeline_count_calls_in(work->pipeline, work->graph);
}

void weigh_sites(struct pipeline_work *work)
{
    struct expansion *expansion = &work->expansion;
    memset(expansion->flow_sites, 0xff, work->graph->flow_count * sizeof *expansion->flow_sites);
    array_resize_zeroed(array_resize(expansion->instance_samples, 0),
                        work->request.detail == DETAIL_ALL ? expansion->plan->instance_count : 0);
    execute(work, work->graph, expansion);
}
