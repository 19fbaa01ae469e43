/*
 * LLVM simplifies a function once its SCC's calls have been tried. The importer's prices hold most of the
 * effect. What is left to simulate is that some calls go, and that others turn out to lead to a dead end.
 */
#include "inliner/cgscc/parts.h"
#include "inliner/plan/freeze.h"

/* A list of a tree's open calls, by their numbers. */
struct open_calls {
    uint32_t count;
    uint32_t numbers[];
};

static bool never_returns(const struct member *member)
{
    return member && member->flags & FUNCTION_NORETURN;
}

/* Fills `marked` with the numbers of the open calls that come to a dead end, and are not yet known to. */
static void find_dead_ends(struct cgscc *cgscc, const struct tree *tree)
{
    struct plan *plan = cgscc->module->plan;
    g_autoptr(OpenSiteArray) in_blocks = array_new(OpenSiteArray);
    g_autoptr(Uint32Array) sites = array_new(Uint32Array);
    plan_clear(plan);
    plan_open_sites(plan, plan_thaw(plan, (struct ir_body){tree, NULL}, NONE), in_blocks);
    bool dead_end = false;
    for (uint32_t i = in_blocks->len; i-- > 0;) {
        struct site *site = &plan->sites[in_blocks->at[i].site];
        dead_end |= never_returns(ir_member(cgscc->module, site->callee));
        site->dead_end |= dead_end;
        dead_end &= !site->invoke && !in_blocks->at[i].starts_block;
    }
    plan_list_sites(plan, 0, sites);
    cgscc->marked.len = 0;
    for (uint32_t open = 0; open < sites->len; open++)
        if (plan->sites[sites->at[open]].dead_end && !call_at(cgscc, cgscc->listed.at[open])->dead_end)
            array_push(&cgscc->marked, open);
}

/* Simplifying puts `unreachable` after a call that never returns, which makes a dead end of its whole block.
 */
static void mark_dead_ends(struct cgscc *cgscc, uint32_t member)
{
    struct tree_store *store = cgscc->module->store;
    Uint32Array *marked = array_resize(&cgscc->marked, 0);
    draft_list_calls(&cgscc->drafts, member, &cgscc->listed);
    for (uint32_t open = 0; open < cgscc->listed.len; open++) {
        uint32_t callee = call_at(cgscc, cgscc->listed.at[open])->callee_member;
        if (callee != NONE && never_returns(member_at(cgscc, callee)))
            array_push(marked, open);
    }
    if (!marked->len)
        return;
    /* Only a callee whose body is in the module is known never to return, so those calls are part of the key.
     */
    const struct cache_key key = {
        draft_tree(&cgscc->drafts, member),
        (uintptr_t)store_intern(store, marked->at, marked->len * sizeof *marked->at),
        .kind = CACHED_DEAD_ENDS};
    struct open_calls *dead_ends = store_find(store, &key);
    if (!dead_ends) {
        find_dead_ends(cgscc, key.subject);
        dead_ends = store_add(store, &key, sizeof *dead_ends + (marked->len * sizeof *marked->at));
        dead_ends->count = marked->len;
        memcpy(dead_ends->numbers, marked->at, marked->len * sizeof *marked->at);
    }
    for (uint32_t i = 0; i < dead_ends->count; i++)
        draft_edit(&cgscc->drafts, cgscc->listed.at[dead_ends->numbers[i]])->dead_end = true;
}

/* A link begins with code that is simplified, and its imports may show that a callee never returns. */
void cgscc_find_noreturn(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    cgscc->has_noreturn = false;
    FOR_EACH_IR_MEMBER (member, module)
        cgscc->has_noreturn |= never_returns(member);
    if (!cgscc->has_noreturn || module->step != AT_LINK)
        return;
    FOR_EACH_IR_MEMBER (member, module)
        if (member->body.tree)
            mark_dead_ends(cgscc, module->places[member->function]);
}

void cgscc_simplify(struct cgscc *cgscc, uint32_t member)
{
    struct member_state *state = member_state(cgscc, member);
    if (state->simplified || state->deleted)
        return;
    state->simplified = true;
    const struct tree *tree = draft_tree(&cgscc->drafts, member);
    struct rewritten *simplified = tree->may_simplify ? tree_simplify(cgscc->module->store, tree) : NULL;
    if (simplified && simplified->tree != tree)
        draft_replace(&cgscc->drafts, member, simplified);
    if (cgscc->has_noreturn)
        mark_dead_ends(cgscc, member);
}
