/*
 * Which bodies ThinLTO copies into each module (computeImportForFunction, LLVM 19). A callee comes if it has
 * no more instructions than a limit, which is scaled by the hotness of the call and shrinks with each step
 * that is not hot.
 */
#include "inliner/pipeline/parts.h"
#include "inliner/step_options.h"

#define CRITICAL_MULTIPLIER 100.0
#define LIMIT_DECAY 0.7

struct candidate_body {
    uint32_t body;
    double limit; /* for its own calls, before their hotness scales it */
};
DEFINE_ARRAY(CandidateBodyArray, struct candidate_body);

/* What one module has made of a callee so far. */
struct attempt {
    uint32_t module;
    uint32_t import; /* its place among the module's imports, or NONE */
    double limit;    /* the highest that it was tried with; infinite for the module's own */
};

struct importer {
    struct pipeline_work *work;
    uint32_t module;
    struct attempt *attempts; /* for each function */
    CandidateBodyArray *candidates;
    ThinImportArray *imports;
    struct rules rules; /* of the module's link */
};

static double multiplier_of(const struct rules *rules, enum use_kind kind)
{
    if (kind == USE_HOT)
        return rules->values[P_IMPORT_HOT_MULTIPLIER];
    if (kind == USE_CRITICAL)
        return CRITICAL_MULTIPLIER;
    return kind == USE_COLD ? 0 : 1;
}

static bool in_reach(const struct importer *importer, const struct object_body *body)
{
    const struct program *program = importer->work->graph->program;
    const struct module *to = &program->modules[importer->module], *from = &program->modules[body->module];
    return to->binary == from->binary &&
           (!work_build(importer->work)->within_crates || modules_share_crate(to, from));
}

/* The first copy that qualifies, or NONE. */
static uint32_t select_body(const struct importer *importer, uint32_t function, double limit)
{
    const struct pipeline_work *work = importer->work;
    uint32_t symbol = pipeline_symbol(work->pipeline, function),
             flags = graph_facts(work->graph, function)->flags;
    if ((symbol != NONE && !work->symbols[symbol].live) ||
        flags & (FUNCTION_NOINLINE | FUNCTION_UNIMPORTABLE | FUNCTION_VARIABLE))
        return NONE;
    for (uint32_t copy = work->symbols[symbol == NONE ? function : symbol].copies; copy != NONE;
         copy = pipeline_body(work->pipeline, copy)->next) {
        const struct object_body *body = pipeline_body(work->pipeline, copy);
        if (body->function == function && in_reach(importer, body) &&
            ((double)MAX(body->size, 1) <= limit || flags & FUNCTION_ALWAYS_INLINE))
            return copy;
    }
    return NONE;
}

static void try_callee(struct importer *importer, const struct use *use, double caller_limit)
{
    struct attempt *attempt = &importer->attempts[use->function];
    double limit = caller_limit * multiplier_of(&importer->rules, use->kind);
    if (attempt->module != importer->module)
        *attempt = (struct attempt){importer->module, NONE, -1};
    struct thin_import *known = attempt->import == NONE ? NULL : &importer->imports->at[attempt->import];
    if (known && (double)pipeline_body(importer->work->pipeline, known->body)->size <= limit)
        known->aliased &= use->aliased;
    if (limit <= attempt->limit)
        return;
    attempt->limit = limit;
    uint32_t body = known ? known->body : select_body(importer, use->function, limit);
    if (body == NONE)
        return;
    if (!known) {
        attempt->import = importer->imports->len;
        array_push(importer->imports, (struct thin_import){body, use->aliased});
    }
    array_push(importer->candidates,
               (struct candidate_body){body, use->kind == USE_HOT ? caller_limit
                                                                  : floor(caller_limit * LIMIT_DECAY)});
}

static void try_callees(struct importer *importer, struct candidate_body candidate)
{
    struct span uses = pipeline_body(importer->work->pipeline, candidate.body)->uses;
    for (uint32_t i = uses.first; i < span_end(uses); i++)
        if (work_use(importer->work, i)->kind != USE_ADDRESS)
            try_callee(importer, work_use(importer->work, i), candidate.limit);
}

static void export_function(struct pipeline_work *work, uint32_t function)
{
    uint32_t symbol = pipeline_symbol(work->pipeline, function);
    if (symbol != NONE)
        work->symbols[symbol].exported = true;
}

/* An imported body needs all that it uses to be visible, statics too. */
static void export_body(struct pipeline_work *work, const struct object_body *body)
{
    export_function(work, body->function);
    for (uint32_t i = body->uses.first; i < span_end(body->uses); i++)
        export_function(work, work_use(work, i)->function);
}

static int by_body(const void *a, const void *b)
{
    return COMPARE(((const struct thin_import *)a)->body, ((const struct thin_import *)b)->body);
}

static void import_for(struct importer *importer, struct span bodies)
{
    struct pipeline_work *work = importer->work;
    for (uint32_t i = bodies.first; i < span_end(bodies); i++)
        importer->attempts[pipeline_body(work->pipeline, i)->function] =
            (struct attempt){importer->module, NONE, INFINITY};
    for (uint32_t i = bodies.first; i < span_end(bodies); i++)
        if (body_is_live(work, pipeline_body(work->pipeline, i)))
            try_callees(importer, (struct candidate_body){i, importer->rules.values[P_IMPORT_LIMIT]});
    while (importer->candidates->len)
        try_callees(importer, array_pop(importer->candidates));
    array_sort(importer->imports, by_body);
    for (guint i = 0; i < importer->imports->len; i++)
        export_body(work, pipeline_body(work->pipeline, importer->imports->at[i].body));
}

/* A summary has one edge for each callee, as hot as the hottest of the calls to it. */
static void merge_hotness(struct pipeline_work *work)
{
    g_autofree uint8_t *hottest = g_new0(uint8_t, work->graph->program->function_count + 1);
    for (guint b = 0; b < work->pipeline->bodies->len; b++) {
        struct span span = pipeline_body(work->pipeline, b)->uses;
        struct use *uses = work->uses->at + span.first;
        for (uint32_t i = 0; i < span.count; i++)
            hottest[uses[i].function] = MAX(hottest[uses[i].function], uses[i].kind);
        for (uint32_t i = 0; i < span.count; i++)
            uses[i].kind = uses[i].kind == USE_ADDRESS ? USE_ADDRESS : hottest[uses[i].function];
        for (uint32_t i = 0; i < span.count; i++)
            hottest[uses[i].function] = USE_ADDRESS;
    }
}

GPtrArray *find_imports(struct pipeline_work *work)
{
    merge_hotness(work);
    const struct program *program = work->graph->program;
    g_autofree struct attempt *attempts = g_new0(struct attempt, program->function_count + 1);
    g_autoptr(CandidateBodyArray) candidates = array_new(CandidateBodyArray);
    for (uint32_t f = 0; f < program->function_count; f++)
        attempts[f].module = NONE;
    GPtrArray *all = g_ptr_array_new_with_free_func(array_unref);
    struct span bodies = {0, 0};
    for (uint32_t m = 0; m < program->module_count; m++) {
        g_ptr_array_add(all, array_new(ThinImportArray));
        bodies = bodies_of_module(work, span_end(bodies), m);
        const struct rules rules = step_rules(work->request.rules, &program->modules[m], true);
        import_for(&(struct importer){work, m, attempts, candidates, all->pdata[m], rules}, bodies);
    }
    return all;
}
