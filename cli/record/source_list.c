#include "cli/record/source_list.h"

#include "sim/study/sources.h"

#include <string.h>

struct listing {
    const struct workspace *workspace;
    GArray *sources;
    GHashTable
        *places; /* from a path as the compiler gave it to its index plus one; 0 if it is not the project's */
    GHashTable *shares; /* from a module's name to a double */
    char *toolchain;    /* the compiler's own prefix */
};

static GHashTable *module_shares(const struct graph *graph)
{
    GHashTable *shares = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (!graph)
        return shares;
    const struct profile *profile = graph->profile;
    g_autofree double *by_name = g_new0(double, profile->name_count + 1);
    for (uint32_t c = 1; c < profile->context_count; c++)
        by_name[profile->contexts[c].name] += (double)profile_own_samples(profile, c);
    for (uint32_t m = 0; m < graph->program->module_count; m++) {
        const struct module *module = &graph->program->modules[m];
        const double *namesake = g_hash_table_lookup(shares, module->name);
        double share = namesake ? *namesake : 0;
        for (uint32_t f = module->functions.first; f < span_end(module->functions); f++)
            if (function_defined(&graph->program->functions[f]) && graph->functions[f].own_name != NONE)
                share += by_name[graph->functions[f].own_name] / (double)MAX(graph->samples, 1);
        g_hash_table_insert(shares, (char *)module->name, g_memdup2(&share, sizeof share));
    }
    return shares;
}

/* A build may work on a copy of the sources: an original has the copy's bytes, and the end of its path. */
static char *original_of(const struct workspace *workspace, const char *copy)
{
    g_autofree char *digest = file_digest(copy);
    for (const char *end = copy + strlen(workspace->folder); digest && end; end = strchr(end + 1, '/')) {
        g_autofree char *path = g_build_filename(workspace->sources, end, NULL), *other = file_digest(path);
        if (!g_strcmp0(digest, other))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool is_under(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

static char *project_file(const struct listing *listing, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return NULL;
    if (is_under(real, listing->workspace->folder))
        return original_of(listing->workspace, real);
    bool of_system = is_under(real, "/usr") || is_under(real, listing->toolchain);
    return of_system && !is_under(real, listing->workspace->sources) ? NULL : g_steal_pointer(&real);
}

/* Gives its index, or NONE. */
static uint32_t add_file(struct listing *listing, const char *folder, const char *name)
{
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    void *place = NULL;
    if (g_hash_table_lookup_extended(listing->places, path, NULL, &place))
        return GPOINTER_TO_UINT(place) - 1;
    g_autofree char *file = project_file(listing, path), *digest = file ? file_digest(file) : NULL;
    if (digest && !(place = g_hash_table_lookup(listing->places, file))) {
        struct source_file source = {path_between(listing->workspace->sources, file),
                                     g_steal_pointer(&digest), 0};
        place = GUINT_TO_POINTER(g_array_append_val(listing->sources, source)->len);
        g_hash_table_insert(listing->places, g_steal_pointer(&file), place);
    }
    g_hash_table_insert(listing->places, g_steal_pointer(&path), place);
    return GPOINTER_TO_UINT(place) - 1;
}

static void add_share(struct listing *listing, uint32_t index, double share)
{
    struct source_file *sources = ELEMENTS(listing->sources, struct source_file);
    if (index != NONE)
        sources[index].share = MIN(sources[index].share + share, 1);
}

/* Adds the sources among a command's words, and gives the share of the samples that they hold. */
static double add_command(struct listing *listing, const char *folder, char **words)
{
    double all = 0;
    for (; *words; words++) {
        if (**words == '-' ||
            !g_regex_match_simple("\\.(c|cc|cpp|cxx|c\\+\\+|C|m|mm)$", *words, G_REGEX_RAW, 0))
            continue;
        const double *share = g_hash_table_lookup(listing->shares, *words);
        add_share(listing, add_file(listing, folder, *words), share ? *share : 0);
        all += share ? *share : 0;
    }
    return all;
}

/* A crate's modules are named after it. */
static double crate_share(const struct listing *listing, char **words)
{
    while (*words && !g_str_equal(*words, "--crate-name"))
        words++;
    g_autofree char *prefix = g_strconcat(*words && words[1] ? words[1] : "", ".", NULL);
    GHashTableIter each;
    void *name = NULL, *share = NULL;
    double all = 0;
    for (g_hash_table_iter_init(&each, listing->shares); g_hash_table_iter_next(&each, &name, &share);)
        all += g_str_has_prefix(name, prefix) ? *(double *)share : 0;
    return all;
}

static void add_note(struct listing *listing, const char *note)
{
    g_auto(GStrv) words = note_read(note, "arguments", '\0'), headers = note_read(note, "headers", '\n');
    if (!words[0])
        return;
    double share = listing->workspace->cc->rust ? crate_share(listing, words)
                                                : add_command(listing, words[0], words + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **header = headers; *header; header++) {
        g_autofree char *name = g_strcompress(*header);
        uint32_t index = add_file(listing, words[0], name);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(index)))
            add_share(listing, index, share);
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct source_file *)a)->path, ((const struct source_file *)b)->path);
}

GArray *source_list(const struct notes *notes, const struct graph *graph)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) shares = module_shares(graph);
    g_autofree char *compiler = realpath(notes->workspace->cc->path, NULL);
    g_autofree char *toolchain = g_canonicalize_filename("../..", compiler ? compiler : "/usr/bin/clang");
    struct listing listing = {notes->workspace, sources_new(), places, shares, toolchain};
    for (guint i = 0; i < notes->compiles->len; i++)
        add_note(&listing, notes->compiles->pdata[i]);
    /* A build that went round the launcher shows its sources, but not their headers. */
    for (guint i = 0, noted = listing.sources->len; !noted && i < notes->commands->len; i++)
        add_command(&listing, notes->workspace->sources, notes->commands->pdata[i]);
    g_array_sort(listing.sources, by_path);
    return listing.sources;
}
