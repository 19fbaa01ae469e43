/*
 * An inlined copy takes the share of its callee's counts that the call has of the callee's entries, and the
 * callee keeps the rest (updateCallProfile, LLVM 19). Those shares multiply out, so the callee's own calls
 * are scaled only when they are next needed.
 */
#include "inliner/cgscc/trace.h"

static uint32_t scaled(uint64_t count, uint64_t part, uint64_t whole)
{
    return (uint32_t)(count && whole ? (double)count * (double)part / (double)whole : (double)count);
}

static void scale_draft(struct cgscc *cgscc, uint32_t member, uint64_t part, uint64_t whole)
{
    draft_list_calls(&cgscc->drafts, member, &cgscc->listed);
    for (uint32_t i = 0; i < cgscc->listed.len; i++) {
        struct draft_call *call = call_at(cgscc, cgscc->listed.at[i]);
        call->count = scaled(call->count, part, whole);
    }
    draft_recount(&cgscc->drafts, member);
}

static void scale_body(struct cgscc *cgscc, struct ir_body *body, uint64_t part, uint64_t whole)
{
    uint32_t count = body->tree->open_count;
    struct annotation *annotations = array_resize(&cgscc->drafts.annotations, count)->at;
    for (uint32_t open = 0; open < count; open++)
        annotations[open] = (struct annotation){scaled(body->annotations[open].count, part, whole),
                                                body->annotations[open].targets};
    body->annotations = store_intern(cgscc->module->store, annotations, count * sizeof *annotations);
}

void cgscc_update_counts(struct cgscc *cgscc, uint32_t index)
{
    struct member *member = member_at(cgscc, index);
    uint64_t *counted = &member_state(cgscc, index)->counted_entries;
    if (*counted == member->entry_count)
        return;
    if (draft_is_open(&cgscc->drafts, index))
        scale_draft(cgscc, index, member->entry_count, *counted);
    else if (member->body.annotations)
        scale_body(cgscc, &member->body, member->entry_count, *counted);
    *counted = member->entry_count;
}

static void count_use(const struct cgscc *cgscc, uint32_t function, int change)
{
    struct member *used = trace_read(cgscc, function, READ_PRESENCE);
    if (used)
        used->uses += (uint32_t)change;
}

void cgscc_count_calls(struct cgscc *cgscc, const struct listing *listing, int change)
{
    for (uint32_t i = 0; i < listing->edge_count; i++)
        if (listing->edges[i].call != NONE)
            count_use(cgscc, listing->edges[i].target, change);
}

/* The guard of each promoted call compares with its target's address. */
static void count_guards(const struct cgscc *cgscc, uint32_t indirect)
{
    const struct draft_cursor cursor = draft_cursor_at(&cgscc->drafts, indirect);
    const struct tree_call *calls = draft_frame(&cgscc->drafts, cursor)->tree->calls;
    for (uint32_t i = calls[cursor.index].promoted; i != NONE; i = calls[i].promoted)
        count_use(cgscc, calls[i].callee, +1);
}

struct span cgscc_inline(struct cgscc *cgscc, uint32_t index, enum reason reason)
{
    struct span exposed = draft_inline(&cgscc->drafts, index, reason);
    const struct draft_call *call = call_at(cgscc, index);
    uint64_t taken = trace_take_entries(cgscc, call->callee_member, call->counted ? call->count : 0);
    if (call->state == SITE_INLINED) /* It stays open once the module has overflowed. */
        count_use(cgscc, call->callee, -1);
    for (uint32_t i = exposed.first; i < span_end(exposed); i++) {
        struct draft_call *new = call_at(cgscc, i);
        if (new->counted)
            trace_read(cgscc, call->callee, READ_COUNTS);
        new->count = scaled(new->count, taken, member_state(cgscc, call->callee_member)->counted_entries);
        if (new->callee == NONE)
            count_guards(cgscc, i);
        count_use(cgscc, new->callee, +1);
        member_at(cgscc, call->caller)->self_calls += new->callee_member == call->caller;
    }
    cgscc->totals.inlined++;
    return exposed;
}
