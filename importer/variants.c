/*
 * Finds the variants of each function. Every shape of call gets a wrapper. The always-inliner inlines it,
 * which shows the growth and the calls that are left. Those have shapes of their own, in which constants have
 * travelled one level down, so the search goes on until no shape is new.
 */
#include "importer/isolate.h"
#include "importer/search.h"
#include "importer/source/ir.h"

/*
 * Each run of the always-inliner reads every function, except those with this attribute. A recursion on a
 * constant takes hundreds of runs, so to save time, every body has the attribute unless the current batch
 * needs it.
 */
#define SKIP_ATTRIBUTE "presplitcoroutine"

enum {
    LEAST_BATCH = 500000,
    /*
     * Shapes below the first level can multiply without end, so each function has a quota of them, which is
     * smaller if it is large.
     */
    QUOTA_INSTRUCTIONS = 40000,
    QUOTA_LEAST = 8,
    QUOTA_MOST = 400,
};

static LLVMValueRef caller_like(struct search *search, uint32_t id)
{
    char *set = (char *)function_at(search, id)->attribute_set;
    if (!g_hash_table_contains(search->callers, set))
        g_hash_table_insert(search->callers, set,
                            shape_add_caller(search->unit, unit_body(search->unit, id)));
    return g_hash_table_lookup(search->callers, set);
}

/* The owner of the body that a call goes to, or NONE. */
static uint32_t body_of(const struct search *search, uint32_t callee)
{
    uint32_t owner = callee == NONE ? NONE : function_at(search, callee)->owner;
    return owner != NONE && unit_body(search->unit, owner) ? owner : NONE;
}

/* A declaration in one module need not have the type of the definition in another. */
static bool has_callees_type(const struct search *search, LLVMValueRef call, uint32_t callee)
{
    return LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(unit_body(search->unit, callee));
}

/* LLVM deletes unused globals and expressions, and a shape must outlive the call it was taken from. */
static void pin_constants(struct search *search, const struct shape *shape)
{
    for (uint32_t i = 0; i < shape->argument_count; i++) {
        LLVMValueRef value = shape->arguments[i].constant;
        if (!value || LLVMIsAConstantInt(value) || g_hash_table_contains(search->pins, value))
            continue;
        LLVMValueRef pin = LLVMAddGlobal(search->unit->ir, LLVMTypeOf(value), "inlinesim.pin");
        LLVMSetInitializer(pin, value);
        g_hash_table_insert(search->pins, value, pin);
    }
}

static bool use_quota(struct search *search, uint32_t callee)
{
    uint32_t quota = CLAMP(QUOTA_INSTRUCTIONS / function_at(search, callee)->size, QUOTA_LEAST, QUOTA_MOST);
    return search->deep_shapes[callee]++ < quota;
}

/*
 * Gives the variant for a shape, which it takes over. A new shape gets a new variant and a job, unless there
 * is a `fallback` and the callee has used up its quota.
 */
static uint32_t variant_for(void *data, struct shape *shape, uint32_t fallback)
{
    struct search *search = data;
    g_autoptr(GBytes) key = g_bytes_new_take(shape, shape_size(shape));
    struct function *callee = function_at(search, shape->callee);
    if (callee->variant_count && callee->flags & FUNCTION_NOINLINE)
        return 0;
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(search->variants, key));
    if (known)
        return known - 1;
    if (fallback != NONE && !use_quota(search, shape->callee))
        return fallback;

    struct job job = {.shape = shape, .variant = callee->variant_count++};
    callee->variants = g_renew(struct variant, callee->variants, callee->variant_count);
    callee->variants[job.variant] = variant_estimate(callee);
    g_hash_table_insert(search->variants, g_bytes_ref(key), GUINT_TO_POINTER(job.variant + 1));
    struct variant *variant = &callee->variants[job.variant];
    if (shape->forced == VERDICT_NEVER) {
        variant->verdict = variant->simplified_verdict = VERDICT_NEVER;
        variant->cause = "noinline call site attribute, or a call of another type";
    }
    if (variant->verdict != VERDICT_NEVER) {
        pin_constants(search, shape);
        array_push(search->jobs, job);
    }
    return job.variant;
}

/* A body that holds calls: a function's own, or the copy in the wrapper of one of its variants. */
struct holder {
    uint32_t function, variant;
    LLVMValueRef caller;
};

