#include "cli/import.h"

#include "callgraph/facts.h"
#include "callgraph/file.h"
#include "cli/cli.h"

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

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_folder(GPtrArray *ir, const char *folder, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    if (!listing)
        return error_at(err, folder, 0, "%s", failure->message);
    GPtrArray *found = g_ptr_array_new();
    for (const char *name = NULL; (name = g_dir_read_name(listing));)
        if (g_regex_match_simple("\\.(ll|bc)(\\.gz)?$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            g_ptr_array_add(found, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(found, by_text);
    guint count = found->len;
    g_ptr_array_extend_and_steal(ir, found);
    return count || error_at(err, folder, 0,
                             "no .ll or .bc file here; give the folder that -mllvm -ir-dump-directory names");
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

static bool add_file(struct program *program, GPtrArray *ir, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        return error_at(err, path, 0, "the file is UTF-16; save it as UTF-8");
    switch (first_character(bytes)) {
    case '\0':
        return error_at(err, path, 0, "the file is empty");
    case '{':
        return add_facts(program, path, bytes, err);
    case '\x7f':
        return error_at(err, path, 0, "this is machine code, and IR or a facts file is needed here");
    default:
        /* The importer opens it again. */
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return error_at(err, path, 0, "IR must be in a file, not in a pipe");
        g_ptr_array_add(ir, g_strdup(path));
        return true;
    }
}

struct program *import_program(const GPtrArray *paths, struct error *err)
{
    struct program *program = program_new(FACTS_FROM_FILE);
    g_autoptr(GPtrArray) ir = g_ptr_array_new_with_free_func(g_free);
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        ok = g_file_test(path, G_FILE_TEST_IS_DIR) ? list_folder(ir, path, err)
                                                   : add_file(program, ir, path, err);
    }
    ok = ok && (!ir->len || add_ir(program, ir, err));
    if (ok && (program->module_count ||
               error_at(err, paths->pdata[0], 0, "only a build system's compiler checks are here")))
        return program;
    program_free(program);
    return NULL;
}
