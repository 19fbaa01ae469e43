/* What the writers share: the order of contexts, and their names. */
#include "callgraph/profile_formats/writer.h"

static int last_place_first(const void *left, const void *right, void *contexts)
{
    const struct context *a = (const struct context *)contexts + *(const uint32_t *)left;
    const struct context *b = (const struct context *)contexts + *(const uint32_t *)right;
    return a->location != b->location ? COMPARE(b->location, a->location) : COMPARE(b->name, a->name);
}

static int largest_total_first(const void *a, const void *b, void *data)
{
    const struct context *contexts = data;
    return COMPARE(contexts[*(const uint32_t *)b].total, contexts[*(const uint32_t *)a].total);
}

static void push_children(Uint32Array *stack, const struct profile *profile, uint32_t parent)
{
    struct span children = profile->contexts[parent].children;
    for (uint32_t child = children.first; child < span_end(children); child++)
        array_push(stack, child);
    if (children.count)
        qsort_r(stack->at + stack->len - children.count, children.count, sizeof(uint32_t), last_place_first,
                profile->contexts);
}

Uint32Array *profile_top_contexts(const struct profile *profile, bool hottest_first)
{
    Uint32Array *list = array_new(Uint32Array);
    g_autoptr(Uint32Array) stack = array_new(Uint32Array);
    push_children(stack, profile, ROOT_CONTEXT);
    while (stack->len) {
        uint32_t id = array_pop(stack);
        const struct context *context = &profile->contexts[id];
        if (context->has_samples || (!profile->context_sensitive && context->children.count))
            array_push(list, id);
        if (profile->context_sensitive)
            push_children(stack, profile, id);
    }
    if (hottest_first)
        array_sort_with_data(list, largest_total_first, profile->contexts); /* stable */
    return list;
}

void profile_append_location(GString *out, uint64_t location)
{
    g_string_append_printf(out, "%u", location_offset(location));
    if (location_discriminator(location))
        g_string_append_printf(out, ".%u", location_discriminator(location));
}

void profile_append_context(GString *out, const struct profile *profile, uint32_t context)
{
    g_autoptr(Uint32Array) frames = array_new(Uint32Array);
    for (; context != ROOT_CONTEXT; context = profile->contexts[context].parent)
        array_push(frames, context);
    while (frames->len) {
        const struct context *frame = &profile->contexts[array_pop(frames)];
        if (frame->parent != ROOT_CONTEXT) {
            g_string_append_c(out, ':');
            profile_append_location(out, frame->location);
            g_string_append(out, " @ ");
        }
        g_string_append(out, profile->names[frame->name].text);
    }
}
