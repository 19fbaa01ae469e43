/* Where a build lies outside what is modelled, or outside what the estimates were measured on. */
#include "sim/open/warnings.h"

#include "callgraph/compiler/ir_file.h"

/* The share of the code that may lack machine code without a warning. */
#define MOST_UNMEASURED 0.05

static const struct module *first_imported(const struct graph *graph)
{
    for (uint32_t m = 0; m < graph->program->module_count; m++)
        if (graph->program->modules[m].target && graph_simulates(graph, m))
            return &graph->program->modules[m];
    return NULL;
}

static void warn_of_old_facts(GPtrArray *warnings, const struct testbed *testbed)
{
    for (uint32_t m = 0; m < testbed->program->module_count; m++) {
        if (!testbed->program->modules[m].outdated)
            continue;
        warning_add(warnings,
                    "these facts were imported as version 1; importing the IR again would make the results "
                    "better, as they lack %s",
                    testbed->build.lto == LTO_NONE
                        ? "aliases, block frequencies and the sizes of simplified code"
                        : "the prices of calls between modules, which LTO needs");
        return;
    }
}

/* Since version 3 of the facts, any function with a branch has its jumps. */
static bool lacks_jumps(const struct program *program)
{
    bool branches = false;
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        if (function->jump_count || function->has_work)
            return false;
        branches |=
            function->checksum && function->block_count > 1 && !program->modules[function->module].outdated;
    }
    return branches;
}

static void warn_of_missing_bytes(GPtrArray *warnings, const struct graph *graph)
{
    double all = 0, missing = 0;
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct function *function = &graph->program->functions[f];
        all += graph->functions[f].live ? function->size : 0;
        missing += graph->functions[f].live && !function->bytes ? function->size : 0;
    }
    if (missing > MOST_UNMEASURED * all)
        warning_add(
            warnings,
            "LLVM could not compile %.0f%% of the code on its own, so those bytes are guessed from the IR",
            100 * missing / all);
}

static void warn_of_machine_code(GPtrArray *warnings, const struct testbed *testbed,
                                 const struct module *module)
{
    const struct build *build = &testbed->build;
    bool aarch64 = g_str_has_prefix(module->target, "aarch64");
    if (!aarch64 && !g_str_has_prefix(module->target, "x86_64"))
        warning_add(warnings,
                    "the estimates were fitted on x86-64 and AArch64, so their error is unknown for %s",
                    module->target);
    if (aarch64 && build->lto != LTO_NONE)
        warning_add(warnings,
                    "no build for AArch64 was measured with LTO, so the error bars may be too narrow");
    if (build->rust)
        warning_add(warnings,
                    "the estimates were fitted on C and C++, so their error bars may be too narrow for Rust");
    if (build->pie != (module->pic == KNOWN_YES) && build->pie_source == BUILD_GIVEN)
        warning_add(warnings,
                    "the facts hold the bytes of code that is %sposition-independent; dump the IR with the "
                    "build's own flags to estimate the other kind",
                    build->pie ? "not " : "");
    if (build->level_source == BUILD_GIVEN && MAX(module->opt_level, OPT_O2) != build->level)
        warning_add(warnings, "the facts were measured at another level than this build's: its thresholds "
                              "are used, but costs and bytes are better from its own IR");
    warn_of_missing_bytes(warnings, testbed->graph);
}

static void warn_of_release(GPtrArray *warnings, const struct build *build, const struct module *module)
{
    if (build->release > NEWEST_LLVM)
        warning_add(warnings,
                    "LLVM %u is newer than any whose rules are known here, so it gets those of %d; "
                    "`inlinesim verify` shows how well they hold",
                    build->release, NEWEST_LLVM);
    if (module && module->priced_by && module->priced_by != build->release)
        warning_add(warnings,
                    "the build is LLVM %u's, but LLVM %u priced its calls; for its own prices, install "
                    "the shared libLLVM of %u, and import again",
                    build->release, module->priced_by, build->release);
}

void warn_of_build(GPtrArray *warnings, const struct testbed *testbed)
{
    const struct module *module = first_imported(testbed->graph);
    warn_of_old_facts(warnings, testbed);
    warn_of_release(warnings, &testbed->build, module);
    if (module && lacks_jumps(testbed->program))
        warning_add(
            warnings,
            "these facts are from an earlier release; recording or importing again would make the results "
            "better, as they lack each block's jumps and machine instructions");
    if (module)
        warn_of_machine_code(warnings, testbed, module);
    if (testbed->graph->link_only)
        warning_add(warnings, "these are an LTO link's modules, which hold what one setting of the compile "
                              "step inlined; give the compile step's IR, so that a setting moves both steps");
    if (testbed->build.rust && testbed->build.lto != LTO_NONE && !testbed->build.within_crates)
        warning_add(warnings, "this LTO also inlines Rust's precompiled standard library, which is not "
                              "simulated; trust real builds, as `tune --run` makes, over estimates");
    if (testbed->build.level >= OPT_OS)
        warning_add(warnings, "few programs were imported at -Os or -Oz, so the error bars are mostly those "
                              "of -O2 and -O3, and may be too narrow");
}
