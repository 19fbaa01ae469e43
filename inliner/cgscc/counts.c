/*
 * An inlined copy takes the share of its callee's counts that the call has of the callee's entries, and the
 * callee keeps the rest (updateCallProfile, LLVM 19). Those shares multiply out, so the callee's own calls
 * are scaled only when they are next needed.
 */
#include "inliner/cgscc/parts.h"

static void scale_count(struct draft_call *call, uint64_t part, uint64_t whole)
{
    if (call->count && whole)
        call->count = (uint32_t)((double)call->count * (double)part / (double)whole);
}

void cgscc_update_counts(struct cgscc *cgscc, uint32_t member)
{
    uint64_t entries = member_at(cgscc, member)->entry_count,
             *counted = &member_state(cgscc, member)->counted_entries;
    if (*counted == entries)
        return;
    draft_list_calls(&cgscc->drafts, member, &cgscc->listed);
    for (uint32_t i = 0; i < cgscc->listed.len; i++)
        scale_count(call_at(cgscc, cgscc->listed.at[i]), entries, *counted);
    draft_recount(&cgscc->drafts, member);
    *counted = entries;
}

struct span cgscc_inline(struct cgscc *cgscc, uint32_t index, enum reason reason)
{
    cgscc_update_counts(cgscc, call_at(cgscc, index)->caller);
    struct span exposed = draft_inline(&cgscc->drafts, index, reason);
    const struct draft_call *call = call_at(cgscc, index);
    struct member *callee = member_at(cgscc, call->callee_member);
    uint64_t taken = MIN(call->counted ? call->count : 0, callee->entry_count);
    for (uint32_t i = exposed.first; i < span_end(exposed); i++)
        scale_count(call_at(cgscc, i), taken, member_state(cgscc, call->callee_member)->counted_entries);
    callee->entry_count -= taken;
    cgscc->inlined++;
    return exposed;
}
