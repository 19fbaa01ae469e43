#include "sim/analysis/frames.h"

enum { CONTEXT_FRAMES = 100 };

FrameArray *site_frames(const struct plan *plan, uint32_t site, uint32_t limit)
{
    FrameArray *frames = array_new(FrameArray);
    for (; site != NONE && frames->len < limit; site = plan->instances[plan->sites[site].instance].site) {
        const struct function *function =
            plan_facts(plan, plan->instances[plan->sites[site].instance].function);
        struct frame frame = {.place = &plan_call(plan, site)->place};
        for (uint32_t scope = plan_call(plan, site)->scope; scope != NONE;
             scope = function->scopes[scope].parent) {
            frame.function = frame.debug_name = function->scopes[scope].name;
            array_push(frames, frame);
            frame.place = &function->scopes[scope].place;
        }
        frame.function = function->name;
        frame.debug_name = function->debug_name ? function->debug_name : function->name;
        array_push(frames, frame);
    }
    return frames;
}

void frame_append(GString *text, const char *function, uint64_t location)
{
    g_string_append_printf(text, "%s:%u", function, location_offset(location));
    if (location_discriminator(location))
        g_string_append_printf(text, ".%u", location_discriminator(location));
    g_string_append(text, " @ ");
}

char *site_context(const struct plan *plan, uint32_t site, const char *callee)
{
    g_autoptr(FrameArray) frames = site_frames(plan, site, CONTEXT_FRAMES + 1);
    GString *text = g_string_new(frames->len > CONTEXT_FRAMES ? "... @ " : "");
    for (guint i = MIN(frames->len, CONTEXT_FRAMES); i-- > 0;) {
        const struct frame *frame = &frames->at[i];
        frame_append(text, frame->function, graph_location(plan->graph, frame->place));
    }
    return g_string_free(g_string_append(text, callee), FALSE);
}

char *site_chain(const struct plan *plan, uint32_t site)
{
    g_autoptr(FrameArray) frames = site_frames(plan, site, UINT32_MAX);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = &frames->at[i];
        g_string_append(text, i ? " @ " : "");
        /* Debug information has the name from before ThinLTO renamed a static. */
        g_string_append_len(text, frame->debug_name, (gssize)name_length_before_lto(frame->debug_name));
        g_string_append_printf(text, ":%u:%u", (uint32_t)frame->place->offset, frame->place->column);
        if (frame->place->discriminator)
            g_string_append_printf(text, ".%u", frame->place->discriminator);
    }
    return g_string_free(text, FALSE);
}

const char *callee_name(const struct plan *plan, uint32_t callee)
{
    return callee == NONE ? INDIRECT_NAME : plan_facts(plan, callee)->name;
}
