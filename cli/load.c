#include "cli/load.h"

#include "callgraph/elf/facts.h"
#include "callgraph/graph/match.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/toolchain/import.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MOST_UNMATCHED 0.05

/* GLib aborts when memory runs out. An input that is too large for the machine is no reason to dump core. */
static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (!strstr(message, "failed to allocate")) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    fputs("inlinesim: out of memory: the inputs need more than this process may use\n", stderr);
    _exit(EXIT_BAD_INPUT);
}

struct profile *load_profile(const char *path, struct error *err)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_fatal_error,
                      NULL);
    struct profile *profile = profile_load(path, err);
    for (guint i = 0; profile && i < profile->warnings->len; i++)
        warn("%s", (const char *)profile->warnings->pdata[i]);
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

struct program *load_program(struct profile *profile, const GPtrArray *programs, struct error *err)
{
    g_autoptr(ElfFacts) binaries = elf_facts_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < programs->len; i++) {
        if (!is_binary(programs->pdata[i]))
            g_ptr_array_add(others, programs->pdata[i]);
        else if (!elf_facts_load(binaries, programs->pdata[i], err))
            return NULL;
    }
    elf_restore_names(binaries, profile);
    /* Beside better facts, a binary only gives names. */
    if (!others->len)
        return elf_program(binaries, profile);
    struct program *program = import_program(others, err);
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

struct testbed *load_testbed(const char *profile_path, const GPtrArray *programs, struct error *err)
{
    g_autoptr(Profile) profile = loader_view(load_profile(profile_path, err));
    struct program *program = profile && programs->len ? load_program(profile, programs, err) : NULL;
    if (!profile || (programs->len && !program))
        return NULL;
    return testbed_new(g_steal_pointer(&profile), program, err);
}

/* Without IR nothing is cut here, but a compiler would cut at the first dot. */
static void warn_of_dotted_names(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->name_count; i++) {
        const char *text = profile->names[i].text;
        size_t length = (size_t)(strchrnul(text, '.') - text);
        if (text[length] && !strstr(text + length, ".__uniq.") &&
            profile_find_name(profile, text, length) != NONE) {
            warn("\"%s\" and \"%.*s\" are kept apart here, but LLVM may cut the suffix and join them", text,
                 (int)length, text);
            return;
        }
    }
}

void warn_of_joined_names(const struct graph *graph)
{
    if (!graph->program || graph->program->source == FACTS_GUESSED ||
        graph->program->source == FACTS_FROM_ELF) {
        warn_of_dotted_names(graph->profile);
        return;
    }
    g_autoptr(GArray) list = graph_joined_names(graph);
    if (!list->len)
        return;
    const struct joined_name *first = ELEMENTS(list, struct joined_name);
    const char *name = graph->profile->names[first->name].text;
    g_autofree char *more =
        list->len > 1 ? g_strdup_printf(" (and %u more such functions)", list->len - 1) : g_strdup("");
    warn("cutting a suffix joins \"%s\" with \"%s\": as in LLVM, it gets the samples of \"%s\"%s",
         graph->program->functions[first->function].name,
         first->other == NONE ? name : graph->program->functions[first->other].name, name, more);
}

void warn_of_idle_trimming(const struct profile *profile, const double *values)
{
    if (!profile->context_sensitive &&
        (values[P_MERGE_COLD_CONTEXTS] != 0 || !isnan(values[P_MAX_CONTEXT_DEPTH])))
        warn("%s has no calling contexts, so merge-cold-contexts and max-context-depth change nothing",
             profile->path);
}

static void warn_of_facts(const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    const struct program *program = graph->program;
    if (program->source == FACTS_GUESSED)
        warn("no --program was given, so sizes and costs are estimated from the profile");
    double unmatched = (double)(graph->samples - graph->matched_samples);
    if (unmatched > MOST_UNMATCHED * (double)graph->samples)
        warn("%.1f%% of the samples are unmatched: their functions are not in the program, or have changed; "
             "`inlinesim show` with the same inputs lists them",
             100 * unmatched / (double)graph->samples);
    bool probes = false;
    for (uint32_t m = 0; m < program->module_count; m++)
        probes |= program->modules[m].probes;
    if (probes && !profile->probe_based)
        warn("the program has pseudo probes, but %s is by source line, so their places will not agree",
             profile->path);
    if (profile->fs_discriminators && program->source == FACTS_FROM_IR)
        warn("%s has flow-sensitive discriminators; calls that share a line may be matched wrongly",
             profile->path);
}

void warn_of_inputs(const struct testbed *testbed, const struct setting *settings, size_t count)
{
    const struct profile *profile = testbed->profile;
    if (!testbed->graph->samples)
        warn("%s has no samples", profile->path);
    warn_of_facts(testbed->graph);
    warn_of_joined_names(testbed->graph);
    if (profile->preinlined)
        warn(
            "%s is already pre-inlined: the contexts that the pre-inliner refused are gone, so no other "
            "policy can "
            "choose them; for a study, run llvm-profgen with --csspgo-preinliner=0 --gen-cs-nested-profile=0",
            profile->path);
    for (size_t i = 0; i < count; i++)
        warn_of_idle_trimming(profile, settings[i].values);
}
