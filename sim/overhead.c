#include "sim/overhead.h"

/* Two compiles of the same code differ by up to this factor for small reasons, in either direction. */
#define ORDINARY_GAP 1.3F

static void add_work(struct overhead *overhead, struct instance_work work, enum optimize_for level,
                     bool profiled)
{
    float for_speed = work.at[OPTIMIZE_FOR_SPEED];
    overhead->parts[OVERHEAD_PLAIN_WORK] += profiled ? 0 : for_speed;
    if (level == OPTIMIZE_FOR_SPEED)
        return;
    overhead->parts[OVERHEAD_SIZE] += for_speed;
    overhead->parts[OVERHEAD_MINSIZE] += level == OPTIMIZE_FOR_MINSIZE ? for_speed : 0;
    overhead->parts[OVERHEAD_SCALAR] += MAX(work.at[OPTIMIZE_FOR_SIZE] - (ORDINARY_GAP * for_speed), 0);
}

struct overhead overhead_of(const struct pipeline *pipeline, uint32_t function, const struct code *code,
                            enum optimize_for level, bool profiled)
{
    const struct final_function *linked = &pipeline->functions[function];
    const struct object_body *body = pipeline_linked_body(pipeline, function);
    const struct function *facts = graph_facts(pipeline->graph, body->function);
    /* Assume that a function uses more of its spare callee-saved registers the more of it is inlined code. */
    float copied = 1 - (code->parts[CODE_OWN] / MAX(code_small_bytes(code), 1));
    float called = (float)linked->called, spare = SAVED_REGISTERS - code_saved_registers(facts);
    struct overhead overhead = {{
        [OVERHEAD_CALLS] = (float)MAX(linked->calls - linked->trivial_calls, 0),
        [OVERHEAD_TRIVIAL_CALLS] = (float)linked->trivial_calls,
        [OVERHEAD_INDIRECT] = (float)linked->indirect_calls,
        [OVERHEAD_LOCALS] = facts->simplified_stack_bytes ? called : 0,
        [OVERHEAD_SPILLS] = called * spare * copied,
        [OVERHEAD_PLAIN_CALLS] = profiled ? 0 : called,
    }};
    if (linked->first_work == NONE || (level == OPTIMIZE_FOR_SPEED && profiled))
        return overhead;
    g_auto(TreeInstanceArray) instances = {0};
    tree_list_instances(body->ir.tree, true, &instances);
    for (uint32_t i = 0; i < instances.len; i++)
        add_work(&overhead, pipeline_work_of(pipeline, function, instances.at[i].number), level, profiled);
    return overhead;
}
