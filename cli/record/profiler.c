#include "cli/record/profiler.h"

#include "callgraph/profile/rewrite.h"
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* With fewer samples, warm functions get none, and are compiled as cold. */
enum { DENSE_SAMPLES = 10000, PERF_HERTZ = 2500 };

static char *perf_record(const char *event)
{
    return g_strdup_printf("perf record -q -N -b --call-graph fp -F %d -e %s", PERF_HERTZ, event);
}

/* Taken branches on Intel and on AMD; then any branch, as clang's manual advises. NULL without branch
 * records. */
static const char *find_perf_event(const struct workspace *workspace)
{
    static const char *const events[] = {"br_inst_retired.near_taken:uppp", "ex_ret_brn_tkn:u", "branches:u"};
    struct utsname host;
    if (uname(&host) || !g_str_has_prefix(workspace->cc->target, host.machine))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autofree char *record = perf_record(events[i]);
        g_autofree char *command =
            g_strdup_printf("%s -o %s/trial.data -- true 2>&1", record, workspace->folder);
        g_auto(ShellResult) result = {0};
        struct error ignored;
        if (shell_run(&(struct shell_job){.command = command}, &result, &ignored))
            return events[i];
    }
    return NULL;
}

bool profiler_start(struct profiler *profiler, const struct workspace *workspace, enum recorder wanted,
                    struct error *err)
{
    g_autofree char *perf = tool_find("perf", "linux-perf", err);
    if ((wanted == RECORDER_PERF && !perf) ||
        !(profiler->profgen = compiler_tool(workspace->cc, "llvm-profgen", "llvm", err)))
        return false;
    profiler->event = perf && wanted != RECORDER_QEMU ? find_perf_event(workspace) : NULL;
    if (profiler->event) {
        fprintf(stderr, "Recording with perf, on the event %s.\n", profiler->event);
        return true;
    }
    if (wanted == RECORDER_PERF)
        return error_set(err, "perf finds no branch records here, or may not read them; use --recorder qemu");
    g_autofree char *qemu = qemu_for_target(workspace->cc->target, err);
    const char *reason = perf ? ", as perf finds no branch records here" : ", as perf is not installed";
    if (qemu)
        fprintf(stderr, "Recording under qemu%s.\n", wanted == RECORDER_QEMU ? "" : reason);
    return qemu;
}

static bool run_tool(const char *name, const char *command, const char *log, struct error *err)
{
    g_auto(ShellResult) result = {0};
    struct error cause;
    return shell_run(&(struct shell_job){.command = command, .log = log}, &result, &cause) ||
           error_set(err, "%s failed: %s", name, cause.message);
}

/* Its last two options keep every hot context; otherwise llvm-profgen makes most decisions itself. */
static struct profile *run_profgen(const struct profiler *profiler, const struct workspace *workspace,
                                   const struct elf_file *binary, const char *log, struct error *err)
{
    g_autofree char *output = workspace_path(workspace, "part.afdo");
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append(command, profiler->profgen);
    shell_append(g_string_append(command, " --binary"), binary->path);
    g_string_append_printf(
        command, " --perfscript=%s/trace --output=%s --csspgo-preinliner=0 --gen-cs-nested-profile=0",
        workspace->folder, output);
    /* Rust has no pseudo probes, and its precompiled code makes tail calls that would break the stacks. */
    if (workspace->cc->rust)
        g_string_append(command, " --ignore-stack-samples");
    return run_tool("llvm-profgen", command->str, log, err) ? profile_load(output, err) : NULL;
}

static void say_how_dense(const struct tally *tally)
{
    uint32_t samples = tally_sample_count(tally);
    g_autofree char *kept = grouped_number(samples),
                    *instructions = grouped_number((double)tally->instructions);
    g_autofree char *calls = grouped_number((double)tally->calls);
    fprintf(stderr, "      %s instructions and %s calls; %s samples, one in about %.0f taken branches\n",
            instructions, calls, kept, (double)TALLY_PERIOD * (double)tally->offered / MAX(samples, 1));
    if (samples && tally->offered < DENSE_SAMPLES)
        warn("the workload is too short for a dense profile, so code that matters may be taken as cold; give "
             "it "
             "about %.0f times the work",
             ceil((double)DENSE_SAMPLES / (double)tally->offered));
}

static bool record_with_perf(const struct profiler *profiler, struct workload *workload, const char *log,
                             struct error *err)
{
    const char *folder = workload->workspace->folder;
    g_autofree char *record = perf_record(profiler->event);
    g_autofree char *prefix = g_strdup_printf("%s -o %s/perf/$$.data --", record, folder);
    g_autofree char *script =
        g_strdup_printf("for data in %s/perf/*.data; do perf script --show-mmap-events -F "
                        "ip,brstack -i \"$data\" && rm \"$data\" || exit; done >%s/trace",
                        folder, folder);
    return workspace_empty(workload->workspace, "perf", err) && workload_run(workload, prefix, err) &&
           run_tool("perf script", script, log, err);
}

static bool trace_maps(const char *trace, const struct elf_file *binary)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(trace, FALSE, NULL);
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), binary->path,
                  strlen(binary->path));
}

static struct profile *merge(const GPtrArray *parts, struct error *err)
{
    g_autoptr(GArray) inputs = ARRAY_OF(struct weighted_profile);
    for (guint i = 0; i < parts->len; i++) {
        struct weighted_profile input = {parts->pdata[i], 1};
        if (input.profile->context_count > 1)
            g_array_append_val(inputs, input);
    }
    if (inputs->len)
        return profile_merge(ELEMENTS(inputs, struct weighted_profile), inputs->len, err);
    error_format(err, NULL, 0, "the workload gave no sample of the project's code; give it more work");
    return NULL;
}

struct profile *profiler_record(const struct profiler *profiler, struct workload *workload, const char *log,
                                bool *used, struct error *err)
{
    unlink(log);
    g_autoptr(TallyFile) file = profiler->event ? NULL : workload_emulate(workload, profiler->samples, err);
    if (profiler->event ? !record_with_perf(profiler, workload, log, err) : !file)
        return NULL;
    if (file) {
        say_how_dense(file->tally);
        tally_mark_used(file->tally, used);
    }
    g_autofree char *trace = workspace_path(workload->workspace, "trace");
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    bool ok = true;
    for (guint i = 0; ok && i < workload->binaries->len; i++) {
        const struct elf_file *binary = workload->binaries->pdata[i];
        uint32_t samples = 1;
        used[i] = file ? used[i] : trace_maps(trace, binary);
        ok = !file || !used[i] || tally_write_trace(file->tally, i, binary, trace, &samples, err);
        if (ok && used[i] && samples) {
            struct profile *part = run_profgen(profiler, workload->workspace, binary, log, err);
            g_ptr_array_add(parts, part);
            ok = part;
        }
    }
    unlink(trace);
    return ok ? merge(parts, err) : NULL;
}
