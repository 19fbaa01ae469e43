#include "cli/notes/source_list.h"

#include "callgraph/graph/match.h"
#include "callgraph/support/file.h"
#include "cli/notes/included_files.h"
#include "cli/notes/project_paths.h"
#include "launcher/layout.h"
#include "sim/study/sources.h"

#include <math.h>
#include <string.h>

/* The start of a function's body, in C, C++ or Rust. */
#define FUNCTION_BODY "\\)(\\s|\\\\|const|noexcept|override|final|->[^;{]*)*+\\{"
/* A whole file of nothing but comments and #include lines, as a unity build generates. */
#define ONLY_INCLUDES "\\A(\\s++|//.*+|/\\*(?s:.*?)\\*/|#\\s*include\\b.*+)*+\\z"

struct listing {
    const struct workspace *workspace;
    double started; /* the time at which the build began */
    SourceFileArray *sources;
    GHashTable *by_name;      /* from a source's path to its index plus one */
    GHashTable *by_real_path; /* to that index plus one, or to 0 for a file that is not listed */
};

/* Each module's share of all samples, added up by its compile and by its name. */
struct shares {
    GHashTable *by_compile, *by_name; /* each to a double */
};

static double share_in(GHashTable *shares, const void *key)
{
    const double *share = g_hash_table_lookup(shares, key);
    return share ? *share : 0;
}

static void add_to(GHashTable *shares, const void *key, double share)
{
    share += share_in(shares, key);
    g_hash_table_insert(shares, (void *)key, g_memdup2(&share, sizeof share));
}

static void count_shares(const struct shares *shares, const struct graph *graph, const GPtrArray *of_module)
{
    const struct profile *profile = graph->profile;
    g_autofree double *samples = g_new0(double, profile->name_count + 1);
    g_autofree uint32_t *counted_in =
        g_new0(uint32_t, profile->name_count + 1); /* a module's index plus one */
    for (uint32_t c = 1; c < profile->context_count; c++)
        samples[profile->contexts[c].name] += (double)profile_own_samples(profile, c);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t m = 0; m < of_module->len; m++) {
        graph_add_module_names(graph, &graph->program->modules[m], array_resize(names, 0));
        double share = 0;
        for (guint i = 0; i < names->len; i++) {
            uint32_t name = names->at[i];
            share += counted_in[name] == m + 1 ? 0 : samples[name] / (double)MAX(graph->samples, 1);
            counted_in[name] = m + 1;
        }
        add_to(shares->by_compile, of_module->pdata[m], share);
        add_to(shares->by_name, graph->program->modules[m].name, share);
    }
}

/* Lists a source once, and gives its index plus one. `file` is NULL if changes to it cannot be detected. */
static guint list_source(struct listing *listing, const char *name, const char *file)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(listing->by_name, name));
    if (place)
        return place;
    struct source_file source = {g_strdup(name), file ? file_digest(file) : NULL, 0};
    place = array_push(listing->sources, source)->len;
    g_hash_table_insert(listing->by_name, source.path, GUINT_TO_POINTER(place));
    return place;
}

/* A date in the future comes from another clock, as in an unpacked archive, and not from the build. */
static bool written_by_build(const struct listing *listing, const char *path)
{
    double written = file_modified(path), now = (double)g_get_real_time() / G_USEC_PER_SEC;
    return written > listing->started && floor(written) <= floor(now);
}

/*
 * A header has no code if it has no function body. In any other file even data may matter, as it may be
 * included in the middle of a source, so that must have nothing but #include lines.
 */
static bool has_no_code(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    if (word_in(strrchr(path, '.'), ".h .hh .hpp .hxx .H .rs"))
        return !g_regex_match_simple(FUNCTION_BODY, text, G_REGEX_RAW, 0);
    return g_regex_match_simple(ONLY_INCLUDES, text, G_REGEX_RAW, 0);
}

/*
 * Lists the template from which a header was configured, such as config.h.in, and gives its index plus one.
 * It looks for ever shorter ends of the header's path, in a few common folders, and gives 0 if there is none.
 */
