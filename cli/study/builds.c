#include "cli/study/builds.h"

#include "cli/notes/build_kind.h"
#include "cli/notes/llvm_options.h"
#include "cli/record/binaries.h"
#include "cli/record/crates.h"
#include "notebooks-export/builds/build_files.h"
#include "sim/study/study_flags.h"

#include <stdio.h>

/* llvm-profgen needs line tables, and a context needs each caller's frame. */
static const char training_flags[] =
    "-gline-tables-only\n-fno-omit-frame-pointer\n-mno-omit-leaf-frame-pointer\n"
    "-fno-optimize-sibling-calls\n";

#define KEEPS_PROBES                                                                                         \
    "only lld and GNU ld can leave pseudo probes out, and only without a script of the link's own"

static void replace_texts(GStrv *place, GStrv texts)
{
    g_strfreev(*place);
    *place = texts;
}

void build_forget(struct recording *recording)
{
    notes_clear(&recording->notes);
    g_clear_pointer(&recording->binaries, g_ptr_array_unref);
    g_clear_pointer(&recording->llvm_options, g_strfreev);
}

/* `profile` is for a Rust build, whose flags the job does not hold. */
static bool build(const struct recording *recording, struct build_job job, const char *profile,
                  struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    g_autofree char *wrapper =
        workspace->cc->rust ? crates_write_wrapper(workspace, recording->study->build.flags, profile, err)
                            : NULL;
    job.command = recording->request->build;
    job.timeout = recording->request->timeout;
    job.wrapper = wrapper;
    return (wrapper || !workspace->cc->rust) && workspace_build(workspace, &job, err);
}

/* It takes the binaries over, which may be NULL after a failure. */
static bool read_build(struct recording *recording, GPtrArray *binaries, struct error *err)
{
    build_forget(recording);
    if (!(recording->binaries = binaries))
        return false;
    recording->notes = notes_read(recording->workspace, binaries);
    return build_kind_check(&recording->notes, err) &&
           (recording->llvm_options = llvm_options_of_build(&recording->notes, err));
}

/*
 * A compiler that the build names by its path may have run plain `ld`, which had no stand-in. If so, the next
 * build gets one, for the linker that suits the objects.
 */
static bool missed_plain_linker(const struct recording *recording)
{
    struct workspace *workspace = recording->workspace;
    const struct notes *notes = &recording->notes;
    if (workspace->cc->rust || workspace->plain_linker || !recording->binaries)
        return false;
    for (guint i = 0; i < notes->compiles->len && !workspace->plain_linker; i++) {
        const struct compile_note *compile = notes->compiles->pdata[i];
        if (notes->links[compile->binary].seen)
            continue;
        g_auto(GStrv) options =
            clang_command_select(compile->command, "-target --target=* --gcc-* --sysroot*", true);
        if (!(workspace->plain_linker = compiler_linker(workspace->cc, options, "ld")))
            return false;
        fputs("      again, to see the link, which went round $CC\n", stderr);
    }
    return workspace->plain_linker;
}

static bool has_probes(const struct recording *recording)
{
    return g_strv_contains((const char *const *)recording->study->build.flags, STUDY_PROBES_FLAG);
}

bool build_reopen_training(struct recording *recording, struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    if (!read_build(recording, binaries_find(workspace, recording->request->binary, err), err))
        return false;
    if (workspace->cc->rust)
        return true;
    /* The build's own flags may name another target than the compiler's. */
    const struct elf_file *program = recording->binaries->pdata[0];
    replace_texts(&recording->study->build.flags,
                  study_recording_flags(program->header.e_machine == EM_X86_64,
                                        build_kind_allows_probes(&recording->notes)));
    for (guint b = 0; b < recording->binaries->len; b++)
        if (recording->notes.links[b].command->folds)
            return error_set(err,
                             "the link folds identical functions, which would share their samples, and "
                             "inlinesim cannot take --icf out of it; link with $CC or $CXX, and give the "
                             "option on that command");
    return true;
}

static bool train_once(struct recording *recording, struct error *err)
{
    g_autofree char *log = recording_log(recording, TRAINING_LOG),
                    *flags = common_flags(recording->study->build.flags);
    const struct build_job job = {.log = log,
                                  .compile_flags = flags,
                                  .link_flags = "",
                                  .last_flags = training_flags,
                                  .links_with_cc = true,
                                  .unfolded = true};
    bool ok = false;
    do {
        if (!build(recording, job, NULL, err))
            return false;
        ok = build_reopen_training(recording, err);
    } while (missed_plain_linker(recording));
    return ok;
}

bool build_for_training(struct recording *recording, struct error *err)
{
    bool had_probes = has_probes(recording);
    if (!train_once(recording, err))
        return false;
    if (had_probes == has_probes(recording))
        return true;
    bool link_is_why = !build_kind_allows_probes(&recording->notes);
    fprintf(stderr, "      again, for %s\n",
            link_is_why ? "a profile by source line: " KEEPS_PROBES : "the processor that the build is for");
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
        replace_texts(&recording->study->build.binaries, binaries_in_use(all, workspace->build, NULL));
    }
    return binaries_open(workspace, recording->study->build.binaries, err);
}

/* As in an exported result, the link is told of LTO, and both steps get the options of the whole build. */
static bool build_with_profile(struct recording *recording, struct error *err)
{
    const struct study *study = recording->study;
    const char *lto = recording->binaries ? build_kind_lto(&recording->notes) : NULL;
    g_autofree char *log = recording_log(recording, DEFAULT_LOG), *common = common_flags(study->build.flags);
    g_autofree char *use = g_strdup_printf("-fprofile-sample-use=%s/%s\n", study->folder, study->profile);
    g_autoptr(GString) compile = g_string_append(g_string_new(common), use), link = g_string_new(NULL);
    if (lto)
        g_string_printf(link, "%s\n%s", lto, use);
    for (char **option = recording->llvm_options; lto && *option; option++) {
        g_string_append_printf(compile, "-mllvm=%s\n", *option);
        g_string_append_printf(link, "-Xlinker -plugin-opt=%s\n", *option);
    }
    const struct build_job job = {.log = log,
                                  .compile_flags = compile->str,
                                  .link_flags = link->str,
                                  .last_flags = "",
                                  .dumps = true,
                                  .links_with_cc = !lto || notes_link_with_cc(&recording->notes)};
    bool ok = false;
    do {
        if (!build(recording, job, study->profile, err))
            return false;
        ok = read_build(recording, open_built(recording, err), err);
    } while (missed_plain_linker(recording));
    return ok;
}

/* Whether a build that knew nothing of the commands gave the links all that they need. */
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
