#include "inliner/build.h"

#include "callgraph/compiler/ir_file.h"

/* Clang passes -O3 on to the link, and -O2 for any lower level. */
static enum opt_level usual_link_level(enum opt_level level)
{
    return level == OPT_O3 ? OPT_O3 : OPT_O2;
}

/*
 * Reads the build's properties from the modules. Where they differ, the module with the most functions wins.
 */
static struct build read_facts(const struct program *program)
{
    struct build build = {.level = OPT_O2, .release = OLDEST_LLVM, .link.gc_sections = true};
    uint32_t most = 0, most_linked = 0, linked = 0, with_sections = 0, without_sections = 0;
    for (uint32_t m = 0; m < program->module_count; m++) {
        const struct module *module = &program->modules[m];
        if (module->opt_level != OPT_UNKNOWN && module->functions.count > most) {
            most = module->functions.count;
            build.level = module->opt_level;
            build.level_source = BUILD_FROM_FACTS;
        }
        if (module->link_level != OPT_UNKNOWN && module->functions.count > most_linked) {
            most_linked = module->functions.count;
            build.link_level = module->link_level;
            build.link_level_source = BUILD_FROM_FACTS;
        }
        if (module->phase == PHASE_THIN_PRELINK || module->phase == PHASE_FULL_PRELINK)
            build.lto = module->phase == PHASE_THIN_PRELINK ? LTO_THIN : LTO_FULL;
        build.lto_source =
            module->target || module->outdated || build.lto ? BUILD_FROM_FACTS : build.lto_source;
        build.pie_source = module->pic == UNKNOWN ? build.pie_source : BUILD_FROM_FACTS;
        build.pie |= module->pic == KNOWN_YES;
        build.release = MAX(build.release, module->release ? module->release : module->priced_by);
        build.rust |= module->rust;
        linked += module->phase == PHASE_LINK;
        with_sections += module->function_sections == KNOWN_YES;
        without_sections += module->function_sections == KNOWN_NO;
    }
    /* Version 1 of the facts does not record full LTO, so infer it from the presence of a linked module. */
    if (build.lto == LTO_NONE && linked && linked < program->module_count)
        build.lto = LTO_FULL;
    /*
     * The linker can only drop whole sections, so without LTO it needs -ffunction-sections to drop a
     * function.
     */
    if (without_sections && build.lto == LTO_NONE) {
        build.link.gc_sections = with_sections >= without_sections;
        build.link.gc_by_module = true;
        build.gc_source = BUILD_FROM_FACTS;
    }
    build.facts_lto = build.lto;
    return build;
}

static void resolve_levels(struct build *build, const double *values)
{
    if (!isnan(values[P_OPT_LEVEL])) {
        enum opt_level given = (enum opt_level)(OPT_O2 + (int)values[P_OPT_LEVEL]);
        /* If the link's level was derived from the old compile level, derive it from the new one too. */
        if (given != build->level && build->link_level == usual_link_level(build->level))
            build->link_level_source = BUILD_ASSUMED;
        build->level = given;
        build->level_source = BUILD_GIVEN;
    }
    if (!isnan(values[P_LINK_OPT_LEVEL])) {
        build->link_level = (enum opt_level)(OPT_O2 + (int)values[P_LINK_OPT_LEVEL]);
        build->link_level_source = BUILD_GIVEN;
    }
    if (build->link_level_source == BUILD_ASSUMED)
        build->link_level = usual_link_level(build->level);
}

struct build build_resolve(const struct program *program, const double *values)
{
    struct build build = read_facts(program ? program : &(struct program){0});
    resolve_levels(&build, values);
    if (!isnan(values[P_LTO])) {
        build.lto = (enum lto)values[P_LTO];
        build.lto_source = BUILD_GIVEN;
    }
    if (!isnan(values[P_PIE])) {
        build.pie = values[P_PIE] != 0;
        build.pie_source = BUILD_GIVEN;
    }
    if (!isnan(values[P_GC_SECTIONS])) {
        build.link.gc_sections = values[P_GC_SECTIONS] != 0;
        build.link.gc_by_module = false;
        build.gc_source = BUILD_GIVEN;
    }
    if (!isnan(values[P_LLVM_VERSION]))
        build.release = (uint32_t)values[P_LLVM_VERSION];
    build.within_crates = build.rust && build.lto == LTO_THIN && values[P_CRATE_LTO] != 0;
    build.link.export_dynamic = values[P_EXPORT_DYNAMIC] != 0;
    return build;
}

enum opt_level build_compile_level(const struct build *build, const struct module *module)
{
    bool own = build->level_source == BUILD_FROM_FACTS && module->opt_level != OPT_UNKNOWN;
    return own ? module->opt_level : build->level;
}

enum opt_level build_link_level(const struct build *build, const struct module *module)
{
    if (build->link_level_source != BUILD_FROM_FACTS)
        return build->link_level;
    return module->link_level == OPT_UNKNOWN ? usual_link_level(build->level) : module->link_level;
}

uint32_t build_size_flags(const struct build *build, const struct program *program, uint32_t function)
{
    enum opt_level level = build_compile_level(build, &program->modules[program->functions[function].module]);
    return (level >= OPT_OS ? FUNCTION_OPTSIZE : 0) | (level == OPT_OZ ? FUNCTION_MINSIZE : 0);
}

struct salvage_options build_salvage(const struct build *build, const struct profile *profile,
                                     const double *values)
{
    double stale = values[P_SALVAGE_STALE], unused = values[P_SALVAGE_UNUSED];
    bool moved = isnan(stale) ? profile->probe_based : stale != 0;
    bool renamed = isnan(unused) ? profile->probe_based && build->release >= 21 : unused != 0;
    return (struct salvage_options){moved, moved && renamed, .by_base_name = build->release >= 21};
}
