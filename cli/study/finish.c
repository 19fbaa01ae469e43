#include "cli/study/finish.h"

#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/notes/module_facts.h"
#include "cli/notes/source_list.h"
#include "cli/record/binaries.h"
#include "cli/toolchain/import.h"
#include "notebooks-export/results/verify.h"
#include "notebooks-export/studies/record.h"
#include "sim/calibration/calibration.h"
#include "sim/open/open.h"

#include <string.h>

#define VERIFICATION "verify.json"
/*
 * Code that is not in the facts is calibrated apart only above this share of .text. Less than that is
 * start-up code, which the model's constants already allow for.
 */
#define LEAST_FOREIGN 0.1

static bool same_build(struct build a, struct build b)
{
    return a.level == b.level && a.lto == b.lto && a.within_crates == b.within_crates &&
           a.link.gc_sections == b.link.gc_sections && a.link.export_dynamic == b.link.export_dynamic;
}

/*
 * A study's options appear in the name of every setting. So an option that describes the build is kept only
 * if it says something that the facts do not.
 */
static GStrv study_options(const struct recording *recording, const struct program *program)
{
    const struct notes *notes = &recording->notes;
    g_auto(GStrv) of_build = notes->workspace->toolchain->describe_build(notes);
    const struct setting usual = setting_default(&policy_llvm);
    const struct build known = build_resolve(program, usual.values);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **option = of_build; *option; option++) {
        struct setting setting = usual;
        struct error ignored;
        bool modelled = false;
        setting_apply_llvm(&setting, *option, &modelled, &ignored);
        if (!same_build(known, build_resolve(program, setting.values)))
            g_strv_builder_add(kept, *option);
    }
    for (char **option = recording->llvm_options; *option; option++)
        g_strv_builder_add(kept, *option);
    return g_strv_builder_end(kept);
}

GPtrArray *finish_import(struct recording *recording, struct error *err)
{
    struct study *study = recording->study;
    g_autoptr(GPtrArray) dumps = notes_dumps(&recording->notes, err);
    struct program *program = dumps ? import_program(dumps, err) : NULL;
    if (!program)
        return NULL;
    g_autoptr(GPtrArray) of_module = module_notes(program, &recording->notes);
    module_facts_add(program, &recording->notes, of_module, study->build.binaries);
    g_strfreev(study->options);
    study->options = study_options(recording, program);
    g_autoptr(GString) text = facts_pack(program);
    program_free(program);
    g_autofree char *path = study_path(study, study->facts);
    return file_write(path, text->str, text->len, err) ? g_steal_pointer(&of_module) : NULL;
}

static struct testbed *open_testbed(const struct study *study, struct setting *setting, struct error *err)
{
    bool modelled = false;
    for (char **option = study->options; *option; option++)
        if (!setting_apply_llvm(setting, *option, &modelled, err))
            return NULL;
    g_autofree char *profile = study_path(study, study->profile), *facts = study_path(study, study->facts);
    g_autoptr(GPtrArray) programs = g_ptr_array_new(), warnings = warnings_new();
    g_ptr_array_add(programs, facts);
    const struct input_files files = {
        .profile = profile, .programs = programs, .study = study, .import = import_program};
    struct testbed *testbed = testbed_open(&files, setting, 1, warnings, err);
    warn_all(warnings);
    return testbed;
}

static void name_profile(struct testbed *testbed, const char *folder, const char *name)
{
    g_free(testbed->profile->path);
    testbed->profile->path = g_build_filename(folder, name, NULL);
}

/*
 * Replaces this machine's paths in a log. git ignores the logs, but a study may also be shared as a folder.
 */
