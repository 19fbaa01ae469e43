#include "cli/sampling/perf.h"

#include "cli/cli.h"
#include "cli/sampling/tool_check.h"
#include "cli/toolchain/shell.h"
#include "cli/toolchain/tools.h"

#include <unistd.h>

/*
 * Limits on the share of samples that have lost their callers. Very few samples are not judged, as they may
 * all lie in start-up code.
 */
enum { FEWEST_JUDGED = 10, REFUSED_PERCENT = 80, WARNED_PERCENT = 20 };

/*
 * The events to try, in order: taken branches on Intel; on AMD; on AMD's Zen 3, whose branch sampling needs a
 * period and not a frequency; and any branch, as clang's manual advises.
 */
static const struct perf_event events[] = {{"br_inst_retired.near_taken:uppp", "-F 2500"},
                                           {"ex_ret_brn_tkn:u", "-F 2500"},
                                           {"ex_ret_brn_tkn:u", "-c 200003"},
                                           {"branches:u", "-F 2500"}};

static char *record_command(const struct perf_event *event, const char *folder, const char *name, bool quiet)
{
    return g_strdup_printf("perf record%s -N -b --call-graph fp %s -e %s -o %s/%s --", quiet ? " -q" : "",
                           event->rate, event->name, folder, name);
}

/*
 * The error is that of the last event. Every processor knows its name, so perf's message gives the real
 * cause.
 */
const struct perf_event *perf_find_event(const char *target, const char *folder, struct error *err)
{
    g_autofree char *perf = tool_find("perf", "linux-perf", err);
    if (!perf)
        return NULL;
    if (!target_runs_here(target)) {
        error_format(err, NULL, 0, "perf cannot record a build for %s here", target);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autofree char *record = record_command(&events[i], folder, "trial.data", false);
        g_autofree char *command = g_strconcat(record, " true", NULL);
        if (tool_check(command, NULL, "perf cannot record branches here", err))
            return &events[i];
    }
    return NULL;
}

char *perf_prefix(const struct perf_event *event, const char *folder)
{
    return record_command(event, folder, "$$.data", true);
}

bool perf_check_callers(const struct perf_counts *counts, struct error *err)
{
    uint64_t lost = counts->no_caller + counts->stack_apart;
    if (counts->called < FEWEST_JUDGED || lost * 100 < counts->called * WARNED_PERCENT)
        return true;
    g_autofree char *text = g_strdup_printf(
        "%.0f%% of perf's samples have lost their callers, as %s",
        100 * (double)lost / (double)counts->called,
        counts->no_caller > counts->stack_apart
            ? "their call chains end at the first frame; code without frame pointers does that, and so does "
              "a "
              "low kernel.perf_event_max_stack"
            : "their call chains do not start where their branches end; this processor's event may not be "
              "precise enough");
    if (lost * 100 >= counts->called * REFUSED_PERCENT)
        return error_set(err, "%s. The profile would have no contexts; use --recorder qemu", text);
    warn("%s. They count without their contexts; --recorder qemu keeps them all", text);
    return true;
}

static bool write_script(const char *folder, const char *script, const char *log, struct error *err)
{
    g_autofree char *command = g_strdup_printf("for data in %s/*.data; do perf script " PERF_SCRIPT_OPTIONS
                                               " -i \"$data\" && rm \"$data\" || exit; done >%s",
                                               folder, script);
    g_auto(ShellResult) result = {0};
    struct error cause;
    return shell_run(&(struct shell_job){.command = command, .log = log}, &result, &cause) ||
           error_set(err, "perf script failed: %s", cause.message);
}

bool perf_write_traces(const char *folder, const GPtrArray *binaries, const char *log, bool *used,
                       struct perf_counts *counts, struct error *err)
{
    g_autofree char *script = g_build_filename(folder, "script", NULL);
    bool ok = write_script(folder, script, log, err) &&
              perf_script_rewrite(script, binaries, folder, used, counts, err);
    unlink(script);
    return ok;
}
