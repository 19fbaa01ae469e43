#include "cli/record/recording.h"

#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/record/binaries.h"
#include "cli/record/crates.h"
#include "cli/record/links.h"
#include "cli/record/source_list.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/release.h"
#include "notebooks-export/builds/build_files.h"
#include "notebooks-export/results/verify.h"
#include "notebooks-export/studies/record.h"
#include "sim/calibration.h"
#include "sim/open/open.h"
#include "sim/study/study_profile.h"

#include <stdio.h>
#include <string.h>

#define LOGS "logs"
#define VERIFICATION "verify.json"
/* A smaller share of code from elsewhere is start-up code, which the fitted constants allow for. */
#define LEAST_FOREIGN 0.1

/* llvm-profgen needs line tables, and a context needs each caller's frame. */
static const char training_flags[] =
    "-gline-tables-only\n-fno-omit-frame-pointer\n-mno-omit-leaf-frame-pointer\n"
    "-fno-optimize-sibling-calls\n";

static char *log_path(const struct recording *recording, const char *name)
{
    return g_build_filename(recording->request->folder, LOGS, name, NULL);
}

static void replace_texts(GStrv *place, GStrv texts)
{
    g_strfreev(*place);
    *place = texts;
}

static struct study *first_study(const struct record_request *request, const struct workspace *workspace,
                                 const char *folder)
{
    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (const char *const *name = build_variables; *name; name++) {
        const char *value = g_environ_getenv(workspace->environment, *name);
        g_autofree char *entry = value ? g_strconcat(*name, "=", value, NULL) : NULL;
        if (entry)
            g_strv_builder_add(environment, entry);
    }
    char *digest = file_digest(workspace->cc->path);
    struct study study = {.folder = g_strdup(workspace->folder),
                          .profile = g_strdup("profile.afdo"),
                          .facts = g_strdup("program.facts"),
                          .options = g_new0(char *, 1),
                          .build = {.command = g_strdup(request->build),
                                    .folder = path_between(folder, workspace->sources),
                                    .environment = g_strv_builder_end(environment),
                                    .binaries = g_strdupv((char *[]){(char *)request->binary, NULL}),
                                    .flags = workspace->cc->rust
                                                 ? study_rust_flags(NULL)
                                                 : study_recording_flags(workspace->cc->target),
                                    .compiler = g_strdup(workspace->cc->name),
                                    .compiler_version = g_strdup(workspace->cc->version),
                                    .compiler_digest = digest ? digest : g_strdup("unreadable"),
                                    .sources = sources_new()}};
    return g_memdup2(&study, sizeof study);
}

static bool describe_build(struct recording *recording, const GPtrArray *binaries, struct error *err)
{
    struct study *study = recording->study;
    g_auto(Notes) notes = notes_read(recording->workspace, binaries);
    GStrv options = notes_options(&notes, binaries->len > 1, err);
    if (!options)
        return false;
    replace_texts(&study->options, options);
    g_array_unref(study->build.sources);
    study->build.sources = source_list(&notes, NULL);
    return true;
}

/* `profile` is for a Rust build, whose flags the job does not hold. */
static bool build(const struct recording *recording, struct build_job job, const char *profile,
                  struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    g_autofree char *wrapper =
        workspace->cc->rust ? crates_write_wrapper(workspace, recording->study->build.flags, profile, err)
                            : NULL;
    job.wrapper = wrapper;
    return (wrapper || !workspace->cc->rust) && workspace_build(workspace, &job, err);
}

static bool train(struct recording *recording, struct error *err)
{
    g_autofree char *log = log_path(recording, "training-build.log");
    g_autofree char *flags = common_flags(recording->study->build.flags);
    const struct build_job job = {.command = recording->request->build,
                                  .log = log,
                                  .compile_flags = flags,
                                  .link_flags = "",
                                  .last_flags = training_flags,
                                  .timeout = recording->request->timeout};
    g_autoptr(GPtrArray) binaries = build(recording, job, NULL, err)
                                        ? binaries_find(recording->workspace, recording->request->binary, err)
                                        : NULL;
    return binaries && describe_build(recording, binaries, err);
}