static void shorten_paths(const struct recording *recording, const char *log)
{
    const struct workspace *workspace = recording->workspace;
    const char *const paths[][2] = {{workspace->build, "$INLINESIM_BUILD"},
                                    {workspace->folder, "$INLINESIM_BUILD/.."},
                                    {workspace->sources, SOURCES_MARK}};
    g_autofree char *path = recording_log(recording, log), *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return;
    g_autoptr(GString) shorter = g_string_new(NULL);
    for (size_t at = 0; at < size;) {
        size_t i = 0;
        bool may_match = text[at] == '/' && !g_str_equal(workspace->sources, "/");
        while (may_match && i < G_N_ELEMENTS(paths) &&
               strncmp(text + at, paths[i][0], strlen(paths[i][0])) != 0)
            i++;
        if (may_match && i < G_N_ELEMENTS(paths)) {
            g_string_append(shorter, paths[i][1]);
            at += strlen(paths[i][0]);
        } else {
            g_string_append_c(shorter, text[at++]);
        }
    }
    struct error ignored; /* On failure, the log stays as it was. */
    file_write(path, shorter->str, shorter->len, &ignored);
}

static bool add_from_workspace(GTree *files, const struct study *study, const char *name, struct error *err)
{
    g_autofree char *path = study_path(study, name);
    GBytes *bytes = file_read(path, err);
    if (bytes)
        out_files_add(files, name, bytes);
    return bytes;
}

static bool write_study(struct recording *recording, const struct testbed *testbed, json_t *verification,
                        struct error *err)
{
    struct study *study = recording->study;
    study->calibration = g_strdup("calibration.json");
    g_autofree char *as_typed = g_get_current_dir(); /* It may lead through a symbolic link. */
    study_mark_sources(study, as_typed);
    study_mark_sources(study, recording->workspace->sources);
    g_autoptr(GString) calibration = calibration_print(testbed, 1), text = study_print(study);
    g_autoptr(GString) verified = g_string_new(NULL);
    json_append(verified, verification);
    g_autoptr(GTree) files = out_files_new();
    out_files_add_text(files, study->calibration, calibration->str);
    out_files_add_text(files, VERIFICATION, verified->str);
    out_files_add_text(files, STUDY_FILE, text->str);
    g_autoptr(GPtrArray) logs = folder_names(recording->out->logs);
    for (guint i = 0; i < logs->len; i++)
        if (word_in(logs->pdata[i], TRAINING_LOG " " DEFAULT_LOG " " WORKLOAD_LOG " " PROFGEN_LOG))
            shorten_paths(recording, logs->pdata[i]);
    for (unsigned i = 0; i < study->workloads.len; i++) {
        g_autofree char *name = workload_profile_name(&study->workloads.at[i]);
        if (!add_from_workspace(files, study, name, err))
            return false;
    }
    return add_from_workspace(files, study, study->profile, err) &&
           add_from_workspace(files, study, study->facts, err) &&
           out_folder_replace(recording->out, files, err);
}

bool finish_study(struct recording *recording, const GPtrArray *of_module, GString *out, struct error *err)
{
    struct study *study = recording->study;
    const GPtrArray *binaries = recording->binaries;
    struct setting setting = setting_default(&policy_llvm);
    g_autoptr(Testbed) testbed = open_testbed(study, &setting, err);
    if (!testbed)
        return false;
    g_auto(Remarks) remarks = remarks_new();
    g_autofree char *log = recording_log(recording, DEFAULT_LOG);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    if (!recording->workspace->toolchain->load_remarks(&recording->notes, log, &remarks, err) ||
        !runner_run(runner, &setting, err))
        return false;
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_auto(Verification) verification = verification_new(outcomes, &remarks, 0);
    const struct elf_file *program = binaries->pdata[0];
    if (binaries->len == 1 && !binary_check_run(&verification.binary, runner, program->path, err))
        return false;
    const struct measured_build real = {.terms = runner->terms, .bytes = binaries_text_bytes(binaries)};
    if (verification.binary.foreign_bytes > LEAST_FOREIGN * real.bytes &&
        verification.binary.foreign_bytes < real.bytes)
        testbed->model.foreign_bytes = verification.binary.foreign_bytes;
    g_autoptr(GPtrArray) warnings = warnings_new();
    name_profile(testbed, recording->out->typed, study->profile);
    record_describe(out, warnings, runner, &verification, study, real.bytes);
    warn_all(warnings);
    name_profile(testbed, "", study->profile);
    json_t *verified = verification_json(testbed, &verification);
    calibration_fit(testbed, &real, 1);
    array_unref(study->build.sources);
    study->build.sources = source_list(&recording->notes, testbed->graph, of_module);
    return write_study(recording, testbed, verified, err);
}
