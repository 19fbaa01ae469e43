/*
 * The second half of an LTO build. A module starts with copies of the compile step's trees: its own and its
 * imports under ThinLTO, and everyone's under full LTO. What no other module needs is made local. The sample
 * loader then runs again, now with bodies for calls that had none.
 */
#include "inliner/pipeline/parts.h"

static struct input copy_of(const struct pipeline_work *work, uint32_t index, enum linkage linkage)
{
    const struct object_body *body = pipeline_body(work->pipeline, index);
    struct input input = input_of(work, body->function, linkage);
    input.ir = body->ir;
    input.profiled = body->profiled;
    input.entry_count = body->entry_count;
    const struct plan *plan = work->request.loader ? NULL : work->request.plan;
    uint32_t planned = plan ? planned_tree(work, body->function) : NONE;
    if (plan && plan->functions[planned].profiled) {
        input.followed = work->planned[planned];
        input.followed_root = planned;
        input.followed_entry_count = plan->functions[planned].entry_count;
    }
    return input;
}

static void add_copy(const struct pipeline_work *work, uint32_t index, enum linkage linkage,
                     InputArray *inputs)
{
    struct input input = copy_of(work, index, linkage);
    array_push(inputs, input);
}

static enum linkage thin_linkage(const struct pipeline_work *work, uint32_t index)
{
    const struct object_body *body = pipeline_body(work->pipeline, index);
    uint32_t id = pipeline_symbol(work->pipeline, body->function);
    if (id == NONE || work->symbols[id].copies != index)
        return LINKAGE_AVAILABLE_EXTERNALLY;
    /* A crate cannot know which of its public functions a later one will call. */
    const struct function *facts = graph_facts(work->graph, id);
    bool offered = work_build(work)->within_crates && facts->linkage == LINKAGE_EXTERNAL &&
                   !(facts->flags & FUNCTION_HIDDEN);
    return work->symbols[id].exported || offered ? LINKAGE_EXTERNAL : LINKAGE_LOCAL;
}

/* The name that a module's calls have for a body that it does not define. */
static uint32_t alias_of(const struct graph *graph, uint32_t function)
{
    struct span entries = graph->program->modules[graph->program->functions[function].module].functions;
    for (uint32_t f = span_end(entries); f-- > entries.first;)
        if (graph->functions[f].body == function && function_is_alias(graph->program, f))
            return f;
    return NONE;
}

/* For each module. */
struct thin_link {
    struct span *bodies;
    GPtrArray *imports;
};

static void list_thin_inputs(const struct pipeline_work *work, const void *data, uint32_t module,
                             InputArray *inputs)
{
    const struct thin_link *link = data;
    const ThinImportArray *imports = link->imports->pdata[module];
    for (uint32_t i = link->bodies[module].first; i < span_end(link->bodies[module]); i++)
        if (body_is_live(work, pipeline_body(work->pipeline, i)))
            add_copy(work, i, thin_linkage(work, i), inputs);
    for (guint i = 0; i < imports->len; i++) {
        struct thin_import import = imports->at[i];
        struct input input = copy_of(work, import.body, LINKAGE_AVAILABLE_EXTERNALLY);
        input.alias = import.aliased ? alias_of(work->graph, input.function) : NONE;
        array_push(inputs, input);
    }
}

void link_thin(struct pipeline_work *work)
{
    g_autoptr(GPtrArray) imports = find_imports(work);
    g_autofree struct span *bodies = g_new(struct span, imports->len + 1);
    for (uint32_t m = 0; m < imports->len; m++)
        bodies[m] = bodies_of_module(work, m ? span_end(bodies[m - 1]) : 0, m);
    run_step(work, &(struct step_jobs){JOB_THIN_LINK, imports->len, list_thin_inputs,
                                       .data = &(struct thin_link){bodies, imports}});
}

static const char *binary_of(const struct pipeline_work *work, uint32_t body)
{
    return work->graph->program->modules[pipeline_body(work->pipeline, body)->module].binary;
}

/* For each symbol, whether code outside its own link needs it. To be freed. */
static bool *find_exported(const struct pipeline_work *work)
{
    const struct graph *graph = work->graph;
    bool *exported = g_new0(bool, graph->program->function_count + 1);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        if (graph->functions[f].exported && pipeline_symbol(work->pipeline, f) != NONE)
            exported[pipeline_symbol(work->pipeline, f)] = true;
    for (uint32_t i = 0; i < work->pipeline->bodies->len; i++) {
        struct span uses = pipeline_body(work->pipeline, i)->uses;
        for (uint32_t u = uses.first; u < span_end(uses); u++) {
            uint32_t id = pipeline_symbol(work->pipeline, work_use(work, u)->function);
            if (id != NONE && work->symbols[id].copies != NONE)
                exported[id] |= binary_of(work, work->symbols[id].copies) != binary_of(work, i);
        }
    }
    return exported;
}

struct full_link {
    const uint32_t *modules; /* the first of each binary */
    const bool *exported;
    uint32_t body_count; /* from the compile step */
};

/* An inline function that several binaries define counts as the first one's, and the rest may inline it. */
static void list_full_inputs(const struct pipeline_work *work, const void *data, uint32_t index,
                             InputArray *inputs)
{
    const struct full_link *link = data;
    const char *binary = work->graph->program->modules[link->modules[index]].binary;
    for (uint32_t i = 0; i < link->body_count; i++) {
        uint32_t id = pipeline_symbol(work->pipeline, pipeline_body(work->pipeline, i)->function);
        if (id == NONE || !work->symbols[id].live || work->symbols[id].copies == NONE ||
            binary_of(work, i) != binary)
            continue;
        if (work->symbols[id].copies == i)
            add_copy(work, i, link->exported[id] ? LINKAGE_EXTERNAL : LINKAGE_LOCAL, inputs);
        else if (binary_of(work, work->symbols[id].copies) != binary)
            add_copy(work, i, LINKAGE_AVAILABLE_EXTERNALLY, inputs);
    }
}

void link_full(struct pipeline_work *work)
{
    g_autofree bool *exported = find_exported(work);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(Uint32Array) firsts = array_new(Uint32Array);
    for (uint32_t i = 0; i < work->pipeline->bodies->len; i++)
        if (g_hash_table_add(seen, (char *)binary_of(work, i)))
            array_push(firsts, pipeline_body(work->pipeline, i)->module);
    const struct full_link link = {firsts->at, exported, work->pipeline->bodies->len};
    run_step(work, &(struct step_jobs){JOB_FULL_LINK, firsts->len, list_full_inputs, &link, link.modules});
}
