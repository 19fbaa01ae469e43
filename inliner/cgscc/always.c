/*
 * The always-inliner (AlwaysInlinerPass, LLVM 19). It takes each such function in the module's order, and
 * inlines every call to it. A call that this exposes to an earlier one is left to the CGSCC inliner.
 */
#include "inliner/cgscc/parts.h"

struct always_call {
    uint32_t call;
    uint32_t next; /* to the same callee, or NONE */
};
DEFINE_ARRAY(AlwaysCallArray, struct always_call);

struct always {
    struct cgscc *cgscc;
    AlwaysCallArray *calls;
    uint32_t *first; /* for each member, in `calls`, plus one */
    bool *gone;      /* for each member */
};

static bool is_always(const struct draft_call *call)
{
    return calls_member(call) && call->variant->verdict == VERDICT_ALWAYS;
}

static void note_calls(struct always *always, struct span calls)
{
    for (uint32_t index = calls.first; index < span_end(calls); index++) {
        const struct draft_call *call = call_at(always->cgscc, index);
        if (!is_always(call))
            continue;
        uint32_t *first = &always->first[call->callee_member];
        *first = array_push(always->calls, (struct always_call){index, *first - 1})->len;
    }
}

static void inline_calls_to(struct always *always, uint32_t member)
{
    struct cgscc *cgscc = always->cgscc;
    for (uint32_t i = always->first[member] - 1; i != NONE && !ir_module_overflowed(cgscc->module);
         i = always->calls->at[i].next) {
        uint32_t call = always->calls->at[i].call;
        if (always->gone[call_at(cgscc, call)->caller])
            continue;
        struct advice advice = cgscc_weigh(cgscc, call);
        if (advice.reason != REASON_ALWAYS)
            continue;
        cgscc_record(cgscc, call, advice);
        cgscc_update_counts(cgscc, call_at(cgscc, call)->caller);
        note_calls(always, cgscc_inline(cgscc, call, advice.reason));
    }
    /* One in a comdat stays until the end. */
    const struct member *callee = member_at(cgscc, member);
    always->gone[member] =
        always->first[member] && !callee->uses &&
        (callee->linkage == LINKAGE_LOCAL || callee->linkage == LINKAGE_AVAILABLE_EXTERNALLY);
}

static int by_first_edge(const void *a, const void *b, void *cgscc)
{
    return COMPARE(member_at(cgscc, *(const uint32_t *)a)->edges.first,
                   member_at(cgscc, *(const uint32_t *)b)->edges.first);
}

static bool has_always_call(const struct drafts *drafts, const struct member *member)
{
    const struct ir_module *module = drafts->module;
    for (uint32_t i = member->edges.first; i < span_end(member->edges); i++) {
        if (!module->edges.at[i].always)
            continue;
        const struct draft_call call =
            draft_call_of(drafts, module->places[member->function], module->edges.at[i].call);
        if (calls_member(&call))
            return true;
    }
    return false;
}

bool cgscc_inline_always(struct cgscc *cgscc)
{
    g_autoptr(Uint32Array) callers = array_new(Uint32Array);
    FOR_EACH_IR_MEMBER (member, cgscc->module)
        if (has_always_call(&cgscc->drafts, member))
            array_push(callers, cgscc->module->places[member->function]);
    if (!callers->len)
        return false;
    /* LLVM follows the callee's list of uses, for which the order of the module's edges stands. */
    array_sort_with_data(callers, by_first_edge, cgscc);
    uint32_t count = cgscc->module->members.len;
    g_autoptr(AlwaysCallArray) calls = array_new(AlwaysCallArray);
    g_autofree uint32_t *first = g_new0(uint32_t, count + 1);
    g_autofree bool *gone = g_new0(bool, count + 1);
    struct always always = {cgscc, calls, first, gone};
    for (uint32_t i = 0; i < callers->len; i++)
        note_calls(&always, draft_open(&cgscc->drafts, callers->at[i]));
    for (uint32_t member = 0; member < count; member++)
        inline_calls_to(&always, member);
    for (uint32_t i = 0; i < callers->len; i++)
        draft_close(&cgscc->drafts, callers->at[i]);
    return true;
}
