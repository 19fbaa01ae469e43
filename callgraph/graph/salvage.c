/*
 * Stale profile matching, after SampleProfileMatcher of LLVM 19 to 22. A function's calls and those in its
 * profile are aligned by the longest common subsequence of their callees. Every other location then moves as
 * far as a matched call near it did. A new function that stands where the profile has an unused name, and
 * resembles that profile, is taken to have been renamed.
 */
#include "callgraph/graph/salvage.h"

#include "callgraph/graph/sequence.h"
#include "callgraph/graph/stale_anchors.h"
#include "callgraph/support/demangle.h"

#include <string.h>

/* What it takes for a function to be given another's profile. */
enum { FEWEST_BLOCKS = 5, FEWEST_CALLS = 3, SIMILARITY_PERCENT = 80 };

struct matcher {
    struct graph *graph;
    struct salvage_options options;
    uint32_t module;
    GHashTable *verdicts; /* caches resembles(), by function and name */
    uint32_t *old_names;  /* for each function: the name that it was found to have had, or NONE */
    Uint32Array *queue;   /* the module's functions to match */
};

struct comparison {
    struct matcher *matcher;
    const struct stale_anchor *calls, *recorded;
    bool seeks_renames; /* If false, only the renames that are already known count. */
};

static uint32_t *match_calls(struct matcher *matcher, const StaleAnchorArray *calls,
                             const StaleAnchorArray *recorded, bool seeks_renames);

static void move(struct graph *graph, const void *address, uint64_t location)
{
    if (!graph->moved)
        graph->moved = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(graph->moved, (void *)address, g_memdup2(&location, sizeof location));
}

/*
 * Whether the compiler sees no trace of a defined function in the profile. A text profile has no table of
 * names, so a name that is only a call target does not count there.
 */
static bool is_new(const struct graph *graph, uint32_t id)
{
    const struct profile *profile = graph->profile;
    uint32_t name = id == NONE ? NONE : graph->functions[id].own_name;
    if (id == NONE || !function_defined(&graph->program->functions[id]) || profile->hashed_names)
        return false;
    if (name != NONE)
        return profile->format == PROFILE_TEXT && !profile->names[name].contexts.count;
    return !profile->symbols || !g_hash_table_contains(profile->symbols, graph->program->functions[id].name);
}

static bool is_unused(const struct matcher *matcher, uint32_t name)
{
    return name != ANY_CALLEE && graph_symbol(matcher->graph, matcher->module, name) == NONE;
}

/* "size" for std::vector<int>::size() const. NULL for C, and for a name with a suffix. */
static char *base_name(const char *symbol)
{
    g_autofree char *plain =
        g_str_has_prefix(symbol, "_Z") && !strchr(symbol, '.') ? name_plain(symbol) : NULL;
    const char *colons = plain ? g_strrstr(plain, "::") : NULL;
    return g_strdup(colons ? colons + 2 : plain);
}

/* NOLINTBEGIN(misc-no-recursion): the inner comparison seeks no renames, so it goes one level deep. */
static bool resembles(struct matcher *matcher, uint32_t id, uint32_t name)
{
    const struct graph *graph = matcher->graph;
    const struct function *function = &graph->program->functions[id];
    g_autofree char *base = matcher->options.by_base_name ? base_name(function->name) : NULL;
    g_autofree char *old_base = base ? base_name(graph->profile->names[name].text) : NULL;
    if (base && !g_strcmp0(base, old_base))
        return true;
    if (function->block_count < FEWEST_BLOCKS)
        return false;
    g_auto(StaleAnchors) recorded = stale_anchors_of_profile(graph, name, matcher->module);
    if (!recorded.all || recorded.all->len < FEWEST_BLOCKS)
        return false;
    if (function->checksum && function->checksum == profile_checksum(graph->profile, name))
        return true;
    g_auto(StaleAnchors) own = stale_anchors_of_function(graph, id);
    if (own.calls->len < FEWEST_CALLS || recorded.calls->len < FEWEST_CALLS)
        return false;
    g_autofree uint32_t *partners = match_calls(matcher, own.calls, recorded.calls, false);
    uint32_t common = 0;
    for (guint i = 0; partners && i < own.calls->len; i++)
        common += partners[i] != NONE;
    return (float)common * 2 / (float)(own.calls->len + recorded.calls->len) * 100 >
           (float)SIMILARITY_PERCENT;
}

