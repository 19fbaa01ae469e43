/*
 * The IR has already been through the passes before the sample loader, and its probes must not be inserted
 * twice. So opt runs the loader as a single pass, and then a pipeline that is given no profile. That pipeline
 * finds the counts in the IR's metadata, and options make up for the few other things that a profile would
 * change in it.
 */
#include "cli/toolchain/opt.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/release.h"
#include "folder/scratch.h"
#include "sim/analysis/reading.h"
#include "sim/export/flags.h"
#include "sim/export/levels.h"

#include <string.h>

/*
 * Copies a file in a form that opt can read: unpacked, and without any leftover end of a longer dump that it
 * was written over. Gives the bytes that were read, or NULL on failure.
 */
static GBytes *copy_unpacked(const char *path, const char *scratch, const char *name, struct error *err)
{
    g_autofree char *copy = g_build_filename(scratch, name, NULL);
    g_autoptr(GBytes) bytes = file_read(path, err);
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return bytes && file_write(copy, data, ir_file_length(data, size), err) ? g_steal_pointer(&bytes) : NULL;
}

/* The options that set the functions' levels go in a response file, as they may be too many for a command. */
static bool write_levels(const struct runner *runner, const char *scratch, struct error *err)
{
    struct level_options levels = level_options_for(runner);
    g_autoptr(GString) text = g_string_new(levels.marks ? "-disable-verify" : "");
    const GPtrArray *lists[] = {levels.for_all, levels.by_name};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            flags_append_quoted(g_string_append_c(text, '\n'), lists[list]->pdata[i]);
    level_options_clear(&levels);
    g_autofree char *path = g_build_filename(scratch, "levels", NULL);
    return file_write(path, text->str, text->len, err);
}

static bool opt_knows(const char *opt, const char *option)
{
    struct error err;
    g_autoptr(GBytes) output =
        run_program((const char *[]){opt, option, "-disable-output", "/dev/null", NULL}, &err);
    return output || !strstr(err.message, "Unknown command line argument");
}

/*
 * The user's options that the simulator does not model. opt gets these as typed, and the others through the
 * setting.
 */
static GPtrArray *unmodelled_options(const struct opt_job *job)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < job->llvm_options->len; i++) {
        const char *typed = job->llvm_options->pdata[i];
        struct setting scratch = setting_default(&policy_llvm);
        struct error ignored;
        bool modelled = false;
        if (!setting_apply_llvm(&scratch, typed, &modelled, &ignored) || modelled)
            continue;
        g_autofree char *option = g_strconcat(*typed == '-' ? "" : "-", typed, NULL);
        if (opt_knows(job->opt, option))
            g_ptr_array_add(options, g_steal_pointer(&option));
        else
            warn("%s does not take %s; if it is one of clang's, the IR must have been dumped with it",
                 job->opt, typed);
    }
    return options;
}

/* The facts of an IR file, or an empty module if none has its source's name. */
static const struct module *module_of(const struct program *program, GBytes *ir)
{
    static const struct module unknown;
    g_autofree char *source = ir_file_source(g_bytes_get_data(ir, NULL), g_bytes_get_size(ir));
    for (uint32_t m = 0; source && m < program->module_count; m++)
        if (!g_strcmp0(program->modules[m].name, source))
            return &program->modules[m];
    return &unknown;
}

static void add_own_options(GPtrArray *command, const char *words)
{
    g_auto(GStrv) options = g_strsplit(words ? words : "", " ", -1);
    for (char **option = options; *option; option++)
        if (**option)
            g_ptr_array_add(command, g_strdup(*option));
}

