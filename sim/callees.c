#include "sim/callees.h"

/* Only the proportions within a function matter. */
static double body_size(const struct plan *plan, uint32_t id)
{
    const struct function *function = plan_facts(plan, id);
    return MAX(function->bytes ? function->bytes : function->size * 4.0, 1);
}

static uint32_t kept_copy(const struct plan *plan, uint32_t function)
{
    uint32_t definition = plan->graph->functions[function].definition;
    return definition == NONE ? function : definition;
}

/* How much of its callee's own code a call brings in, and how much of what is inlined in the callee. */
struct copy {
    uint32_t caller, callee;
    double own, inlined;
};

static struct copy copy_at(const struct plan *plan, uint32_t index, uint32_t callee, bool exposed)
{
    const struct site *site = &plan->sites[index];
    bool known = !exposed && site->callee == callee && site->variant;
    double share = known ? site->variant->share / 100.0 : 1;
    return (struct copy){plan_root(plan, index), callee, known && plan_call(plan, index)->folded ? 0 : share,
                         share};
}

/* The policy's copies, each of one body, and then the clean-up's, which bring all that their callee holds. */
static GArray *copies_of(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    GArray *copies = ARRAY_OF(struct copy);
    for (uint32_t i = plan->graph->program->function_count; i < plan->instance_count; i++) {
        struct copy copy = copy_at(plan, plan->instances[i].site, plan->instances[i].function, false);
        copy.inlined = 0;
        g_array_append_val(copies, copy);
    }
    for (guint i = 0; i < runner->cleanup->decisions->len; i++) {
        const struct late_decision *late = &ELEMENTS(runner->cleanup->decisions, struct late_decision)[i];
        struct copy copy = copy_at(plan, late->site, late->callee, late->exposed);
        if (late->inlined)
            g_array_append_val(copies, copy);
    }
    return copies;
}

/* Adds the sizes up in the order of inlining, then hands the bytes back down in the reverse order. */
static void share_bytes(const struct runner *runner, struct callee_share *shares)
{
    const struct plan *plan = runner->plan;
    uint32_t count = plan->graph->program->function_count;
    g_autoptr(GArray) copies = copies_of(runner);
    const struct copy *all = ELEMENTS(copies, struct copy);
    g_autofree double *held = g_new0(double, count + 1), *rate = g_new0(double, count + 1);
    for (guint i = 0; i < copies->len; i++)
        held[all[i].caller] +=
            (all[i].own * body_size(plan, all[i].callee)) + (all[i].inlined * held[all[i].callee]);
    for (uint32_t f = 0; f < count; f++) {
        rate[f] = runner_function_bytes(runner, f) / (body_size(plan, f) + held[f]);
        shares[f].text_bytes = rate[f] * body_size(plan, f);
    }
    for (guint i = copies->len; i-- > 0;) {
        shares[kept_copy(plan, all[i].callee)].text_bytes +=
            rate[all[i].caller] * all[i].own * body_size(plan, all[i].callee);
        rate[all[i].callee] += rate[all[i].caller] * all[i].inlined;
    }
}

struct callee_share *callee_shares(const struct runner *runner)
{
    uint32_t count = runner->plan->graph->program->function_count;
    struct callee_share *shares = g_new0(struct callee_share, count + 1);
    share_bytes(runner, shares);
    for (uint32_t f = 0; f <= count; f++)
        shares[f].calls = runner->cleanup->functions[f].called;
    return shares;
}