static void resolve_step(struct search *search, struct step *step, LLVMValueRef call, struct holder holder,
                         uint32_t fallback)
{
    step->variant = NONE;
    uint32_t callee = body_of(search, step->callee);
    if (callee == NONE)
        return;
    if (!has_callees_type(search, call, callee)) {
        struct shape *shape = shape_unknown(search->unit, callee, holder.caller, false);
        shape->forced = VERDICT_NEVER;
        step->variant = variant_for(search, shape, NONE);
        return;
    }
    struct shape *shape = shape_of_call(call, callee, holder.caller);
    shape->forced = isolate_tag(call).forced;
    feeds_note_call(search->feeds, holder.function, holder.variant, call, shape);
    step->variant = variant_for(search, shape, fallback);
}

static void queue_unknown_calls(struct search *search, uint32_t id, bool exceptions)
{
    LLVMValueRef caller = caller_like(search, id);
    variant_for(search, shape_unknown(search->unit, id, caller, false), NONE);
    if (exceptions)
        function_at(search, id)->invoked =
            variant_for(search, shape_unknown(search->unit, id, caller, true), NONE);
}

static void queue_own_calls(struct search *search, uint32_t id)
{
    LLVMValueRef function = unit_body(search->unit, id), caller = caller_like(search, id);
    struct step *step = function_at(search, id)->body;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (ir_is_call(call))
                resolve_step(search, step++, call, (struct holder){id, NONE, caller}, NONE);
}

static void queue_first_level(struct search *search)
{
    struct unit *unit = search->unit;
    bool exceptions = false;
    search->batch_instructions = 0;
    FOR_EACH_BODY (f, unit) {
        exceptions |= LLVMHasPersonalityFn(unit_body(unit, f));
        search->batch_instructions += function_at(search, f)->size;
    }
    search->batch_instructions = MAX(search->batch_instructions, LEAST_BATCH);
    FOR_EACH_BODY (f, unit)
        queue_unknown_calls(search, f, exceptions);
    FOR_EACH_BODY (f, unit)
        queue_own_calls(search, f);
}

static void unskip(struct search *search, LLVMValueRef function)
{
    if (g_hash_table_remove(search->skipped, function)) {
        ir_remove_attribute(function, SKIP_ATTRIBUTE);
        g_ptr_array_add(search->unskipped, function);
    }
}

static void skip(struct search *search, LLVMValueRef function)
{
    if (ir_attribute(function, IR_FUNCTION_ATTRIBUTES, SKIP_ATTRIBUTE))
        return;
    ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, SKIP_ATTRIBUTE, NULL);
    g_hash_table_add(search->skipped, function);
}

void build_batch(struct search *search, struct span *batch)
{
    uint64_t instructions = 0;
    for (batch->count = 0; span_end(*batch) < search->jobs->len && instructions < search->batch_instructions;
         batch->count++) {
        struct job *job = job_at(search, span_end(*batch));
        g_autofree char *name = g_strdup_printf(WRAPPER_PREFIX "%u", span_end(*batch));
        unskip(search, unit_body(search->unit, job->shape->callee));
        job->call = shape_build_wrapper(search->unit, job->shape, name);
        job->wrapper = LLVMGetBasicBlockParent(LLVMGetInstructionParent(job->call));
        job->wrapper_size = ir_function_size(job->wrapper);
        instructions +=
            job->wrapper_size + (search->inlining ? function_at(search, job->shape->callee)->size : 0);
    }
}

static bool same_steps(const struct function *function, const StepArray *steps)
{
    for (guint i = 0; i < steps->len && steps->len == function->call_count; i++) {
        const struct step *a = &steps->at[i], *b = &function->body[i];
        if (a->call != b->call || a->callee != b->callee || a->variant != b->variant ||
            a->block != b->block || a->invoke != b->invoke || a->dead_end != b->dead_end)
            return false;
    }
    return steps->len == function->call_count;
}

