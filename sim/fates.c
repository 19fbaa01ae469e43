#include "sim/fates.h"

/* How far above a call to look for the inlining that exposed it. */
enum { EXPOSURE_DEPTH = 64 };

const char *fate_name(enum fate fate)
{
    static const char *const names[] = {
        [FATE_NONE] = "none", [FATE_POLICY] = "policy", [FATE_CLEANUP] = "cleanup", [FATE_CALLED] = "called"};
    return names[fate];
}

static GBytes *late_key(uint32_t site, uint32_t name, bool exposed)
{
    const uint32_t key[] = {site, name, exposed};
    return g_bytes_new(key, sizeof key);
}

static const struct late_decision *find_late(GHashTable *index, uint32_t site, uint32_t name, bool exposed)
{
    g_autoptr(GBytes) key = late_key(site, name, exposed);
    return g_hash_table_lookup(index, key);
}

/* One inlining can expose several calls of one callee, and the hottest of them stands for all. */
static GHashTable *index_late_decisions(const struct runner *runner)
{
    GHashTable *index =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint i = 0; i < runner->cleanup->decisions->len; i++) {
        struct late_decision *late = &ELEMENTS(runner->cleanup->decisions, struct late_decision)[i];
        if (late->callee == NONE)
            continue;
        uint32_t name = runner->plan->graph->functions[late->callee].callee_name;
        const struct late_decision *rival = find_late(index, late->site, name, late->exposed);
        if (!rival || (late->exposed ? late->count > rival->count : !rival->inlined))
            g_hash_table_replace(index, late_key(late->site, name, late->exposed), late);
    }
    return index;
}

/* A call that stayed in its own function gets another chance wherever the clean-up copies that function. */
static const struct late_decision *late_decision_for(GHashTable *index, const struct profile *profile,
                                                     const struct context_fate *fates, uint32_t context)
{
    uint32_t name = profile->contexts[context].name, above = profile->contexts[context].parent;
    const struct late_decision *late = find_late(index, fates[context].site, name, false);
    for (int step = 0; step < EXPOSURE_DEPTH && !(late && late->inlined); step++) {
        if (fates[above].fate != FATE_POLICY && fates[above].fate != FATE_CLEANUP)
            break;
        const struct late_decision *again = find_late(index, fates[above].site, name, true);
        late = again ? again : late;
        above = profile->contexts[above].parent;
    }
    return late;
}

static void decide(struct context_fate *fates, uint32_t context, const struct plan *plan, GHashTable *index)
{
    struct context_fate *fate = &fates[context];
    const struct site *site = &plan->sites[fate->site];
    if (site->decision != NONE)
        fate->reason = ELEMENTS(plan->decisions, struct decision)[site->decision].reason;
    if (site->state == SITE_INLINED) {
        fate->fate = FATE_POLICY;
        return;
    }
    const struct late_decision *late = late_decision_for(index, plan->graph->profile, fates, context);
    fate->fate = late && late->inlined ? FATE_CLEANUP : FATE_CALLED;
    if (late)
        fate->reason = late->reason;
}

struct context_fate *fates_of(const struct runner *runner)
{
    const struct graph *graph = runner->plan->graph;
    const struct profile *profile = graph->profile;
    struct context_fate *fates = g_new(struct context_fate, profile->context_count);
    for (uint32_t c = 0; c < profile->context_count; c++) {
        double own = (double)profile_own_samples(profile, c);
        fates[c] = (struct context_fate){own, own, (double)profile->contexts[c].entry, .site = NONE,
                                         .reason = REASON_COUNT};
    }
    for (uint32_t f = 0; f < graph->flow_count; f++) {
        if (graph->flows[f].child == NONE)
            continue;
        fates[graph->flows[f].child].site = runner->plan->links[f].site;
        fates[graph->flows[f].child].calls = graph->flows[f].weight;
    }
    g_autoptr(GHashTable) index = index_late_decisions(runner);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        fates[c].depth = fates[profile->contexts[c].parent].depth + 1;
        if (fates[c].site != NONE)
            decide(fates, c, runner->plan, index);
    }
    for (uint32_t c = profile->context_count; c-- > 1;)
        fates[profile->contexts[c].parent].samples += fates[c].samples;
    return fates;
}