static bool keep_profile(struct recording *recording, const struct profile *profile, struct error *err)
{
    uint32_t depth = NONE;
    g_autoptr(GString) bytes = study_profile_bytes(profile, &depth);
    if (depth != NONE)
        warn(
            "whole contexts would make a profile that slows every compile, so each keeps its last %u callers",
            depth);
    g_autofree char *path = study_path(recording->study, recording->study->profile);
    return file_write(path, bytes->str, bytes->len, err);
}

static bool record_profile(struct recording *recording, struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    g_autoptr(GPtrArray) binaries = binaries_find(workspace, recording->request->binary, err);
    if (!binaries)
        return false;
    g_autofree char *log = log_path(recording, "workload.log"),
                    *profgen_log = log_path(recording, "profgen.log");
    struct workload workload = {workspace, recording->request->runs, binaries, log,
                                .timeout = recording->request->timeout};
    g_autofree bool *used = g_new0(bool, binaries->len);
    g_autoptr(Profile) profile = profiler_record(&recording->profiler, &workload, profgen_log, used, err);
    if (!profile)
        return false;
    replace_texts(&recording->study->build.binaries, binaries_in_use(binaries, workspace->build, used));
    return keep_profile(recording, profile, err);
}

static bool take_profile(struct recording *recording, struct error *err)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    g_autoptr(Profile) given = open_profile(recording->request->profile, warnings, err);
    warn_all(warnings);
    if (!given)
        return false;
    const char *flags = g_environ_getenv(recording->workspace->environment, "CFLAGS");
    bool keeps_names = flags && strstr(flags, "-funique-internal-linkage-names");
    g_autoptr(Profile) plain = keeps_names ? NULL : profile_without_unique_names(given);
    replace_texts(&recording->study->build.flags,
                  recording->workspace->cc->rust ? study_rust_flags(given) : study_profile_flags(given));
    return keep_profile(recording, plain ? plain : given, err);
}

/* With a profile from elsewhere, nothing has run, so the libraries are those that the program needs. */
static GPtrArray *open_built(struct recording *recording, struct error *err)
{
    const char *folder = recording->workspace->build;
    if (recording->request->profile) {
        g_autoptr(GPtrArray) all = binaries_find(recording->workspace, recording->request->binary, err);
        if (!all)
            return NULL;
        replace_texts(&recording->study->build.binaries, binaries_in_use(all, folder, NULL));
    }
    return binaries_open(recording->workspace, recording->study->build.binaries, err);
}

static bool build_default(struct recording *recording, struct error *err)
{
    const struct study *study = recording->study;
    g_autofree char *log = log_path(recording, "default-build.log"),
                    *common = common_flags(study->build.flags);
    g_autofree char *use = g_strdup_printf("-fprofile-sample-use=%s/%s\n", study->folder, study->profile);
    g_autofree char *flags = g_strconcat(common, use, NULL);
    const char *lto =
        study->options[0] && g_str_has_prefix(study->options[1], "-flto") ? study->options[1] : NULL;
    g_autofree char *link = lto ? g_strconcat(lto, "\n", use, NULL) : g_strdup("");
    const struct build_job job = {recording->request->build,
                                  log,
                                  flags,
                                  link,
                                  "",
                                  .dumps = true,
                                  .timeout = recording->request->timeout};
    g_autoptr(GPtrArray) binaries =
        build(recording, job, study->profile, err) ? open_built(recording, err) : NULL;
    return binaries && describe_build(recording, binaries, err);
}

static bool same_build(struct build a, struct build b)
{
    return a.level == b.level && a.lto == b.lto && a.within_crates == b.within_crates &&
           a.link.gc_sections == b.link.gc_sections && a.link.export_dynamic == b.link.export_dynamic;
}

/* Options show in every setting's name, so only those stay that the facts cannot stand for. */
static void move_options_to_facts(struct study *study, struct program *program)
{
    bool collects = !g_strv_contains((const char *const *)study->options, "--no-gc-sections");
    for (uint32_t m = 0; m < program->module_count; m++)
        program->modules[m].function_sections = collects ? KNOWN_YES : KNOWN_NO;
    const struct setting usual = setting_default(&policy_llvm);
    const struct build known = build_resolve(program, usual.values);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **option = study->options; *option; option++) {
        struct setting setting = usual;
        struct error ignored;
        bool modelled = false;
        setting_apply_llvm(&setting, *option, &modelled, &ignored);
        bool of_build = g_regex_match_simple("^-(O|f|Clto|-(no-)?gc-sections|rdynamic)", *option, 0, 0);
        if (!of_build || !same_build(known, build_resolve(program, setting.values)))
            g_strv_builder_add(kept, *option);
    }
    replace_texts(&study->options, g_strv_builder_end(kept));
}

