#include "cli/study/builds.h"

#include "cli/notes/build_kind.h"
#include "cli/notes/llvm_options.h"
#include "cli/record/binaries.h"
#include "sim/study/study_flags.h"

#include <stdio.h>

#define KEEPS_PROBES                                                                                         \
    "only lld and GNU ld can leave pseudo probes out, and only without a script of the link's own"

void build_forget(struct recording *recording)
{
    notes_clear(&recording->notes);
    g_clear_pointer(&recording->binaries, g_ptr_array_unref);
    g_clear_pointer(&recording->llvm_options, g_strfreev);
}

static bool build(const struct recording *recording, struct build_job job, struct error *err)
{
    job.command = recording->request->build;
    job.timeout = recording->request->timeout;
    return workspace_build(recording->workspace, &job, err);
}

/* Reads and checks the notes of a build. It takes ownership of `binaries`, which is NULL after a failure. */
static bool read_build(struct recording *recording, GPtrArray *binaries, struct error *err)
{
    build_forget(recording);
    if (!(recording->binaries = binaries))
        return false;
    recording->notes = notes_read(recording->workspace, binaries);
    const struct toolchain *toolchain = recording->workspace->toolchain;
    return (!toolchain->check_build || toolchain->check_build(&recording->notes, err)) &&
           (recording->llvm_options = llvm_options_of_build(&recording->notes, err));
}

/* Whether the launcher missed a link of the last build, and will see it in the next. */
static bool missed_linker(const struct recording *recording)
{
    const struct toolchain *toolchain = recording->workspace->toolchain;
    if (!recording->binaries || !toolchain->intercept_missed_linker ||
        !toolchain->intercept_missed_linker(recording->workspace, &recording->notes))
        return false;
    fputs("      again, to see the link, which went round $CC\n", stderr);
    return true;
}

static bool has_probes(const struct recording *recording)
{
    return g_strv_contains((const char *const *)recording->study->build.flags, STUDY_PROBES_FLAG);
}

static bool read_training(struct recording *recording, struct error *err)
{
    const struct toolchain *toolchain = recording->workspace->toolchain;
    return read_build(recording, binaries_find(recording->workspace, recording->request->binary, err), err) &&
           (!toolchain->check_training_build ||
            toolchain->check_training_build(&recording->notes, &recording->study->build.flags, err));
}

static bool suit_recorder(struct recording *recording, struct error *err)
{
    return profiler_suit_build(&recording->profiler, recording->workspace, recording->binaries->pdata[0],
                               !notes_compile_with_cc(&recording->notes), err);
}

bool build_reopen_training(struct recording *recording, struct error *err)
{
    return read_training(recording, err) && suit_recorder(recording, err);
}

static bool train_once(struct recording *recording, struct error *err)
{
    g_autofree char *log = recording_log(recording, TRAINING_LOG);
    /* Checking a build may replace the study's flags, but a repeat must get the same ones. */
    g_auto(GStrv) flags = g_strdupv(recording->study->build.flags);
    const struct build_job job = {.kind = JOB_TRAINING,
                                  .log = log,
                                  .links_with_cc = true,
                                  .flags = flags,
                                  .instrumenter = recording->profiler.instrumenter};
    bool ok = false;
    do {
        if (!build(recording, job, err))
            return false;
        ok = read_training(recording, err);
    } while (missed_linker(recording));
    return ok && suit_recorder(recording, err);
}

bool build_for_training(struct recording *recording, struct error *err)
{
    bool had_probes = has_probes(recording);
    const struct recorder *recorder = recording->profiler.recorder;
    if (!train_once(recording, err))
        return false;
    if (had_probes == has_probes(recording) && recorder == recording->profiler.recorder)
        return true;
    bool link_is_why = !build_kind_allows_probes(&recording->notes);
    fprintf(stderr, "      again, for %s\n",
            had_probes == has_probes(recording) ? "that recorder"
            : link_is_why                       ? "a profile by source line: " KEEPS_PROBES
                                                : "the processor that the build is for");
    return train_once(recording, err);
}

/* With a profile from elsewhere, nothing has run, so the libraries are those that the program needs. */
static GPtrArray *open_built(struct recording *recording, struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    if (recording->request->profile) {
        g_autoptr(GPtrArray) all = binaries_find(workspace, recording->request->binary, err);
        if (!all)
            return NULL;
        g_strfreev(recording->study->build.binaries);
        recording->study->build.binaries = binaries_in_use(all, workspace->build, NULL);
    }
    return binaries_open(workspace, recording->study->build.binaries, err);
}

static bool build_with_profile(struct recording *recording, struct error *err)
{
    const char *lto = recording->binaries ? build_kind_lto(&recording->notes) : NULL;
    g_autofree char *log = recording_log(recording, DEFAULT_LOG);
    /* Reading a build frees the recording's options, but a repeat must get the same ones. */
    g_auto(GStrv) llvm_options = g_strdupv(recording->llvm_options);
    const struct build_job job = {.kind = JOB_DEFAULT,
                                  .log = log,
                                  .links_with_cc = !lto || notes_link_with_cc(&recording->notes),
                                  .flags = recording->study->build.flags,
                                  .profile = recording->study->profile,
                                  .lto = lto,
                                  .llvm_options = llvm_options};
    bool ok = false;
    do {
        if (!build(recording, job, err))
            return false;
        ok = read_build(recording, open_built(recording, err), err);
    } while (missed_linker(recording));
    return ok;
}

/*
 * With a profile from elsewhere, the first build is made before it is known whether the project uses LTO.
 * This gives whether its links still got all the flags that they need.
 */
static bool links_were_told(const struct recording *recording)
{
    const struct notes *notes = &recording->notes;
    if (!build_kind_lto(notes))
        return true;
    for (guint b = 0; b < notes->binaries->len; b++)
        if (!notes->links[b].folder || !notes->links[b].command->told_of_lto)
            return false;
    return !*recording->llvm_options;
}

bool build_default(struct recording *recording, struct error *err)
{
    bool known = recording->binaries;
    if (!build_with_profile(recording, err))
        return false;
    if (has_probes(recording) && !build_kind_allows_probes(&recording->notes))
        return error_set(
            err, "the profile needs pseudo probes, which would stay in the stripped program: " KEEPS_PROBES
                 ". Use one of those, or add " STUDY_PROBES_FLAG " to your flags");
    if (!known && !links_were_told(recording)) {
        fputs("      again, now that the link is known to run LTO\n", stderr);
        if (!build_with_profile(recording, err))
            return false;
    }
    recording->study->build.links_with_cc = notes_link_with_cc(&recording->notes);
    recording->study->build.probes =
        has_probes(recording) ? build_kind_probes(&recording->notes) : PROBES_LEFT;
    return true;
}
