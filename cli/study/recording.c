#include "cli/study/recording.h"

#include "callgraph/support/file.h"
#include "cli/backends/backends.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "cli/notes/source_list.h"
#include "cli/progress.h"
#include "cli/record/binaries.h"
#include "cli/study/builds.h"
#include "cli/study/finish.h"
#include "cli/study/importer_check.h"
#include "cli/study/resume.h"
#include "sim/open/open.h"
#include "sim/study/study_profile.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROFILE_FILE "profile.afdo"

static GStrv stored_variables(const struct workspace *workspace)
{
    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (const char *const *name = build_variables; *name; name++) {
        const char *value = g_environ_getenv(workspace->environment, *name);
        g_autofree char *entry = value ? g_strconcat(*name, "=", value, NULL) : NULL;
        if (entry)
            g_strv_builder_add(environment, entry);
    }
    return g_strv_builder_end(environment);
}

static void start_study(struct recording *recording)
{
    const struct workspace *workspace = recording->workspace;
    char *digest = file_digest(workspace->cc->path);
    struct study study = {
        .folder = g_strdup(workspace->folder),
        .profile = g_strdup(PROFILE_FILE),
        .facts = g_strdup("program.facts"),
        .library_share = NAN,
        .build = {.command = g_strdup(recording->request->build),
                  .folder = path_between(recording->out->path, workspace->sources),
                  .environment = stored_variables(workspace),
                  .binaries = g_strdupv((char *[]){(char *)recording->request->binary, NULL}),
                  .flags = workspace->toolchain->recording_flags(workspace->cc->target),
                  .compiler = g_strdup(workspace->cc->name),
                  .compiler_version = g_strdup(workspace->cc->version),
                  .compiler_digest = digest ? digest : g_strdup("unreadable"),
                  .sources = sources_new()}};
    study_free(recording->study);
    recording->study = g_memdup2(&study, sizeof study);
}

static bool announce(const struct recording *recording, int step, struct error *err)
{
    static const char *const titles[] = {"building for the recorder",
                                         "running the workload, and making the profile",
                                         "building with the profile, at LLVM's default", "importing the IR",
                                         "verifying and calibrating against that build"};
    if (interrupted())
        return error_set(err, "interrupted");
    int skipped = recording->request->profile ? 2 : 0;
    fprintf(stderr, "[%d/%d] %s\n", step - skipped, (int)G_N_ELEMENTS(titles) - skipped, titles[step - 1]);
    return true;
}

static bool write_profile(const struct recording *recording, const char *name, const struct profile *profile,
                          uint32_t *depth, struct error *err)
{
    g_autoptr(GString) bytes = study_profile_bytes(profile, depth);
    g_autofree char *path = study_path(recording->study, name);
    return file_write(path, bytes->str, bytes->len, err);
}

static bool keep_profile(const struct recording *recording, const struct profile *profile, struct error *err)
{
    uint32_t depth = NONE;
    bool ok = write_profile(recording, recording->study->profile, profile, &depth, err);
    if (depth != NONE)
        warn(
            "whole contexts would make a profile that slows every compile, so each keeps its last %u callers",
            depth);
    return ok;
}

/* Adds its profile to `profiles`, and its part of the libraries' share to the study's. */
static bool record_workload(struct recording *recording, unsigned index, GPtrArray *profiles, bool *used,
                            struct error *err)
{
    struct study *study = recording->study;
    struct named_workload *named = study->workloads.len ? &study->workloads.at[index] : NULL;
    if (named)
        fprintf(stderr, "    %s\n", named->name);
    g_autofree char *log = recording_log(recording, WORKLOAD_LOG),
                    *name = named ? workload_profile_name(named) : NULL;
    const struct workload_commands commands = commands_of_one(&recording->request->runs, index);
    struct workload workload = {recording->workspace, &commands, recording->binaries, log,
                                .timeout = recording->request->timeout};
    struct profile *profile = profiler_record(&recording->profiler, &workload, used, err);
    if (!profile)
        return false;
    g_ptr_array_add(profiles, profile);
    study->library_share += workloads_share(&study->workloads, index) * recording->profiler.library_share;
    if (named)
        named->library_share = recording->profiler.library_share;
    return !named || write_profile(recording, name, profile, &(uint32_t){0}, err);
}

static bool record_profile(struct recording *recording, struct error *err)
{
    struct study *study = recording->study;
    unlink(recording->profiler.log);
    study->workloads = recording->request->runs.names;
    study->library_share = 0;
    g_autofree bool *used = g_new0(bool, recording->binaries->len);
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    for (unsigned i = 0; i < workload_count(&recording->request->runs); i++)
        if (!record_workload(recording, i, profiles, used, err))
            return false;
    g_strfreev(study->build.binaries);
    study->build.binaries = binaries_in_use(recording->binaries, recording->workspace->build, used);
    g_autoptr(Profile) whole = profiles->len > 1 ? study_profile_blend(profiles, &study->workloads, err)
                                                 : g_ptr_array_steal_index(profiles, 0);
    g_autoptr(Profile) smaller = whole ? study_profile_within_range(whole) : NULL;
    if (smaller)
        fputs("      the counts are scaled down, as LLVM keeps them in 32 bits\n", stderr);
    return whole && keep_profile(recording, smaller ? smaller : whole, err);
}

/*
 * Static functions in the profile lose their ".__uniq." suffixes. If the build's own flags turn out to add
 * those, it is made again with the profile as it was given.
 */
