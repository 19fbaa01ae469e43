/*
 * The always-inliner (AlwaysInlinerPass, LLVM 19). It takes each such function in the module's order, and
 * inlines every call to it. A call that this exposes to an earlier one is left to the CGSCC inliner.
 */
#include "inliner/cgscc/parts.h"

struct always_call {
    uint32_t site;
    uint32_t next; /* to the same callee, or NONE */
};
DEFINE_ARRAY(AlwaysCallArray, struct always_call);

struct always {
    struct cgscc *cgscc;
    AlwaysCallArray *calls;
    uint32_t *first; /* for each member, in `calls`, plus one */
    bool *gone;      /* for each member */
};

static void note_call(struct always *always, uint32_t site)
{
    const struct cgscc *cgscc = always->cgscc;
    if (!calls_member(cgscc, site) || cgscc->plan->sites[site].variant->verdict != VERDICT_ALWAYS)
        return;
    uint32_t *first = &always->first[cgscc->module->places[cgscc->plan->sites[site].callee]];
    array_push(always->calls, (struct always_call){site, *first - 1});
    *first = always->calls->len;
}

static void inline_calls_to(struct always *always, uint32_t place)
{
    struct cgscc *cgscc = always->cgscc;
    struct plan *plan = cgscc->plan;
    for (uint32_t i = always->first[place] - 1; i != NONE; i = always->calls->at[i].next) {
        uint32_t site = always->calls->at[i].site;
        if (always->gone[cgscc->module->places[plan_root(plan, site)]])
            continue;
        struct decision decision = cgscc_advise(cgscc, site);
        if (decision.reason != REASON_ALWAYS || !cgscc_inline(cgscc, site))
            continue;
        cgscc_record(cgscc, decision);
        for (guint e = 0; e < cgscc->exposed->len; e++)
            note_call(always, cgscc->exposed->at[e]);
    }
    /* One in a comdat stays until the end. */
    const struct plan_function *function = &plan->functions[ir_member(cgscc->module, place)->function];
    always->gone[place] =
        always->first[place] && !function->uses &&
        (function->linkage == LINKAGE_LOCAL || function->linkage == LINKAGE_AVAILABLE_EXTERNALLY);
}

bool cgscc_inline_always(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    g_autoptr(AlwaysCallArray) calls = array_new(AlwaysCallArray);
    g_autofree uint32_t *first = g_new0(uint32_t, module->members->len + 1);
    g_autofree bool *gone = g_new0(bool, module->members->len + 1);
    struct always always = {cgscc, calls, first, gone};
    for (guint i = 0; i < module->edges.len; i++)
        if (ir_edge(module, i)->site != NONE)
            note_call(&always, ir_edge(module, i)->site);
    for (guint place = 0; place < module->members->len && calls->len; place++)
        inline_calls_to(&always, place);
    return calls->len;
}
