/*
 * LLVM simplifies a function once its SCC's calls have been tried. The importer's prices hold most of the
 * effect. What is left to simulate is that some calls go, and that others turn out to lead to a dead end.
 */
#include "callgraph/containers/hash.h"
#include "inliner/cgscc/trace.h"
#include "inliner/plan/freeze.h"

static bool never_returns(const struct cgscc *cgscc, uint32_t function)
{
    const struct member *member = trace_read(cgscc, function, READ_PRESENCE);
    return member && member->flags & FUNCTION_NORETURN;
}

static const struct tree *with_dead_ends(struct cgscc *cgscc, const struct member *member)
{
    struct plan *plan = cgscc->module->plan;
    g_autoptr(OpenSiteArray) in_blocks = array_new(OpenSiteArray);
    g_autoptr(Uint32Array) sites = array_new(Uint32Array);
    plan_clear(plan);
    plan_open_sites(plan, plan_thaw(plan, (struct ir_body){member->body.tree, NULL}, NONE), in_blocks);
    bool dead_end = false;
    for (uint32_t i = in_blocks->len; i-- > 0;) {
        struct site *site = &plan->sites[in_blocks->at[i].site];
        dead_end |= never_returns(cgscc, site->callee);
        site->dead_end |= dead_end;
        dead_end &= !site->invoke && !in_blocks->at[i].starts_block;
    }
    plan_list_sites(plan, 0, sites);
    struct tree_edit edit = {cgscc->module->store, member->listing, false};
    for (uint32_t open = 0; open < sites->len; open++)
        if (plan->sites[sites->at[open]].dead_end && !member->listing->calls[open].call->dead_end)
            tree_edit_call(&edit, open)->dead_end = true;
    return tree_edit_finish(&edit);
}

/* Simplifying puts `unreachable` after a call that never returns, which makes a dead end of its whole block.
 */
void cgscc_mark_dead_ends(struct cgscc *cgscc, uint32_t index)
{
    struct member *member = member_at(cgscc, index);
    /* Only a callee whose body is in the module is known never to return, so those calls are part of the key.
     */
    struct cache_key key = {member->body.tree, .kind = CACHED_DEAD_ENDS};
    for (uint32_t i = 0; i < member->listing->edge_count; i++)
        if (member->listing->edges[i].call != NONE && never_returns(cgscc, member->listing->edges[i].target))
            key.detail = HASH_OF(key.detail, i);
    if (!key.detail)
        return;
    const struct listing **marked = store_find(cgscc->module->store, &key);
    if (!marked) {
        const struct listing *listing = tree_listing(cgscc->module->store, with_dead_ends(cgscc, member));
        marked = store_add(cgscc->module->store, &key, sizeof *marked);
        *marked = listing;
    }
    member->listing = *marked;
    member->body.tree = member->listing->frames->tree;
}

const struct rewritten *cgscc_simplify(struct cgscc *cgscc, uint32_t index)
{
    struct tree_store *store = cgscc->module->store;
    struct member *member = member_at(cgscc, index);
    if (member_state(cgscc, index)->simplified)
        return NULL;
    member_state(cgscc, index)->simplified = true;
    struct rewritten *simplified =
        member->body.tree->may_simplify ? tree_simplify(store, member->body.tree) : NULL;
    simplified = simplified && simplified->tree != member->body.tree ? simplified : NULL;
    if (simplified) {
        cgscc_count_calls(cgscc, member->listing, -1);
        ir_module_set_body(cgscc->module, member, rewritten_body(store, simplified, member->body),
                           rewritten_listing(store, simplified));
        cgscc_count_calls(cgscc, member->listing, +1);
    }
    cgscc_mark_dead_ends(cgscc, index);
    return simplified;
}
