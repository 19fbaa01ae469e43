#include "inliner/tree/tree.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static void add_inlined(const struct tree_store *store, struct tree *tree, const struct tree_call *call)
{
    const struct tree *child = call->inlined;
    tree->instance_count += child->instance_count;
    tree->site_count += child->site_count;
    /* The guards and the locals of a copy are not given back if its call is folded later. */
    tree->promoted_growth += child->promoted_growth;
    tree->inlined_stack_bytes +=
        child->inlined_stack_bytes +
        (call->trivial ? 0 : graph_facts(store->graph, call->callee)->simplified_stack_bytes);
    if (call->state != SITE_INLINED)
        return;
    tree->open_count += child->open_count;
    tree->inlined_growth +=
        child->inlined_growth + call_growth(store->graph, store->scope, &call->copy, call->variant);
    tree->all_trivial &= tree_call_is_dissolved(call);
    tree->inlined_blocks |= tree->all_trivial && (child->inlined_blocks || variant_has_blocks(call->variant));
    tree->counted |= child->counted;
    tree->takes_addresses |= child->takes_addresses;
    tree->splits |= child->splits;
    tree->may_simplify |= child->may_simplify || (call->trivial && child->infers_counts);
}

static void add_up(const struct tree_store *store, struct tree *tree)
{
    const struct graph *graph = store->graph;
    const struct function *facts = graph_facts(graph, tree->function);
    struct tree_offsets *offsets = (void *)(tree->calls + tree->length);
    tree->takes_addresses = facts->ref_count;
    tree->splits = graph_facts(graph, graph->functions[tree->function].body)->split_bytes;
    FOR_EACH_TREE_CALL (i, tree) {
        const struct tree_call *call = &tree->calls[i];
        offsets[i] = (struct tree_offsets){tree->open_count, tree->instance_count, tree->site_count};
        if (call->is_promotion) {
            tree->inlined_blocks = true;
            tree->promoted_growth += promotion_growth(&facts->calls[call->call], call->invoke);
        } else if (call->state != SITE_FOLDED) {
            tree->may_simplify |= call->dropped;
            tree->infers_counts =
                tree->infers_counts || (call->counted && graph_infers_call(graph, tree->function, i));
        }
        if (call->inlined) {
            add_inlined(store, tree, call);
        } else if (call->state == SITE_OPEN) {
            tree->open_count++;
            tree->all_trivial = false;
            tree->counted |= call->counted;
        }
    }
}

const struct tree *tree_intern(struct tree_store *store, uint32_t function, const struct tree_call *calls,
                               uint32_t length)
{
    size_t size = length * sizeof *calls;
    struct cache_key key = {
        .detail = size ? XXH3_64bits(calls, size) : 0, .function = function, .kind = CACHED_TREE};
    /* `flags` tells apart trees whose hashes collide. */
    for (const struct tree *found = NULL; (found = store_find(store, &key)); key.flags++)
        if (found->length == length && (!size || !memcmp(found->calls, calls, size)))
            return found;
    struct tree *tree = store_add(store, &key, sizeof *tree + size + (length * sizeof(struct tree_offsets)));
    *tree = (struct tree){{store, NULL},
                          function,
                          graph_facts(store->graph, function)->call_count,
                          length,
                          .instance_count = 1,
                          .site_count = length,
                          .all_trivial = true};
    if (size)
        memcpy(tree->calls, calls, size);
    add_up(store, tree);
    return tree;
}

void tree_list_instances(const struct tree *tree, bool with_dissolved, TreeInstanceArray *out)
{
    array_resize(out, tree->instance_count); /* This makes room for all at once. */
    array_push(array_resize(out, 0), (struct tree_instance){tree, NULL, 0});
    for (uint32_t next = 0; next < out->len; next++) {
        const struct tree_instance above = out->at[next];
        if (above.tree->instance_count == 1)
            continue;
        FOR_EACH_TREE_CALL (i, above.tree) {
            const struct tree_call *call = &above.tree->calls[i];
            if (call->state == SITE_INLINED && (with_dissolved || !tree_call_is_dissolved(call)))
                array_push(out, (struct tree_instance){call->inlined, call,
                                                       above.number + tree_offsets(above.tree)[i].instance});
        }
    }
}
