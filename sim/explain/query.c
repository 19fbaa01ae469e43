#include "sim/explain/query.h"

#include "callgraph/support/demangle.h"
#include "sim/analysis/frames.h"
#include "sim/explain/name_pattern.h"

#include <string.h>

enum { MOST_FRAMES = 200, PLACES_SHOWN = 8 };

struct wanted {
    GHashTable *names; /* NULL fits any */
    uint64_t location;
    bool placed, discriminated;
};
DEFINE_ARRAY(WantedArray, struct wanted);

struct search {
    const struct outcomes *outcomes;
    const struct plan *plan;
    struct name_index *index;
    struct query *query;
    WantedArray *frames; /* innermost first: the callee, then its caller */
    bool anchored;       /* The outermost frame is the function that holds the call. */
};

static void clear_wanted(void *wanted)
{
    g_clear_pointer(&((struct wanted *)wanted)->names, g_hash_table_unref);
}

static bool fits(const struct search *search, guint level, const char *name, uint64_t location)
{
    const struct wanted *wanted = &search->frames->at[level];
    bool here = wanted->discriminated ? location == wanted->location
                                      : location_offset(location) == location_offset(wanted->location);
    return (!wanted->placed || here) && (!wanted->names || g_hash_table_contains(wanted->names, name));
}

/* Cuts ":12" or ":12.3" off the end. */
static bool cut_location(char *text, struct wanted *wanted)
{
    char *colon = strrchr(text, ':');
    g_auto(GStrv) parts = g_strsplit(colon ? colon + 1 : "", ".", 2);
    guint64 numbers[2] = {0};
    for (int i = 0; parts[i]; i++)
        if (!g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, UINT32_MAX, &numbers[i], NULL))
            return false;
    if (!colon || !parts[0])
        return false;
    *colon = '\0';
    *wanted =
        (struct wanted){NULL, location_make((uint32_t)numbers[0], (uint32_t)numbers[1]), true, parts[1]};
    return true;
}

static bool parse_frames(struct search *search, const char *text, struct error *err)
{
    /* A context may be pasted from a text profile, with its brackets and counts. */
    const char *close = strrchr(text, ']');
    g_autofree char *inner =
        *text == '[' && close ? g_strndup(text + 1, (gsize)(close - text - 1)) : g_strdup(text);
    g_auto(GStrv) parts = g_strsplit(g_str_has_prefix(inner, "... @") ? inner + strlen("... @") : inner,
                                     strstr(inner, " @ ") ? " @ " : "@", -1);
    guint count = g_strv_length(parts);
    if (!count || count > MOST_FRAMES)
        return error_set(err, "give a function, a call site, or at most the last %d frames of a context",
                         MOST_FRAMES);
    for (guint i = count; i-- > 0;) {
        struct wanted wanted = {name_index_match(search->index, g_strstrip(parts[i])), .placed = false};
        if (!wanted.names && cut_location(parts[i], &wanted))
            wanted.names = name_index_match(search->index, parts[i]);
        if (!wanted.names) {
            name_index_suggest(search->index, parts[i], err);
            return false;
        }
        if (wanted.placed && !search->frames->len)
            array_push(search->frames, (struct wanted){0});
        array_push(search->frames, wanted);
    }
    return true;
}

static void add_match(MatchArray *matches, const struct outcome *outcome, uint32_t flow)
{
    array_push(matches, (struct match){outcome, flow});
}

static bool chain_fits(const struct search *search, const struct outcome *outcome)
{
    if (!fits(search, 0, outcome->name, 0))
        return false;
    g_autoptr(FrameArray) frames = site_frames(search->plan, outcome->site, search->frames->len);
    if (search->anchored && frames->len >= search->frames->len)
        return false;
    for (guint i = 1; i < search->frames->len; i++) {
        const struct frame *frame = i <= frames->len ? &frames->at[i - 1] : NULL;
        if (!frame || !fits(search, i, frame->function, graph_location(search->plan->graph, frame->place)))
            return false;
    }
    return true;
}

static bool flow_fits(const struct search *search, uint32_t context, const struct flow *flow)
{
    const struct profile *profile = search->plan->graph->profile;
    if (flow->name == NONE || !fits(search, 0, profile->names[flow->name].text, 0))
        return false;
    uint64_t location = flow->location;
    for (guint i = 1; i < search->frames->len; i++) {
        if (context == ROOT_CONTEXT ||
            !fits(search, i, profile->names[profile->contexts[context].name].text, location))
            return false;
        location = profile->contexts[context].location;
        context = profile->contexts[context].parent;
    }
    return true;
}

/*
 * Matches both the profile's contexts and the plan's chains. A context continues through calls that were not
 * inlined, where a chain ends.
 */