static bool same_callee(uint32_t left, uint32_t right, void *data)
{
    const struct comparison *comparison = data;
    struct matcher *matcher = comparison->matcher;
    uint32_t callee = comparison->calls[left].callee, name = comparison->recorded[right].name;
    if (comparison->calls[left].name == name)
        return true;
    if (!matcher->options.renamed || !is_new(matcher->graph, callee) || !is_unused(matcher, name))
        return false;
    const uint64_t key = (uint64_t)callee << 32 | name;
    void *known = NULL;
    if (g_hash_table_lookup_extended(matcher->verdicts, &key, NULL, &known) || !comparison->seeks_renames)
        return known;
    bool same = resembles(matcher, callee, name);
    g_hash_table_insert(matcher->verdicts, g_memdup2(&key, sizeof key), GINT_TO_POINTER(same));
    if (same && matcher->old_names[callee] == NONE)
        array_push(matcher->queue, callee);
    if (same)
        matcher->old_names[callee] = name;
    return same;
}

static uint32_t *match_calls(struct matcher *matcher, const StaleAnchorArray *calls,
                             const StaleAnchorArray *recorded, bool seeks_renames)
{
    struct comparison comparison = {matcher, calls->at, recorded->at, seeks_renames};
    return sequence_match(calls->len, recorded->len, same_callee, &comparison);
}
/* NOLINTEND(misc-no-recursion) */

static uint64_t shifted(uint64_t location, uint32_t lines)
{
    return location_make(location_offset(location) + lines, location_discriminator(location));
}

/*
 * Gives the profile's location for each of a function's anchors (matchNonCallsiteLocs). An unmatched anchor
 * shifts as far as the last matched one did. In the later half of a gap between two matches, one that would
 * not move shifts with the next match.
 */
static uint64_t *place_anchors(const struct stale_anchors *own, const StaleAnchorArray *recorded,
                               const uint32_t *partners)
{
    const struct stale_anchor *all = own->all->at;
    uint64_t *places = g_new(uint64_t, own->all->len);
    uint32_t lines = 0;
    for (guint i = 0, gap = 0; i < own->all->len; i++) {
        uint32_t call = stale_anchors_find(own->calls, all[i].location);
        if (call == NONE || partners[call] == NONE) {
            places[i] = shifted(all[i].location, lines);
            continue;
        }
        places[i] = recorded->at[partners[call]].location;
        lines = location_offset(places[i]) - location_offset(all[i].location);
        for (guint k = gap + ((i - gap + 1) / 2); k < i; k++)
            places[k] = places[k] == all[k].location ? shifted(all[k].location, lines) : places[k];
        gap = i + 1;
    }
    return places;
}

static void follow(struct graph *graph, const void *address, uint64_t location, const StaleAnchorArray *all,
                   const uint64_t *places)
{
    uint32_t index = stale_anchors_find(all, location);
    if (index != NONE && places[index] != location)
        move(graph, address, places[index]);
}

static void move_function(struct graph *graph, const struct function *function, const StaleAnchorArray *all,
                          const uint64_t *places)
{
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct place *place = &function->calls[i].place;
        if (function->calls[i].scope == NONE)
            follow(graph, place, graph_location(graph, place), all, places);
    }
    for (uint32_t i = 0; i < function->scope_count; i++) {
        const struct place *place = &function->scopes[i].place;
        if (function->scopes[i].parent == NONE)
            follow(graph, place, graph_location(graph, place), all, places);
    }
    for (uint32_t i = 0; i < function->location_count; i++)
        follow(graph, &function->locations[i], function->locations[i], all, places);
}

/* An indirect call fits whatever the profile saw there. */
static bool fits(const struct stale_anchor *call, const struct stale_anchor *recorded)
{
    return call->name == recorded->name || call->name == ANY_CALLEE;
}

static void tally(struct salvage *salvage, const struct stale_anchors *own, const StaleAnchorArray *recorded,
                  const uint32_t *partners, const uint64_t *places)
{
    const struct stale_anchor *calls = own->calls->at, *old = recorded->at;
    g_autofree bool *found = g_new0(bool, recorded->len + 1);
    for (guint i = 0; i < own->calls->len; i++) {
        uint32_t now = stale_anchors_find(recorded, places[stale_anchors_find(own->all, calls[i].location)]);
        if (now != NONE && (now == partners[i] || fits(&calls[i], &old[now])))
            found[now] = true;
    }
    for (guint i = 0; i < recorded->len; i++) {
        uint32_t before = stale_anchors_find(own->calls, old[i].location);
        if (found[i] && before != NONE && fits(&calls[before], &old[i]))
            continue;
        if (found[i]) {
            salvage->calls.recovered = count_add(salvage->calls.recovered, old[i].count);
            salvage->sites.recovered++;
        } else {
            salvage->calls.lost = count_add(salvage->calls.lost, old[i].count);
            salvage->sites.lost++;
        }
    }
}

static bool calls_new_function(const struct graph *graph, const struct function *function)
{
    for (uint32_t i = 0; i < function->call_count; i++)
        if (is_new(graph, function->body[i].callee))
            return true;
    return false;
}

