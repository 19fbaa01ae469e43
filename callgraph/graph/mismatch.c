/* Says why samples found no function. */
#include "callgraph/graph/match.h"

#include <string.h>

static char *without_unique_hash(const char *name)
{
    return g_strndup(name, name_canonical_length(name, ELIDE_SELECTED, false));
}

static uint32_t find_exactly(const struct profile *profile, const char *name)
{
    return profile_find_name(profile, name, name_canonical_length(name, ELIDE_SELECTED, true));
}

static void blame(struct mismatch *mismatch, enum mismatch_kind kind, uint32_t function)
{
    /* The later kinds in the enum are the more specific. */
    if (kind > mismatch->kind) {
        mismatch->kind = kind;
        mismatch->function = function;
    }
}

static void blame_function(const struct graph *graph, uint32_t id, struct mismatch *by_name)
{
    const struct function *function = &graph->program->functions[id];
    const struct graph_function *match = &graph->functions[id];
    if (!function_defined(function)) {
        /* In facts from a binary, a declaration only means that the binary lacks the function. */
        if (match->callee_name != NONE && graph->program->source != FACTS_FROM_ELF)
            blame(&by_name[match->callee_name], MISMATCH_DECLARED, id);
        return;
    }
    if (match->own_name != NONE)
        blame(&by_name[match->own_name], match->stale ? MISMATCH_CHECKSUM : MISMATCH_NO_PROBES, id);
    uint32_t exact = find_exactly(graph->profile, function->name);
    if (exact != NONE && exact != match->own_name)
        blame(&by_name[exact], MISMATCH_SUFFIX, id);
}

/* The defined functions that have no samples, by their names without the hash. */
static GHashTable *index_unsampled(const struct graph *graph)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t f = graph->program->function_count; f-- > 0;)
        if (function_defined(&graph->program->functions[f]) && graph->functions[f].own_name == NONE)
            g_hash_table_insert(table, without_unique_hash(graph->program->functions[f].name),
                                GUINT_TO_POINTER(f + 1));
    return table;
}

static int most_samples_first(const void *a, const void *b)
{
    return COMPARE(((const struct mismatch *)b)->samples, ((const struct mismatch *)a)->samples);
}

MismatchArray *graph_mismatches(const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    g_autofree struct mismatch *by_name = g_new0(struct mismatch, profile->name_count + 1);
    for (uint32_t name = 0; name < profile->name_count; name++)
        by_name[name] = (struct mismatch){MISMATCH_MISSING, name, NONE, 0};
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint64_t *samples = &by_name[profile->contexts[c].name].samples;
        *samples = count_add(*samples, profile_own_samples(profile, c));
    }
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        blame_function(graph, f, by_name);

    g_autofree bool *matched = graph_matched_names(graph);
    g_autoptr(GHashTable) unsampled = index_unsampled(graph);
    MismatchArray *list = array_new(MismatchArray);
    for (uint32_t name = 0; name < profile->name_count; name++) {
        if (matched[name] || !by_name[name].samples)
            continue;
        g_autofree char *bare = without_unique_hash(profile->names[name].text);
        uint32_t lookalike = GPOINTER_TO_UINT(g_hash_table_lookup(unsampled, bare)) - 1;
        if (lookalike != NONE && by_name[name].kind <= MISMATCH_DECLARED)
            blame(&by_name[name], MISMATCH_UNIQUE_HASH, lookalike);
        array_push(list, by_name[name]);
    }
    array_sort(list, most_samples_first);
    return list;
}

static bool was_cut(const struct graph *graph, uint32_t function)
{
    const char *name = graph->program->functions[function].name;
    return strchr(name, '.') &&
           profile_find_name(graph->profile, name, strlen(name)) != graph->functions[function].own_name;
}

JoinedNameArray *graph_joined_names(const struct graph *graph)
{
    const struct program *program = graph->program;
    /* For each name, a function that is looked up under it; if possible, one whose name was not cut. */
    g_autofree uint32_t *holders = g_new(uint32_t, graph->profile->name_count + 1);
    memset(holders, 0xff, graph->profile->name_count * sizeof *holders);
    g_autoptr(Uint32Array) cut = array_new(Uint32Array);
    for (uint32_t f = 0; f < program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name == NONE || !function_defined(&program->functions[f]))
            continue;
        bool shortened = was_cut(graph, f);
        /* clang numbers the initialisers of every C++ module so. They run once. */
        if (shortened && !g_str_has_prefix(program->functions[f].name, "__cxx_global_"))
            array_push(cut, f);
        if (!shortened || holders[name] == NONE)
            holders[name] = f;
    }
    JoinedNameArray *list = array_new(JoinedNameArray);
    for (guint i = 0; i < cut->len; i++) {
        uint32_t f = cut->at[i], name = graph->functions[f].own_name;
        const char *text = program->functions[f].name, *other = program->functions[holders[name]].name;
        /* ThinLTO's renamed copy of a function is still that function. */
        size_t length = name_canonical_length(text, ELIDE_SELECTED, true);
        bool differ =
            length != name_canonical_length(other, ELIDE_SELECTED, true) || strncmp(text, other, length) != 0;
        uint32_t exact = find_exactly(graph->profile, text);
        struct joined_name joined = {f, differ ? holders[name] : NONE, name};
        if (differ || (exact != NONE && exact != name))
            array_push(list, joined);
    }
    return list;
}