static void match_frames(struct search *search)
{
    const struct graph *graph = search->plan->graph;
    const struct outcomes *outcomes = search->outcomes;
    g_autofree uint32_t *heaviest = g_new0(uint32_t, outcomes->count + 1); /* a flow's index plus one */
    for (uint32_t c = 1; c < graph->profile->context_count && !search->anchored; c++) {
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++) {
            if (!flow_fits(search, c, &graph->flows[f]))
                continue;
            uint32_t index = outcomes->of_flow[f];
            if (index == NONE)
                search->query->unplaced += graph->flows[f].weight;
            else if (!heaviest[index] || graph->flows[f].weight > graph->flows[heaviest[index] - 1].weight)
                heaviest[index] = f + 1;
        }
    }
    for (uint32_t i = 0; i < outcomes->count; i++) {
        if (chain_fits(search, &outcomes->all[i]))
            add_match(search->query->matches, &outcomes->all[i], NONE);
        else if (heaviest[i])
            add_match(search->query->matches, &outcomes->all[i], heaviest[i] - 1);
    }
}

static void match_inside(struct search *search)
{
    const struct plan *plan = search->plan;
    for (uint32_t i = 0; i < search->outcomes->count; i++) {
        const struct outcome *outcome = &search->outcomes->all[i];
        uint32_t holder = plan->instances[plan->sites[outcome->site].instance].function;
        if (g_hash_table_contains(search->query->names, plan_facts(plan, holder)->name))
            add_match(search->query->inside, outcome, NONE);
    }
}

static bool is_file(const char *path, const char *typed)
{
    size_t length = strlen(path), part = strlen(typed);
    return g_str_has_suffix(path, typed) && (length == part || path[length - part - 1] == '/');
}

/* Matches "parser.c:120", which may have a column as in a remark. Returns whether any call is there. */
static bool match_line(struct search *search, const char *text, struct error *err)
{
    g_autofree char *file = g_strdup(text);
    struct wanted last = {0}, before = {0};
    if (!cut_location(file, &last))
        return false;
    bool columned = cut_location(file, &before);
    uint32_t line = location_offset(columned ? before.location : last.location), nearest = NONE;
    for (uint32_t i = 0; i < search->outcomes->count; i++) {
        const struct place *place = &plan_call(search->plan, search->outcomes->all[i].site)->place;
        if (!place->file || !is_file(place->file, file))
            continue;
        if (nearest == NONE || llabs((int64_t)place->line - line) < llabs((int64_t)nearest - line))
            nearest = place->line;
        if (place->line == line && (!columned || place->column == location_offset(last.location)))
            add_match(search->query->matches, &search->outcomes->all[i], NONE);
    }
    if (nearest != NONE)
        error_format(err, NULL, 0, "no call is at %s; the nearest is at %s:%u", text, file, nearest);
    return search->query->matches->len;
}

static int hottest_first(const void *a, const void *b)
{
    return COMPARE(outcome_count(((const struct match *)b)->outcome),
                   outcome_count(((const struct match *)a)->outcome));
}

/* Lists the calls that the caller does make. */
static void suggest_calls(struct search *search, const char *text, struct error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    search->query->names = g_hash_table_ref(search->frames->at[1].names);
    match_inside(search);
    array_sort(search->query->inside, hottest_first);
    for (guint i = 0; i < search->query->inside->len && g_hash_table_size(seen) < PLACES_SHOWN; i++) {
        const struct outcome *outcome = search->query->inside->at[i].outcome;
        g_autofree char *plain = name_plain(outcome->name);
        uint64_t location =
            graph_location(search->plan->graph, &plan_call(search->plan, outcome->site)->place);
        char *place = g_strdup_printf("\n  :%u @ %.120s", location_offset(location),
                                      plain ? name_tail(plain) : outcome->name);
        if (g_hash_table_add(seen, place))
            g_string_append(list, place);
    }
    error_format(err, NULL, 0, "no call matches \"%.200s\"%s%s", text,
                 list->len ? "; the caller's hottest calls are:" : "", list->str);
}

static bool find(struct search *search, const char *text, struct error *err)
{
    struct query *query = search->query;
    query->names = name_index_match(search->index, text);
    if (query->names)
        array_push(search->frames, (struct wanted){.names = g_hash_table_ref(query->names)});
    else if (!parse_frames(search, text + (*text == '^'), err))
        return match_line(search, text, err);
    else if (search->frames->len == 1)
        query->names = g_hash_table_ref(search->frames->at[0].names);
    search->anchored = *text == '^' && !query->names;
    match_frames(search);
    if (query->names)
        match_inside(search);
    if (query->names || query->matches->len || query->unplaced > 0)
        return true;
    suggest_calls(search, text, err);
    return false;
}

struct query *query_run(const struct outcomes *outcomes, const char *text, struct error *err)
{
    struct query *query = g_new(struct query, 1);
    *query = (struct query){.matches = array_new(MatchArray), .inside = array_new(MatchArray)};
    g_autoptr(NameIndex) index = name_index_new(outcomes->runner->plan->graph);
    g_autoptr(WantedArray) frames = array_new_owning(WantedArray, clear_wanted);
    g_autofree char *typed = g_strstrip(g_strdup(text));
    if (!find(&(struct search){outcomes, outcomes->runner->plan, index, query, frames, false}, typed, err)) {
        query_free(query);
        return NULL;
    }
    array_sort(query->matches, hottest_first);
    array_sort(query->inside, hottest_first);
    return query;
}

void query_free(struct query *query)
{
    if (!query)
        return;
    g_clear_pointer(&query->names, g_hash_table_unref);
    array_unref(query->matches);
    array_unref(query->inside);
    g_free(query);
}
