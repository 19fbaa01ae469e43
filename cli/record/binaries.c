#include "cli/record/binaries.h"

#include "callgraph/support/file.h"

#include <string.h>

enum { SHOWN_PROGRAMS = 5 };

GPtrArray *build_folder_files(const char *top)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(top));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GDir) listing = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || g_str_equal(name, "CMakeFiles"))
                continue;
            GPtrArray *list = g_file_test(path, G_FILE_TEST_IS_DIR) ? folders : files;
            g_ptr_array_add(list, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(files, compare_text_elements);
    return files;
}

bool binary_runs_here(const struct elf_file *file)
{
    struct error ignored;
    g_autoptr(ElfFile) self = elf_file_open("/proc/self/exe", &ignored);
    return self && self->header.e_machine == file->header.e_machine &&
           file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

bool binaries_is_library(const char *path)
{
    return g_regex_match_simple("\\.so(\\.\\d+)*$", path, G_REGEX_RAW, 0);
}

/* NULL unless it is a linked binary that has recorded command lines, as those of our builds do. */
static struct elf_file *open_ours(const char *path)
{
    struct error ignored;
    g_autoptr(ElfFile) file = elf_file_open(path, &ignored);
    g_autoptr(GPtrArray) commands = file ? elf_file_commands(file) : NULL;
    return commands && commands->len && file->header.e_type != ET_REL ? g_steal_pointer(&file) : NULL;
}

static bool not_built(const char *folder, const char *name, struct error *err)
{
    g_autoptr(GPtrArray) files = build_folder_files(folder);
    if (!files->len)
        return error_set(err, "the build left $INLINESIM_BUILD empty; it must put its files there. Write its "
                              "command in single quotes, so that your own shell leaves that variable alone");
    g_autoptr(GString) made = g_string_new(NULL);
    for (guint i = 0, shown = 0; i < files->len && shown < SHOWN_PROGRAMS; i++) {
        const char *path = files->pdata[i];
        g_autoptr(ElfFile) file = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !binaries_is_library(path)
                                      ? open_ours(path)
                                      : NULL;
        if (file)
            g_string_append_printf(made, "%s%s", shown++ ? ", " : "; it made ", path + strlen(folder) + 1);
    }
    return error_set(err, "the build made no %s in $INLINESIM_BUILD, where --binary starts from%s", name,
                     made->str);
}

char *binaries_real_path(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path), *base = g_path_get_basename(path);
    g_autofree char *hidden = g_build_filename(parent, ".libs", base, NULL);
    return realpath(g_file_test(hidden, G_FILE_TEST_IS_EXECUTABLE) ? hidden : path, NULL);
}

static struct elf_file *open_named(const struct workspace *workspace, const char *name, struct error *err)
{
    const char *folder = workspace->build;
    g_autofree char *named = g_build_filename(folder, name, NULL), *path = binaries_real_path(named);
    if (!path || !g_str_has_prefix(path, folder) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        not_built(folder, name, err);
        return NULL;
    }
    g_autoptr(ElfFile) file = elf_file_open(path, err);
    g_autoptr(ElfSymbolArray) functions = file ? elf_file_functions(file, err) : NULL;
    g_autoptr(GPtrArray) commands = functions ? elf_file_commands(file) : NULL;
    bool ours = commands && workspace->toolchain->check_binary(workspace, name, commands, err);
    return ours ? g_steal_pointer(&file) : NULL;
}

GPtrArray *binaries_open(const struct workspace *workspace, char *const *names, struct error *err)
{
    g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func((GDestroyNotify)elf_file_close);
    for (; *names; names++) {
        struct elf_file *file = open_named(workspace, *names, err);
        if (!file)
            return NULL;
        g_ptr_array_add(binaries, file);
    }
    return g_steal_pointer(&binaries);
}

GPtrArray *binaries_find(const struct workspace *workspace, const char *program, struct error *err)
{
    GPtrArray *binaries = binaries_open(workspace, (char *[]){(char *)program, NULL}, err);
    g_autoptr(GPtrArray) files = build_folder_files(workspace->build);
    for (guint i = 0; binaries && i < files->len; i++) {
        const struct elf_file *first = binaries->pdata[0];
        const char *path = files->pdata[i];
        struct elf_file *file =
            binaries_is_library(path) && !g_str_equal(path, first->path) ? open_ours(path) : NULL;
        if (file)
            g_ptr_array_add(binaries, file);
    }
    return binaries;
}

/* A DT_NEEDED name is usually that of a symbolic link beside the library. */
static gboolean provides_library(const void *file, const void *needed)
{
    const struct elf_file *library = file;
    g_autofree char *folder = g_path_get_dirname(library->path), *name = g_path_get_basename(needed);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_same(library->path, path);
}

GStrv binaries_in_use(const GPtrArray *binaries, const char *folder, const bool *used)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < binaries->len; i++)
        if (!i || (used && used[i]))
            g_ptr_array_add(chosen, binaries->pdata[i]);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint c = 0; c < chosen->len; c++) {
        const struct elf_file *file = chosen->pdata[c];
        g_strv_builder_add(names, file->path + strlen(folder) + 1);
        g_autoptr(GPtrArray) needed = elf_file_needed(file);
        /* A build that also installs has two copies of a library, and only one is loaded. */
        for (guint n = 0, i = 0; n < needed->len; n++)
            if (!g_ptr_array_find_with_equal_func(chosen, needed->pdata[n], provides_library, NULL) &&
                g_ptr_array_find_with_equal_func((GPtrArray *)binaries, needed->pdata[n], provides_library,
                                                 &i))
                g_ptr_array_add(chosen, binaries->pdata[i]);
    }
    return g_strv_builder_end(names);
}

double binaries_text_bytes(const GPtrArray *binaries)
{
    double bytes = 0;
    for (guint i = 0; i < binaries->len; i++)
        bytes += (double)elf_file_text_bytes(binaries->pdata[i]);
    return bytes;
}
