/* The recorders that take samples of branch records, which llvm-profgen then turns into a profile of each
 * binary. */
#include "cli/record/recorder.h"

#include "cli/cli.h"
#include "cli/sampling/qemu.h"
#include "cli/sampling/tool_check.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* With fewer samples, warm functions get none, and are compiled as cold. */
enum { DENSE_SAMPLES = 10000 };

static bool find_profgen(struct profiler *profiler, const struct workspace *workspace, struct error *err)
{
    profiler->profgen = compiler_tool(workspace->cc, "llvm-profgen", "llvm", err);
    return profiler->profgen && tool_check_profgen(profiler->profgen, err);
}

static bool start_perf(struct profiler *profiler, const struct workspace *workspace, struct error *err)
{
    profiler->event = perf_find_event(workspace->cc->target, workspace->folder, err);
    if (!profiler->event || !find_profgen(profiler, workspace, err))
        return false;
    fprintf(stderr, "Recording with perf, on the event %s.\n", profiler->event->name);
    return true;
}

static bool start_qemu(struct profiler *profiler, const struct workspace *workspace, struct error *err)
{
    g_autofree char *qemu = qemu_for_target(workspace->cc->target, err);
    if (!qemu || !qemu_check(qemu, workspace->cc->target, err) || !find_profgen(profiler, workspace, err))
        return false;
    fputs("Recording under qemu.\n", stderr);
    return true;
}

/*
 * The pre-inliner and nesting are switched off, which keeps every context in the profile. Otherwise
 * llvm-profgen would make most inlining decisions itself.
 */
static struct profile *run_profgen(const struct profiler *profiler, const struct workspace *workspace,
                                   const struct elf_file *binary, const char *trace, struct error *err)
{
    g_autofree char *output = workspace_path(workspace, "part.afdo");
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append(command, profiler->profgen);
    shell_append(g_string_append(command, " --binary"), binary->path);
    g_string_append_printf(command,
                           " --perfscript=%s --output=%s --csspgo-preinliner=0 --gen-cs-nested-profile=0",
                           trace, output);
    if (!workspace->toolchain->has_call_stacks)
        g_string_append(command, " --ignore-stack-samples");
    g_auto(ShellResult) result = {0};
    struct error cause;
    if (shell_run(&(struct shell_job){.command = command->str, .log = profiler->log}, &result, &cause))
        return profile_load(output, err);
    error_format(err, NULL, 0, "llvm-profgen failed: %s", cause.message);
    return NULL;
}

/* Adds the profile of one binary's trace to `parts`. */
static bool add_part(GPtrArray *parts, const struct profiler *profiler, const struct workload *workload,
                     guint binary, const char *trace, struct error *err)
{
    const struct elf_file *file = workload->binaries->pdata[binary];
    /* Without debug information, llvm-profgen silently writes an empty profile. */
    if (!elf_file_section(file, ".debug_info"))
        return error_at(err, file->path, 0,
                        "the build takes out its debug information, which the profile is made from; leave "
                        "that step, such as strip or objcopy, out of --build");
    struct profile *part = run_profgen(profiler, workload->workspace, file, trace, err);
    if (part)
        g_ptr_array_add(parts, part);
    return part;
}

static void warn_if_thin(uint64_t samples)
{
    if (samples && samples < DENSE_SAMPLES)
        warn("the workload is too short for a dense profile, so code that matters may be taken as cold; give "
             "it about %.0f times the work",
             ceil((double)DENSE_SAMPLES / (double)samples));
}

static bool record_under_qemu(GPtrArray *parts, struct profiler *profiler, struct workload *workload,
                              bool *used, struct error *err)
{
    g_autoptr(TallyFile) file = workload_emulate(workload, profiler->samples, err);
    if (!file)
        return false;
    struct tally *tally = file->tally;
    uint32_t samples = tally_sample_count(tally);
    g_autofree char *kept = grouped_number(samples), *calls = grouped_number((double)tally->calls);
    g_autofree char *instructions = grouped_number((double)tally->instructions);
    fprintf(stderr, "      %s instructions and %s calls; %s samples, one in about %.0f taken branches\n",
            instructions, calls, kept, (double)TALLY_PERIOD * (double)tally->offered / MAX(samples, 1));
    warn_if_thin(tally->offered);
    tally_mark_used(tally, used);
    profiler->library_share = tally_library_share(tally);
    g_autofree char *trace = workspace_path(workload->workspace, "trace");
    bool ok = true;
    for (guint i = 0; ok && i < workload->binaries->len; i++) {
        uint32_t written = 0;
        ok = !used[i] || tally_write_trace(tally, i, workload->binaries->pdata[i], trace, &written, err);
        ok = ok && (!written || add_part(parts, profiler, workload, i, trace, err));
    }
    unlink(trace);
    return ok;
}

static bool record_with_perf(GPtrArray *parts, struct profiler *profiler, struct workload *workload,
                             bool *used, struct error *err)
{
    const struct workspace *workspace = workload->workspace;
    g_autofree char *folder = workspace_path(workspace, "perf"),
                    *prefix = perf_prefix(profiler->event, folder);
    struct perf_counts counts = {0};
    bool ok = workspace_empty(workspace, "perf", err) && workload_run(workload, prefix, err) &&
              perf_write_traces(folder, workload->binaries, profiler->log, used, &counts, err) &&
              (!workspace->toolchain->has_call_stacks || perf_check_callers(&counts, err));
    if (ok) {
        g_autofree char *samples = grouped_number((double)counts.samples);
        fprintf(stderr, "      %s samples\n", samples);
        warn_if_thin(counts.samples);
        profiler->library_share = (double)counts.in_libraries / (double)MAX(counts.all, 1);
    }
    for (guint i = 0; i < workload->binaries->len; i++) {
        g_autofree char *trace = perf_trace_path(folder, i);
        if (ok && g_file_test(trace, G_FILE_TEST_EXISTS))
            ok = add_part(parts, profiler, workload, i, trace, err);
        unlink(trace);
    }
    return ok;
}

const struct recorder recorder_perf = {.start = start_perf, .record = record_with_perf};
const struct recorder recorder_qemu = {.start = start_qemu, .record = record_under_qemu};
