#include "inliner/plan/forest.h"

#include "inliner/plan/parts.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t placed(const uint32_t *places, uint32_t index)
{
    return index == NONE ? NONE : places[index];
}

/* Gives how many stay. An instance comes after the one that holds it, and stays with it. */
static uint32_t place_instances(const struct plan *plan, uint32_t *places)
{
    for (guint i = 0; i < plan->decisions->len; i++) {
        uint32_t instance = plan->sites[plan->decisions->at[i].site].instance;
        while (plan->instances[instance].site != NONE)
            instance = plan->sites[plan->instances[instance].site].instance;
        places[instance] = 0;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        uint32_t site = plan->instances[i].site;
        places[i] = places[site == NONE ? i : plan->sites[site].instance] == NONE ? NONE : count++;
    }
    return count;
}

/* Closes the gaps. Nothing moves to a later place, so no second array is needed. */
static void pack_trees(struct plan *plan, uint32_t *places)
{
    uint32_t instances = place_instances(plan, places), sites = 0;
    if (instances == plan->instance_count)
        return;
    g_autofree uint32_t *site_places = g_new(uint32_t, plan->site_count + 1);
    for (uint32_t i = 0; i < plan->site_count; i++)
        site_places[i] = places[plan->sites[i].instance] == NONE ? NONE : sites++;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        if (places[i] == NONE)
            continue;
        struct instance instance = plan->instances[i];
        instance.site = placed(site_places, instance.site);
        instance.first_site = instance.call_count ? site_places[instance.first_site] : 0;
        plan->instances[places[i]] = instance;
    }
    for (uint32_t i = 0; i < plan->site_count; i++) {
        if (site_places[i] == NONE)
            continue;
        struct site site = plan->sites[i];
        site.instance = places[site.instance];
        site.inlined = placed(places, site.inlined);
        site.promoted = placed(site_places, site.promoted);
        plan->sites[site_places[i]] = site;
    }
    struct decision *decisions = plan->decisions->at;
    for (guint i = 0; i < plan->decisions->len; i++)
        decisions[i].site = site_places[decisions[i].site];
    plan_resize(plan, sites, instances);
}

static void swap_trees(struct forest *forest, struct plan *plan)
{
    const struct forest had = *forest;
    *forest =
        (struct forest){plan->work->sites, plan->work->instances, plan->decisions, plan->value_profiles};
    plan->work->sites = had.sites;
    plan->work->instances = had.instances;
    plan->decisions = had.decisions;
    plan->value_profiles = had.value_profiles;
    plan_resize(plan, had.sites.len, had.instances.len);
}

struct forest forest_take(struct plan *plan, uint32_t *places, bool copy)
{
    pack_trees(plan, places);
    if (copy) {
        struct forest forest = {.decisions = array_copy(plan->decisions),
                                .value_profiles = array_copy(plan->value_profiles)};
        array_append(&forest.sites, plan->sites, plan->site_count);
        array_append(&forest.instances, plan->instances, plan->instance_count);
        return forest;
    }
    struct forest forest = {.decisions = array_new(DecisionArray),
                            .value_profiles = array_new(ValueProfileArray)};
    swap_trees(&forest, plan);
    return forest;
}

void forest_clear(struct forest *forest)
{
    array_clear(&forest->sites);
    array_clear(&forest->instances);
    g_clear_pointer(&forest->decisions, array_unref);
    g_clear_pointer(&forest->value_profiles, array_unref);
}

static uint32_t moved(uint32_t index, uint32_t first)
{
    return index == NONE ? NONE : first + index;
}

static void append_trees(const struct forest *forest, struct plan *plan)
{
    uint32_t first_site = plan->site_count, first_instance = plan->instance_count;
    uint32_t first_decision = plan->decisions->len, first_profile = plan->value_profiles->len;
    plan_resize(plan, first_site + forest->sites.len, first_instance + forest->instances.len);
    for (uint32_t i = 0; i < forest->sites.len; i++) {
        struct site *site = &plan->sites[first_site + i];
        *site = forest->sites.at[i];
        site->instance += first_instance;
        site->inlined = moved(site->inlined, first_instance);
        site->promoted = moved(site->promoted, first_site);
        site->decision = moved(site->decision, first_decision);
        site->targets = moved(site->targets, first_profile);
    }
    for (uint32_t i = 0; i < forest->instances.len; i++) {
        struct instance *instance = &plan->instances[first_instance + i];
        *instance = forest->instances.at[i];
        instance->site = moved(instance->site, first_site);
        instance->first_site += first_site;
    }
    array_append(plan->value_profiles, forest->value_profiles->at, forest->value_profiles->len);
    array_append(plan->decisions, forest->decisions->at, forest->decisions->len);
    for (guint i = first_decision; i < plan->decisions->len; i++) {
        struct decision *decision = &plan->decisions->at[i];
        decision->site += first_site;
        decision->earlier = moved(decision->earlier, first_decision);
    }
}

uint32_t forest_plant(struct forest *forest, struct plan *plan, bool copy)
{
    uint32_t first = plan->instance_count;
    if (copy || first || plan->value_profiles->len)
        append_trees(forest, plan);
    else
        swap_trees(forest, plan);
    return first;
}

static inline void add_words(Uint32Array *words, const void *bytes, size_t size)
{
    uint32_t first = words->len;
    memcpy(array_resize(words, first + (uint32_t)(size / sizeof(uint32_t)))->at + first, bytes, size);
}

static void describe_site(const struct plan *plan, const struct site *site, Uint32Array *words)
{
    const bool flags[] = {site->counted,      site->barred,          site->aliased,         site->dead_end,
                          site->is_promotion, site->targets != NONE, site->promoted != NONE};
    uint32_t state = ((uint32_t)site->state << CHAR_BIT) | site->doublings;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        state = (state << 1) | flags[i];
    const uint32_t own[] = {state, site->callee, site->count};
    add_words(words, own, sizeof own);
    if (site->targets != NONE)
        add_words(words, &plan->value_profiles->at[site->targets], sizeof(struct value_profile));
}

uint64_t tree_digest(const struct plan *plan, uint32_t root, Uint32Array *instances, Uint32Array *words)
{
    plan_list_instances(plan, root, array_resize(instances, 0));
    words->len = 0;
    for (guint i = 0; i < instances->len; i++) {
        const struct instance *instance = &plan->instances[instances->at[i]];
        const uint32_t own[] = {instance->function, instance->first_depth, instance->inliner, instance->step,
                                instance->reason};
        add_words(words, own, sizeof own);
        for (uint32_t call = 0; call < instance->call_count; call++)
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted)
                describe_site(plan, &plan->sites[s], words);
    }
    return XXH3_64bits(words->at, words->len * sizeof(uint32_t));
}
