/*
 * Finds the variants of each function. Every shape of call gets a wrapper. LLVM's inliner, held to a
 * threshold that nothing meets, says in a remark what the call costs. The always-inliner then inlines
 * it, which shows the growth and the calls that are left. Those have shapes of their own, in which
 * constants have travelled one level down, so the search goes on until no shape is new.
 */
#include "importer/feeds.h"
#include "importer/isolate.h"
#include "importer/shape.h"
#include "importer/source/ir.h"

#include <string.h>

#define WRAPPER_PREFIX "inlinesim.wrapper."

enum {
    BATCH_INSTRUCTIONS = 500000, /* of callees whose wrappers exist at one time */
    /* Shapes below the first level can multiply without end, so a function gets a share of them. */
    SHARE_INSTRUCTIONS = 40000,
    SHARE_LEAST = 8,
    SHARE_MOST = 400,
};

struct job {
    struct shape *shape;
    uint32_t variant;
    LLVMValueRef wrapper, call;
    uint32_t wrapper_size;
    bool priced, straight;
    int32_t cost;
};

struct search {
    struct unit *unit;
    GHashTable *variants; /* shape to variant, plus one */
    GHashTable *callers;  /* attributes to the first function that has them */
    GHashTable *pins;     /* constant to a variable that holds it */
    GArray *jobs;
    struct feeds *feeds;
    uint32_t *deep_shapes; /* for each function of the module */
};

static struct job *job_at(const struct search *search, uint32_t index)
{
    return &g_array_index(search->jobs, struct job, index);
}

static struct function *function_at(const struct search *search, uint32_t id)
{
    return &search->unit->program->functions[id];
}

