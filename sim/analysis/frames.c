#include "sim/analysis/frames.h"

#include <string.h>

enum { CONTEXT_FRAMES = 100 };

static bool promoted_to(const struct plan *plan, uint32_t site, uint32_t callee)
{
    for (uint32_t direct = plan->sites[site].promoted; direct != NONE; direct = plan->sites[direct].promoted)
        if (plan->sites[direct].callee == callee)
            return true;
    return false;
}

/* A refusal is void if the call was inlined or promoted later, or was refused again. */
static bool still_stands(const struct plan *plan, const struct decision *decision, GHashTable *later)
{
    const struct site *site = &plan->sites[decision->site];
    if (site->state != SITE_OPEN ||
        (site->callee == NONE && promoted_to(plan, decision->site, decision->callee)))
        return false;
    const uint32_t key[] = {decision->site, decision->callee};
    return g_hash_table_add(later, g_bytes_new(key, sizeof key));
}

bool flow_has_context(const struct graph *graph, uint32_t flow)
{
    uint32_t child = graph->flows[flow].child;
    return child != NONE && graph->profile->contexts[child].has_samples;
}

enum reason reason_untried(const struct plan *plan, uint32_t index, double weight, bool has_context)
{
    const struct site *site = &plan->sites[index];
    if (site->callee != NONE && !site->variant)
        return REASON_NO_DEFINITION;
    if (site->variant && site->variant->verdict == VERDICT_NEVER)
        return REASON_NEVER;
    if (site->callee == plan_root(plan, index))
        return REASON_RECURSIVE;
    if (!has_context)
        return REASON_NO_CONTEXT;
    return weight < (double)plan->rules.hot_count ? REASON_COLD : REASON_NOT_CHOSEN;
}

static enum reason why_untried(const struct plan *plan, uint32_t site)
{
    bool context = false;
    for (uint32_t f = plan->sites[site].flows; f != NONE && !context; f = plan->links[f].next)
        context = flow_has_context(plan->graph, f);
    return reason_untried(plan, site, plan->sites[site].weight, context);
}

GArray *decisions_list(const struct plan *plan)
{
    const struct decision *all = ELEMENTS(plan->decisions, struct decision);
    g_autoptr(GHashTable) later =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree bool *kept = g_new0(bool, plan->decisions->len + 1);
    g_autofree bool *decided = g_new0(bool, plan->site_count + 1);
    for (guint i = plan->decisions->len; i-- > 0;) {
        kept[i] = all[i].inlined || still_stands(plan, &all[i], later);
        decided[all[i].site] |= kept[i];
    }
    GArray *list = ARRAY_OF(struct decision);
    for (guint i = 0; i < plan->decisions->len; i++)
        if (kept[i])
            g_array_append_val(list, all[i]);
    for (uint32_t site = 0; site < plan->site_count; site++) {
        if (decided[site] || plan->sites[site].state != SITE_OPEN || plan->sites[site].weight <= 0)
            continue;
        struct decision decision = plan_decision(plan, site, why_untried(plan, site));
        decision.cost = plan->sites[site].variant ? plan->sites[site].variant->cost : NO_FIGURE;
        g_array_append_val(list, decision);
    }
    return list;
}

GArray *site_frames(const struct plan *plan, uint32_t site, uint32_t limit)
{
    GArray *frames = ARRAY_OF(struct frame);
    for (; site != NONE && frames->len < limit; site = plan->instances[plan->sites[site].instance].site) {
        const struct function *function =
            plan_facts(plan, plan->instances[plan->sites[site].instance].function);
        struct frame frame = {.place = &plan_call(plan, site)->place};
        for (uint32_t scope = plan_call(plan, site)->scope; scope != NONE;
             scope = function->scopes[scope].parent) {
            frame.function = function->scopes[scope].name;
            g_array_append_val(frames, frame);
            frame.place = &function->scopes[scope].place;
        }
        frame.function = function->name;
        g_array_append_val(frames, frame);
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
    g_autoptr(GArray) frames = site_frames(plan, site, CONTEXT_FRAMES + 1);
    GString *text = g_string_new(frames->len > CONTEXT_FRAMES ? "... @ " : "");
    for (guint i = MIN(frames->len, CONTEXT_FRAMES); i-- > 0;) {
        const struct frame *frame = &ELEMENTS(frames, struct frame)[i];
        frame_append(text, frame->function, graph_location(plan->graph, frame->place));
    }
    return g_string_free(g_string_append(text, callee), FALSE);
}

char *site_chain(const struct plan *plan, uint32_t site)
{
    g_autoptr(GArray) frames = site_frames(plan, site, UINT32_MAX);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = &ELEMENTS(frames, struct frame)[i];
        /* Debug information has the name from before ThinLTO renamed a static. */
        const char *renamed = strstr(frame->function, ".llvm.");
        g_string_append(text, i ? " @ " : "");
        g_string_append_len(text, frame->function, renamed ? renamed - frame->function : -1);
        g_string_append_printf(text, ":%u:%u", (uint32_t)frame->place->offset, frame->place->column);
        if (frame->place->discriminator)
            g_string_append_printf(text, ".%u", frame->place->discriminator);
    }
    return g_string_free(text, FALSE);
}

const char *callee_name(const struct plan *plan, uint32_t callee)
{
    return callee == NONE ? "(indirect)" : plan_facts(plan, callee)->name;
}

uint32_t site_in(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee)
{
    uint32_t first = plan->instances[instance].first_site + call;
    for (uint32_t site = plan->sites[first].promoted; site != NONE; site = plan->sites[site].promoted)
        if (plan->sites[site].callee == callee)
            return site;
    return first;
}
