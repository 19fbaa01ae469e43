#include "cli/confirm/trial.h"

#include "cli/cli.h"
#include "cli/record/binaries.h"
#include "cli/record/crates.h"
#include "cli/sampling/tool_trial.h"
#include "notebooks-export/builds/build_files.h"
#include "notebooks-export/builds/cargo_files.h"
#include "sim/export/flags.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Where the default's tree waits while a candidate's is in the place that both were built for. */
#define SPARE "spare"
enum { MOST_TIMING_SECONDS = 600 };

void trials_adopt_variables(struct study *study)
{
    for (const char *const *name = build_variables; *name; name++) {
        const char *then = g_environ_getenv(study->build.environment, *name), *now = g_getenv(*name);
        if (!now || g_str_equal(now, then ? then : ""))
            continue;
        warn("$%s is \"%s\", and the study was recorded with \"%s\"; the builds and the result are for the "
             "first",
             *name, now, then ? then : "");
        study->build.environment = g_environ_setenv(study->build.environment, *name, now, TRUE);
    }
}

static GStrv build_environment(const struct study *study, GString *shown)
{
    GStrv environment = g_get_environ();
    for (const char *const *name = build_variables; *name; name++) {
        const char *value = g_environ_getenv(study->build.environment, *name);
        if (!value)
            continue;
        environment = g_environ_setenv(environment, *name, value, TRUE);
        g_autofree char *entry = g_strconcat(*name, "=", value, NULL);
        flags_append_quoted(g_string_append_c(shown, ' '), entry);
    }
    return environment;
}

/* A study may come from anyone, so nothing of its own is run before it has been shown. */
static void show_command(const char *sources, const char *variables, const char *command)
{
    g_autofree char *text = g_strdup_printf("Each build runs the study's command in %s:%s%s\n  %s", sources,
                                            *variables ? "\n  export" : "", variables, command);
    print_note(text);
}

static const struct workspace *workspace_of(const struct trials *trials, unsigned slot)
{
    return trials->workspaces->pdata[slot];
}

static bool open_workspaces(struct trials *trials, const char *owner, const char *sources, GStrv environment,
                            unsigned slots, struct error *err)
{
    bool rust = g_str_has_prefix(trials->study->build.compiler_version, "rustc");
    trials->workspaces = g_ptr_array_new_with_free_func((GDestroyNotify)workspace_free);
    for (unsigned slot = 0; slot < slots; slot++) {
        g_autofree char *name = slot ? g_strdup_printf("%s/%u", owner, slot) : g_strdup(owner);
        struct workspace *workspace = workspace_open(name, sources, g_strdupv(environment), rust, err);
        if (!workspace)
            return false;
        g_ptr_array_add(trials->workspaces, workspace);
    }
    return true;
}

bool trials_start(struct trials *trials, const struct study *study, const char *owner, unsigned slots,
                  struct error *err)
{
    g_autofree char *sources = study->build.sources->len ? study_find_sources(study) : realpath(".", NULL);
    if (!sources)
        return error_at(err, study->folder, 0,
                        "its sources, such as %s, are not here; run this where `record` ran",
                        ELEMENTS(study->build.sources, struct source_file)->path);
    if (study->build.unplaced)
        return error_at(err, study->folder, 0,
                        "its build names the sources' folder, and the path %s would need quotes there; run "
                        "`inlinesim record` again here",
                        sources);
    g_autoptr(GString) variables = g_string_new(NULL);
    g_auto(GStrv) environment = build_environment(study, variables);
    show_command(sources, variables->str, study->build.command);
    trials->study = study;
    trials->measurer =
        (struct runs){.timed = trials->timed, .watch = trials->output_varies ? NULL : file_watch_new(owner)};
    trials->functions = ARRAY_OF(struct measured_function);
    trials->names = g_string_chunk_new(BUFSIZ);
    if (!open_workspaces(trials, owner, sources, environment, slots, err))
        return false;
    const struct compiler *cc = workspace_of(trials, 0)->cc;
    if (!g_str_equal(cc->version, study->build.compiler_version))
        warn("the study was made with %s, and the builds use %s", study->build.compiler_version, cc->version);
    g_autofree char *qemu = trials->timed ? NULL : qemu_for_target(cc->target, err);
    return trials->timed || (qemu && tool_try_qemu(qemu, cc->target, err));
}

void trials_clear(struct trials *trials)
{
    runs_clear(&trials->measurer);
    g_clear_pointer(&trials->default_binaries, g_ptr_array_unref);
    g_clear_pointer(&trials->workspaces, g_ptr_array_unref);
    g_clear_pointer(&trials->functions, g_array_unref);
    g_clear_pointer(&trials->names, g_string_chunk_free);
}

static char *include_line(const char *folder, const char *name)
{
    GString *line = g_string_new("@");
    flags_append_quoted(line, folder);
    g_string_append_printf(line, "/%s\n", name);
    return g_string_free(line, FALSE);
}