static bool import_dumps(struct recording *recording, struct error *err)
{
    g_autoptr(GPtrArray) binaries =
        binaries_open(recording->workspace, recording->study->build.binaries, err);
    if (!binaries)
        return false;
    g_auto(Notes) notes = notes_read(recording->workspace, binaries);
    if (!notes.dumps->len)
        return error_set(err, "the compiler ran its sample loader on no file of the build");
    if (!notes.links->len && !recording->workspace->cc->rust)
        warn("the build did not run $CC or $CXX to link, so its other programs may be mixed in, and its "
             "headers are "
             "not watched for changes");
    struct program *program = import_program(notes.dumps, err);
    if (!program)
        return false;
    links_describe(program, &notes, binaries, recording->study->build.binaries);
    move_options_to_facts(recording->study, program);
    g_autoptr(GString) text = facts_pack(program);
    program_free(program);
    g_autofree char *path = study_path(recording->study, recording->study->facts);
    return file_write(path, text->str, text->len, err);
}

static bool write_in_study(const struct recording *recording, const char *name, const void *data, size_t size,
                           struct error *err)
{
    g_autofree char *path = g_build_filename(recording->request->folder, name, NULL);
    return guard_write(path, data, size, err);
}

static bool copy_to_study(const struct recording *recording, const char *name, struct error *err)
{
    g_autofree char *path = study_path(recording->study, name);
    g_autoptr(GBytes) bytes = file_read(path, err);
    return bytes &&
           write_in_study(recording, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

/* An older study stops being one first, so that the folder is never a mixture of two. */
static bool write_study(struct recording *recording, const struct testbed *testbed, json_t *verification,
                        struct error *err)
{
    struct study *study = recording->study;
    study->calibration = g_strdup("calibration.json");
    g_autoptr(GString) calibration = calibration_print(testbed, 1), text = study_print(study);
    g_autoptr(GString) verified = g_string_new(NULL);
    json_append(verified, verification);
    g_autofree char *old = g_build_filename(recording->request->folder, STUDY_FILE, NULL);
    remove(old);
    return copy_to_study(recording, study->profile, err) && copy_to_study(recording, study->facts, err) &&
           write_in_study(recording, study->calibration, calibration->str, calibration->len, err) &&
           write_in_study(recording, VERIFICATION, verified->str, verified->len, err) &&
           write_in_study(recording, STUDY_FILE, text->str, text->len, err);
}

static struct testbed *open_testbed(const struct recording *recording, struct setting *setting,
                                    struct error *err)
{
    const struct study *study = recording->study;
    bool modelled = false;
    for (char **option = study->options; *option; option++)
        if (!setting_apply_llvm(setting, *option, &modelled, err))
            return NULL;
    g_autofree char *profile = study_path(study, study->profile), *facts = study_path(study, study->facts);
    g_autoptr(GPtrArray) programs = g_ptr_array_new(), warnings = warnings_new();
    g_ptr_array_add(programs, facts);
    const struct input_files files = {.profile = profile, .programs = programs, .import = import_program};
    struct testbed *testbed = testbed_open(&files, setting, 1, warnings, err);
    warn_all(warnings);
    if (testbed) { /* as the user will know it */
        g_free(testbed->profile->path);
        testbed->profile->path = g_build_filename(recording->request->folder, study->profile, NULL);
    }
    return testbed;
}

static bool verify_and_write(struct recording *recording, GString *out, struct error *err)
{
    struct study *study = recording->study;
    struct setting setting = setting_default(&policy_llvm);
    g_autoptr(GPtrArray) binaries = binaries_open(recording->workspace, study->build.binaries, err);
    g_autoptr(Testbed) testbed = binaries ? open_testbed(recording, &setting, err) : NULL;
    if (!testbed)
        return false;
    g_auto(Notes) notes = notes_read(recording->workspace, binaries);
    g_auto(Remarks) remarks = remarks_new();
    g_autofree char *log = log_path(recording, "default-build.log");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->record = true;
    if (!notes_load_remarks(&notes, log, &remarks, err) || !runner_run(runner, &setting, err))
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
    record_describe(out, warnings, runner, &verification, study, real.bytes);
    warn_all(warnings);
    json_t *verified = verification_json(testbed, &verification);
    calibration_fit(testbed, &real, 1);
    g_array_unref(study->build.sources);
    study->build.sources = source_list(&notes, testbed->graph);
    return write_study(recording, testbed, verified, err);
}

static const struct {
    const char *title;
    bool (*run)(struct recording *recording, struct error *err);
} steps[] = {
    [STAGE_NEW] = {"building for the recorder", train},
    [STAGE_TRAINED] = {"running the workload, and making the profile", record_profile},
    [STAGE_PROFILED] = {"building with the profile, at LLVM's default", build_default},
    [STAGE_BUILT] = {"importing the IR", import_dumps},
    [STAGE_IMPORTED] = {"verifying and calibrating against that build", NULL},
};

static bool run_steps(struct recording *recording, GString *out, struct error *err)
{
    int skipped = recording->request->profile ? STAGE_PROFILED : 0;
    if (recording->stage == STAGE_NEW && !resume_save(recording, STAGE_NEW, err))
        return false;
    if (skipped && recording->stage == STAGE_NEW) {
        if (!take_profile(recording, err))
            return false;
        recording->stage = STAGE_PROFILED;
    }
    for (int stage = (int)recording->stage;; stage++) {
        if (interrupted())
            return error_set(err, "interrupted");
        fprintf(stderr, "[%d/%d] %s\n", stage + 1 - skipped, STAGE_IMPORTED + 1 - skipped,
                steps[stage].title);
        if (!steps[stage].run)
            return verify_and_write(recording, out, err);
        if (!steps[stage].run(recording, err) || !resume_save(recording, (enum record_stage)(stage + 1), err))
            return false;
    }
}

/* Gives its absolute path, to be freed. Files of ours would replace the user's in any other folder. */
static char *prepare_study_folder(const char *folder, struct error *err)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *logs = g_build_filename(folder, LOGS, NULL);
    for (const char *name = NULL; listing && !study_recognise(folder) && (name = g_dir_read_name(listing));) {
        if (g_regex_match_simple("^(" LOGS
                                 "$|(profile\\.afdo|program\\.facts|calibration\\.json|verify\\.json))",
                                 name, G_REGEX_RAW, 0) &&
            g_file_test(logs, G_FILE_TEST_IS_DIR))
            continue;
        error_format(err, folder, 0, "this folder holds other files, such as %s; give --out a new one", name);
        return NULL;
    }
    g_autofree char *made = folder_prepare(logs, err);
    return made ? realpath(folder, NULL) : NULL;
}

bool recording_run(const struct record_request *request, GString *out, struct error *err)
{
    g_autofree char *old_profile = g_build_filename(request->folder, "profile.afdo", NULL);
    g_autofree char *folder =
        guard_check(old_profile, err) ? prepare_study_folder(request->folder, err) : NULL;
    g_autofree char *sources = realpath(".", NULL);
    g_autoptr(Workspace) workspace = folder ? workspace_open(folder, sources ? sources : ".", g_get_environ(),
                                                             crates_are_built(request->build, "."), err)
                                            : NULL;
    if (!workspace)
        return false;
    struct recording recording = {request, workspace, first_study(request, workspace, folder),
                                  .profiler.samples = request->samples};
    resume_load(&recording);
    workspace->keep = recording.stage != STAGE_NEW;
    fprintf(stderr, "Compiling with %s.\n", workspace->cc->version);
    /* Whatever is missing should be named before the builds, and not after. */
    g_autoptr(GArray) importers = release_candidates(workspace->cc->release, err);
    bool records = !request->profile && recording.stage < STAGE_PROFILED;
    bool ok = importers &&
              (!records || profiler_start(&recording.profiler, workspace, request->recorder, err)) &&
              run_steps(&recording, out, err);
    workspace->keep &= !ok;
    if (workspace->keep)
        g_strlcat(err->message, "\nThe finished steps are kept: `inlinesim record` goes on from there.",
                  sizeof err->message);
    study_free(recording.study);
    g_free(recording.profiler.profgen);
    return ok;
}
