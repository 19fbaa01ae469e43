#include "sim/study/origin.h"

#include "callgraph/compiler/clang_command.h"
#include "callgraph/support/file.h"
#include "callgraph/support/json_text.h"

#include <string.h>

/* Each share is stored to four digits. */
#define ROUNDING 0.001

/*
 * The share of the samples that is in none of the listed sources. A header's share repeats those of the
 * modules that read it, so only the files that are compiled are counted.
 */
static double unlisted_share(const SourceFileArray *sources, double compiled)
{
    for (guint i = 0; i < sources->len; i++) {
        const struct source_file *source = &sources->at[i];
        compiled -= clang_is_source(source->path) ? source->share : 0;
    }
    return compiled > ROUNDING ? compiled : 0;
}

GString *origin_print(const struct study *study, const struct graph *graph, const char *folder,
                      const char *profile, const char *policy, json_t *files)
{
    g_autofree char *found = study ? study_find_sources(study) : NULL;
    g_autofree char *way = found ? path_between(folder, found) : g_strdup("..");
    g_autoptr(SourceFileArray) sources =
        study && study->build.sources ? array_ref(study->build.sources) : sources_new();
    json_t *binaries = json_array();
    for (char **name = study ? study->build.binaries : NULL; name && *name; name++)
        json_array_append_new(binaries, json_text(*name));
    /* rustc lists all that a crate reads, and the crate's code may come from the standard library. */
    bool all_listed = sources->len && graph->program->modules->rust;
    double compiled = all_listed ? 0 : (double)graph->matched_samples / (double)MAX(graph->samples, 1);
    GString *out = g_string_new(NULL);
    json_print(out,
               json_pack("{ss si ss so so so so sf so}", "format", "inlinesim-origin", "version",
                         ORIGIN_VERSION, "profile", profile, "policy",
                         policy ? json_text(policy) : json_null(), "files", files, "binaries", binaries,
                         "folder", json_text(way), "unlisted", unlisted_share(sources, compiled), "sources",
                         sources_json(sources)),
               JSON_INDENT(1) | JSON_REAL_PRECISION(4));
    return g_string_append_c(out, '\n');
}

static bool is_plain_name(const char *name)
{
    return name && *name && !strchr(name, '/');
}

static void read_contents(struct fields *in, const json_t *root, struct origin *origin)
{
    origin->files = json_incref(json_object_get(root, "files"));
    if (!json_is_object(origin->files) || !json_is_number(json_object_get(root, "unlisted")))
        fields_fail(in, "expected an object in \"files\", and a number in \"unlisted\"");
    origin->unlisted = field_real(in, root, "unlisted", 1);
    if (origin->unlisted < 0 || origin->unlisted > 1)
        fields_fail(in, "\"unlisted\" is a share, from 0 to 1");
    for (void *at = json_object_iter(origin->files); at; at = json_object_iter_next(origin->files, at)) {
        const json_t *digest = json_object_iter_value(at);
        if (!is_plain_name(json_object_iter_key(at)) || !(json_is_string(digest) || json_is_null(digest)))
            fields_fail(in, "\"files\" must give names in this folder, each with a digest or null");
    }
    if (!json_is_string(json_object_get(origin->files, field_text(in, root, "profile"))))
        fields_fail(in, "\"files\" has no digest for the \"profile\"");
}

/*
 * Version 1 does not say how many samples are in code from elsewhere, which is little for clang, and much for
 * Rust.
 */
static double guess_unlisted(const SourceFileArray *sources, const char *folder)
{
    g_autofree char *for_clang = g_build_filename(folder, "inlinesim-compile.cfg", NULL);
    return g_file_test(for_clang, G_FILE_TEST_EXISTS) ? unlisted_share(sources, 1) : 0;
}

bool origin_open(struct origin *origin, const char *folder, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, ORIGIN_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_at(err, folder, 0,
                        "no " ORIGIN_FILE " is here; give a folder that `tune` or `export` wrote");
    g_autoptr(GBytes) bytes = file_read(path, err);
    struct fields in = {.path = path, .err = err};
    json_auto_t *root = bytes ? fields_open(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                            "inlinesim-origin", ORIGIN_VERSION)
                              : NULL;
    bool first = number_in(root, "version") < 2;
    if (!root ||
        !fields_expect(&in, root,
                       first ? "format version profile folder sources"
                             : "format version profile folder sources files binaries unlisted policy"))
        return false;
    const char *profile = field_text(&in, root, "profile"), *way = field_text(&in, root, "folder");
    if (!is_plain_name(profile) || !way)
        fields_fail(&in, "expected a file's name in \"profile\", and a \"folder\"");
    origin->policy = g_strdup(text_in(root, "policy"));
    origin->without_profile = json_is_null(json_object_get(root, "policy"));
    origin->binaries = field_texts(&in, root, "binaries");
    origin->sources = sources_read(&in, field_array(&in, root, "sources"));
    if (!in.failed && first)
        origin->unlisted = guess_unlisted(origin->sources, folder);
    else if (!in.failed)
        read_contents(&in, root, origin);
    if (in.failed)
        return false;
    g_autofree char *then = g_build_filename(folder, way, NULL);
    origin->profile = g_build_filename(folder, profile, NULL);
    origin->folder = g_strdup(sources_locate(origin->sources, (const char *[]){".", then, NULL}));
    return true;
}

void origin_clear(struct origin *origin)
{
    g_free(origin->profile);
    g_free(origin->policy);
    g_free(origin->folder);
    g_strfreev(origin->binaries);
    json_decref(origin->files);
    g_clear_pointer(&origin->sources, array_unref);
}

static bool check_file(const char *folder, const char *name, const char *digest, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_at(
            err, path, 0,
            "this file of the result is missing; see that git does not ignore it, or run `tune` or "
            "`export` again");
    return !digest || file_matches(path, digest) ||
           error_at(err, path, 0,
                    "this file of the result has been changed; restore it, or run `tune` or `export` again");
}

/*
 * Version 1 does not list a result's files. So this checks that each file which a build system's file names
 * is there.
 */
static bool check_named_files(const char *folder, const char *name, struct error *err)
{
    g_autoptr(GRegex) named = g_regex_new("\\binlinesim-(compile\\.cfg|link\\.cfg|plan\\.h|rustc)|"
                                          "\\b(plan|input)\\.prof|\\b(compile|link)-[0-9a-f]{12}\\.replay",
                                          G_REGEX_RAW, 0, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return true;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(named, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *other = g_match_info_fetch(match, 0);
        if (!check_file(folder, other, NULL, err))
            return false;
    }
    return true;
}

bool origin_check_files(const struct origin *origin, const char *folder, struct error *err)
{
    static const char *const naming[] = {"inlinesim.cmake",       "inlinesim.mk",       "inlinesim.toml",
                                         "inlinesim-compile.cfg", "inlinesim-link.cfg", "inlinesim-rustc"};
    for (size_t i = 0; !origin->files && i < G_N_ELEMENTS(naming); i++)
        if (!check_named_files(folder, naming[i], err))
            return false;
    for (void *at = json_object_iter(origin->files); at; at = json_object_iter_next(origin->files, at)) {
        const char *digest = json_string_value(json_object_iter_value(at));
        if (digest && !check_file(folder, json_object_iter_key(at), digest, err))
            return false;
    }
    return true;
}
