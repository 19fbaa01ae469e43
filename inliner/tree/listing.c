#include "inliner/tree/listing.h"

DEFINE_ARRAY(ListedFrameArray, struct listed_frame);
DEFINE_ARRAY(ListedCallArray, struct listed_call);

struct listing_scratch {
    ListedFrameArray frames;
    ListedCallArray calls;
    TreeInstanceArray instances;
    EdgeArray edges;
    /* For an edit: the calls of the frames that it has changed, and where each frame's start, or NONE. */
    TreeCallArray edited;
    Uint32Array starts;
};

static struct listing_scratch *scratch_of(struct tree_store *store)
{
    return store_scratch(store, SCRATCH_LISTING, sizeof(struct listing_scratch));
}

/* Each frame knows where its open calls start, so the frames may be taken in any order. */
static void list_frame(const struct graph *graph, struct listing_scratch *scratch, uint32_t index)
{
    const struct listed_frame frame = scratch->frames.at[index];
    const struct call *facts = graph_facts(graph, frame.tree->function)->calls;
    for (uint32_t i = 0; i < frame.tree->length; i++) {
        const struct tree_call *call = &frame.tree->calls[i];
        uint32_t open = frame.first_open + tree_offsets(frame.tree)[i].open;
        if (call->state == SITE_OPEN)
            scratch->calls.at[open] = (struct listed_call){call, index, facts[call->call].frequency};
        else if (call->state == SITE_INLINED && call->inlined->open_count)
            array_push(&scratch->frames,
                       (struct listed_frame){call->inlined, frame.frequency * facts[call->call].frequency,
                                             index, i, open, frame.depth + 1});
    }
}

static void add_address(struct listing_scratch *scratch, uint32_t function)
{
    array_push(&scratch->edges, (struct edge){function, .call = NONE});
}

static void list_call_edges(struct listing_scratch *scratch)
{
    scratch->edges.len = 0;
    for (uint32_t open = 0; open < scratch->calls.len; open++) {
        const struct tree_call *call = scratch->calls.at[open].call;
        array_push(&scratch->edges, (struct edge){call->callee, open, call->counted, call->aliased,
                                                  call->variant && call->variant->verdict == VERDICT_ALWAYS});
        /* The guard of a promoted call compares with its target's address. */
        for (uint32_t next = call->is_promotion ? NONE : call->promoted; next != NONE;
             next = call->promoted) {
            call = &scratch->frames.at[scratch->calls.at[open].frame].tree->calls[next];
            add_address(scratch, call->callee);
        }
    }
}

static void list_addresses(const struct graph *graph, struct listing_scratch *scratch, const struct tree *top)
{
    TreeInstanceArray *instances = array_resize(&scratch->instances, 0);
    if (top->takes_addresses)
        array_push(instances, (struct tree_instance){.tree = top});
    for (uint32_t next = 0; next < instances->len; next++) {
        const struct tree *tree = instances->at[next].tree;
        const struct function *facts = graph_facts(graph, tree->function);
        for (uint32_t i = 0; i < facts->ref_count; i++)
            add_address(scratch, graph->functions[facts->refs[i]].body);
        FOR_EACH_TREE_CALL (i, tree)
            if (tree->calls[i].state == SITE_INLINED && tree->calls[i].inlined->takes_addresses)
                array_push(instances, (struct tree_instance){.tree = tree->calls[i].inlined});
    }
}

const struct listing *tree_listing(struct tree_store *store, const struct tree *tree)
{
    const struct cache_key key = {.subject = tree, .kind = CACHED_LISTING};
    struct listing *listing = store_find(store, &key);
    if (listing)
        return listing;
    struct listing_scratch *scratch = scratch_of(store);
    array_resize(&scratch->calls, tree->open_count);
    array_push(array_resize(&scratch->frames, 0), (struct listed_frame){tree, 1, NONE, NONE, 0, 0});
    for (uint32_t frame = 0; frame < scratch->frames.len; frame++)
        list_frame(store->graph, scratch, frame);
    list_call_edges(scratch);
    list_addresses(store->graph, scratch, tree);

    listing = store_add(store, &key, sizeof *listing + (scratch->edges.len * sizeof *listing->edges));
    *listing = (struct listing){.frame_count = scratch->frames.len, .edge_count = scratch->edges.len};
    listing->calls = store_copy(store, scratch->calls.at, tree->open_count * sizeof *listing->calls);
    listing->frames = store_copy(store, scratch->frames.at, listing->frame_count * sizeof *listing->frames);
    for (uint32_t i = 0; i < listing->edge_count; i++) {
        listing->edges[i] = scratch->edges.at[i];
        listing->self_calls += listing->edges[i].call != NONE && listing->edges[i].target == tree->function;
    }
    return listing;
}

static struct tree_call *edited_calls(struct listing_scratch *scratch, const struct listing *listing,
                                      uint32_t frame)
{
    if (scratch->starts.at[frame] == NONE) {
        scratch->starts.at[frame] = scratch->edited.len;
        array_append(&scratch->edited, listing->frames[frame].tree->calls,
                     listing->frames[frame].tree->length);
    }
    return &scratch->edited.at[scratch->starts.at[frame]];
}

struct tree_call *tree_edit_call(struct tree_edit *edit, uint32_t open)
{
    struct listing_scratch *scratch = scratch_of(edit->store);
    const struct listing *listing = edit->listing;
    if (!edit->started) {
        edit->started = true;
        scratch->edited.len = 0;
        memset(array_resize(&scratch->starts, listing->frame_count)->at, 0xff,
               listing->frame_count * sizeof(uint32_t));
    }
    return &edited_calls(scratch, listing, listing->calls[open].frame)[listed_index(listing, open)];
}

const struct tree *tree_edit_finish(struct tree_edit *edit)
{
    const struct listing *listing = edit->listing;
    const struct tree *tree = listing->frames->tree;
    struct listing_scratch *scratch = scratch_of(edit->store);
    for (uint32_t i = listing->frame_count; edit->started && i-- > 0;) {
        const struct listed_frame *frame = &listing->frames[i];
        if (scratch->starts.at[i] == NONE)
            continue;
        tree = tree_intern(edit->store, frame->tree->function, &scratch->edited.at[scratch->starts.at[i]],
                           frame->tree->length);
        if (frame->parent == NONE)
            continue;
        struct tree_call *above = &edited_calls(scratch, listing, frame->parent)[frame->parent_call];
        above->inlined = tree;
        tree_call_forget_unread(above);
    }
    return tree;
}
