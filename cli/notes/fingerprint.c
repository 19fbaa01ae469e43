#include "cli/notes/fingerprint.h"

#include "cli/notes/notes.h"
#include "launcher/layout.h"
#include "sim/study/sources.h"

#include <string.h>

struct digests {
    const struct workspace *workspace;
    GHashTable *by_path; /* "" for a file that is not there, or whose bytes depend on inlinesim's flags */
};

/* An archive of the build's objects has their marks. */
static bool has_mark(const struct workspace *workspace, const char *path)
{
    g_autoptr(GMappedFile) file =
        g_str_has_prefix(path, workspace->folder) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), BUILD_MARK,
                  strlen(BUILD_MARK));
}

/* Any word may name an input: a source, an object, a library or a script. */
static void add_word(GChecksum *sum, struct digests *digests, const char *directory, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, directory);
    if (!g_hash_table_contains(digests->by_path, path)) {
        char *digest = file_digest(path);
        if (digest && has_mark(digests->workspace, path))
            *digest = '\0';
        g_hash_table_insert(digests->by_path, g_strdup(path), digest ? digest : g_strdup(""));
    }
    g_checksum_update(sum, (const guchar *)word, (gssize)strlen(word) + 1);
    g_checksum_update(sum, g_hash_table_lookup(digests->by_path, path), -1);
}

static char *digest_of_note(struct digests *digests, const char *folder)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) words = note_read(folder, NOTE_ARGUMENTS, '\0'),
                  headers = note_read(folder, NOTE_HEADERS, '\n');
    for (char **word = words; *word; word++)
        add_word(sum, digests, *words, *word);
    for (char **header = headers; *header; header++) {
        g_autofree char *name = g_strcompress(*header);
        add_word(sum, digests, *words, name);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* A build system's checks have random names, and their outputs are removed. Assembly leaves no record. */
static void add_lasting_notes(GHashTable *folders, const GPtrArray *all, struct digests *digests)
{
    for (guint i = 0; i < all->len; i++) {
        g_autoptr(ClangCommand) command = note_own_command(all->pdata[i]);
        char *output =
            command && command->output ? g_canonicalize_filename(command->output, command->directory) : NULL;
        if (output && g_file_test(output, G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(folders, all->pdata[i]);
        if (output)
            g_hash_table_insert(digests->by_path, output, g_strdup(""));
    }
}

char *notes_fingerprint(const struct notes *notes)
{
    if (notes->workspace->cc->rust || !notes_are_whole(notes))
        return NULL;
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          folders = g_hash_table_new(g_str_hash, g_str_equal);
    struct digests digests = {notes->workspace, by_path};
    g_autoptr(GPtrArray) all = note_folders(notes->workspace, "*");
    add_lasting_notes(folders, all, &digests);
    for (guint i = 0; i < notes->compiles->len; i++)
        g_hash_table_add(folders, ((struct compile_note *)notes->compiles->pdata[i])->folder);
    for (guint b = 0; b < notes->binaries->len; b++)
        g_hash_table_add(folders, notes->links[b].folder);
    /* The commands of a parallel build come in any order, and a sum does not mind. */
    uint64_t sum = 0;
    GHashTableIter each;
    void *folder = NULL;
    for (g_hash_table_iter_init(&each, folders); g_hash_table_iter_next(&each, &folder, NULL);) {
        g_autofree char *digest = digest_of_note(&digests, folder);
        digest[2 * sizeof sum] = '\0';
        sum += g_ascii_strtoull(digest, NULL, 16);
    }
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum);
}
