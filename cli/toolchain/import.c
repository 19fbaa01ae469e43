#include "cli/toolchain/import.h"

#include "callgraph/compiler/dump_folder.h"
#include "callgraph/compiler/ir_file.h"
#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/toolchain/dump_ir.h"
#include "cli/toolchain/release.h"
#include "folder/scratch.h"
#include "sim/open/program_file.h"

#include <omp.h>
#include <string.h>

static struct import_options options;

void import_set_options(const struct import_options *given)
{
    options = *given;
}

/* IR that names no compiler goes to the oldest LLVM that can read it. */
static bool run_importer(const GPtrArray *paths, const char *scratch, struct error *err)
{
    uint32_t release = release_of_files(paths);
    g_autoptr(Uint32Array) candidates = release_candidates(release, err);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        g_auto(GStrv) importer = release_importer(candidates->at[i]);
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        for (char **word = importer; *word; word++)
            g_strv_builder_add(words, *word);
        g_strv_builder_add(words, "--control");
        g_strv_builder_add(words, scratch);
        g_auto(GStrv) command = g_strv_builder_end(words);
        g_autoptr(GBytes) output = run_program_with_warnings((const char *const *)command, err);
        if (output || release >= OLDEST_LLVM || !strstr(err->message, IR_UNREADABLE))
            return output;
    }
    return false;
}

static bool run_with_progress(const GPtrArray *paths, const char *scratch, struct error *err)
{
    g_autofree char *path = g_build_filename(scratch, IMPORT_CONTROL_FILE, NULL);
    static const char blank[sizeof(struct import_control)];
    struct import_control *control =
        file_write(path, blank, sizeof blank, err) ? import_control_map(path, err) : NULL;
    if (!control)
        return false;
    control->options = options;
    control->options.jobs = (uint32_t)omp_get_max_threads();
    progress_follow(&control->meter);
    bool ok = run_importer(paths, scratch, err);
    progress_follow(NULL);
    import_control_unmap(control);
    return ok;
}

/* One process takes all the modules, since it prices the calls between them. */
static bool add_ir(struct program *program, const GPtrArray *paths, struct error *err)
{
    g_autoptr(Scratch) scratch = scratch_new(err);
    if (!scratch)
        return false;
    g_autofree char *list = g_build_filename(scratch, IMPORT_PATHS_FILE, NULL);
    g_autofree char *facts = g_build_filename(scratch, IMPORT_FACTS_FILE, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        g_string_append_c(g_string_append(names, paths->pdata[i]), '\0');
    if (!file_write(list, names->str, names->len, err) || !run_with_progress(paths, scratch, err))
        return false;
    program->source = FACTS_FROM_IR;
    g_auto(FileStream) file = {0};
    return !g_file_test(facts, G_FILE_TEST_EXISTS) ||
           (file_open(&file, facts, err) && file_read_piece(&file, FILE_SIZE_LIMIT, err) &&
            facts_read(program, &file, err));
}

/*
 * Facts files are read into `program`, or skipped if that is NULL. The paths of IR files are collected in
 * `ir`.
 */
struct gathering {
    struct program *program;
    GPtrArray *ir;
    const char *given_scratch;
    enum known function_sections; /* as the compile commands have it */
    char *own_scratch;            /* made when first needed */
};

static bool add_database(struct gathering *gathering, struct file_stream *file, struct error *err)
{
    if (!file_read_rest(file, FILE_SIZE_LIMIT, err))
        return false;
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(g_steal_pointer(&file->bytes));
    if (!gathering->given_scratch)
        gathering->given_scratch = gathering->own_scratch = scratch_new(err);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    bool ok = gathering->given_scratch && dump_ir(file->path, bytes, gathering->given_scratch, folders,
                                                  &gathering->function_sections, err);
    for (guint i = 0; ok && i < folders->len; i++)
        ok = dump_folder_list(gathering->ir, folders->pdata[i], err);
    return ok;
}

static bool add_file(struct gathering *gathering, const char *path, struct error *err)
{
    g_auto(FileStream) file = {0};
    enum program_file kind = PROGRAM_IR;
    if (!program_file_open(&file, path, &kind, err))
        return false;
    if (kind == PROGRAM_FACTS)
        return !gathering->program || facts_read(gathering->program, &file, err);
    if (kind == PROGRAM_COMMANDS)
        return add_database(gathering, &file, err);
    /* The importer opens it again. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_at(err, path, 0, "IR must be in a file, not in a pipe");
    g_ptr_array_add(gathering->ir, g_strdup(path));
    return true;
}

static bool gather_paths(struct gathering *gathering, const GPtrArray *paths, struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        ok = g_file_test(path, G_FILE_TEST_IS_DIR) ? dump_folder_list(gathering->ir, path, err)
                                                   : add_file(gathering, path, err);
    }
    return ok;
}

GPtrArray *import_list_ir(const GPtrArray *paths, const char *scratch, struct error *err)
{
    g_autoptr(GPtrArray) ir = g_ptr_array_new_with_free_func(g_free);
    return gather_paths(&(struct gathering){.ir = ir, .given_scratch = scratch}, paths, err)
               ? g_steal_pointer(&ir)
               : NULL;
}

struct program *import_program(const GPtrArray *paths, struct error *err)
{
    g_autoptr(GPtrArray) ir = g_ptr_array_new_with_free_func(g_free);
    struct gathering gathering = {.program = program_new(FACTS_FROM_FILE), .ir = ir};
    bool ok = gather_paths(&gathering, paths, err);
    uint32_t first = gathering.program->module_count;
    ok = ok && (!ir->len || add_ir(gathering.program, ir, err));
    for (uint32_t m = first; ok && m < gathering.program->module_count; m++)
        gathering.program->modules[m].function_sections = gathering.function_sections;
    g_clear_pointer(&gathering.own_scratch, scratch_remove);
    if (ok && (gathering.program->module_count ||
               error_at(err, paths->pdata[0], 0, "only a build system's compiler checks are here")))
        return gathering.program;
    program_free(gathering.program);
    return NULL;
}
