/*
 * Works out from the IR itself what kind of build it is from, and at which point in the pipeline it was
 * taken. IR that the sample loader would never see is refused.
 */
#include "callgraph/compiler/ir_file.h"
#include "importer/source/ir.h"
#include "importer/source/source.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The evidence in a module: how many of its functions have each property. */
struct signs {
    uint32_t defined, profiled, with_debug_info, with_parameters, unpromoted, optsize, minsize;
    bool optimised;
};

/* The front end keeps each parameter in a stack slot, and SROA removes those before the loader. */
static bool parameter_in_plain_slot(LLVMValueRef function)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMGetLastParam(function));
    LLVMValueRef store = use ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    LLVMValueRef slot = store ? LLVMIsAAllocaInst(LLVMGetOperand(store, 1)) : NULL;
    if (!slot)
        return false;
    for (use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool access = LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != slot);
        if (!access || LLVMGetVolatile(user))
            return false;
    }
    return true;
}

static struct signs read_signs(LLVMModuleRef ir)
{
    struct signs signs = {0};
    FOR_EACH_FUNCTION (function, ir) {
        /* Only GlobalOpt sets this, and it runs after the loader. */
        signs.optimised |= LLVMGetUnnamedAddress(function) == LLVMLocalUnnamedAddr;
        if (LLVMIsDeclaration(function))
            continue;
        signs.defined++;
        signs.profiled += ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "use-sample-profile") != NULL;
        signs.optsize += ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optsize") &&
                         !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "cold");
        signs.minsize += ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "minsize") != NULL;
        signs.with_debug_info += LLVMGetSubprogram(function) != NULL;
        if (LLVMCountParams(function) && !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optnone")) {
            signs.with_parameters++;
            signs.unpromoted += parameter_in_plain_slot(function);
        }
    }
    return signs;
}

static LLVMMetadataRef module_flag(LLVMModuleRef ir, const char *name)
{
    return LLVMGetModuleFlag(ir, name, strlen(name));
}

static bool has_discriminators(LLVMModuleRef ir)
{
    static const char list[] = "llvm.dbg.cu";
    if (LLVMGetNamedMetadataNumOperands(ir, list) != 1)
        return false;
    LLVMValueRef compile_unit = NULL;
    LLVMGetNamedMetadataOperands(ir, list, &compile_unit);
    char *text = LLVMPrintValueToString(compile_unit);
    bool found = strstr(text, "debugInfoForProfiling: true");
    LLVMDisposeMessage(text);
    return found;
}

/*
 * Nothing in the IR tells -O3 from -O2. But a dump's name starts with the number of passes that have run, and
 * before the loader, -O3 runs one more pass on each function. A count that fits neither level gives
 * OPT_UNKNOWN. The passes are known for LLVM 19 to 22; a later release is allowed a few more module passes
 * than 19 has.
 */
static enum opt_level level_from_name(const struct source *source, const struct module *build,
                                      uint32_t functions)
{
    enum { MODULE_PASSES = 5, FUNCTION_PASSES = 5, UNCOUNTED_PASSES = 4 };
    g_autofree char *name = g_path_get_basename(source->path);
    if (!g_regex_match_simple("^\\d+-[0-9a-f]+-module-SampleProfileLoaderPass-before", name, G_REGEX_RAW, 0))
        return OPT_UNKNOWN;
    uint64_t passes = g_ascii_strtoull(name, NULL, 10);
    uint64_t each = FUNCTION_PASSES + (uint64_t)(!build->probes || has_discriminators(source->ir));
    uint64_t at_o2 =
        MODULE_PASSES + (uint64_t)build->probes - (build->phase != PHASE_COMPILE) + (each * functions);
    at_o2 += (uint64_t)(build->release == 21 || build->release == 22);
    at_o2 += (uint64_t)(build->release == 22 && build->phase == PHASE_COMPILE);
    uint64_t slack = build->release <= 22 ? 0 : UNCOUNTED_PASSES;
    if (passes < at_o2 || functions <= slack)
        return OPT_UNKNOWN;
    if (passes - at_o2 <= slack)
        return OPT_O2;
    return passes - at_o2 >= functions && passes - at_o2 <= functions + slack ? OPT_O3 : OPT_UNKNOWN;
}

static enum opt_level level_of(const struct source *source, const struct module *build, struct signs signs)
{
    if (!signs.defined || build->phase == PHASE_LINK)
        return OPT_UNKNOWN;
    if (signs.optsize > signs.defined / 2)
        return signs.minsize > signs.defined / 2 ? OPT_OZ : OPT_OS;
    /* Nothing tells Rust's levels apart, so it gets O3, which Cargo's release builds use. */
    return source->rust ? OPT_O3 : level_from_name(source, build, signs.defined);
}

static enum source_fit judge(struct signs signs, bool too_late, const char **fault)
{
    if (signs.unpromoted > signs.with_parameters / 2 || too_late) {
        *fault = signs.unpromoted > signs.with_parameters / 2
                     ? "this IR is from before LLVM's first simplifying passes, which is too early"
                     : "this IR is already optimised, which is too late";
        return SOURCE_MISPLACED;
    }
    if (!signs.defined || (signs.profiled && signs.with_debug_info))
        return SOURCE_FITS;
    *fault = signs.profiled
                 ? "this IR has no line tables, so no profile can match it"
                 : "this IR was compiled without -fprofile-sample-use, so LLVM would apply no profile to it";
    return signs.profiled || signs.with_debug_info ? SOURCE_UNPROFILED : SOURCE_GENERATED;
}

enum source_fit source_read_build(struct source *source, struct module *build, const char **fault)
{
    LLVMModuleRef ir = source->ir;
    struct signs signs = read_signs(ir);
    size_t length = 0;
    *build = (struct module){
        .name = program_text(source->program, LLVMGetSourceFileName(ir, &length)),
        .target = *LLVMGetTarget(ir) ? program_text(source->program, LLVMGetTarget(ir)) : NULL,
        .release = source->release >= OLDEST_LLVM ? source->release : 0,
        .priced_by = ir_llvm_release(),
        .rust = source->rust,
        .pic = module_flag(ir, "PIC Level") ? KNOWN_YES : KNOWN_NO,
        .probes = LLVMGetNamedMetadata(ir, PROBE_DESCRIPTORS, strlen(PROBE_DESCRIPTORS)),
    };
    if (build->release && !build->probes)
        build->fs_discriminators = ir_find_fs_discriminators(ir);
    bool lto = module_flag(ir, "EnableSplitLTOUnit");
    /* The compile step's loader leaves a summary, even in a module that holds only data. */
    if ((lto && signs.optimised) || ((lto || source->rust) && module_flag(ir, "ProfileSummary")))
        build->phase = PHASE_LINK;
    else if (lto) /* Full LTO sets this flag, to 0. */
        build->phase = module_flag(ir, "ThinLTO") ? PHASE_FULL_PRELINK : PHASE_THIN_PRELINK;
    build->opt_level = level_of(source, build, signs);
    return judge(signs,
                 signs.optimised && !lto && !source->rust &&
                     (module_flag(ir, "ProfileSummary") || !signs.profiled),
                 fault);
}
