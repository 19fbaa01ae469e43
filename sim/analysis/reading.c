#include "sim/analysis/reading.h"

#include "inliner/pipeline/frames.h"
#include "inliner/plan/levels.h"

const struct graph *runner_graph(const struct runner *runner)
{
    return runner->plan->graph;
}

const struct rules *runner_rules(const struct runner *runner)
{
    return &runner->plan->rules;
}

double runner_profiled_calls(const struct runner *runner)
{
    return runner->plan->calls;
}

const char *runner_name(const struct runner *runner, uint32_t function)
{
    return callee_name(runner->plan, function);
}

struct function_result runner_function(const struct runner *runner, uint32_t function)
{
    const struct function *facts = plan_facts(runner->plan, function);
    const struct final_function *final = &runner->pipeline->functions[function];
    double bytes = runner_function_bytes(runner, function);
    return (struct function_result){.name = facts->name,
                                    .module = runner->testbed->program->modules[facts->module].name,
                                    .symbol = pipeline_symbol(runner->pipeline, function),
                                    .linked = final->linked,
                                    .text_bytes = bytes,
                                    .hot_bytes = MIN((double)runner->code[function].running, bytes),
                                    .calls = final->linked ? final->calls : 0,
                                    .ir_size_before = facts->size,
                                    .ir_size = runner->plan->functions[function].size,
                                    .level = plan_level(runner->plan, function),
                                    .built_level = plan_built_level(runner->plan, function)};
}

uint32_t runner_worst_frame(const struct runner *runner)
{
    return pipeline_worst_frame(runner->pipeline, runner->plan->rules.values[P_MAX_FRAME]);
}

static struct call_site site_in(const struct plan *plan, uint32_t site)
{
    const struct call *call = plan_call(plan, site);
    return (struct call_site){plan,
                              site,
                              plan_root(plan, site),
                              &call->place,
                              plan_depth(plan, site),
                              call->kind == CALL_INDIRECT,
                              plan->sites[site].variant};
}

struct call_site site_of_outcome(const struct outcomes *outcomes, const struct outcome *outcome)
{
    return site_in(outcomes->runner->plan, outcome->site);
}

struct call_site site_of_decision(const struct listed_decision *listed)
{
    return site_in(listed->plan, listed->decision.site);
}

struct decision_names names_of_decision(const struct listed_decision *listed)
{
    const struct decision *decision = &listed->decision;
    return (struct decision_names){plan_facts(listed->plan, decision->caller)->name,
                                   callee_name(listed->plan, decision->callee),
                                   listed->plan->graph->program->modules[decision->module].name};
}

struct listed_decision listed_of(const struct runner *runner, const struct decision *decision)
{
    return (struct listed_decision){runner->plan, *decision, .inliner = BY_POLICY};
}

struct listed_decision listed_for_outcome(const struct outcomes *outcomes, const struct outcome *outcome)
{
    const struct plan *plan = outcomes->runner->plan;
    const struct variant *variant = plan->sites[outcome->site].variant;
    struct decision decision = plan_decision(plan, outcome->site, outcome->reason);
    decision.count = count_from_real(outcome_count(outcome));
    decision.cost = variant && variant->verdict != VERDICT_NEVER ? variant->cost : NO_FIGURE;
    decision.inlined = outcome->planned;
    decision.size = NO_FIGURE;
    decision.cause = outcome->cause;
    return (struct listed_decision){plan, outcome->decision ? *outcome->decision : decision, BY_POLICY,
                                    outcome};
}

ListedDecisionArray *runner_planned_decisions(const struct runner *runner)
{
    ListedDecisionArray *list = array_new(ListedDecisionArray);
    for (guint i = 0; i < runner->plan->decisions->len; i++) {
        const struct listed_decision listed = listed_of(runner, &runner->plan->decisions->at[i]);
        array_push(list, listed);
    }
    return list;
}
