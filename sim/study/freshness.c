#include "sim/study/freshness.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_text.h"
#include "callgraph/support/pair_map.h"

#include <string.h>

GString *origin_print(const struct study *study, const char *folder, const char *profile)
{
    g_autofree char *sources = study ? study_find_sources(study) : NULL;
    g_autofree char *way = sources ? path_between(folder, sources) : g_strdup("..");
    GString *out = g_string_new(NULL);
    json_print(out,
               json_pack("{ss si ss so so}", "format", "inlinesim-origin", "version", ORIGIN_VERSION,
                         "profile", profile, "folder", json_text(way), "sources",
                         study && study->build.sources ? sources_json(study->build.sources) : json_array()),
               JSON_INDENT(1) | JSON_REAL_PRECISION(4));
    return g_string_append_c(out, '\n');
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
    if (!root || !fields_expect(&in, root, "format version profile folder sources"))
        return false;
    const char *profile = field_text(&in, root, "profile"), *way = field_text(&in, root, "folder");
    if (!profile || !way)
        fields_fail(&in, "expected \"profile\" and \"folder\"");
    origin->sources = sources_read(&in, field_array(&in, root, "sources"));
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
    g_free(origin->folder);
    g_clear_pointer(&origin->sources, g_array_unref);
}

static int largest_share_first(const void *a, const void *b)
{
    return COMPARE(((const struct stale_function *)b)->share, ((const struct stale_function *)a)->share);
}

/* Statics of several files may share a name, so one name may have several checksums. */
GArray *stale_functions(const struct profile *profile, const struct elf_facts *binaries)
{
    g_autoptr(GHashTable) checksums = pair_map_new();
    g_autofree bool *present = g_new0(bool, profile->name_count + 1);
    for (guint i = 0; i < binaries->functions->len; i++) {
        const struct elf_function *function = &ELEMENTS(binaries->functions, struct elf_function)[i];
        uint32_t name =
            function->checksum ? profile_find_name(profile, function->name, strlen(function->name)) : NONE;
        if (name != NONE) {
            present[name] = true;
            pair_map_set(checksums, name, function->checksum, 0);
        }
    }
    g_autofree double *lost = g_new0(double, profile->name_count + 1);
    double all = 0;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        double samples = context->checksum ? (double)profile_own_samples(profile, c) : 0;
        all += samples;
        lost[context->name] +=
            pair_map_get(checksums, context->name, context->checksum) == NONE ? samples : 0;
    }
    GArray *stale = ARRAY_OF(struct stale_function);
    for (uint32_t name = 0; name < profile->name_count; name++)
        if (lost[name] > 0)
            g_array_append_vals(
                stale, &(struct stale_function){profile->names[name].text, lost[name] / all, !present[name]},
                1);
    g_array_sort(stale, largest_share_first);
    return stale;
}
