#include "cli/notes/included_files.h"

#include "launcher/layout.h"

#include <stdlib.h>

struct reader {
    GHashTable *producers;  /* from the path of a precompiled file to the note of its compile */
    GHashTable *real_paths; /* from a path as a compiler gave it; NULL if there is no such file */
    GHashTable *seen;       /* the paths in `files`, and the notes that were queued */
    GPtrArray *files;
};

static GHashTable *find_producers(const GPtrArray *folders)
{
    GHashTable *producers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(ClangCommand) command = note_own_command(folders->pdata[i]);
        g_autoptr(GPtrArray) outputs =
            command ? clang_command_precompiled_outputs(command) : g_ptr_array_new();
        for (guint k = 0; k < outputs->len; k++)
            g_hash_table_insert(producers, g_strdup(outputs->pdata[k]), folders->pdata[i]);
    }
    return producers;
}

static void add_file(struct reader *reader, const char *directory, const char *name)
{
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
    if (!g_hash_table_contains(reader->real_paths, path))
        g_hash_table_insert(reader->real_paths, g_strdup(path), realpath(path, NULL));
    char *real = g_hash_table_lookup(reader->real_paths, path);
    if (real && g_hash_table_add(reader->seen, real))
        g_ptr_array_add(reader->files, g_strdup(real));
}

static void add_headers(struct reader *reader, const char *folder)
{
    g_auto(GStrv) words = note_read(folder, NOTE_ARGUMENTS, '\0'),
                  headers = note_read(folder, NOTE_HEADERS, '\n');
    for (char **header = headers; *words && *header; header++) {
        g_autofree char *name = g_strcompress(*header);
        add_file(reader, *words, name);
    }
}

/*
 * Adds the precompiled headers and modules that a command uses. For one that this build made, the note of its
 * compile is queued in `waiting` instead, so that its sources are listed.
 */
static void add_precompiled(struct reader *reader, const struct clang_command *command, GPtrArray *waiting)
{
    g_autoptr(GPtrArray) inputs = clang_command_precompiled_inputs(command);
    for (guint i = 0; i < inputs->len; i++) {
        char *producer = g_hash_table_lookup(reader->producers, inputs->pdata[i]);
        if (!producer)
            add_file(reader, command->directory, inputs->pdata[i]);
        else if (g_hash_table_add(reader->seen, producer))
            g_ptr_array_add(waiting, producer);
    }
}

/*
 * The compiles that bypassed the launcher share one list of headers. This gives NULL if it has a relative
 * path, as their working folders are not known.
 */
static GHashTable *read_bypass_headers(const struct workspace *workspace)
{
    g_autofree char *folder = workspace_path(workspace, WORK_NOTES);
    g_auto(GStrv) headers = note_read(folder, NOTE_HEADERS, '\n');
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **header = headers; *header; header++) {
        if (!g_path_is_absolute(*header))
            return NULL;
        g_hash_table_add(paths, g_strcompress(*header));
    }
    return g_steal_pointer(&paths);
}

static void add_bypassing_compile(struct reader *reader, const struct clang_command *command,
                                  GHashTable *headers)
{
    /*
     * clang lists the sources of a precompiled header only if the command also has -include. Otherwise the
     * precompiled file itself is listed.
     */
    g_autoptr(GPtrArray) precompiled = clang_command_precompiled_inputs(command);
    bool has_text = clang_command_last(command, "-include-pch") && clang_command_last(command, "-include");
    for (guint i = 0; !has_text && i < precompiled->len; i++)
        add_file(reader, command->directory, precompiled->pdata[i]);
    bool known = headers && clang_command_last(command, "-header-include-file");
    for (guint i = 0; i < command->sources->len; i++)
        known &= g_path_is_absolute(command->sources->pdata[i]);
    if (!known) {
        g_ptr_array_add(reader->files, g_strdup(UNSEEN_HEADERS));
        return;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, headers);
    for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);)
        add_file(reader, "/", path);
}

static void add_compile(struct reader *reader, const struct compile_note *compile)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    if (compile->command)
        add_precompiled(reader, compile->command, waiting);
    add_headers(reader, compile->folder);
    for (guint i = 0; i < waiting->len; i++) {
        g_autoptr(ClangCommand) command = note_own_command(waiting->pdata[i]);
        for (guint s = 0; s < command->sources->len; s++)
            add_file(reader, command->directory, command->sources->pdata[s]);
        add_precompiled(reader, command, waiting);
        add_headers(reader, waiting->pdata[i]);
    }
}

GPtrArray *included_files(const struct notes *notes)
{
    g_autoptr(GPtrArray) folders = note_folders(notes->workspace, "compile");
    g_autoptr(GHashTable) producers = find_producers(folders),
                          bypass_headers = read_bypass_headers(notes->workspace);
    g_autoptr(GHashTable) real_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free);
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < notes->compiles->len; i++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        struct reader reader = {producers, real_paths, seen, g_ptr_array_new_with_free_func(g_free)};
        const struct compile_note *compile = notes->compiles->pdata[i];
        if (compile->folder || !compile->command)
            add_compile(&reader, compile);
        else
            add_bypassing_compile(&reader, compile->command, bypass_headers);
        g_ptr_array_add(lists, reader.files);
    }
    return lists;
}