static bool has_unused_name(const struct matcher *matcher, const StaleAnchorArray *recorded)
{
    for (guint i = 0; i < recorded->len; i++)
        if (is_unused(matcher, recorded->at[i].name))
            return true;
    return false;
}

static void match_function(struct matcher *matcher, uint32_t id)
{
    struct graph *graph = matcher->graph;
    const struct function *function = &graph->program->functions[id];
    bool renamed = matcher->old_names[id] != NONE;
    /* LLVM stores a renamed function's new locations under its new name, where no profile looks for them. */
    bool moves =
        (!graph->profile->probe_based || graph->functions[id].stale) && !renamed && function->owner == id;
    bool seeks = matcher->options.renamed && calls_new_function(graph, function);
    if (function->flags & FUNCTION_NO_PROFILE || (!moves && !seeks))
        return;
    g_auto(StaleAnchors) recorded = stale_anchors_of_profile(
        graph, renamed ? matcher->old_names[id] : graph->functions[id].own_name, matcher->module);
    if (!recorded.calls || (!moves && !has_unused_name(matcher, recorded.calls)))
        return;
    g_auto(StaleAnchors) own = stale_anchors_of_function(graph, id);
    g_autofree uint32_t *partners = match_calls(matcher, own.calls, recorded.calls, true);
    graph->salvage.abandoned += !partners;
    if (!partners || !moves)
        return;
    g_autofree uint64_t *places = place_anchors(&own, recorded.calls, partners);
    tally(&graph->salvage, &own, recorded.calls, partners, places);
    move_function(graph, function, own.all, places);
}

static void match_module(struct matcher *matcher, uint32_t module)
{
    struct span all = matcher->graph->program->modules[module].functions;
    matcher->module = module;
    array_resize(matcher->queue, 0);
    for (uint32_t f = all.first; f < span_end(all); f++)
        if (function_defined(&matcher->graph->program->functions[f]) &&
            matcher->graph->functions[f].own_name != NONE && !is_new(matcher->graph, f))
            array_push(matcher->queue, f);
    for (guint i = 0; i < matcher->queue->len; i++)
        match_function(matcher, matcher->queue->at[i]);
}

/* LLVM's context tracker goes by a function's present name alone. */
static void rename_functions(struct graph *graph, const uint32_t *old_names)
{
    for (uint32_t f = 0; f < graph->program->function_count && !graph->profile->context_sensitive; f++) {
        struct graph_function *function = &graph->functions[f];
        if (old_names[f] == NONE)
            continue;
        function->own_name = function->callee_name = old_names[f];
        function->renamed = true;
        graph->salvage.renamed_functions++;
    }
}

void graph_salvage(struct graph *graph, struct salvage_options options)
{
    const struct program *program = graph->program;
    /* Estimated facts take their calls from the profile, so they cannot be stale. */
    if (!options.moved || program->source == FACTS_GUESSED || program->source == FACTS_FROM_ELF)
        return;
    graph->salvage.options = options;
    g_autoptr(GHashTable) verdicts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(Uint32Array) queue = array_new(Uint32Array);
    g_autofree uint32_t *old_names = g_new(uint32_t, program->function_count + 1);
    memset(old_names, 0xff, program->function_count * sizeof *old_names);
    struct matcher matcher = {graph, options, 0, verdicts, old_names, queue};
    for (uint32_t m = 0; m < program->module_count; m++)
        match_module(&matcher, m);
    rename_functions(graph, old_names);
}

uint32_t graph_rejecting_module(const struct graph *graph, const struct summary *summary)
{
    enum { HOT_CUTOFF = 800000, FEWEST_HOT = 50, STALE_PERCENT = 80 };
    const struct profile *profile = graph->profile;
    uint64_t hot_count = summary_at(summary, HOT_CUTOFF).min_count;
    for (uint32_t m = 0; m < graph->program->module_count && profile->probe_based; m++) {
        struct span all = graph->program->modules[m].functions;
        uint64_t hot = 0, stale = 0;
        for (uint32_t f = all.first; f < span_end(all); f++) {
            uint64_t checksum = graph->program->functions[f].checksum;
            uint32_t name = graph->functions[f].renamed ? NONE : graph->functions[f].own_name;
            struct span list =
                name == NONE || !checksum ? (struct span){0, 0} : profile->names[name].contexts;
            for (uint32_t i = list.first; i < span_end(list); i++) {
                const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
                bool counted = context->has_samples && context->total >= hot_count &&
                               (profile->context_sensitive || context->parent == ROOT_CONTEXT);
                hot += counted;
                stale += counted && context->checksum != checksum;
            }
        }
        if (hot >= FEWEST_HOT && stale * 100 >= hot * STALE_PERCENT)
            return m;
    }
    return NONE;
}