bool trials_build(const struct trials *trials, const struct trial *trial, struct error *err)
{
    g_autofree char *log = g_build_filename(trial->folder, "build.log", NULL);
    g_autofree char *compile =
        trial->with_profile ? include_line(trial->folder, COMPILE_CONFIG) : common_flags((char *[]){NULL});
    g_autofree char *link = trial->with_profile ? include_line(trial->folder, LINK_CONFIG) : g_strdup("");
    const struct workspace *workspace = workspace_of(trials, trial->slot);
    g_autofree char *wrapper = trial->with_profile || !workspace->cc->rust
                                   ? g_build_filename(trial->folder, RUSTC_WRAPPER, NULL)
                                   : crates_write_wrapper(workspace, (char *[]){NULL}, NULL, err);
    const struct build_job job = {trials->study->build.command,
                                  log,
                                  compile,
                                  link,
                                  "",
                                  .links_with_cc = trials->study->build.links_with_cc,
                                  .timeout = trial->timeout,
                                  .launcher = trials->launcher,
                                  .wrapper = wrapper};
    return wrapper && workspace_build(workspace, &job, err);
}

static void keep_functions(struct trials *trials, const struct tally_file *file)
{
    g_string_chunk_clear(trials->names);
    g_array_set_size(trials->functions, 0);
    for (uint32_t i = 0; i < file->tally->function_count; i++) {
        const struct tally_function *counted = &tally_functions(file->tally)[i];
        struct measured_function function = {g_string_chunk_insert(trials->names, file->names->pdata[i]),
                                             (double)(counted->end - counted->start),
                                             trials->timed ? NAN : (double)counted->instructions};
        g_array_append_val(trials->functions, function);
    }
}

static bool swap_trees(const struct workspace *workspace, struct error *err)
{
    g_autofree char *spare = workspace_path(workspace, SPARE),
                    *between = workspace_path(workspace, "between");
    return (!rename(spare, between) && !rename(workspace->build, spare) &&
            !rename(between, workspace->build)) ||
           error_at(err, workspace->build, 0, "cannot move this folder: %s", g_strerror(errno));
}

static bool measure_default(struct trials *trials, struct workload *workload, double *cost, struct error *err)
{
    if (!runs_measure_default(&trials->measurer, workload, cost, err))
        return false;
    keep_functions(trials, trials->measurer.tally);
    trials->default_seconds = workload->seconds;
    trials->has_default = true;
    trials->default_binaries = trials->timed ? g_ptr_array_ref((GPtrArray *)workload->binaries) : NULL;
    return !trials->timed ||
           (workspace_empty(workload->workspace, SPARE, err) && swap_trees(workload->workspace, err));
}

/* The trees are as they were afterwards, even on failure. */
static bool time_default(struct trials *trials, struct workload *workload, struct error *err)
{
    struct workload usual = {workspace_of(trials, 0), trials->runs, trials->default_binaries, workload->log,
                             .timeout = workload->timeout};
    if (!swap_trees(usual.workspace, err))
        return false;
    bool ok = runs_time(&trials->measurer, &usual, true, err);
    workload->seconds = usual.seconds;
    return swap_trees(usual.workspace, err) && ok;
}

/* The order alternates, so that a drift of the machine favours neither. */
static bool time_pair(struct trials *trials, struct workload *workload, unsigned number, double *log_ratio,
                      struct error *err)
{
    *log_ratio = 0;
    for (unsigned turn = 0; turn < 2; turn++) {
        bool is_default = turn == number % 2;
        if (!(is_default ? time_default(trials, workload, err)
                         : runs_time(&trials->measurer, workload, false, err)))
            return false;
        *log_ratio += (is_default ? -1 : 1) * log(workload->seconds);
    }
    return true;
}

static bool time_pairs(struct trials *trials, struct workload *workload, double *cost, struct error *err)
{
    double ratios[PAIRS_MOST];
    gint64 deadline = g_get_monotonic_time() + ((gint64)MOST_TIMING_SECONDS * G_USEC_PER_SEC);
    unsigned done = 0;
    for (; !pairs_suffice(ratios, done, trials->turning_point, g_get_monotonic_time() > deadline); done++)
        if (!time_pair(trials, workload, done, &ratios[done], err))
            return false;
    trials->time = pairs_compare(ratios, done);
    *cost = trials->default_seconds * exp(time_change_credited(trials->time));
    return true;
}

bool trials_measure(struct trials *trials, const struct trial *trial, double *size, double *cost,
                    struct error *err)
{
    const struct workspace *workspace = workspace_of(trials, trial->slot);
    trials->time = (struct time_change){0};
    trials->measurer.differed = false;
    g_autoptr(GPtrArray) binaries = binaries_open(workspace, trials->study->build.binaries, err);
    if (!binaries)
        return false;
    *size = binaries_text_bytes(binaries);
    *cost = 1;
    if (!trial->with_profile) /* Only its size is wanted. */
        return true;
    g_autofree char *log = g_build_filename(trial->folder, "workload.log", NULL);
    struct workload workload = {workspace, trials->runs, binaries, log, .timeout = trial->timeout};
    if (!trials->has_default)
        return measure_default(trials, &workload, cost, err);
    if (!runs_measure(&trials->measurer, &workload, cost, err))
        return false;
    keep_functions(trials, trials->measurer.tally);
    return !trials->timed || time_pairs(trials, &workload, cost, err);
}
