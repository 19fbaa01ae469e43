/*
 * Finds each variant's inline cost. LLVM's inliner is run on the wrappers with a threshold that no call
 * meets, and its remark on each refusal gives the cost. That is done twice: on the bodies as they are
 * written, and after they are simplified.
 */
#include "callgraph/program/remarks.h"
#include "importer/earlier.h"
#include "importer/isolate.h"
#include "importer/search.h"
#include "importer/source/ir.h"

#include <string.h>

/*
 * Simplifying may replace one global with another, so a shape's constants are read back from the variables
 * that pin them.
 */
static void follow_pins(const struct search *search, struct shape *shape)
{
    for (uint32_t i = 0; i < shape->argument_count; i++) {
        LLVMValueRef pin = g_hash_table_lookup(search->pins, shape->arguments[i].constant);
        if (pin)
            shape->arguments[i].constant = LLVMGetInitializer(pin);
    }
}

static void read_remark(void *data, const char *text)
{
    struct search *search = data;
    struct refusal refusal;
    if (!refusal_parse(text, &refusal) || !g_str_has_prefix(refusal.caller, WRAPPER_PREFIX))
        return;
    struct job *job = job_at(search, (uint32_t)strtoul(refusal.caller + strlen(WRAPPER_PREFIX), NULL, 10));
    if (refusal.cause) {
        job->cause = program_text(search->unit->program, refusal.cause);
        return;
    }
    job->priced = true;
    job->cost = refusal.cost;
    /* A callee without branches gets half the threshold as a bonus; vector code gets 75% or 150% more. */
    long bonus = ((long)refusal.threshold * 100 / PRICING_THRESHOLD) - 100;
    job->single_block = bonus % 75 != 0;
    job->vector_bonus = (uint32_t)MAX(bonus - (job->single_block ? 50 : 0), 0);
}

/* Gives each job its price, on the bodies as they are now. */
static bool price_all(struct search *search, bool hinted)
{
    bool ok = true;
    search->unit->on_remark = read_remark;
    search->unit->remark_data = search;
    for (struct span batch = {0, 0}; ok && batch.first < search->jobs->len; batch.first += batch.count) {
        build_batch(search, &batch);
        for (uint32_t i = batch.first; i < span_end(batch); i++) {
            job_at(search, i)->priced = false;
            if (hinted) /* An inline hint would lift the threshold. */
                ir_set_attribute(job_at(search, i)->call, IR_FUNCTION_ATTRIBUTES, "function-inline-threshold",
                                 G_STRINGIFY(PRICING_THRESHOLD));
        }
        ok = unit_run_passes(search->unit, search->unit->ir, "cgscc(inline)");
        for (uint32_t i = batch.first; i < span_end(batch); i++)
            LLVMDeleteFunction(job_at(search, i)->wrapper);
    }
    search->unit->on_remark = NULL;
    return ok;
}

static struct variant *variant_of(const struct search *search, const struct job *job)
{
    return &function_at(search, job->shape->callee)->variants[job->variant];
}

static bool price_as_written(struct search *search)
{
    if (!price_all(search, true))
        return false;
    for (guint i = 0; i < search->jobs->len; i++) {
        const struct job *job = job_at(search, i);
        struct variant *variant = variant_of(search, job);
        if (job->priced)
            variant->cost = variant->simplified_cost = job->cost;
        else if (variant->verdict == VERDICT_BY_COST)
            variant->verdict = VERDICT_NEVER;
        variant->simplified_verdict = variant->verdict;
        variant->cause = job->cause;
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
    if (!unit_run_passes(search->unit, search->unit->ir,
                         search->unit->level == OPT_O3 ? "thinlto-pre-link<O3>" : "thinlto-pre-link<O2>"))
        return false;
    FOR_EACH_BODY (f, search->unit) {
        if (ir_attribute(unit_body(search->unit, f), IR_FUNCTION_ATTRIBUTES, "noreturn"))
            function_at(search, f)->flags |= FUNCTION_NORETURN;
        function_at(search, f)->simplified_size = ir_function_size(unit_body(search->unit, f));
        function_at(search, f)->simplified_stack_bytes = ir_stack_bytes(unit_body(search->unit, f));
    }
    isolate_hold_calls(search->unit);
    for (guint i = 0; i < search->jobs->len; i++)
        follow_pins(search, job_at(search, i)->shape);
    if (!price_all(search, false))
        return false;
    for (guint i = 0; i < search->jobs->len; i++) {
        const struct job *job = job_at(search, i);
        struct variant *variant = variant_of(search, job);
        if (job->priced) {
            variant->simplified_cost = job->cost;
            variant->single_block = job->single_block;
            variant->vector_bonus = job->vector_bonus;
        }
        if (variant->verdict != VERDICT_ALWAYS)
            variant->simplified_verdict = job->priced ? VERDICT_BY_COST : VERDICT_NEVER;
        variant->cause = variant->cause ? variant->cause : job->cause;
    }
    return true;
}

/*
 * Maps each body to the constants that its wrappers pass to it, since its price depends on what those point
 * to.
 */
static GHashTable *uses_of_wrappers(const struct search *search)
{
    GHashTable *uses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH_BODY (f, search->unit)
        g_hash_table_insert(uses, unit_body(search->unit, f), g_ptr_array_new());
    for (guint i = 0; i < search->jobs->len; i++) {
        const struct shape *shape = job_at(search, i)->shape;
        GPtrArray *values = g_hash_table_lookup(uses, unit_body(search->unit, shape->callee));
        for (uint32_t a = 0; a < shape->argument_count; a++)
            if (shape->arguments[a].constant)
                g_ptr_array_add(values, shape->arguments[a].constant);
    }
    return uses;
}

static bool take_earlier_prices(struct search *search, const struct earlier *earlier)
{
    g_autoptr(Matches) matches = matches_new(search->unit, earlier);
    g_autoptr(GHashTable) uses = uses_of_wrappers(search);
    if (!unit_drop_needless_bodies(search->unit, matches->whole, uses))
        return false;
    matches_take_prices(matches, search->unit);
    guint kept = 0;
    for (guint i = 0; i < search->jobs->len; i++)
        if (unit_body(search->unit, job_at(search, i)->shape->callee))
            *job_at(search, kept++) = *job_at(search, i);
    array_resize(search->jobs, kept);
    return true;
}

bool price_variants(struct search *search, const struct earlier *earlier)
{
    bool ok = (!earlier->program || take_earlier_prices(search, earlier)) &&
              unit_find_frequencies(search->unit) && price_as_written(search) && price_simplified(search);
    if (ok)
        unit_separate_trivial_calls(search->unit);
    return ok;
}
