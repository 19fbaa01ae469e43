#include "cli/confirm/builds.h"

#include "cli/cli.h"
#include "cli/confirm/finished.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/toolchain/confirm.h"
#include "folder/build_folders.h"
#include "folder/export_files.h"
#include "notebooks-export/builds/cargo_files.h"
#include "notebooks-export/builds/clang_files.h"
#include "notebooks-export/results/tune.h"

#include <stdio.h>

/*
 * Without --timeout, the first build gets FIRST_TIMEOUT seconds. Later ones get TIMEOUT_FACTOR times the
 * longest so far, and at least LEAST_TIMEOUT seconds.
 */
enum { FIRST_TIMEOUT = 4 * 3600, LEAST_TIMEOUT = 60, TIMEOUT_FACTOR = 10 };

struct attempt {
    uint32_t candidate;
    unsigned number;
    char *folder, *plan;
    struct trial trial;
    bool built, lacked_input;
    struct error cause;
    struct measurement measured;
    double seconds;
};
DEFINE_ARRAY(AttemptArray, struct attempt);

bool builds_check(const struct builds *builds, bool flags_only, struct error *err)
{
    for (unsigned number = 1; number <= builds->count; number++) {
        g_autofree char *folder = g_strdup_printf("%s/builds/%u", builds->folder, number);
        if (!export_check(folder, builds->testbed->profile, flags_only, guard_list(), err))
            return false;
    }
    return true;
}

void builds_find_earlier(struct builds *builds)
{
    g_autofree char *logs = out_folder_unfinished_logs(builds->out);
    json_auto_t *records = logs ? finished_read_all(logs) : NULL;
    if (json_array_size(records) < 2 ||
        !json_equal(json_object_get(json_array_get(records, 0), "request"), builds->request))
        return;
    while (json_array_size(records) > builds->count)
        json_array_remove(records, builds->count);
    build_folders_remove(logs, (unsigned)json_array_size(records) + 1, guard_list());
    builds->out->logs = g_steal_pointer(&logs);
    builds->earlier = json_incref(records);
    fprintf(stderr,
            "An unfinished tune left %zu builds here. LLVM's default is made again, to see that they still "
            "hold.\n",
            json_array_size(records));
}

struct export *builds_export(const struct builds *builds, const struct candidate_build *candidate,
                             const char *folder, const char *named, GTree *files, struct error *err)
{
    g_autoptr(Runner) runner = runner_new(builds->testbed);
    struct setting setting = candidate->setting;
    if (candidate->rival)
        setting_set(&setting, P_OPTIMIZE_FOR, PARAM_AUTO);
    if (!runner_run(runner, &setting, err))
        return NULL;
    g_autoptr(Export) export =
        candidate->rival ? export_of_rival(runner, candidate->rival) : export_new(runner, false);
    const struct export_request request = {runner, builds->study, folder, named, guard_list(), false};
    return export_add_files(files, export, &request, err) ? g_steal_pointer(&export) : NULL;
}

/* The stamp for clang and the wrapper for rustc each hold a digest of all that a build reads, and no path. */
char *builds_plan_digest(GTree *files)
{
    GBytes *stamp = g_tree_lookup(files, STAMP);
    return bytes_digest(stamp ? stamp : g_tree_lookup(files, RUSTC_WRAPPER));
}

static double timeout_of(const struct builds *builds)
{
    if (builds->timeout)
        return builds->timeout;
    return builds->longest > 0 ? MAX(builds->longest * (double)TIMEOUT_FACTOR, (double)LEAST_TIMEOUT)
                               : (double)FIRST_TIMEOUT;
}

