/* What a linker makes of many objects. */
#include "inliner/pipeline/parts.h"

static void mention(struct pipeline_work *work, uint32_t function, uint32_t module)
{
    uint32_t id = pipeline_symbol(work->pipeline, function);
    if (id == NONE)
        return;
    struct symbol *symbol = &work->symbols[id];
    symbol->exported |= symbol->module != NONE && symbol->module != module;
    symbol->module = module;
}

static void reach(struct pipeline_work *work, uint32_t function)
{
    uint32_t id = pipeline_symbol(work->pipeline, function);
    if (id == NONE || work->symbols[id].live)
        return;
    work->symbols[id].live = true;
    array_push(work->pending, id);
}

static void add_body(struct pipeline_work *work, uint32_t index)
{
    struct object_body *body = pipeline_body(work->pipeline, index);
    uint32_t id = pipeline_symbol(work->pipeline, body->function);
    mention(work, body->function, body->module);
    for (uint32_t i = body->uses.first; i < span_end(body->uses); i++)
        if (!work_use(work, i)->profiled)
            mention(work, work_use(work, i)->function, body->module);
    /* A copy of a library's function defines no symbol, but it can be imported. */
    if (id == NONE && work->symbols[body->function].copies == NONE)
        work->symbols[body->function].copies = index;
    if (id == NONE || body->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
        return;
    body->next = work->symbols[id].copies;
    work->symbols[id].copies = work->pipeline->functions[id].body = index;
}

static bool stays_if_unused(const struct pipeline_work *work, uint32_t symbol)
{
    return work->symbols[symbol].copies != NONE &&
           !link_drops_unused(work_build(work)->link,
                              &work->graph->program->modules[graph_facts(work->graph, symbol)->module]);
}

void resolve_symbols(struct pipeline_work *work, uint32_t first, bool lto)
{
    const struct graph *graph = work->graph;
    const struct pipeline *pipeline = work->pipeline;
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        work->symbols[f] = (struct symbol){.copies = NONE, .module = NONE};
    for (uint32_t i = pipeline->bodies->len; i-- > first;)
        add_body(work, i);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        if (graph->functions[f].exported && pipeline_symbol(pipeline, f) != NONE)
            work->symbols[pipeline_symbol(pipeline, f)].exported = true;
        if (graph->functions[f].exported || (!lto && stays_if_unused(work, f)))
            reach(work, f);
    }
    /* LTO keeps what any copy needs. The linker has only the one that prevails. */
    while (work->pending->len) {
        uint32_t copy = work->symbols[array_pop(work->pending)].copies;
        for (; copy != NONE; copy = lto ? pipeline_body(pipeline, copy)->next : NONE)
            for (uint32_t i = pipeline_body(pipeline, copy)->uses.first;
                 i < span_end(pipeline_body(pipeline, copy)->uses); i++)
                reach(work, work_use(work, i)->function);
    }
}

struct span bodies_of_module(const struct pipeline_work *work, uint32_t first, uint32_t module)
{
    const struct pipeline *pipeline = work->pipeline;
    uint32_t end = first;
    while (end < pipeline->bodies->len && pipeline_body(pipeline, end)->module == module &&
           pipeline_body(pipeline, end)->step == AT_COMPILE)
        end++;
    return (struct span){first, end - first};
}

bool body_is_live(const struct pipeline_work *work, const struct object_body *body)
{
    uint32_t symbol = pipeline_symbol(work->pipeline, body->function);
    /* A library's function has no symbol here, and its copy lasts as long as anything calls it. */
    return symbol == NONE || work->symbols[symbol].live;
}
