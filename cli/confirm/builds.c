#include "cli/confirm/builds.h"

#include "cli/cli.h"
#include "cli/folder/export_files.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/toolchain/confirm.h"

#include <stdio.h>
#include <string.h>

/* In seconds, but for the factor, which is over the longest build so far. */
enum { FIRST_TIMEOUT = 4 * 3600, LEAST_TIMEOUT = 60, TIMEOUT_FACTOR = 10 };

struct attempt {
    unsigned number;
    char *folder;
    struct trial trial;
    bool built, lacked_input;
    struct error cause;
    double measured[JUDGED]; /* by a --confirm command, which builds and measures in one */
    double seconds;
};

bool builds_check(const struct builds *builds, bool flags_only, struct error *err)
{
    for (unsigned number = 1; number <= builds->count; number++) {
        g_autofree char *folder = g_strdup_printf("%s/builds/%u", builds->folder, number);
        if (!export_check(folder, builds->testbed->profile, flags_only, err))
            return false;
    }
    return true;
}

static bool write_flags(const struct builds *builds, const struct setting *setting, const char *folder,
                        struct error *err)
{
    g_autoptr(GTree) files = out_files_new();
    if (!setting) {
        out_files_add_text(files, "clang.flags", "");
        out_files_add_text(files, "link.flags", "");
        return out_files_write(files, folder, err);
    }
    g_autoptr(Runner) runner = runner_new(builds->testbed);
    if (!runner_run(runner, setting, err))
        return false;
    g_autoptr(Export) export = export_new(runner, false);
    const struct export_request request = {runner, builds->study, folder, folder, false};
    return export_add_files(files, export, &request, err) && out_files_write(files, folder, err);
}

static double timeout_of(const struct builds *builds)
{
    if (builds->timeout)
        return builds->timeout;
    return builds->longest > 0 ? MAX(builds->longest * (double)TIMEOUT_FACTOR, (double)LEAST_TIMEOUT)
                               : (double)FIRST_TIMEOUT;
}

static bool write_functions(const struct trials *trials, const char *folder, struct error *err)
{
    static const struct column columns[] = {
        {.key = "function"}, {.key = "bytes"}, {.key = "instructions"}, {0}};
    g_autoptr(GString) out = g_string_new(NULL);
    table_csv_header(out, columns);
    for (guint i = 0; i < trials->functions->len; i++) {
        const struct measured_function *function = &ELEMENTS(trials->functions, struct measured_function)[i];
        json_auto_t *row =
            json_pack("{so so so}", "function", json_text(function->name), "bytes",
                      json_figure(function->bytes), "instructions", json_figure(function->instructions));
        table_csv_row(out, columns, row);
    }
    g_autofree char *path = g_build_filename(folder, "functions.csv", NULL);
    return guard_write(path, out->str, out->len, err);
}

/* For speed, the next choice turns on the fastest build so far. */
static void note_timing(struct builds *builds, unsigned number)
{
    const struct time_change time = builds->trials.time;
    json_array_append_new(builds->timings,
                          json_pack("{si si so so so}", "build", (int)number, "pairs", (int)time.pairs,
                                    "median", json_figure(expm1(time.median)), "low",
                                    json_figure(expm1(time.low)), "high", json_figure(expm1(time.high))));
    if (builds->for_speed)
        builds->trials.turning_point = MIN(builds->trials.turning_point, time_change_credited(time));
}

static bool measure_trial(struct builds *builds, struct attempt *attempt)
{
    if (!trials_measure(&builds->trials, &attempt->trial, &attempt->measured[BY_SIZE],
                        &attempt->measured[BY_COST], &attempt->cause))
        return false;
    if (builds->trials.time.pairs)
        note_timing(builds, attempt->number);
    return !attempt->trial.with_profile || write_functions(&builds->trials, attempt->folder, &attempt->cause);
}

