#include "cli/toolchain/import.h"

#include "callgraph/facts.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/dump_folder.h"
#include "cli/toolchain/dump_ir.h"
#include "cli/toolchain/scratch.h"

#include <string.h>

/* The importer is beside this executable, in the build folder and once installed. */
static char *find_importer(struct error *err)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *path = g_build_filename(folder, "inlinesim-import", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer(&path);
    error_format(err, NULL, 0,
                 "reading IR needs %s; install llvm-19-dev and run make again, or give a facts file", path);
    return NULL;
}

static bool add_facts(struct program *program, const char *path, GBytes *bytes, struct error *err)
{
    return facts_parse(program, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

/* One process for each module, several at a time; their facts are added in the order given. */
static bool add_ir(struct program *program, const GPtrArray *paths, struct error *err)
{
    g_autofree char *importer = find_importer(err);
    if (!importer)
        return false;
    bool ok = true;
#pragma omp parallel for ordered schedule(dynamic)
    for (guint i = 0; i < paths->len; i++) {
        struct error failure;
        bool wanted = false;
#pragma omp atomic read
        wanted = ok;
        GBytes *facts =
            wanted ? run_program((const char *[]){importer, paths->pdata[i], NULL}, &failure) : NULL;
#pragma omp ordered
        if (ok &&
            !(facts && (!g_bytes_get_size(facts) || add_facts(program, paths->pdata[i], facts, &failure)))) {
            *err = failure;
#pragma omp atomic write
            ok = false;
        }
        g_clear_pointer(&facts, g_bytes_unref);
    }
    program->source = FACTS_FROM_IR;
    return ok;
}

static char first_character(GBytes *bytes)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    for (size_t i = file_mark_length(text, size); i < size; i++)
        if (!g_ascii_isspace(text[i]))
            return text[i];
    return '\0';
}

/* Where the paths go. Without a program, facts files are passed over. */
struct sorting {
    struct program *program;
    GPtrArray *ir;
    const char *given_scratch;
    char *own_scratch; /* made when first needed */
};

static bool add_database(struct sorting *sorting, const char *path, GBytes *bytes, struct error *err)
{
    if (!sorting->given_scratch)
        sorting->given_scratch = sorting->own_scratch = scratch_new(err);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    bool ok = sorting->given_scratch && dump_ir(path, bytes, sorting->given_scratch, folders, err);
    for (guint i = 0; ok && i < folders->len; i++)
        ok = dump_folder_list(sorting->ir, folders->pdata[i], err);
    return ok;
}

static bool add_file(struct sorting *sorting, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (file_is_utf16(text, size))
        return error_at(err, path, 0, "the file is UTF-16; save it as UTF-8");
    switch (first_character(bytes)) {
    case '\0':
        return error_at(err, path, 0, "the file is empty");
    case '{':
        return !sorting->program || add_facts(sorting->program, path, bytes, err);
    case '[':
        return add_database(sorting, path, bytes, err);
    case '#':
    case '/':
    case '`':
        return error_at(
            err, path, 0,
            "neither IR nor JSON may start with a comment or a code fence of this kind; remove it");
    case '\x7f':
        return error_at(err, path, 0, "this is machine code, and IR or a facts file is needed here");
    default:
        /* The importer opens it again. */
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return error_at(err, path, 0, "IR must be in a file, not in a pipe");
        g_ptr_array_add(sorting->ir, g_strdup(path));
        return true;
    }
}

static bool sort_paths(struct sorting *sorting, const GPtrArray *paths, struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        ok = g_file_test(path, G_FILE_TEST_IS_DIR) ? dump_folder_list(sorting->ir, path, err)
                                                   : add_file(sorting, path, err);
    }
    return ok;
}

GPtrArray *import_list_ir(const GPtrArray *paths, const char *scratch, struct error *err)
{
    g_autoptr(GPtrArray) ir = g_ptr_array_new_with_free_func(g_free);
    return sort_paths(&(struct sorting){.ir = ir, .given_scratch = scratch}, paths, err)
               ? g_steal_pointer(&ir)
               : NULL;
}

struct program *import_program(const GPtrArray *paths, struct error *err)
{
    g_autoptr(GPtrArray) ir = g_ptr_array_new_with_free_func(g_free);
    struct sorting sorting = {.program = program_new(FACTS_FROM_FILE), .ir = ir};
    bool ok = sort_paths(&sorting, paths, err) && (!ir->len || add_ir(sorting.program, ir, err));
    g_clear_pointer(&sorting.own_scratch, scratch_remove);
    if (ok && (sorting.program->module_count ||
               error_at(err, paths->pdata[0], 0, "only a build system's compiler checks are here")))
        return sorting.program;
    program_free(sorting.program);
    return NULL;
}
