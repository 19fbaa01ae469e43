#include "sim/study/sources.h"

#include "callgraph/support/json_text.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void clear_source(void *data)
{
    struct source_file *source = data;
    g_free(source->path);
    g_free(source->digest);
}

SourceFileArray *sources_new(void)
{
    return array_new_owning(SourceFileArray, clear_source);
}

char *bytes_digest(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_strdup_printf("%016" PRIx64, XXH3_64bits(data ? data : "", size));
}

static GBytes *map_file(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

char *file_digest(const char *path)
{
    g_autoptr(GBytes) bytes = map_file(path);
    return bytes ? bytes_digest(bytes) : NULL;
}

static bool has_digest(GBytes *bytes, const char *digest)
{
    g_autofree char *own = bytes_digest(bytes);
    return !g_ascii_strcasecmp(own, digest);
}

bool file_matches(const char *path, const char *digest)
{
    g_autoptr(GBytes) bytes = map_file(path);
    if (!bytes || has_digest(bytes, digest))
        return bytes != NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size < 2 || memchr(data, '\0', size) || !memcmp(data, "#!", 2))
        return false;
    GString *plain = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++)
        if (data[i] != '\r' || i + 1 == size || data[i + 1] != '\n')
            g_string_append_c(plain, data[i]);
    g_autoptr(GBytes) converted = g_string_free_to_bytes(plain);
    return has_digest(converted, digest);
}

json_t *sources_json(const SourceFileArray *sources)
{
    json_t *list = json_array();
    for (guint i = 0; i < sources->len; i++) {
        const struct source_file *source = &sources->at[i];
        json_array_append_new(list, json_pack("{so ss* sf}", "path", json_text(source->path), "xxh3",
                                              source->digest, "share", source->share));
    }
    return list;
}

SourceFileArray *sources_read(struct fields *in, const json_t *list)
{
    SourceFileArray *sources = sources_new();
    for (size_t i = 0; i < json_array_size(list) && !in->failed; i++) {
        json_t *entry = json_array_get(list, i);
        g_snprintf(in->where, sizeof in->where, "source %zu", i + 1);
        fields_expect(in, entry, "path xxh3 share");
        struct source_file source = {g_strdup(field_text(in, entry, "path")),
                                     g_strdup(field_text(in, entry, "xxh3")),
                                     field_real(in, entry, "share", 1)};
        if (!source.path || source.share < 0 || source.share > 1)
            fields_fail(in, "expected a \"path\", and a \"share\" from 0 to 1");
        array_push(sources, source);
    }
    *in->where = '\0';
    return sources;
}

static int largest_share_first(const void *a, const void *b)
{
    return COMPARE((*(const struct source_file *const *)b)->share,
                   (*(const struct source_file *const *)a)->share);
}

const char *sources_first_watched(const SourceFileArray *sources)
{
    for (guint i = 0; i < sources->len; i++)
        if (sources->at[i].digest)
            return sources->at[i].path;
    return NULL;
}

struct source_changes sources_compare(const SourceFileArray *sources, const char *folder)
{
    struct source_changes changes = {.changed = g_ptr_array_new(), .unwatched = g_ptr_array_new()};
    for (guint i = 0; i < sources->len; i++) {
        struct source_file *source = &sources->at[i];
        if (!source->digest) {
            g_ptr_array_add(changes.unwatched, source);
            changes.most_unwatched = MIN(changes.most_unwatched + source->share, 1);
            continue;
        }
        g_autofree char *path = g_build_filename(folder, source->path, NULL);
        if (file_matches(path, source->digest))
            continue;
        g_ptr_array_add(changes.changed, source);
        changes.most_stale = MIN(changes.most_stale + source->share, 1);
    }
    g_ptr_array_sort(changes.changed, largest_share_first);
    g_ptr_array_sort(changes.unwatched, largest_share_first);
    return changes;
}

void source_changes_clear(struct source_changes *changes)
{
    g_clear_pointer(&changes->changed, g_ptr_array_unref);
    g_clear_pointer(&changes->unwatched, g_ptr_array_unref);
}

const char *sources_locate(const SourceFileArray *sources, const char *const *folders)
{
    const char *best = NULL;
    for (guint most = 0; *folders; folders++) {
        guint present = 0, watched = 0;
        for (guint i = 0; i < sources->len; i++) {
            const struct source_file *source = &sources->at[i];
            g_autofree char *path = g_build_filename(*folders, source->path, NULL);
            watched += source->digest ? 1 : 0;
            present += source->digest && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? 1 : 0;
        }
        if (present > most && 2 * present >= watched) {
            most = present;
            best = *folders;
        }
    }
    return best;
}

const char *path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]) ? path + length : NULL;
}

char *path_between(const char *folder, const char *path)
{
    g_auto(GStrv) from = g_strsplit(folder + 1, "/", -1), to = g_strsplit(path + 1, "/", -1);
    size_t shared = 0;
    while (from[shared] && !g_strcmp0(from[shared], to[shared]))
        shared++;
    GString *way = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++)
        g_string_append(way, way->len ? "/.." : "..");
    for (size_t i = shared; to[i]; i++)
        g_string_append(g_string_append(way, way->len ? "/" : ""), to[i]);
    return g_string_free(g_string_append(way, way->len ? "" : "."), FALSE);
}