static bool prepare(const struct builds *builds, const struct tuner *tuner, struct attempt *attempt,
                    struct error *err)
{
    if (!builds->out->logs && !out_folder_start_logs(builds->out, err))
        return false;
    attempt->trial.folder = attempt->folder = g_strdup_printf("%s/%u", builds->out->logs, attempt->number);
    g_autoptr(GTree) files = out_files_new();
    g_autoptr(Export) export = builds_export(builds, tuner_candidate(tuner, attempt->candidate),
                                             attempt->folder, attempt->folder, files, err);
    if (!export || !out_files_write(files, attempt->folder, guard_list(), err))
        return false;
    attempt->plan = builds_plan_digest(files);
    g_autofree char *name = tune_build_name(tuner, attempt->candidate);
    fprintf(stderr, "build %u of %u: %s\n", attempt->number, builds->count, name);
    return true;
}

/* A --confirm command builds and measures in one. */
static bool confirm(const struct builds *builds, struct attempt *attempt)
{
    double reported[2] = {0};
    g_autofree char *flags = g_build_filename(attempt->folder, "clang.flags", NULL);
    bool ok = confirm_run(builds->command, builds->launcher, flags, attempt->trial.timeout, reported,
                          &attempt->lacked_input, &attempt->cause);
    attempt->measured =
        (struct measurement){reported[0], .file_bytes = NAN, .instructions = NAN, .reported = reported[1]};
    return ok;
}

static void build(const struct builds *builds, struct attempt *attempt)
{
    gint64 started = g_get_monotonic_time();
    attempt->built = builds->command ? confirm(builds, attempt)
                                     : trials_build(&builds->trials, &attempt->trial, &attempt->cause);
    attempt->seconds = seconds_since(started);
}

static bool measure_trial(struct builds *builds, struct attempt *attempt)
{
    g_autofree char *path = g_build_filename(attempt->folder, "functions.csv", NULL);
    return attempt->built &&
           trials_measure(&builds->trials, &attempt->trial, &attempt->measured, &attempt->cause) &&
           guard_write(path, builds->trials.functions->str, builds->trials.functions->len, &attempt->cause);
}

/*
 * LLVM's default gets a second try, since a build may fail by chance. So does a build in another workspace
 * whose output differs: it may depend on the build's path in a way that cannot be masked, as through a
 * checksum. That one is made again in the default's workspace.
 */
static bool measure_or_retry(struct builds *builds, struct attempt *attempt)
{
    if (measure_trial(builds, attempt))
        return true;
    bool is_default = !builds->trials.has_default;
    if (interrupted() ||
        (attempt->built ? !trials_differed(&builds->trials) || !attempt->trial.slot : !is_default))
        return false;
    if (is_default)
        warn("build %u failed, and is tried once more: %s", attempt->number, attempt->cause.message);
    else
        fprintf(stderr, "build %u gives another result, and is made again in the default's folder\n",
                attempt->number);
    attempt->trial.slot = 0;
    build(builds, attempt);
    return measure_trial(builds, attempt);
}

/*
 * A short timing is enough to guide the search. But the builds that look best in it are partly the lucky ones
 * (selection bias). So a build that may be chosen is timed again, with more pairs, and only that timing
 * counts.
 */
static bool time_trial(struct builds *builds, struct tuner *tuner, struct attempt *attempt)
{
    struct measurement *measured = &attempt->measured;
    struct timing_aim aim = {tuner_turning_point(tuner, measured->size), 2 * PAIRS_FIRST};
    if (!trials_time(&builds->trials, &attempt->trial, aim, measured, &attempt->cause))
        return false;
    tuner_learn(tuner, attempt->candidate, attempt->number, measured);
    measured->timed_afresh = tuner_may_choose(tuner, attempt->candidate);
    aim.most_pairs = PAIRS_MOST;
    return !measured->timed_afresh ||
           trials_time(&builds->trials, &attempt->trial, aim, measured, &attempt->cause);
}

static bool measure(struct builds *builds, struct tuner *tuner, struct attempt *attempt)
{
    gint64 started = g_get_monotonic_time();
    if (!(builds->command ? attempt->built : measure_or_retry(builds, attempt)))
        return false;
    builds->longest = MAX(builds->longest, attempt->seconds + seconds_since(started));
    if (attempt->candidate != TUNE_DEFAULT)
        return !builds->trials.times || time_trial(builds, tuner, attempt);
    tuner->judge = builds->command ? JUDGE_COMMAND : builds->trials.judge;
    return true;
}

