/*
 * With -frecord-command-line, clang stores its command in each object, and the linker keeps those in the
 * binary. A tag in the command names the folder of its note. So only the compiles that went into the binaries
 * are read, and not those of the project's other programs or of the build system's checks.
 */
#include "cli/notes/clang_notes.h"

#include "callgraph/elf/linking.h"
#include "launcher/layout.h"
#include "sim/study/sources.h"
#include "sim/study/study_flags.h"

#include <string.h>

static struct compile_note *read_compile(const struct workspace *workspace, const char *record, guint binary)
{
    g_auto(GStrv) words = words_of_record(record);
    struct compile_note compile = {.binary = binary};
    for (char **word = words; *word && !compile.folder; word++)
        if (word_after(*word, NOTE_TAG))
            compile.folder =
                g_build_filename(workspace->folder, WORK_NOTES, word_after(*word, NOTE_TAG), NULL);
    g_auto(GStrv) noted = note_read(compile.folder, NOTE_ARGUMENTS, '\0');
    compile.command = clang_command_read(*words ? words + 1 : words, *noted ? *noted : workspace->sources);
    return g_memdup2(&compile, sizeof compile);
}

/*
 * Orders compiles in the same way in every build. Tags and the paths of dumps are random, so they are
 * skipped.
 */
static int by_command(const void *left, const void *right)
{
    const struct clang_command *a = (*(struct compile_note *const *)left)->command,
                               *b = (*(struct compile_note *const *)right)->command;
    for (char **x = a->words, **y = b->words; *x || *y; x++, y++)
        if (g_strcmp0(*x, *y) &&
            !(*x && *y && (word_after(*x, NOTE_TAG) || strstr(*x, "-ir-dump-directory="))))
            return g_strcmp0(*x, *y);
    return strcmp(a->directory, b->directory);
}

/* A library from elsewhere may record its commands too, and an object may be in several of the binaries. */
static void read_compiles(struct notes *notes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint b = 0; b < notes->binaries->len; b++) {
        g_autoptr(GPtrArray) records = elf_file_commands(notes->binaries->pdata[b]);
        for (guint i = 0; i < records->len; i++)
            if (strstr(records->pdata[i], BUILD_TAG) && g_hash_table_add(seen, records->pdata[i]))
                g_ptr_array_add(notes->compiles, read_compile(notes->workspace, records->pdata[i], b));
    }
    g_ptr_array_sort(notes->compiles, by_command);
}

enum { MATCH_NONE, MATCH_BY_NAME, MATCH_BY_BYTES };

/*
 * How surely a link made this binary. Only the name matches if the build has edited the binary since, as
 * CMake does to change its run path.
 */
static int match_score(const char *folder, const char *path, const char *digest)
{
    g_autofree char *kept = g_build_filename(folder, NOTE_OUTPUT, NULL), *own = file_digest(kept);
    if (own && !g_strcmp0(own, digest))
        return MATCH_BY_BYTES;
    g_auto(GStrv) words = note_read(folder, NOTE_LINKER, '\0');
    g_autoptr(LinkCommand) command = *words ? link_command_read(words, NULL) : NULL;
    g_autofree char *made = command ? g_path_get_basename(command->output) : NULL,
                    *name = g_path_get_basename(path);
    return g_strcmp0(made, name) ? MATCH_NONE : MATCH_BY_NAME;
}

static const char *find_link(const GPtrArray *folders, const char *path)
{
    g_autofree char *digest = file_digest(path);
    const char *best = NULL;
    int best_score = MATCH_NONE;
    for (guint i = 0; i < folders->len && best_score < MATCH_BY_BYTES; i++) {
        int score = match_score(folders->pdata[i], path, digest);
        best = score > best_score ? folders->pdata[i] : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

/* For a link that left no note, $LDFLAGS is all that is known. */
static struct link_note link_of_variables(const struct workspace *workspace)
{
    g_autoptr(ClangCommand) flags = study_variable_command(workspace->environment, "LDFLAGS");
    struct link_command *command = clang_command_link(flags);
    return (struct link_note){.command = command, .strips = command->strips};
}

/*
 * A note "link.*" has the compiler's arguments. A note "linker.*" has the linker's, as the compiler bypassed
 * the launcher.
 */
static struct link_note read_link(const char *folder)
{
    bool of_compiler = word_after(strrchr(folder, '/'), "/link.");
    g_auto(GStrv) ran = note_read(folder, NOTE_LINKER, '\0'), noted = note_read(folder, NOTE_ARGUMENTS, '\0');
    g_autoptr(ClangCommand) own = of_compiler ? note_own_command(folder) : NULL;
    g_autoptr(LinkCommand) asked = of_compiler ? clang_command_link(own) : link_command_read(noted, NULL);
    return (struct link_note){.folder = of_compiler ? g_strdup(folder) : NULL,
                              .command = link_command_read(ran, NULL),
                              .seen = true,
                              .strips = asked->strips};
}

static void read_links(struct notes *notes)
{
    g_autoptr(GPtrArray) folders = note_folders(notes->workspace, "link*");
    for (guint b = 0; b < notes->binaries->len; b++) {
        const char *folder = find_link(folders, ((const struct elf_file *)notes->binaries->pdata[b])->path);
        notes->links[b] = folder ? read_link(folder) : link_of_variables(notes->workspace);
    }
}

void clang_notes_read(struct notes *notes)
{
    read_compiles(notes);
    read_links(notes);
}

/* A command that both compiles and links has one note, which must be read only once. */
static bool load_messages(struct remarks *remarks, const char *folder, GHashTable *seen, struct error *err)
{
    if (!folder || !g_hash_table_add(seen, (char *)folder))
        return true;
    g_autofree char *path = g_build_filename(folder, NOTE_MESSAGES, NULL), *text = NULL;
    size_t size = 0;
    return !g_file_get_contents(path, &text, &size, NULL) || !strstr(text, "inlined into") ||
           remarks_parse(remarks, path, text, size, err);
}

bool clang_notes_load_remarks(const struct notes *notes, const char *log, struct remarks *remarks,
                              struct error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = true;
    for (guint i = 0; ok && i < notes->compiles->len; i++)
        ok = load_messages(remarks, ((const struct compile_note *)notes->compiles->pdata[i])->folder, seen,
                           err);
    for (guint b = 0; ok && b < notes->binaries->len; b++)
        ok = load_messages(remarks, notes->links[b].folder, seen, err);
    return ok && (remarks->all->len || remarks_load(remarks, log, err));
}
