/*
 * An inlined copy takes the share of its callee's counts that the call has of the callee's entries, and the
 * callee keeps the rest (updateCallProfile, LLVM 19). Those shares multiply out, so the callee's own calls
 * are scaled only when they are next needed.
 */
#include "inliner/cgscc/parts.h"

static void scale_counts(struct plan *plan, const Uint32Array *sites, uint64_t part, uint64_t whole)
{
    for (guint i = 0; i < sites->len && whole; i++) {
        struct site *site = &plan->sites[sites->at[i]];
        site->count = (uint32_t)((double)site->count * (double)part / (double)whole);
    }
}

void cgscc_settle_counts(struct cgscc *cgscc, uint32_t function)
{
    const struct plan_function *state = &cgscc->plan->functions[function];
    uint64_t *counted = &member_state(cgscc, function)->counted_entries;
    if (*counted == state->entry_count)
        return;
    plan_list_sites(cgscc->plan, state->instance, array_resize(cgscc->exposed, 0));
    scale_counts(cgscc->plan, cgscc->exposed, state->entry_count, *counted);
    *counted = state->entry_count;
}

bool cgscc_inline(struct cgscc *cgscc, uint32_t index)
{
    struct plan *plan = cgscc->plan;
    cgscc_settle_counts(cgscc, plan_root(plan, index));
    const struct site site = plan->sites[index];
    uint32_t instance = plan_inline(plan, index, BODY_CURRENT);
    if (plan->overflowed)
        return false;
    plan->instances[instance].inliner = BY_CGSCC;
    plan_list_sites(plan, instance, array_resize(cgscc->exposed, 0));
    struct plan_function *callee = &plan->functions[site.callee];
    uint64_t taken = MIN(site.counted ? site.count : 0, callee->entry_count);
    scale_counts(plan, cgscc->exposed, taken, member_state(cgscc, site.callee)->counted_entries);
    callee->entry_count -= taken;
    cgscc->inlined++;
    return true;
}