/* LLVM takes an option that is given twice, and the last wins. */
static GPtrArray *opt_command(const struct opt_job *job, const char *scratch, const struct module *module,
                              bool at_link)
{
    const struct build *build = &runner_rules(job->runner)->build;
    bool prelink = build->lto != LTO_NONE && !at_link, full_link = build->lto == LTO_FULL && at_link;
    struct setting setting = setting_for_clang(&job->runner->setting, &job->runner->totals, false);
    if (prelink && build_leaves_hot_calls(build))
        setting.values[P_HOT_CALLSITE_THRESHOLD] = 0;
    if (prelink && build->lto == LTO_THIN)
        setting.values[P_ICP_MAX] = 0;
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_strdup(job->opt));
    g_ptr_array_add(command, g_strconcat(scratch, "/ir", NULL));
    g_ptr_array_add(command, g_strconcat("-sample-profile-file=", scratch, "/profile", NULL));
    g_ptr_array_add(command, g_strconcat("-pass-remarks-output=", scratch, "/remarks", NULL));
    g_ptr_array_add(command, g_strdup("-pass-remarks-filter=inline"));
    enum opt_level level = at_link ? build->link_level : build_compile_level(build, module);
    g_autofree char *later =
        g_strdup_printf(",require<profile-summary>,%s%s<%s>", prelink ? "" : "pgo-icall-prom,",
                        full_link ? "lto" : "thinlto-pre-link", facts_opt_levels[level]);
    bool with_cgscc = rules_flag(runner_rules(job->runner), P_CGSCC);
    g_ptr_array_add(command, g_strconcat("-passes=forceattrs,sample-profile", with_cgscc ? later : "", NULL));
    if (runner_rules(job->runner)->infers_flow)
        g_ptr_array_add(command, g_strdup("-sample-profile-use-profi"));
    g_ptr_array_add(command, g_strdup("-icp-lto"));
    g_ptr_array_add(command, g_strdup("-icp-samplepgo"));
    g_ptr_array_add(command, g_strdup_printf("-inline-deferral=%d", !full_link));
    g_ptr_array_add(command, g_strdup("-disable-output"));
    g_ptr_array_add(command, g_strconcat("@", scratch, "/levels", NULL));
    add_own_options(command, at_link ? module->link_options : module->options);
    g_ptr_array_extend_and_steal(command, flags_for_llvm(&setting));
    for (guint i = 0; i < job->llvm_options->len; i++)
        g_ptr_array_add(command, g_strdup(job->llvm_options->pdata[i]));
    g_ptr_array_add(command, NULL);
    return command;
}

static bool run_on(const struct opt_job *job, const char *path, const char *scratch, struct remarks *remarks,
                   unsigned *steps, struct error *err)
{
    g_autoptr(GBytes) ir = copy_unpacked(path, scratch, "ir", err);
    if (!ir)
        return false;
    bool at_link = ir_file_is_from_link(g_bytes_get_data(ir, NULL), g_bytes_get_size(ir));
    g_autoptr(GPtrArray) command =
        opt_command(job, scratch, module_of(job->runner->testbed->program, ir), at_link);
    g_autoptr(GBytes) output = run_program((const char *const *)command->pdata, err);
    g_autofree char *record = g_build_filename(scratch, "remarks", NULL);
    guint first = remarks->all->len;
    if (!output || !remarks_load(remarks, record, err))
        return false;
    remarks_set_step(remarks, first, at_link);
    *steps |= 1U << (at_link ? AT_LINK : AT_COMPILE);
    return true;
}

bool opt_run(const struct opt_job *job, struct remarks *remarks, unsigned *steps, struct error *err)
{
    g_autoptr(Scratch) scratch = scratch_new(err);
    g_autoptr(GPtrArray) files = scratch ? import_list_ir(job->paths, scratch, err) : NULL;
    if (!files)
        return false;
    if (!files->len)
        return error_set(err, "opt needs IR: give it with --ir, or give the compiler's --remarks");
    if (!g_file_test(job->profile, G_FILE_TEST_IS_REGULAR))
        return error_set(err, "opt needs the profile in a file, not in a pipe");
    g_autoptr(GBytes) profile = copy_unpacked(job->profile, scratch, "profile", err);
    g_autofree char *opt = job->opt ? g_strdup(job->opt) : release_tool("opt", release_of_files(files));
    struct opt_job resolved = *job;
    resolved.opt = opt;
    g_autoptr(GPtrArray) options = unmodelled_options(&resolved);
    resolved.llvm_options = options;
    bool ok = profile && write_levels(job->runner, scratch, err);
    for (guint i = 0; ok && i < files->len; i++)
        ok = run_on(&resolved, files->pdata[i], scratch, remarks, steps, err);
    return ok;
}
