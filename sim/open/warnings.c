#include "sim/open/warnings.h"

#include "callgraph/graph/match.h"
#include "callgraph/graph/salvage.h"

#include <string.h>

/* The share of the samples that may miss the program without a warning. */
#define MOST_UNMATCHED 0.05

void warning_add(GPtrArray *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Without IR nothing is cut here, but a compiler would cut at the first dot. */
static void warn_of_dotted_names(GPtrArray *warnings, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->name_count; i++) {
        const char *text = profile->names[i].text;
        size_t length = (size_t)(strchrnul(text, '.') - text);
        if (text[length] && !strstr(text + length, ".__uniq.") &&
            profile_find_name(profile, text, length) != NONE) {
            warning_add(warnings,
                        "\"%s\" and \"%.*s\" are kept apart here, but LLVM may cut the suffix and join them",
                        text, (int)length, text);
            return;
        }
    }
}

void warn_of_joined_names(GPtrArray *warnings, const struct graph *graph)
{
    if (!graph->program || graph->program->source == FACTS_GUESSED ||
        graph->program->source == FACTS_FROM_ELF) {
        warn_of_dotted_names(warnings, graph->profile);
        return;
    }
    g_autoptr(JoinedNameArray) list = graph_joined_names(graph);
    if (!list->len)
        return;
    const struct joined_name *first = list->at;
    const char *name = graph->profile->names[first->name].text;
    g_autofree char *more =
        list->len > 1 ? g_strdup_printf(" (and %u more such functions)", list->len - 1) : g_strdup("");
    warning_add(warnings,
                "cutting a suffix joins \"%s\" with \"%s\": as in LLVM, it gets the samples of \"%s\"%s",
                graph->program->functions[first->function].name,
                first->other == NONE ? name : graph->program->functions[first->other].name, name, more);
}

void warn_of_idle_trimming(GPtrArray *warnings, const struct profile *profile, const double *values)
{
    if (!profile->context_sensitive &&
        (values[P_MERGE_COLD_CONTEXTS] != 0 || !isnan(values[P_MAX_CONTEXT_DEPTH])))
        warning_add(warnings,
                    "%s has no calling contexts, so merge-cold-contexts and max-context-depth change nothing",
                    profile->path);
}

void warn_of_limits(GPtrArray *warnings, const struct runner *runner)
{
    if (runner->applied.policy->is_loader && runner->plan->scope == PLAN_PROGRAM)
        warning_add(warnings,
                    "a limit binds, and LLVM's loader has no option for it, so %s now plans once across all "
                    "modules; not all of the change from the default is the limit's",
                    runner->applied.policy->name);
}

/* The likely cause of most unmatched samples, and its cure. */
static const char *mismatch_advice(const struct graph *graph)
{
    static const char *const advice[MISMATCH_KINDS] = {
        [MISMATCH_MISSING] = "Most are in functions that the program lacks, so the profile may be of another "
                             "binary or release",
        [MISMATCH_DECLARED] = "Most are in functions that the program only calls; import the files or "
                              "libraries that define them",
        [MISMATCH_CHECKSUM] =
            "Most are in functions that were edited, or compiled with other macros or flags; record again. "
            "If statics of two files share a name, add -funique-internal-linkage-names",
        [MISMATCH_UNIQUE_HASH] =
            "Most are in statics whose names hold the hash of another path; compile by the profiled build's "
            "paths, or use -ffile-prefix-map",
        [MISMATCH_SUFFIX] =
            "Most are under names whose suffix LLVM cuts; compile with the profiled build's flags",
        [MISMATCH_NO_PROBES] =
            "Most are in files that lack pseudo probes; compile with -fpseudo-probe-for-profiling",
    };
    g_autoptr(MismatchArray) mismatches = graph_mismatches(graph);
    double samples[MISMATCH_KINDS] = {0};
    int most = MISMATCH_MISSING;
    for (guint i = 0; i < mismatches->len; i++) {
        const struct mismatch *mismatch = &mismatches->at[i];
        samples[mismatch->kind] += (double)mismatch->samples;
        most = samples[mismatch->kind] > samples[most] ? (int)mismatch->kind : most;
    }
    if (graph->program->modules[0].rust && most <= MISMATCH_DECLARED)
        return "Rust's standard library comes compiled, so its samples always are; a larger share means "
               "another binary or release";
    return advice[most];
}

void warn_of_staleness(GPtrArray *warnings, const struct graph *graph, const struct summary *summary)
{
    uint32_t module = graph_rejecting_module(graph, summary);
    if (module != NONE)
        warning_add(warnings,
                    "LLVM refuses to compile %s with %s, since most of its hot functions have changed; it is "
                    "simulated here as if it did not",
                    graph->program->modules[module].name, graph->profile->path);
    if (graph->salvage.abandoned)
        warning_add(warnings,
                    "%u functions have too many changed calls to be matched anew here, though LLVM will try",
                    graph->salvage.abandoned);
}

/* A second profile is named, to tell it from the first. */
static void warn_of_facts(GPtrArray *warnings, const struct graph *graph, bool second)
{
    const struct profile *profile = graph->profile;
    const struct program *program = graph->program;

    double unmatched = (double)(graph->samples - graph->matched_samples);
    if (unmatched > MOST_UNMATCHED * (double)graph->samples)
        warning_add(
            warnings,
            "%.1f%% of the samples%s%s are unmatched. %s. `inlinesim show` with the same inputs lists them",
            100 * unmatched / (double)graph->samples, second ? " in " : "", second ? profile->path : "",
            mismatch_advice(graph));
    bool probes = false, plain_discriminators = false;
    for (uint32_t m = 0; m < program->module_count; m++) {
        probes |= program->modules[m].probes;
        plain_discriminators |= program->modules[m].fs_discriminators == KNOWN_NO;
    }
    if (probes && !profile->probe_based)
        warning_add(warnings,
                    "the program has pseudo probes, but %s is by source line, so their places will not agree",
                    profile->path);
    if (profile->fs_discriminators && plain_discriminators)
        warning_add(warnings,
                    "%s has flow-sensitive discriminators, and the IR was compiled without -mllvm "
                    "-enable-fs-discriminator; as in LLVM, code that is inlined at the second call of a line "
                    "loses its samples",
                    profile->path);
}

void warn_of_inputs(GPtrArray *warnings, const struct testbed *testbed, const struct setting *settings,
                    size_t count)
{
    const struct profile *profile = testbed->profile;
    if (!testbed->graph->samples)
        warning_add(warnings, "%s has no samples", profile->path);
    if (testbed->program->source == FACTS_GUESSED && !testbed->borrows)
        warning_add(warnings, WARNING_NO_PROGRAM);
    warn_of_facts(warnings, testbed->graph, testbed->borrows);
    if (!testbed->borrows)
        warn_of_build(warnings, testbed);
    warn_of_joined_names(warnings, testbed->graph);
    warn_of_staleness(warnings, testbed->graph,
                      rules_resolve(testbed->graph, testbed->usual_setting.values).summary);
    if (profile->preinlined)
        warning_add(warnings,
                    "%s is already pre-inlined: the contexts that the pre-inliner refused are gone, so no "
                    "other policy can choose them; for a study, run llvm-profgen with --csspgo-preinliner=0 "
                    "--gen-cs-nested-profile=0",
                    profile->path);
    for (size_t i = 0; i < count; i++)
        warn_of_idle_trimming(warnings, profile, settings[i].values);
}
