#include "sim/sketch/parts.h"

#include "callgraph/support/json_text.h"
#include "sim/analysis/frames.h"

uint32_t sketch_add_node(struct sketch *sketch, const char *name, struct sketch_edge entry)
{
    entry.to = sketch->nodes->len;
    struct sketch_node node = {
        name, entry, entry.from == NONE ? entry.to : sketch_node(sketch, entry.from)->root, .function = NONE};
    array_push(sketch->nodes, node);
    return entry.to;
}

const enum line inliner_lines[BY_POLICY + 1] = {
    [BY_NEITHER] = LINE_CALL, [BY_CGSCC] = LINE_CGSCC, [BY_POLICY] = LINE_POLICY};

static bool is_inlined(const struct verdict_of_side *side)
{
    return g_str_equal(side->outcome, inliner_word(BY_POLICY)) ||
           g_str_equal(side->outcome, inliner_word(BY_CGSCC));
}

GHashTable *changed_calls_of(const struct diff *diff)
{
    GHashTable *changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < diff->calls->len; i++) {
        const struct changed_call *call = &diff->calls->at[i];
        if (is_inlined(&call->sides[OLD]) == is_inlined(&call->sides[NEW]))
            continue;
        json_auto_t *decision = diff_decision(diff, call->decision);
        const char *context = text_in(decision, "context");
        gssize frames =
            (gssize)strlen(context) - (gssize)strlen(text_in(decision, "callee")) - (gssize)strlen(" @ ");
        const char *before = g_strrstr_len(context, MAX(frames, 0), " @ ");
        g_hash_table_add(changed, g_strdup(before ? before + strlen(" @ ") : context));
    }
    return changed;
}

bool changed_calls_have(GHashTable *changed, const struct plan *plan, uint32_t site, const char *callee)
{
    g_autoptr(FrameArray) frames = site_frames(plan, site, 1);
    const struct frame *frame = frames->at;
    g_autoptr(GString) text = g_string_new(NULL);
    frame_append(text, frame->function, graph_location(plan->graph, frame->place));
    json_auto_t *key = json_text(g_string_append(text, callee)->str);
    return g_hash_table_contains(changed, json_string_value(key));
}

struct sketch *sketch_new(const struct outcomes *const runs[2], const struct diff *diff, enum view view)
{
    struct sketch *sketch = g_new(struct sketch, 1);
    *sketch = (struct sketch){view,
                              diff ? 2 : 1,
                              {runs[0], runs[1]},
                              diff,
                              array_new(SketchNodeArray),
                              .edges = array_new(SketchEdgeArray)};
    g_autoptr(GHashTable) changed = diff ? changed_calls_of(diff) : NULL;
    if (view == VIEW_CONTEXTS)
        sketch_add_contexts(sketch, changed);
    else
        sketch_add_calls(sketch, changed);
    for (uint32_t n = sketch->nodes->len; n-- > 0;) {
        struct sketch_node *node = sketch_node(sketch, n);
        sketch->samples += node->own[0];
        for (int r = 0; r < 2; r++) {
            node->total[r] += node->own[r];
            if (node->entry.from != NONE)
                sketch_node(sketch, node->entry.from)->total[r] += node->total[r];
        }
    }
    return sketch;
}

struct sketch *sketch_copy(const struct sketch *sketch)
{
    struct sketch *copy = g_memdup2(sketch, sizeof *sketch);
    copy->nodes = array_copy(sketch->nodes);
    copy->edges = array_copy(sketch->edges);
    return copy;
}

void sketch_free(struct sketch *sketch)
{
    array_unref(sketch->nodes);
    array_unref(sketch->edges);
    g_free(sketch);
}