static LLVMValueRef caller_like(struct search *search, LLVMValueRef function)
{
    g_autoptr(GBytes) key = shape_caller_key(function);
    if (!g_hash_table_contains(search->callers, key))
        g_hash_table_insert(search->callers, g_bytes_ref(key), function);
    return g_hash_table_lookup(search->callers, key);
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

/* Simplifying may replace a global by another. */
static void follow_pins(const struct search *search, struct shape *shape)
{
    for (uint32_t i = 0; i < shape->argument_count; i++) {
        LLVMValueRef pin = g_hash_table_lookup(search->pins, shape->arguments[i].constant);
        if (pin)
            shape->arguments[i].constant = LLVMGetInitializer(pin);
    }
}

static bool take_share(struct search *search, uint32_t callee)
{
    uint32_t share = CLAMP(SHARE_INSTRUCTIONS / function_at(search, callee)->size, SHARE_LEAST, SHARE_MOST);
    return search->deep_shapes[callee - search->unit->first]++ < share;
}

/* Takes the shape. A new one is queued, unless there is a `fallback` and the callee has had its share. */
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
    if (fallback != NONE && !take_share(search, shape->callee))
        return fallback;

    struct job job = {.shape = shape, .variant = callee->variant_count++};
    callee->variants = g_renew(struct variant, callee->variants, callee->variant_count);
    callee->variants[job.variant] = variant_estimate(callee);
    g_hash_table_insert(search->variants, g_bytes_ref(key), GUINT_TO_POINTER(job.variant + 1));
    if (shape->forced == VERDICT_NEVER)
        callee->variants[job.variant].verdict = VERDICT_NEVER;
    if (callee->variants[job.variant].verdict != VERDICT_NEVER) {
        pin_constants(search, shape);
        g_array_append_val(search->jobs, job);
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
    if (step->callee == NONE || !function_defined(function_at(search, step->callee)))
        return;
    struct shape *shape = shape_of_call(call, step->callee, holder.caller);
    shape->forced = isolate_tag(call).forced;
    feeds_note_call(search->feeds, holder.function, holder.variant, call, shape);
    step->variant = variant_for(search, shape, fallback);
}

static void queue_unknown_calls(struct search *search, uint32_t id, bool exceptions)
{
    LLVMValueRef caller = caller_like(search, unit_value(search->unit, id));
    variant_for(search, shape_unknown(search->unit, id, caller, false), NONE);
    if (exceptions)
        function_at(search, id)->invoked =
            variant_for(search, shape_unknown(search->unit, id, caller, true), NONE);
}

static void queue_own_calls(struct search *search, uint32_t id)
{
    LLVMValueRef function = unit_value(search->unit, id), caller = caller_like(search, function);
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
    FOR_EACH_FUNCTION (function, unit->ir)
        exceptions |= LLVMHasPersonalityFn(function);
    for (uint32_t f = unit->first; f < unit->program->function_count; f++)
        if (function_defined(function_at(search, f)))
            queue_unknown_calls(search, f, exceptions);
    for (uint32_t f = unit->first; f < unit->program->function_count; f++)
        if (function_defined(function_at(search, f)))
            queue_own_calls(search, f);
}

/* "'f' not inlined into 'inlinesim.wrapper.7' because too costly to inline (cost=95, threshold=-150000)" */
static void read_remark(void *data, const char *text)
{
    static const char into[] = "' not inlined into '" WRAPPER_PREFIX,
                      cost[] = "(cost=", threshold[] = ", threshold=";
    const char *name = strstr(text, into), *figures = name ? strstr(name, cost) : NULL;
    const char *limit = figures ? strstr(figures, threshold) : NULL;
    if (!limit)
        return;
    struct job *job = job_at(data, (uint32_t)strtoul(name + strlen(into), NULL, 10));
    job->priced = true;
    job->cost = (int32_t)strtol(figures + strlen(cost), NULL, 10);
    /* A callee without branches gets half the threshold as a bonus; vector code gets 75% or 150% more. */
    long percent = strtol(limit + strlen(threshold), NULL, 10) * 100 / PRICING_THRESHOLD;
    job->straight = percent == 150 || percent == 225 || percent == 300;
}

/* Builds wrappers for the jobs from `first` on, as many as make a batch, and prices them. */
static bool price_batch(struct search *search, struct span *batch, bool hinted)
{
    uint64_t instructions = 0;
    for (batch->count = 0; span_end(*batch) < search->jobs->len && instructions < BATCH_INSTRUCTIONS;
         batch->count++) {
        struct job *job = job_at(search, span_end(*batch));
        g_autofree char *name = g_strdup_printf(WRAPPER_PREFIX "%u", span_end(*batch));
        job->call = shape_build_wrapper(search->unit, job->shape, name);
        job->wrapper = LLVMGetBasicBlockParent(LLVMGetInstructionParent(job->call));
        job->wrapper_size = ir_function_size(job->wrapper);
        job->priced = false;
        if (hinted) /* An inline hint would lift the threshold. */
            ir_set_attribute(job->call, IR_FUNCTION_ATTRIBUTES, "function-inline-threshold",
                             G_STRINGIFY(PRICING_THRESHOLD));
        instructions += function_at(search, job->shape->callee)->size + job->wrapper_size;
    }
    search->unit->on_remark = read_remark;
    search->unit->remark_data = search;
    bool ok = unit_run_passes(search->unit, search->unit->ir, "cgscc(inline)");
    search->unit->on_remark = NULL;
    return ok;
}

static bool same_steps(const struct function *function, const GArray *steps)
{
    for (guint i = 0; i < steps->len && steps->len == function->call_count; i++) {
        const struct step *a = &g_array_index(steps, struct step, i), *b = &function->body[i];
        if (a->call != b->call || a->callee != b->callee || a->variant != b->variant ||
            a->block != b->block || a->invoke != b->invoke || a->dead_end != b->dead_end)
            return false;
    }
    return steps->len == function->call_count;
}

/* Reads the calls that inlining left in a wrapper. False if LLVM did not inline it. */
static bool read_steps(struct search *search, const struct job *job, GArray *steps, uint32_t *exit_block)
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
            step.callee = ir_callee(call) ? unit_find(search->unit, ir_callee(call)) : NONE;
            const struct step *original = &callee->body[step.call];
            resolve_step(search, &step, call,
                         (struct holder){job->shape->callee, job->variant, job->shape->caller},
                         step.callee == original->callee ? original->variant : 0);
            g_array_append_val(steps, step);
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
static void finish_job(struct search *search, struct job job)
{
    struct function *callee = function_at(search, job.shape->callee);
    g_autoptr(GArray) steps = ARRAY_OF(struct step);
    uint32_t exit_block = 0;
    bool inlined = read_steps(search, &job, steps, &exit_block);
    struct variant *variant = &callee->variants[job.variant];
    if (variant->verdict == VERDICT_ALWAYS || job.shape->forced == VERDICT_ALWAYS)
        variant->verdict =
            inlined && !calls_itself(callee, job.shape->callee) ? VERDICT_ALWAYS : VERDICT_NEVER;
    else if (!job.priced)
        variant->verdict = VERDICT_NEVER;
    if (job.priced)
        variant->cost = variant->late_cost = job.cost;
    if (!inlined)
        return;
    variant->growth = (int32_t)ir_function_size(job.wrapper) - (int32_t)job.wrapper_size;
    variant->exit_block = exit_block;
    variant->whole = same_steps(callee, steps);
    if (!variant->whole) {
        variant->step_count = steps->len;
        variant->steps = g_array_steal(steps, NULL);
    }
}

static bool inline_all(struct search *search)
{
    for (struct span batch = {0, 0}; batch.first < search->jobs->len; batch.first += batch.count) {
        if (!price_batch(search, &batch, true))
            return false;
        for (uint32_t i = batch.first; i < span_end(batch); i++)
            ir_set_attribute(job_at(search, i)->call, IR_FUNCTION_ATTRIBUTES, "alwaysinline", NULL);
        if (!unit_run_passes(search->unit, search->unit->ir, "always-inline"))
            return false;
        for (uint32_t i = batch.first; i < span_end(batch); i++) {
            finish_job(search, *job_at(search, i));
            LLVMDeleteFunction(job_at(search, i)->wrapper);
        }
        if (span_end(batch) == search->jobs->len)
            feeds_resolve(search->feeds, variant_for, search);
    }
    return true;
}

/*
 * The bottom-up inliner meets each callee after its cheap calls have been inlined and the result has been
 * simplified, which in C++ removes most of it. So that is done here too, and the shapes are priced again.
 */
static bool price_simplified(struct search *search)
{
    isolate_release_cheap_calls(search->unit);
    if (!unit_run_passes(search->unit, search->unit->ir, "thinlto-pre-link<O2>"))
        return false;
    isolate_hold_calls(search->unit);
    for (guint i = 0; i < search->jobs->len; i++)
        follow_pins(search, job_at(search, i)->shape);
    for (struct span batch = {0, 0}; batch.first < search->jobs->len; batch.first += batch.count) {
        if (!price_batch(search, &batch, false))
            return false;
        for (uint32_t i = batch.first; i < span_end(batch); i++) {
            const struct job *job = job_at(search, i);
            struct variant *variant = &function_at(search, job->shape->callee)->variants[job->variant];
            if (job->priced) {
                variant->late_cost = job->cost;
                variant->straight = job->straight;
            }
            LLVMDeleteFunction(job->wrapper);
        }
    }
    return true;
}

bool unit_find_variants(struct unit *unit)
{
    GDestroyNotify free_key = (GDestroyNotify)g_bytes_unref;
    g_autoptr(GHashTable) variants = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_key, NULL);
    g_autoptr(GHashTable) callers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_key, NULL);
    g_autoptr(GHashTable) pins = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) jobs = ARRAY_OF(struct job);
    g_autofree uint32_t *deep_shapes = g_new0(uint32_t, unit->values->len);
    struct search search = {unit, variants, callers, pins, jobs, feeds_new(unit->program), deep_shapes};
    isolate(unit);
    queue_first_level(&search);
    bool ok = unit_find_rare_calls(unit) && inline_all(&search) && price_simplified(&search);
    if (ok)
        unit_separate_folded_calls(unit);
    feeds_free(search.feeds);
    return ok;
}