static guint list_template(struct listing *listing, const char *name)
{
    static const char *const suffixes[] = {".in", ".cmake", ".cmake.in", ".cmakein", ".meson"};
    static const char *const folders[] = {".", "src", "include", "cmake"};
    for (const char *end = name; end; end = strchr(end + 1, '/')) {
        for (size_t i = 0; i < G_N_ELEMENTS(folders) * G_N_ELEMENTS(suffixes); i++) {
            g_autofree char *path =
                g_strconcat(listing->workspace->sources, "/", folders[i / G_N_ELEMENTS(suffixes)], "/", end,
                            suffixes[i % G_N_ELEMENTS(suffixes)], NULL);
            g_autofree char *real = realpath(path, NULL);
            g_autofree char *relative = real ? path_between(listing->workspace->sources, real) : NULL;
            if (relative)
                return list_source(listing, relative, real);
        }
    }
    return 0;
}

/*
 * Gives the file's index plus one, or 0 if it is not listed. Only a new build could show whether a generated
 * file has changed, so such a file counts as stale. But nearly every project generates a header of macros, so
 * for a generated file without code, its template is listed instead.
 */
static guint list_file(struct listing *listing, const char *real)
{
    if (g_str_equal(real, UNSEEN_HEADERS))
        return list_source(listing, real, NULL);
    enum file_origin origin = FILE_OF_PROJECT;
    g_autofree char *name = project_path(listing->workspace, real, &origin);
    g_autofree char *folder = g_path_get_dirname(real); /* rustc lists our profile among its sources. */
    if (origin == FILE_OF_SYSTEM || g_str_equal(folder, listing->workspace->folder))
        return 0;
    g_autofree char *original = g_build_filename(listing->workspace->sources, name, NULL);
    if (origin == FILE_OF_PROJECT && !written_by_build(listing, original))
        return list_source(listing, name, original);
    return has_no_code(real) ? list_template(listing, name) : list_source(listing, name, NULL);
}

static guint find_file(struct listing *listing, const char *real)
{
    void *place = NULL;
    if (!g_hash_table_lookup_extended(listing->by_real_path, real, NULL, &place)) {
        place = GUINT_TO_POINTER(list_file(listing, real));
        g_hash_table_insert(listing->by_real_path, g_strdup(real), place);
    }
    return GPOINTER_TO_UINT(place);
}

static void add_share(struct listing *listing, guint place, double share)
{
    struct source_file *sources = listing->sources->at;
    if (place)
        sources[place - 1].share = MIN(sources[place - 1].share + share, 1);
}

/*
 * A source gets the share of its own module. An included file gets that of the whole command, as it is not
 * known which of the command's sources included it.
 */
static void add_compile(struct listing *listing, const struct compile_note *compile,
                        const GPtrArray *included, const struct shares *shares)
{
    double share = share_in(shares->by_compile, compile);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < included->len; i++) {
        guint place = find_file(listing, included->pdata[i]);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(place)))
            add_share(listing, place, share);
    }
    const GPtrArray *sources = compile->command ? compile->command->sources : NULL;
    for (guint i = 0; sources && i < sources->len; i++) {
        /* A source that the build has since removed is still listed. */
        g_autofree char *path = g_canonicalize_filename(sources->pdata[i], compile->command->directory),
                        *real = realpath(path, NULL);
        guint place = find_file(listing, real ? real : path);
        const char *name = place ? listing->sources->at[place - 1].path : "";
        if (g_hash_table_add(seen, GUINT_TO_POINTER(place)))
            add_share(listing, place,
                      g_hash_table_contains(shares->by_name, name)
                          ? MIN(share_in(shares->by_name, name), share)
                          : share);
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct source_file *)a)->path, ((const struct source_file *)b)->path);
}

SourceFileArray *source_list(const struct notes *notes, const struct graph *graph, const GPtrArray *of_module)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal),
                          by_real_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          compile_shares = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          name_shares = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const struct shares shares = {compile_shares, name_shares};
    if (graph)
        count_shares(&shares, graph, of_module);
    g_autofree char *tag = workspace_path(notes->workspace, WORK_TAG);
    struct listing listing = {notes->workspace, file_modified(tag), sources_new(), by_name, by_real_path};
    g_autoptr(GPtrArray) included = included_files(notes);
    for (guint i = 0; i < notes->compiles->len; i++)
        add_compile(&listing, notes->compiles->pdata[i], included->pdata[i], &shares);
    array_sort(listing.sources, by_path);
    return listing.sources;
}