static bool build_with_given_profile(struct recording *recording, struct error *err)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    g_autoptr(Profile) given = open_profile(recording->request->profile, warnings, err);
    warn_all(warnings);
    if (!given)
        return false;
    const struct toolchain *toolchain = recording->workspace->toolchain;
    g_strfreev(recording->study->build.flags);
    recording->study->build.flags = toolchain->profile_flags(given);
    g_autoptr(Profile) plain = profile_without_unique_names(given);
    if (!keep_profile(recording, plain ? plain : given, err) || !announce(recording, 3, err) ||
        !build_default(recording, err))
        return false;
    if (!plain || !toolchain->has_unique_names || !toolchain->has_unique_names(&recording->notes))
        return true;
    fputs("      again, now that the build is known to give statics unique names\n", stderr);
    return keep_profile(recording, given, err) && build_default(recording, err);
}

enum attempt { ATTEMPT_FAILED, ATTEMPT_DONE, ATTEMPT_OUTDATED };

/* ATTEMPT_OUTDATED means that the training build may not match the present sources; the error says why. */
static enum attempt profile_and_build(struct recording *recording, bool may_resume, struct error *err)
{
    g_auto(KeptBuild) kept = {0};
    if (may_resume && resume_restore(recording, &kept)) {
        fputs("Going on from the last run's training build.\n", stderr);
    } else {
        start_study(recording);
        resume_discard(recording);
        if (!announce(recording, 1, err) || !build_for_training(recording, err) ||
            !resume_save(recording, err))
            return ATTEMPT_FAILED;
    }
    g_autoptr(SourceFileArray) sources = source_list(&recording->notes, NULL, NULL);
    if (!resume_watch_reads(recording, &kept, err))
        return ATTEMPT_OUTDATED;
    if (!announce(recording, 2, err) || !record_profile(recording, err))
        return kept.fingerprint && !interrupted() ? ATTEMPT_OUTDATED : ATTEMPT_FAILED;
    if (!resume_set_aside(recording, &kept, err) || !announce(recording, 3, err) ||
        !build_default(recording, err))
        return ATTEMPT_FAILED;
    g_auto(SourceChanges) changes = sources_compare(sources, recording->workspace->sources);
    if (changes.changed->len)
        error_format(err, NULL, 0, "%s has changed since the training build",
                     ((const struct source_file *)changes.changed->pdata[0])->path);
    else if (!resume_was_right(recording, &kept))
        error_format(err, NULL, 0, "the build has changed since the last run");
    else
        return ATTEMPT_DONE;
    return ATTEMPT_OUTDATED;
}

static bool build_with_own_profile(struct recording *recording, struct error *err)
{
    recording->profiler.log = recording_log(recording, PROFGEN_LOG);
    if (!profiler_start(&recording->profiler, recording->workspace, err))
        return false;
    enum attempt attempt = profile_and_build(recording, !recording->request->restart, err);
    if (attempt == ATTEMPT_OUTDATED) {
        g_autofree char *note = g_strdup_printf("Starting again with a new training build: %s", err->message);
        print_note(note);
        attempt = profile_and_build(recording, false, err);
    }
    if (attempt == ATTEMPT_OUTDATED)
        resume_discard(recording);
    return attempt == ATTEMPT_DONE;
}

static void say_what_is_stored(const struct study *study)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (char **entry = study->build.environment; *entry; entry++)
        g_string_append_printf(names, "%s $%.*s", entry[1] ? "," : " and", (int)strcspn(*entry, "="), *entry);
    fprintf(stderr, "The study will store the build's command%s.\n", names->str);
}

static bool run_steps(struct recording *recording, GString *out, struct error *err)
{
    fprintf(stderr, "Compiling with %s.\n", recording->workspace->cc->version);
    start_study(recording);
    say_what_is_stored(recording->study);
    /* A missing tool should be reported before the long builds. */
    if (!importer_check(recording->workspace, err) || !out_folder_start_logs(recording->out, err) ||
        !(recording->request->profile ? build_with_given_profile : build_with_own_profile)(recording, err))
        return false;
    g_autoptr(GPtrArray) of_module = announce(recording, 4, err) ? finish_import(recording, err) : NULL;
    return of_module && announce(recording, 5, err) && finish_study(recording, of_module, out, err);
}

bool recording_run(const struct record_request *request, GString *out, struct error *err)
{
    g_autofree char *old_profile = g_build_filename(request->folder, PROFILE_FILE, NULL);
    g_autoptr(OutFolder) folder = guard_check(old_profile, err)
                                      ? out_folder_open(request->folder, FOLDER_STUDY, guard_list(), err)
                                      : NULL;
    g_autofree char *sources = realpath(".", NULL);
    g_autoptr(Workspace) workspace =
        folder ? workspace_open(folder->path, sources ? sources : ".", g_get_environ(),
                                toolchain_of_command(request->build, "."), err)
               : NULL;
    if (!workspace)
        return false;
    struct recording recording = {request, folder, workspace,
                                  .profiler = {.wanted = request->recorder,
                                               .samples = request->samples,
                                               .megabytes = request->megabytes}};
    bool ok = run_steps(&recording, out, err);
    workspace->keep &= !ok;
    if (workspace->keep)
        g_strlcat(err->message, "\nThe training build is kept: `inlinesim record` goes on from there.",
                  sizeof err->message);
    build_forget(&recording);
    study_free(recording.study);
    profiler_clear(&recording.profiler);
    return ok;
}
