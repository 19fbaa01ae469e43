#include "inliner/cgscc/draft.h"

void drafts_clear(struct drafts *drafts)
{
    void *arrays[] = {&drafts->of_member, &drafts->pieces, &drafts->calls,      &drafts->spans,
                      &drafts->listed,    &drafts->edited, &drafts->annotations};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
}

static void start_call(struct draft_call *call, const struct ir_module *module, uint32_t caller,
                       const struct call_copy *listed)
{
    const struct member *callee = ir_member(module, listed->callee);
    call->copy = *listed;
    call->targets = NULL;
    call->caller = caller;
    call->callee_member = callee && callee->body.tree ? module->places[listed->callee] : NONE;
    call->next = NONE;
}

/* Its calls have no annotations yet. */
static struct span add_piece(struct drafts *drafts, uint32_t caller, struct draft_piece piece)
{
    piece.calls = (struct span){drafts->calls.len, piece.tree->open_count};
    struct draft_call *calls = &array_resize(&drafts->calls, span_end(piece.calls))->at[piece.calls.first];
    for (uint32_t open = 0; open < piece.calls.count; open++) {
        start_call(&calls[open], drafts->module, caller, &piece.listing->calls[open].call->copy);
        calls[open].piece = drafts->pieces.len;
    }
    array_push(&drafts->pieces, piece);
    return piece.calls;
}

static void annotate(struct draft_call *call, struct annotation annotation)
{
    call->count = (uint32_t)annotation.count;
    call->targets = annotation.targets;
}

struct draft_call draft_call_of(const struct drafts *drafts, uint32_t member, uint32_t open)
{
    const struct ir_module *module = drafts->module;
    if (draft_is_open(drafts, member))
        return drafts->calls.at[drafts->pieces.at[drafts->of_member.at[member].piece].calls.first + open];
    const struct member *caller = &module->members.at[member];
    struct draft_call call = {0};
    start_call(&call, module, member, &caller->listing->calls[open].call->copy);
    if (caller->body.annotations)
        annotate(&call, caller->body.annotations[open]);
    return call;
}

void drafts_start(struct drafts *drafts)
{
    array_resize(&drafts->of_member, drafts->module->members.len);
    for (uint32_t i = 0; i < drafts->of_member.len; i++)
        drafts->of_member.at[i] = (struct draft){NONE, false};
}

struct span draft_open(struct drafts *drafts, uint32_t index)
{
    const struct member *member = &drafts->module->members.at[index];
    if (!drafts->open_count++)
        drafts->pieces.len = drafts->calls.len = 0;
    drafts->of_member.at[index].piece = drafts->pieces.len;
    struct span calls =
        add_piece(drafts, index,
                  (struct draft_piece){member->listing, member->body.tree, .frequency = 1, .above = NONE});
    for (uint32_t open = 0; member->body.annotations && open < calls.count; open++)
        annotate(&drafts->calls.at[calls.first + open], member->body.annotations[open]);
    return calls;
}

void draft_close(struct drafts *drafts, uint32_t index)
{
    struct member *member = &drafts->module->members.at[index];
    const struct ir_body body = draft_body(drafts, index);
    if (body.tree != member->listing->frames->tree)
        ir_module_set_body(drafts->module, member, body, NULL);
    draft_list_calls(drafts, index, &drafts->listed);
    for (uint32_t open = 0; open < drafts->listed.len; open++)
        drafts->calls.at[drafts->listed.at[open]].next = open;
    drafts->of_member.at[index].piece = NONE;
    drafts->open_count--;
}

void draft_list_calls(struct drafts *drafts, uint32_t member, Uint32Array *out)
{
    SpanArray *waiting = &drafts->spans;
    out->len = 0;
    array_push(waiting, drafts->pieces.at[drafts->of_member.at[member].piece].calls);
    while (waiting->len) {
        for (struct span span = array_pop(waiting); span.count;) {
            const struct draft_call *call = &drafts->calls.at[span.first++];
            span.count--;
            if (call->state == SITE_OPEN) {
                array_push(out, span.first - 1);
            } else if (drafts->pieces.at[call->next].calls.count) {
                array_push(waiting, span);
                span = drafts->pieces.at[call->next].calls;
            }
        }
    }
}

struct draft_call *draft_edit(struct drafts *drafts, uint32_t index)
{
    struct draft_call *call = &drafts->calls.at[index];
    draft_recount(drafts, call->caller);
    for (uint32_t at = index; at != NONE;) {
        struct draft_piece *piece = &drafts->pieces.at[drafts->calls.at[at].piece];
        at = piece->edited ? NONE : piece->above;
        piece->edited = true;
    }
    return call;
}

/* The pieces under it are up to date. */
static void freeze_piece(struct drafts *drafts, struct draft_piece *piece)
{
    struct tree_edit edit = {drafts->module->store, piece->listing, false};
    for (uint32_t open = 0; open < piece->calls.count; open++) {
        const struct draft_call *call = &drafts->calls.at[piece->calls.first + open];
        const struct call_copy *listed = &piece->listing->calls[open].call->copy;
        if (call->state == SITE_INLINED) {
            const struct draft_piece *copy = &drafts->pieces.at[call->next];
            struct tree_call *inlined = tree_edit_call(&edit, open);
            inlined->copy = call->copy;
            inlined->inlined = copy->tree;
            inlined->provenance = provenance_of(drafts->module->store, copy->depth, BY_CGSCC,
                                                drafts->module->step, copy->reason);
            tree_call_forget_unread(inlined);
            continue;
        }
        struct call_copy now = call->copy;
        now.count = listed->count;
        if (memcmp(&now, listed, sizeof now) !=
            0) /* NOLINT(bugprone-suspicious-memory-comparison): it has no padding */
            tree_edit_call(&edit, open)->copy = now;
    }
    piece->tree = tree_edit_finish(&edit);
    piece->edited = false;
}

