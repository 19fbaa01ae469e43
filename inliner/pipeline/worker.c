/* Runs one job: builds a module from its inputs, and runs the step's passes on it. */
#include "callgraph/containers/hash.h"
#include "inliner/pipeline/object.h"
#include "inliner/plan/levels.h"
#include "inliner/tree/rewrite.h"

struct worker *worker_new(const struct graph *graph)
{
    struct worker *worker = g_new0(struct worker, 1);
    worker->module = ir_module_new(store_new(graph, PLAN_BUILD));
    worker->cgscc = cgscc_new(worker->module);
    worker->inputs = array_new(InputArray);
    return worker;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    cgscc_free(worker->cgscc);
    ir_module_free(worker->module);
    array_unref(worker->inputs);
    array_unref(worker->compared[0]);
    array_unref(worker->compared[1]);
    array_unref(worker->changed_vetoes);
    g_free(worker);
}

/* An input's body as a module has it. A store keeps the latest of each function, for each step. */
struct copied_input {
    uint64_t key;
    struct sized_body body;
    uint32_t sites, instances;
};

static void copy_input(struct ir_module *module, const struct job *job, const struct input *input,
                       struct copied_input *copied)
{
    const struct plan_reach reach = {input->planned_here ? NONE : job->module, module->places,
                                     .promotes = job->kind != JOB_THIN_PRELINK};
    bool whole = job_links(job->kind) || !input->ir.tree;
    uint64_t key = HASH_OF((uintptr_t)input->ir.tree, (uintptr_t)input->ir.annotations,
                           whole ? 0 : reach.module, job->kind);
    if (copied->body.listing && copied->key == key)
        return;
    struct rewritten *copy = whole
                                 ? tree_copy_root(module->store, input->ir.tree, input->function)
                                 : tree_copy_planned(module->store, input->ir.tree, input->function, &reach);
    struct member member = {.function = input->function};
    ir_module_set_body(module, &member, rewritten_body(module->store, copy, input->ir),
                       rewritten_listing(module->store, copy));
    *copied = (struct copied_input){key, member.sized, copy->tree->site_count, copy->tree->instance_count};
}

static void add_body(struct ir_module *module, const struct job *job, const struct input *input)
{
    struct member *member = ir_member(module, input->function);
    struct copied_input once = {0}, *copied = &once;
    if (job->repeats) {
        struct copied_input(*latest)[2] =
            store_table(module->store, TABLE_INPUTS, module->graph->program->function_count, sizeof *latest);
        copied = &latest[input->function][job_links(job->kind)];
    }
    copy_input(module, job, input, copied);
    member->sized = copied->body;
    size_budget_add(&module->budget, copied->sites, copied->instances);
    member->profiled = input->profiled;
    member->entry_count = input->entry_count;
    member->frame_floor = input->frame_floor;
}

/* Every member comes before any body, since a policy's plan is followed only where the module has the callee.
 */
static void add_inputs(struct ir_module *module, const struct job *job)
{
    const struct input *first = job->inputs->at, *end = first + job->inputs->len;
    for (const struct input *input = first; input < end; input++) {
        struct member *added =
            input->other_name ? NULL : ir_module_add(module, input->function, input->linkage);
        struct member *member = ir_member(module, input->function);
        if (added)
            added->flags = flags_at_level(graph_facts(module->graph, input->function), input->level);
        if (member && input->other_name)
            member->linkage = (uint8_t)input->linkage;
        if (member && input->alias != NONE)
            member->alias = input->alias;
    }
    /* Of several inputs for one function, the first has made the member. */
    for (const struct input *input = first; input < end && !ir_module_overflowed(module); input++)
        if (!input->other_name && !ir_member(module, input->function)->body.tree &&
            graph_facts(module->graph, input->function)->variants)
            add_body(module, job, input);
}

static struct cgscc_options options_of(const struct job *job)
{
    const struct pipeline_request *request = job->request;
    bool links = job_links(job->kind);
    return (struct cgscc_options){
        .profile = request->plan,
        .record = request->detail == DETAIL_ALL,
        .caches = job->repeats && request->detail != DETAIL_ALL,
        .promotes = links || job->kind == JOB_COMPILE,
        /* PassBuilder turns deferral on with any PGOOptions, which a link has only with a profile. */
        .defers = job->kind != JOB_FULL_LINK && (request->plan || (request->profiling_flags && !links)),
    };
}

static void save_loaded(const struct ir_module *module, const struct object *object,
                        struct loaded_module *loaded)
{
    array_append(&loaded->members, module->members.at, module->members.len);
    loaded->budget = module->budget;
    loaded->link_inlined = object->link_inlined;
    loaded->link_promoted = object->link_promoted;
    loaded->validity = object->dependencies.validity;
}

static void restore_loaded(struct ir_module *module, struct object *object,
                           const struct loaded_module *loaded)
{
    for (const struct member *member = loaded->members.at; member < loaded->members.at + loaded->members.len;
         member++)
        *ir_module_add(module, member->function, member->linkage) = *member;
    module->budget = loaded->budget;
    object->loaded = true;
    object->link_inlined = loaded->link_inlined;
    object->link_promoted = loaded->link_promoted;
    object->dependencies.validity = loaded->validity;
}

/* Gives false if the module has overflowed. */
static bool load_module(struct ir_module *module, const struct job *job, struct object *object,
                        struct loaded_module *loaded)
{
    if (loaded && loaded->members.len) {
        restore_loaded(module, object, loaded);
        return true;
    }
    add_inputs(module, job);
    if (job_links(job->kind) && !ir_module_overflowed(module)) {
        ir_module_resolve_calls(module);
        if (job->request->plan)
            load_profile(module, job, object);
    }
    if (ir_module_overflowed(module))
        return false;
    if (loaded && object->loaded)
        save_loaded(module, object, loaded);
    return true;
}

struct object *worker_make(struct worker *worker, const struct job *job, struct loaded_module *loaded)
{
    struct ir_module *module = worker->module;
    struct object *object = g_new(struct object, 1);
    *object = (struct object){job->module, job->step, .detail = job->request->detail,
                              .dependencies = dependencies_start(&job->rules)};
    ir_module_start(module, job->module, job->step);
    module->store->omits_reasons = job->request->detail != DETAIL_ALL;
    module->rules = job->rules;
    module->vetoes = job->vetoes;
    module->veto_filter = job->veto_filter;
    module->dependencies = &object->dependencies;
    module->log = &object->log;
    if (load_module(module, job, object, loaded)) {
        const struct cgscc_totals totals = cgscc_run(worker->cgscc, options_of(job));
        object->cgscc_inlined = totals.inlined;
        object->visits_run = totals.visits_run;
    }
    if (!ir_module_overflowed(module))
        object_take(object, module, job);
    object->made = size_budget_spent(&module->budget);
    return object;
}