static double seconds_since(gint64 started)
{
    return (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
}

static bool prepare(const struct builds *builds, struct attempt *attempt, const struct setting *setting,
                    struct error *err)
{
    if (!builds->out->logs && !out_folder_start_logs(builds->out, err))
        return false;
    attempt->trial.folder = attempt->folder = g_strdup_printf("%s/%u", builds->out->logs, attempt->number);
    if (!write_flags(builds, setting, attempt->folder, err))
        return false;
    g_autofree char *spec = setting ? setting_spec(setting) : g_strdup("no profile, to anchor --max-bloat");
    fprintf(stderr, "build %u of %u: %s%s\n", attempt->number, builds->count, spec,
            setting && setting->orders ? ", tuned by call" : "");
    return true;
}

static void build(const struct builds *builds, struct attempt *attempt)
{
    gint64 started = g_get_monotonic_time();
    g_autofree char *flags = g_build_filename(attempt->folder, "clang.flags", NULL);
    attempt->built = builds->command
                         ? confirm_run(builds->command, builds->launcher, flags, attempt->trial.timeout,
                                       attempt->measured, &attempt->lacked_input, &attempt->cause)
                         : trials_build(&builds->trials, &attempt->trial, &attempt->cause);
    attempt->seconds = seconds_since(started);
}

static void clear_attempt(void *attempt)
{
    g_free(((struct attempt *)attempt)->folder);
}

bool builds_make(void *data, unsigned first, const struct setting *const *settings, unsigned count,
                 struct error *err)
{
    struct builds *builds = data;
    g_clear_pointer(&builds->round, g_array_unref);
    builds->round = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct attempt)), count);
    g_array_set_clear_func(builds->round, clear_attempt);
    struct attempt *attempts = ELEMENTS(builds->round, struct attempt);
    for (unsigned i = 0; i < count; i++) {
        attempts[i].number = first + i;
        attempts[i].trial =
            (struct trial){.slot = i, .with_profile = settings[i], .timeout = timeout_of(builds)};
        if (!prepare(builds, &attempts[i], settings[i], err))
            return false;
    }
#pragma omp parallel for schedule(static, 1) num_threads((int)count)
    for (unsigned i = 0; i < count; i++)
        build(builds, &attempts[i]);
    return true;
}

/*
 * The default gets a second try, since a build may fail by chance. A result may also hold the build's path in
 * a form that cannot be masked, such as a checksum; so one that differs is made again where the default was.
 */
static bool measure_or_retry(struct builds *builds, struct attempt *attempt)
{
    if (attempt->built && measure_trial(builds, attempt))
        return true;
    bool is_default = !builds->trials.has_default;
    if (interrupted() ||
        (attempt->built ? !builds->trials.measurer.differed || !attempt->trial.slot : !is_default))
        return false;
    if (is_default)
        warn("build %u failed, and is tried once more: %s", attempt->number, attempt->cause.message);
    else
        fprintf(stderr, "build %u gives another result, and is made again in the default's folder\n",
                attempt->number);
    attempt->trial.slot = 0;
    build(builds, attempt);
    return attempt->built && measure_trial(builds, attempt);
}

enum build_result builds_measure(void *data, unsigned index, double measured[JUDGED], struct error *err)
{
    struct builds *builds = data;
    struct attempt *attempt = &ELEMENTS(builds->round, struct attempt)[index];
    gint64 started = g_get_monotonic_time();
    if (builds->command ? attempt->built : measure_or_retry(builds, attempt)) {
        memcpy(measured, attempt->measured, sizeof attempt->measured);
        builds->longest = MAX(builds->longest, attempt->seconds + seconds_since(started));
        return BUILD_MEASURED;
    }
    if (attempt->lacked_input) {
        error_format(err, NULL, 0, "the --confirm command failed: %s", attempt->cause.message);
        return BUILD_ERROR;
    }
    if (!builds->command && !builds->trials.has_default) {
        error_format(err, NULL, 0, "LLVM's default could not be measured: %s", attempt->cause.message);
        return BUILD_ERROR;
    }
    warn("build %u failed: %s", attempt->number, attempt->cause.message);
    return BUILD_FAILED;
}

void builds_clear(struct builds *builds)
{
    g_clear_pointer(&builds->round, g_array_unref);
    trials_clear(&builds->trials);
}

const GArray *builds_functions(void *data)
{
    return ((const struct builds *)data)->trials.functions;
}
