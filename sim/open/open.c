#include "sim/open/open.h"

#include "callgraph/elf/context_sizes.h"
#include "callgraph/elf/facts.h"
#include "callgraph/graph/match.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/support/file.h"
#include "sim/calibration/calibration.h"
#include "sim/study/study.h"

/* A study stands for its profile, or for its facts. To be freed; NULL on failure. */
static char *file_for(const char *path, bool facts, struct error *err)
{
    if (!study_recognise(path))
        return g_strdup(path);
    g_autoptr(Study) study = study_open(path, err);
    return study ? study_path(study, facts ? study->facts : study->profile) : NULL;
}

struct profile *open_profile(const char *path, GPtrArray *warnings, struct error *err)
{
    g_autofree char *file = file_for(path, false, err);
    struct profile *profile = file ? profile_load(file, err) : NULL;
    for (guint i = 0; profile && i < profile->warnings->len; i++)
        warning_add(warnings, "%s", (const char *)profile->warnings->pdata[i]);
    return profile;
}

/* Looking into a pipe would use it up, so a binary has to be in a file. */
static bool is_binary(const char *path)
{
    struct error ignored; /* Whoever reads the file reports its faults. */
    g_auto(FileStream) stream = {0};
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && file_open(&stream, path, &ignored) &&
           file_read_piece(&stream, FILE_SIZE_LIMIT, &ignored) &&
           elf_recognise(stream.bytes->data, stream.bytes->len);
}

struct program *open_program(const struct input_files *files, struct profile *profile, struct error *err)
{
    const GPtrArray *programs = files->programs;
    g_autoptr(ElfFacts) binaries = elf_facts_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < programs->len; i++) {
        g_autofree char *file = file_for(programs->pdata[i], true, err);
        if (file && !is_binary(file))
            g_ptr_array_add(others, g_steal_pointer(&file));
        else if (!file || !elf_facts_load(binaries, file, err))
            return NULL;
    }
    elf_restore_names(binaries, profile);
    /* If other files give the facts, a binary is used only for its names. */
    if (!others->len)
        return elf_program(binaries, profile);
    struct program *program = files->import(others, err);
    if (program)
        restore_names_from_program(profile, program);
    return program;
}

/* The profile as the sample loader sees it. This takes the argument over. */
static struct profile *loader_view(struct profile *profile)
{
    if (!profile || !profile->fs_discriminators)
        return profile;
    struct profile *based = profile_base_discriminators(profile);
    profile_free(profile);
    return based;
}

struct testbed *testbed_open(const struct input_files *files, const struct setting *settings, size_t count,
                             GPtrArray *warnings, struct error *err)
{
    g_autoptr(Profile) profile = loader_view(open_profile(files->profile, warnings, err));
    struct program *program = profile && files->programs->len ? open_program(files, profile, err) : NULL;
    if (!profile || (files->programs->len && !program))
        return NULL;
    g_autoptr(Testbed) testbed = count ? testbed_new_for(g_steal_pointer(&profile), program, settings, err)
                                       : testbed_new(g_steal_pointer(&profile), program, err);
    if (testbed && files->study)
        model_weigh_library(&testbed->model, files->study->library_share, &testbed->baseline);
    if (!testbed || (files->calibration && !calibration_load(testbed, files->calibration, err)))
        return NULL;
    if (files->profiled_binary) {
        testbed->sizes = context_sizes_load(files->profiled_binary, testbed->profile, err);
        if (!testbed->sizes)
            return NULL;
    }
    warn_of_inputs(warnings, testbed, settings, count);
    return g_steal_pointer(&testbed);
}

struct testbed *testbed_open_sibling(const struct testbed *first, const char *path, GPtrArray *warnings,
                                     struct error *err)
{
    struct profile *profile = loader_view(open_profile(path, warnings, err));
    if (!profile)
        return NULL;
    restore_names_from_program(profile, first->program);
    g_autoptr(Testbed) other = testbed_sibling(first, profile, err);
    if (!other)
        return NULL;
    bool matched = other->graph->matched_samples;
    if (!matched || other->profile->probe_based != first->profile->probe_based) {
        error_format(err, path, 0, "%s, so a plan cannot be scored on it",
                     matched ? "only one of the two profiles has pseudo probes"
                             : "none of its samples match the program");
        return NULL;
    }
    warn_of_inputs(warnings, other, NULL, 0);
    return g_steal_pointer(&other);
}