const struct tree *draft_tree(struct drafts *drafts, uint32_t member)
{
    uint32_t top = drafts->of_member.at[member].piece;
    if (top == NONE)
        return drafts->module->members.at[member].body.tree;
    if (!drafts->pieces.at[top].edited)
        return drafts->pieces.at[top].tree;
    Uint32Array *edited = array_push(&drafts->edited, top);
    for (uint32_t i = 0; i < edited->len; i++) {
        struct span calls = drafts->pieces.at[edited->at[i]].calls;
        for (const struct draft_call *call = &drafts->calls.at[calls.first]; calls.count--; call++)
            if (call->state == SITE_INLINED && drafts->pieces.at[call->next].edited)
                array_push(edited, call->next);
    }
    while (edited->len)
        freeze_piece(drafts, &drafts->pieces.at[array_pop(edited)]);
    return drafts->pieces.at[top].tree;
}

const struct listing *draft_listing(struct drafts *drafts, uint32_t member)
{
    return draft_is_open(drafts, member) ? tree_listing(drafts->module->store, draft_tree(drafts, member))
                                         : drafts->module->members.at[member].listing;
}

struct ir_body draft_body(struct drafts *drafts, uint32_t member)
{
    struct ir_body *body = &drafts->module->members.at[member].body;
    if (!drafts->of_member.at[member].stale)
        return *body;
    drafts->of_member.at[member].stale = false;
    *body = (struct ir_body){draft_tree(drafts, member), NULL};
    if (!body->tree->counted)
        return *body;
    draft_list_calls(drafts, member, &drafts->listed);
    struct annotation *annotations = array_resize(&drafts->annotations, drafts->listed.len)->at;
    for (uint32_t open = 0; open < drafts->listed.len; open++) {
        const struct draft_call *call = &drafts->calls.at[drafts->listed.at[open]];
        annotations[open] = (struct annotation){call->count, call->targets};
    }
    body->annotations =
        store_intern(drafts->module->store, annotations, drafts->listed.len * sizeof *annotations);
    return *body;
}

static void feed_calls(struct drafts *drafts, struct draft_cursor feeder)
{
    const struct graph *graph = drafts->module->graph;
    const struct draft_piece *piece = &drafts->pieces.at[feeder.piece];
    const struct listed_frame *frame = draft_frame(drafts, feeder);
    const struct variant *variant = NULL;
    if (frame->parent != NONE)
        variant = piece->listing->frames[frame->parent].tree->calls[frame->parent_call].variant;
    else if (piece->above != NONE)
        variant = drafts->calls.at[piece->above].variant;
    uint32_t function = frame->tree->function;
    struct feed_list feeds = call_feeds(graph_facts(graph, function), variant);
    for (const struct feed *feed = feeds.all; feeds.count--; feed++) {
        if (feed->feeder != feeder.index || frame->tree->calls[feed->call].state != SITE_OPEN)
            continue;
        struct draft_call *fed =
            &drafts->calls
                 .at[piece->calls.first + frame->first_open + tree_offsets(frame->tree)[feed->call].open];
        if (fed->state == SITE_OPEN)
            fed->variant = call_fed_variant(graph, PLAN_BUILD, function, variant, feed, true);
    }
}

struct span draft_inline(struct drafts *drafts, uint32_t index, enum reason reason)
{
    struct ir_module *module = drafts->module;
    const struct draft_call call = drafts->calls.at[index];
    const struct ir_body source = draft_body(drafts, call.callee_member);
    struct rewritten *copy = tree_copy_at(module->store, source.tree, &call.copy);
    if (!size_budget_spend(&module->budget, copy->tree))
        return (struct span){0, 0};

    const struct draft_cursor cursor = draft_cursor_at(drafts, index);
    const struct draft_piece piece = {rewritten_listing(module->store, copy),
                                      copy->tree,
                                      .frequency = draft_frequency(drafts, index),
                                      .above = index,
                                      .depth = drafts->pieces.at[call.piece].depth +
                                               draft_frame(drafts, cursor)->depth + 1,
                                      .reason = reason};
    struct draft_call *inlined = draft_edit(drafts, index);
    inlined->state = SITE_INLINED;
    inlined->next = drafts->pieces.len;
    feed_calls(drafts, cursor);
    struct span exposed = add_piece(drafts, call.caller, piece);
    for (uint32_t open = 0; open < exposed.count; open++) {
        struct draft_call *new = &drafts->calls.at[exposed.first + open];
        if (new->counted)
            annotate(new, rewritten_annotation(copy, source, open));
    }
    struct member *caller = &module->members.at[call.caller];
    caller->size +=
        call_growth(module->graph, PLAN_BUILD, &call.copy, call.variant) + tree_growth(copy->tree);
    caller->stack_bytes +=
        copy->tree->inlined_stack_bytes +
        (call.trivial ? 0 : graph_facts(module->graph, call.callee)->simplified_stack_bytes);
    return exposed;
}