static bool learn(struct builds *builds, struct tuner *tuner, struct attempt *attempt, struct error *err)
{
    bool worked = measure(builds, tuner, attempt), is_default = attempt->candidate == TUNE_DEFAULT;
    if (!worked && attempt->lacked_input)
        return error_set(err, "the --confirm command failed: %s", attempt->cause.message);
    if (!worked && is_default && !builds->command)
        return error_set(err, "LLVM's default could not be measured: %s", attempt->cause.message);
    if (!worked)
        warn("build %u failed: %s", attempt->number, attempt->cause.message);
    if (!worked && is_default)
        return true;
    tuner_learn(tuner, attempt->candidate, attempt->number, worked ? &attempt->measured : NULL);
    const struct build_details details = {builds->request, attempt->plan,
                                          worked ? builds->trials.symbols : NULL,
                                          worked ? builds->trials.counted : NULL, builds->trials.output};
    tuner_learn_counts(tuner, attempt->candidate, details.counted);
    return (!worked && interrupted()) ||
           finished_write(attempt->folder, tuner, attempt->candidate, &details, err);
}

static bool restore_earlier(struct builds *builds, struct tuner *tuner, unsigned default_number,
                            struct error *err)
{
    json_auto_t *records = g_steal_pointer(&builds->earlier);
    json_auto_t *now = default_number == 1 ? finished_read(builds->out->logs, 1) : NULL;
    const json_t *default_record = json_array_get(records, 0);
    if (!finished_agree(default_record, now)) {
        fputs("LLVM's default is not as it was, so the tune starts over.\n", stderr);
        build_folders_remove(builds->out->logs, default_number + 1, guard_list());
        return true;
    }
    for (unsigned i = 1; i < json_array_size(records); i++) {
        g_autofree char *folder = g_strdup_printf("%s/%u", builds->out->logs, i + 1);
        /* The list of records leaves out the symbols, which are needed here. */
        json_auto_t *record = finished_read(builds->out->logs, i + 1);
        const struct build_details details = {builds->request, text_in(record, "plan"),
                                              json_object_get(record, "symbols"),
                                              json_object_get(record, "counted"), 0};
        /* The record is written again, as its cost is now relative to the new measurement of the default. */
        if (!finished_restore(tuner, record, default_record, i + 1, err) ||
            !finished_write(folder, tuner, tuner_build(tuner, i), &details, err))
            return false;
    }
    return true;
}

static void clear_attempt(void *element)
{
    struct attempt *attempt = element;
    g_free(attempt->folder);
    g_free(attempt->plan);
}

bool builds_make(void *data, struct tuner *tuner, unsigned first, const Uint32Array *candidates,
                 struct error *err)
{
    struct builds *builds = data;
    unsigned count = candidates->len;
    g_autoptr(AttemptArray) round = array_resize_zeroed(array_new_owning(AttemptArray, clear_attempt), count);
    struct attempt *attempts = round->at;
    for (unsigned i = 0; i < count; i++) {
        attempts[i].candidate = candidates->at[i];
        attempts[i].number = first + i;
        attempts[i].trial = (struct trial){.slot = i, .timeout = timeout_of(builds)};
        if (!prepare(builds, tuner, &attempts[i], err))
            return false;
    }
#pragma omp parallel for schedule(static, 1) num_threads((int)count)
    for (unsigned i = 0; i < count; i++)
        build(builds, &attempts[i]);
    for (unsigned i = 0; i < count; i++) {
        if (!learn(builds, tuner, &attempts[i], err))
            return false;
        /* If the default failed, the other builds of its round have nothing to be compared with. */
        if (!tuner->builds->len)
            return true;
    }
    return !builds->earlier || restore_earlier(builds, tuner, first, err);
}

void builds_clear(struct builds *builds)
{
    json_decref(builds->earlier);
    json_decref(builds->request);
    trials_clear(&builds->trials);
}
