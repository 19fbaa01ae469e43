#include "cli/finalists.h"

#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/export_files.h"
#include "cli/progress.h"
#include "cli/toolchain/confirm.h"

#include <stdio.h>

enum { FIRST_TIMEOUT = 4 * 3600, LEAST_TIMEOUT = 60, TIMEOUT_FACTOR = 10, DEFAULT_TRIES = 2 };

struct contest {
    struct tuner *tuner;
    const struct finals *finals;
    unsigned spent;
    double longest; /* of the builds that worked, in seconds */
    double figures[JUDGED];
    bool measured; /* whether the last build gave them */
};

static bool write_flags(const struct contest *contest, uint32_t candidate, const char *folder,
                        struct error *err)
{
    if (candidate == NONE) {
        g_autofree char *compile = g_build_filename(folder, "clang.flags", NULL);
        g_autofree char *link = g_build_filename(folder, "link.flags", NULL);
        return file_write(compile, "", 0, err) && file_write(link, "", 0, err);
    }
    g_autoptr(Runner) runner = runner_new(contest->tuner->testbed);
    if (!runner_run(runner, &tuner_candidate(contest->tuner, candidate)->setting, err))
        return false;
    g_autoptr(Export) export = export_new(runner, false);
    return export_write(export, runner, folder, false, err);
}

static double timeout_of(const struct contest *contest)
{
    if (contest->finals->timeout)
        return contest->finals->timeout;
    return contest->longest > 0 ? MAX(contest->longest * (double)TIMEOUT_FACTOR, (double)LEAST_TIMEOUT)
                                : (double)FIRST_TIMEOUT;
}

/* A candidate of NONE is the build without a profile. */
static bool build(struct contest *contest, uint32_t candidate, struct error *err)
{
    g_autofree char *name = g_strdup_printf("%s/builds/%u", contest->finals->folder, ++contest->spent);
    g_autofree char *folder = folder_prepare(name, err);
    if (!folder || !write_flags(contest, candidate, folder, err))
        return false;
    g_autofree char *flags = g_build_filename(folder, "clang.flags", NULL);
    g_autofree char *spec = candidate == NONE
                                ? g_strdup("no profile, to anchor --max-bloat")
                                : setting_spec(&tuner_candidate(contest->tuner, candidate)->setting);
    fprintf(stderr, "build %u of %u: %s\n", contest->spent, contest->finals->builds, spec);
    gint64 started = g_get_monotonic_time();
    struct error cause;
    contest->measured =
        confirm_run(contest->finals->command, flags, timeout_of(contest), contest->figures, &cause);
    double seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    if (contest->measured)
        contest->longest = MAX(contest->longest, seconds);
    else
        warn("build %u failed: %s", contest->spent, cause.message);
    return true;
}

static bool may_go_on(const struct contest *contest)
{
    return contest->spent < contest->finals->builds && !interrupted();
}

bool finals_run(struct tuner *tuner, const struct finals *finals, struct error *err)
{
    struct contest contest = {tuner, .finals = finals};
    while (!contest.measured && contest.spent < DEFAULT_TRIES && may_go_on(&contest))
        if (!build(&contest, TUNE_DEFAULT, err))
            return false;
    if (!contest.measured)
        return error_set(
            err, "the --confirm command did not measure LLVM's default, so there is nothing to compare with");
    tuner_learn(tuner, TUNE_DEFAULT, contest.figures);

    if (!isnan(tuner->options.max_bloat) && contest.spent + 1 < finals->builds) {
        if (!build(&contest, NONE, err))
            return false;
        if (contest.measured)
            tuner_learn_baseline(tuner, contest.figures[BY_SIZE]);
    }
    while (may_go_on(&contest)) {
        tuner_search(tuner, finals->points);
        uint32_t candidate = tuner_propose(tuner);
        if (candidate == NONE || interrupted())
            break;
        if (!build(&contest, candidate, err))
            return false;
        tuner_learn(tuner, candidate, contest.measured ? contest.figures : NULL);
    }
    return true;
}
