#include "cli/notes/notes.h"

#include "callgraph/compiler/dump_folder.h"
#include "callgraph/compiler/ir_file.h"
#include "callgraph/support/file.h"
#include "launcher/layout.h"

static void free_compile(void *data)
{
    struct compile_note *compile = data;
    g_free(compile->folder);
    clang_command_free(compile->command);
    g_free(compile);
}

struct notes notes_read(const struct workspace *workspace, const GPtrArray *binaries)
{
    struct notes notes = {workspace, binaries, g_ptr_array_new_with_free_func(free_compile),
                          g_new0(struct link_note, binaries->len)};
    workspace->toolchain->read_notes(&notes);
    return notes;
}

void notes_clear(struct notes *notes)
{
    for (guint b = 0; notes->links && b < notes->binaries->len; b++) {
        g_free(notes->links[b].folder);
        link_command_free(notes->links[b].command);
    }
    g_clear_pointer(&notes->links, g_free);
    g_clear_pointer(&notes->compiles, g_ptr_array_unref);
}

bool notes_link_with_cc(const struct notes *notes)
{
    bool all = true;
    for (guint b = 0; b < notes->binaries->len; b++)
        all &= notes->links[b].folder != NULL;
    return all;
}

bool notes_compile_with_cc(const struct notes *notes)
{
    bool all = true;
    for (guint i = 0; i < notes->compiles->len; i++)
        all &= ((const struct compile_note *)notes->compiles->pdata[i])->folder != NULL;
    return all;
}

bool notes_are_complete(const struct notes *notes)
{
    return notes_compile_with_cc(notes) && notes_link_with_cc(notes);
}

/*
 * The compiles that bypassed the launcher dump into one folder, which also has the dumps of the project's
 * other programs. Those are told apart by the name of their source.
 */
static void add_bypass_dumps(GPtrArray *dumps, const struct workspace *workspace, GHashTable *sources)
{
    g_autofree char *folder = workspace_path(workspace, WORK_BYPASS_DUMPS);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    struct error ignored; /* There may be none. */
    dump_folder_list(files, folder, &ignored);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GBytes) bytes = file_read(files->pdata[i], &ignored);
        g_autofree char *source =
            bytes ? ir_file_source(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
        if (!source || g_hash_table_contains(sources, source))
            g_ptr_array_add(dumps, g_strdup(files->pdata[i]));
    }
}

GPtrArray *notes_dumps(const struct notes *notes, struct error *err)
{
    g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) bypassing_sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < notes->compiles->len; i++) {
        const struct compile_note *compile = notes->compiles->pdata[i];
        g_autofree char *folder =
            compile->folder ? g_build_filename(compile->folder, NOTE_DUMPS, NULL) : NULL;
        if (folder && g_file_test(folder, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(dumps, g_steal_pointer(&folder));
        for (guint s = 0; !compile->folder && s < compile->command->sources->len; s++)
            g_hash_table_add(bypassing_sources, compile->command->sources->pdata[s]);
    }
    if (g_hash_table_size(bypassing_sources))
        add_bypass_dumps(dumps, notes->workspace, bypassing_sources);
    if (!dumps->len)
        error_format(err, NULL, 0, "the compiler ran its sample loader on no file of the build");
    return dumps->len ? g_steal_pointer(&dumps) : NULL;
}
