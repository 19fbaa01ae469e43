/* Follows findIRAnchors and findProfileAnchors, LLVM 19. */
#include "callgraph/graph/stale_anchors.h"

static void add(StaleAnchorArray *list, uint64_t location, uint32_t name, uint32_t callee, uint64_t count)
{
    array_push(list, (struct stale_anchor){location, name, callee, count});
}

static int by_location(const void *a, const void *b)
{
    return COMPARE(((const struct stale_anchor *)a)->location, ((const struct stale_anchor *)b)->location);
}

/*
 * Merges the anchors at each location into the first. With `mark_mixed`, its name becomes ANY_CALLEE if
 * theirs differ.
 */
static void condense(StaleAnchorArray *list, bool mark_mixed)
{
    array_sort(list, by_location);
    struct stale_anchor *all = list->at;
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        if (!kept || all[kept - 1].location != all[i].location) {
            all[kept++] = all[i];
            continue;
        }
        all[kept - 1].count = count_add(all[kept - 1].count, all[i].count);
        if (mark_mixed && all[kept - 1].name != all[i].name)
            all[kept - 1].name = ANY_CALLEE;
    }
    array_resize(list, kept);
}

static void finish(struct stale_anchors *anchors, bool mark_mixed)
{
    condense(anchors->calls, mark_mixed);
    array_append(anchors->all, anchors->calls->at, anchors->calls->len);
    condense(anchors->all, false);
}

struct stale_anchors stale_anchors_of_function(const struct graph *graph, uint32_t id)
{
    const struct function *functions = graph->program->functions, *function = &functions[id];
    struct stale_anchors found = {array_new(StaleAnchorArray), array_new(StaleAnchorArray)};
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct call *call = &function->calls[i];
        uint32_t callee = function->body[i].callee;
        bool direct = callee != NONE && !(functions[callee].flags & FUNCTION_VARIABLE);
        if (call->scope == NONE && graph_counts_call(graph, call))
            add(found.calls, graph_location(graph, &call->place),
                direct ? graph->functions[callee].callee_name : ANY_CALLEE, direct ? callee : NONE, 0);
    }
    for (uint32_t i = 0; i < function->scope_count; i++) {
        const struct scope *scope = &function->scopes[i];
        size_t length = name_canonical_length(scope->name, ELIDE_NONE, true);
        if (scope->parent == NONE)
            add(found.calls, graph_location(graph, &scope->place),
                profile_find_name(graph->profile, scope->name, length), NONE, 0);
    }
    for (uint32_t i = 0; i < function->location_count && graph->profile->probe_based; i++)
        add(found.all, function->locations[i], NONE, NONE, 0);
    finish(&found, false);
    return found;
}

/* From a nested extbinary, LLVM loads only the profiles of the functions that the module mentions. */
static bool is_loaded(const struct graph *graph, uint32_t context, uint32_t module)
{
    const struct profile *profile = graph->profile;
    if (profile->format != PROFILE_EXTBINARY || profile->context_sensitive ||
        profile->contexts[context].parent == ROOT_CONTEXT)
        return true;
    while (profile->contexts[context].parent != ROOT_CONTEXT)
        context = profile->contexts[context].parent;
    return graph_symbol(graph, module, profile->contexts[context].name) != NONE;
}

static void add_context(struct stale_anchors *found, const struct profile *profile,
                        const struct context *context)
{
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        add(found->all, record->location, NONE, NONE, 0);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++)
            add(found->calls, record->location, profile->targets[t].name, NONE, profile->targets[t].count);
    }
    for (uint32_t c = context->children.first; c < span_end(context->children) && !profile->context_sensitive;
         c++)
        add(found->calls, profile->contexts[c].location, profile->contexts[c].name, NONE,
            profile->contexts[c].entry);
}

struct stale_anchors stale_anchors_of_profile(const struct graph *graph, uint32_t name, uint32_t module)
{
    enum { NEGATIVE_OFFSET = 0x8000 };
    const struct profile *profile = graph->profile;
    struct stale_anchors found = {0};
    struct span list = name == NONE ? (struct span){0, 0} : profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        uint32_t context = profile->contexts_by_name[i];
        if (!profile->contexts[context].has_samples || !is_loaded(graph, context, module))
            continue;
        if (!found.calls)
            found = (struct stale_anchors){array_new(StaleAnchorArray), array_new(StaleAnchorArray)};
        add_context(&found, profile, &profile->contexts[context]);
    }
    if (!found.calls)
        return found;
    finish(&found, true);
    for (guint i = found.calls->len; i-- > 0;)
        if (location_offset(found.calls->at[i].location) & NEGATIVE_OFFSET)
            array_remove(found.calls, i);
    return found;
}

void stale_anchors_clear(struct stale_anchors *anchors)
{
    g_clear_pointer(&anchors->calls, array_unref);
    g_clear_pointer(&anchors->all, array_unref);
}

uint32_t stale_anchors_find(const StaleAnchorArray *list, uint64_t location)
{
    const struct stale_anchor wanted = {.location = location};
    const struct stale_anchor *found = array_search(list, &wanted, by_location);
    return found ? (uint32_t)(found - list->at) : NONE;
}
