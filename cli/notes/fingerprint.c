#include "cli/notes/fingerprint.h"

#include "cli/notes/notes.h"
#include "launcher/layout.h"
#include "sim/study/sources.h"

#include <libelf.h>
#include <string.h>

/* Directives that read a file which clang leaves out of its list of headers. */
#define READS_UNLISTED "\\.incbin\\b|\\.include\\s+\\\\?\"|#\\s*embed\\b"
/* The options that inlinesim adds to, or removes from, only one of its builds. */
#define OPTIONS_THAT_DIFFER                                                                                  \
    "-frandom-seed=* -gline-tables-only -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer "               \
    "-fno-optimize-sibling-calls -fprofile-sample-use=* -mllvm* -Rpass=* -fno-caret-diagnostics "            \
    "-fno-color-diagnostics -flto* -Wl,* -Xlinker -s -###"

struct digests {
    const struct workspace *workspace;
    GHashTable *by_path; /* "" for a file that is not there, or whose bytes depend on inlinesim's flags */
    GHashTable *outputs; /* the base names of what the noted commands made */
    GRegex *reads_unlisted;
    bool incomplete;
};

static bool has_build_tag(const char *bytes, size_t size)
{
    return size && memmem(bytes, size, BUILD_TAG, strlen(BUILD_TAG));
}

/*
 * The digests of an archive's members that this build did not compile, such as another compiler's objects.
 * The rest differ with inlinesim's flags. It gives "" for a file that is no archive.
 */
static char *digest_of_other_members(const struct digests *digests, char *bytes, size_t size)
{
    elf_version(EV_CURRENT);
    Elf *archive = elf_memory(bytes, size), *member = NULL;
    GString *all = g_string_new(NULL);
    for (Elf_Cmd next = ELF_C_READ_MMAP;
         elf_kind(archive) == ELF_K_AR && (member = elf_begin(-1, next, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t length = 0;
        const char *own = elf_rawfile(member, &length);
        /* The archive's own tables have names that start with a slash. */
        if (header && own && *header->ar_name != '/' && !has_build_tag(own, length) &&
            !g_hash_table_contains(digests->outputs, header->ar_name)) {
            g_autofree char *digest =
                g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)own, length);
            g_string_append(all, digest);
        }
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    return g_string_free(all, FALSE);
}

static char *new_digest(struct digests *digests, const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &bytes, &size, NULL))
        return g_strdup("");
    if (g_str_has_prefix(path, digests->workspace->folder) && has_build_tag(bytes, size))
        return digest_of_other_members(digests, bytes, size);
    digests->incomplete |= strlen(bytes) == size && g_regex_match(digests->reads_unlisted, bytes, 0, NULL);
    g_autoptr(GBytes) whole = g_bytes_new_static(bytes, size);
    return bytes_digest(whole);
}

static const char *digest_of(struct digests *digests, const char *path)
{
    if (!g_hash_table_contains(digests->by_path, path))
        g_hash_table_insert(digests->by_path, g_strdup(path), new_digest(digests, path));
    return g_hash_table_lookup(digests->by_path, path);
}

/* Any word may name an input: a source, an object, a library or a script. */
static void add_word(GChecksum *sum, struct digests *digests, const char *directory, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, directory);
    g_checksum_update(sum, (const guchar *)word, (gssize)strlen(word) + 1);
    g_checksum_update(sum, (const guchar *)digest_of(digests, path), -1);
}

/*
 * Only the contents of a link's inputs count, as a command that also compiles gives its objects random names.
 */
static void add_link_inputs(GChecksum *sum, struct digests *digests, const char *folder,
                            const char *directory)
{
    g_auto(GStrv) words = note_read(folder, NOTE_LINKER, '\0');
    g_autoptr(LinkCommand) link = *words ? link_command_read(words, directory) : NULL;
    g_autoptr(GPtrArray) inputs = link ? link_command_inputs(link, directory) : g_ptr_array_new();
    for (guint i = 0; i < inputs->len; i++)
        g_checksum_update(sum, (const guchar *)digest_of(digests, inputs->pdata[i]), -1);
}

/* The commands of a parallel build come in any order, so their digests are added up as numbers. */
static uint64_t as_number(GChecksum *sum)
{
    g_autofree char *start = g_strndup(g_checksum_get_string(sum), 2 * sizeof(uint64_t));
    return g_ascii_strtoull(start, NULL, 16);
}

/*
 * The command that an object records has more than its note does: the options from a wrapper, a configuration
 * file or clang's environment variables.
 */
static uint64_t digest_of_record(const struct clang_command *command)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) words = clang_command_select(command, OPTIONS_THAT_DIFFER, false);
    for (char **word = words; *word; word++)
        g_checksum_update(sum, (const guchar *)*word, (gssize)strlen(*word) + 1);
    return as_number(sum);
}

static uint64_t digest_of_note(struct digests *digests, const char *folder)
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
    add_link_inputs(sum, digests, folder, *words);
    return as_number(sum);
}

/*
 * Adds the notes whose output still exists. That leaves out a build system's checks, which have random names
 * and are cleaned up, and takes in assembly files, whose objects record no command.
 */
static void add_notes_with_outputs(GHashTable *folders, const GPtrArray *all, struct digests *digests)
{
    for (guint i = 0; i < all->len; i++) {
        g_autoptr(ClangCommand) command = note_own_command(all->pdata[i]);
        char *output =
            command && command->output ? g_canonicalize_filename(command->output, command->directory) : NULL;
        if (output && g_file_test(output, G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(folders, all->pdata[i]);
        if (output) {
            g_hash_table_add(digests->outputs, g_path_get_basename(output));
            g_hash_table_insert(digests->by_path, output, g_strdup(""));
        }
    }
}

char *notes_fingerprint(const struct notes *notes)
{
    if (!notes_are_complete(notes))
        return NULL;
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          folders = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) reads_unlisted = g_regex_new(READS_UNLISTED, G_REGEX_RAW, 0, NULL);
    struct digests digests = {notes->workspace, by_path, outputs, reads_unlisted, false};
    g_autoptr(GPtrArray) all = note_folders(notes->workspace, "*");
    add_notes_with_outputs(folders, all, &digests);
    uint64_t sum = 0;
    for (guint i = 0; i < notes->compiles->len; i++) {
        const struct compile_note *compile = notes->compiles->pdata[i];
        g_hash_table_add(folders, compile->folder);
        sum += digest_of_record(compile->command);
    }
    for (guint b = 0; b < notes->binaries->len; b++)
        g_hash_table_add(folders, notes->links[b].folder);
    GHashTableIter each;
    void *folder = NULL;
    for (g_hash_table_iter_init(&each, folders); g_hash_table_iter_next(&each, &folder, NULL);)
        sum += digest_of_note(&digests, folder);
    return digests.incomplete ? NULL : g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum);
}