/* Reads the calls that inlining left in a wrapper. False if LLVM did not inline it. */
static bool read_steps(struct search *search, const struct job *job, StepArray *steps, uint32_t *exit_block)
{
    const struct function *callee = function_at(search, job->shape->callee);
    uint32_t number = 0;
    FOR_EACH_BLOCK (block, job->wrapper) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (LLVMIsAReturnInst(call))
                *exit_block = number;
            if (LLVMIsAReturnInst(call) && LLVMGetNumOperands(call))
                feeds_note_result(search->feeds, job->shape->callee, job->variant, LLVMGetOperand(call, 0));
            if (!ir_is_call(call))
                continue;
            struct step step = {isolate_tag(call).call, NONE, NONE, number, LLVMIsAInvokeInst(call),
                                ir_dead_end(call)};
            if (step.call == NONE)
                return false;
            const struct step *original = &callee->body[step.call];
            bool resolved = original->callee == NONE && ir_callee(call);
            step.callee = resolved ? unit_find(search->unit, ir_name(ir_callee(call))) : original->callee;
            resolve_step(search, &step, call,
                         (struct holder){job->shape->callee, job->variant, job->shape->caller},
                         step.callee == original->callee ? original->variant : 0);
            array_push(steps, step);
        }
        number++;
    }
    return true;
}

static bool calls_itself(const struct function *function, uint32_t id)
{
    for (uint32_t i = 0; i < function->call_count; i++)
        if (function->body[i].callee == id)
            return true;
    return false;
}

/* The job is a copy, since reading its steps may queue more and move the rest. */
static void finish_job(struct search *search, uint32_t index)
{
    const struct job job = *job_at(search, index);
    struct function *callee = function_at(search, job.shape->callee);
    g_autoptr(StepArray) steps = array_new(StepArray);
    uint32_t exit_block = 0;
    bool inlined = read_steps(search, &job, steps, &exit_block);
    struct variant *variant = &callee->variants[job.variant];
    if (variant->verdict == VERDICT_ALWAYS || job.shape->forced == VERDICT_ALWAYS)
        variant->verdict =
            inlined && !calls_itself(callee, job.shape->callee) ? VERDICT_ALWAYS : VERDICT_NEVER;
    if (!inlined)
        return;
    variant->growth = (int32_t)ir_function_size(job.wrapper) - (int32_t)job.wrapper_size;
    variant->exit_block = exit_block;
    variant->whole = same_steps(callee, steps);
    if (!variant->whole) {
        variant->step_count = steps->len;
        variant->steps = g_memdup2(steps->at, steps->len * sizeof *steps->at);
    }
}

static bool inline_all(struct search *search)
{
    search->inlining = true;
    FOR_EACH_BODY (f, search->unit)
        skip(search, unit_body(search->unit, f));
    for (struct span batch = {0, 0}; batch.first < search->jobs->len; batch.first += batch.count) {
        build_batch(search, &batch);
        for (uint32_t i = batch.first; i < span_end(batch); i++)
            ir_set_attribute(job_at(search, i)->call, IR_FUNCTION_ATTRIBUTES, "alwaysinline", NULL);
        if (!unit_run_passes(search->unit, search->unit->ir, "always-inline"))
            return false;
        for (uint32_t i = batch.first; i < span_end(batch); i++) {
            finish_job(search, i);
            LLVMDeleteFunction(job_at(search, i)->wrapper);
        }
        while (search->unskipped->len)
            skip(search, g_ptr_array_steal_index(search->unskipped, search->unskipped->len - 1));
        if (span_end(batch) == search->jobs->len)
            feeds_resolve(search->feeds, variant_for, search);
    }
    FOR_EACH_BODY (f, search->unit)
        unskip(search, unit_body(search->unit, f));
    search->inlining = false;
    return true;
}

bool unit_find_variants(struct unit *unit, const struct earlier *earlier)
{
    GDestroyNotify free_key = (GDestroyNotify)g_bytes_unref;
    g_autoptr(GHashTable) variants = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_key, NULL);
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pins = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unskipped = g_ptr_array_new();
    g_autoptr(JobArray) jobs = array_new(JobArray);
    g_autofree uint32_t *deep_shapes = g_new0(uint32_t, unit->bodies->len);
    struct search search = {.unit = unit,
                            .variants = variants,
                            .callers = callers,
                            .pins = pins,
                            .jobs = jobs,
                            .skipped = skipped,
                            .unskipped = unskipped,
                            .feeds = feeds_new(unit->program),
                            .deep_shapes = deep_shapes};
    queue_first_level(&search);
    bool ok = inline_all(&search) && price_variants(&search, earlier);
    feeds_free(search.feeds);
    return ok;
}
