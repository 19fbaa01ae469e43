#include "cli/notes/crate_notes.h"

#include "callgraph/compiler/rustc_command.h"
#include "callgraph/elf/file.h"
#include "launcher/layout.h"
#include "sim/study/sources.h"

static bool is_program(char *const *command)
{
    const char *type = rustc_option(command, "--crate-type");
    return !type || g_str_equal(type, "bin");
}

/* Cargo links a program under a longer name, and then copies it. Without Cargo, any one will do. */
static bool makes(char *const *command, const char *digest)
{
    g_autofree char *path = rustc_option(command, "extra-filename") ? rustc_output(command, "") : NULL;
    g_autofree char *own = path ? file_digest(path) : NULL;
    return !path || !g_strcmp0(own, digest);
}

/* The folders have random names, and a crate's metadata is the same in every build. */
static int by_metadata(const void *left, const void *right)
{
    g_auto(GStrv) a = note_read(*(char *const *)left, NOTE_ARGUMENTS, '\0'),
                  b = note_read(*(char *const *)right, NOTE_ARGUMENTS, '\0');
    return g_strcmp0(rustc_option(a, "metadata"), rustc_option(b, "metadata"));
}

void crate_notes_read(struct notes *notes)
{
    g_autoptr(GPtrArray) all = note_folders(notes->workspace, "crate");
    g_autofree char *digest = file_digest(((const struct elf_file *)notes->binaries->pdata[0])->path);
    g_ptr_array_sort(all, by_metadata);
    for (guint i = 0; i < all->len; i++) {
        g_auto(GStrv) command = note_read(all->pdata[i], NOTE_ARGUMENTS, '\0');
        if (is_program(command) && !makes(command, digest))
            continue;
        if (is_program(command) && !notes->links->folder)
            notes->links->folder = g_strdup(all->pdata[i]);
        struct compile_note compile = {.folder = g_strdup(all->pdata[i])};
        g_ptr_array_add(notes->compiles, g_memdup2(&compile, sizeof compile));
    }
}

/* Without an option for LTO, rustc runs ThinLTO among a crate's units, unless it is told to make only one. */
static const char *lto_option(char *const *command)
{
    const char *lto = rustc_option(command, "lto");
    if (!lto)
        return g_strcmp0(rustc_option(command, "codegen-units"), "1") ? "-flto=thin" : "-Clto=off";
    if (g_str_equal(lto, "thin"))
        return "-Clto=thin";
    return word_in(lto, "off n no false") ? "-Clto=off" : "-Clto=fat";
}

GStrv crate_notes_options(const struct notes *notes)
{
    const struct compile_note *first = notes->compiles->len ? notes->compiles->pdata[0] : NULL;
    const char *folder = notes->links->folder || !first ? notes->links->folder : first->folder;
    g_auto(GStrv) command = note_read(folder, NOTE_ARGUMENTS, '\0');
    const char *level = rustc_option(command, "opt-level");
    g_autofree char *option = g_strconcat("-O", level ? level : "3", NULL);
    return g_strdupv((char *[]){option, (char *)lto_option(command), "--gc-sections", NULL});
}

static bool load_step(struct remarks *remarks, const char *note, const char *pattern, bool at_link,
                      struct error *err)
{
    g_autoptr(GPtrArray) paths = note_files(note, pattern);
    guint first = remarks->all->len;
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = remarks_load(remarks, paths->pdata[i], err);
    remarks_set_step(remarks, first, at_link);
    return ok;
}

bool crate_notes_load_remarks(const struct notes *notes, struct remarks *remarks, struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < notes->compiles->len; i++) {
        const char *note = ((const struct compile_note *)notes->compiles->pdata[i])->folder;
        ok = load_step(remarks, note, NOTE_REMARKS "/*.opt.opt.yaml", false, err) &&
             load_step(remarks, note, NOTE_REMARKS "/*lto.opt.yaml", true, err) &&
             load_step(remarks, note, NOTE_MESSAGES, true, err);
    }
    return ok;
}
