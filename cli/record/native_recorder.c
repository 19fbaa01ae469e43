/* The recorder under which the program counts its own contexts: see recorder/native/. */
#include "cli/record/recorder.h"

#include "callgraph/native/counted_profile.h"
#include "cli/cli.h"
#include "cli/record/binaries.h"
#include "cli/toolchain/release.h"
#include "launcher/layout.h"

#include <stdio.h>
#include <unistd.h>

#define CANNOT "The native recorder cannot be used: "

/* Below this share of calls, cut contexts are not worth the user's notice. */
#define NOTABLE_CUT_SHARE 0.01

/* The compiler must read what the instrumenter writes, so the two must be of one release. */
static bool start(struct profiler *profiler, const struct workspace *workspace, struct error *err)
{
    const struct compiler *cc = workspace->cc;
    if (!workspace->toolchain->can_instrument)
        return error_set(err, CANNOT "it instruments C and C++ only");
    if (!target_runs_here(cc->target))
        return error_set(err, CANNOT "the compiler is for %s", cc->target);
    g_auto(GStrv) importer = release_importer(cc->release);
    if (!importer)
        return error_set(err,
                         CANNOT "there is no importer for LLVM %u; install libllvm%u, or build inlinesim "
                                "with LLVM_CONFIG set to that release's",
                         cc->release, cc->release);
    GString *command = g_string_new(NULL);
    shell_append_words(command, importer);
    profiler->instrumenter = g_string_free(command, FALSE);
    fputs("Recording natively.\n", stderr);
    return true;
}

static bool check_build(const struct elf_file *program, bool bypassed, struct error *err)
{
    if (!binary_runs_here(program))
        return error_set(err, CANNOT "the build is for another processor");
    return !bypassed ||
           error_set(err, CANNOT "the build names its compiler by a path; have it use $CC and $CXX");
}

static void describe(const struct counted_tree *counts, struct counted_totals totals, uint32_t megabytes)
{
    g_autofree char *calls = grouped_number((double)totals.calls),
                    *cut = grouped_number((double)totals.cut_calls);
    g_autofree char *size = g_format_size(counts->header->used);
    fprintf(stderr, "      calls, inlined or not: %s; their contexts take %s\n", calls, size);
    double share = (double)totals.cut_calls / (double)MAX(totals.calls, 1);
    if (totals.cut_calls)
        fprintf(stderr,
                "      contexts were cut, as the tree grew too large or too deep: %s calls are counted "
                "without their callers\n",
                cut);
    if (share > NOTABLE_CUT_SHARE)
        warn("%.0f%% of the calls have lost their contexts, so the profile tells less about them%s",
             100 * share, megabytes < TREE_BYTES >> 20 ? "; raise --memory" : "");
    if (counts->header->crowded)
        warn("over %d threads ran at once, so some shared their counters, and may be counted too low",
             THREAD_PLANES);
}

static bool record(GPtrArray *parts, struct profiler *profiler, struct workload *workload, bool *used,
                   struct error *err)
{
    g_autofree char *path = workspace_path(workload->workspace, WORK_COUNTS);
    g_auto(CountedTree) counts = {0};
    bool ok = counts_file_create(path, profiler->megabytes << 20, err) && workload_run(workload, NULL, err) &&
              counts_file_read(&counts, path, err);
    unlink(path);
    if (ok && counts.header->overflowed)
        return error_set(err,
                         "the functions that ran do not fit in %u MB, even without their contexts; raise "
                         "--memory, or use --recorder qemu",
                         profiler->megabytes);
    struct counted_totals totals;
    struct profile *profile = ok ? counted_profile(&counts, workload->binaries, used, &totals, err) : NULL;
    if (!profile)
        return false;
    g_ptr_array_add(parts, profile);
    describe(&counts, totals, profiler->megabytes);
    return true;
}

const struct recorder recorder_native = {start, check_build, record};
