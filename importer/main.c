/* inlinesim-import IR...: prints the facts of those modules. `inlinesim` runs it; it alone links LLVM. */
#include "callgraph/facts.h"
#include "importer/isolate.h"

#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

static void start_llvm(void)
{
    static const char *const options[] = {
        "inlinesim-import", "-inline-threshold=" G_STRINGIFY(PRICING_THRESHOLD),
        "-inline-cold-callsite-threshold=" G_STRINGIFY(RARE_THRESHOLD), "-pass-remarks-missed=^inline$"};
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMParseCommandLineOptions(G_N_ELEMENTS(options), options, NULL);
}

/* Configuring a build compiles small test programs with the same flags, and they leave dumps too. */
static bool is_configure_check(const struct unit *unit)
{
    size_t length = 0;
    return g_regex_match_simple(
        "(^|/)(CMake(C|CXX)Compiler(Id|ABI)|conftest|sanitycheck\\w*)\\.\\w+$|/CMake(Scratch|Tmp)/",
        LLVMGetSourceFileName(unit->ir, &length), G_REGEX_RAW, 0);
}

static bool import_unit(struct unit *unit)
{
    enum module_stage stage = STAGE_COMPILE;
    if (is_configure_check(unit))
        return true;
    if (!unit_stage(unit, &stage))
        return false;
    unit_describe(unit, stage);
    if (!unit_find_variants(unit))
        return false;
    unit_measure_bytes(unit);
    return true;
}

static bool import_all(struct program *program, char **paths, struct error *err)
{
    bool ok = true;
    for (; *paths && ok; paths++) {
        struct unit unit = {.path = *paths, .err = err, .program = program};
        ok = unit_open(&unit) && import_unit(&unit);
        unit_close(&unit);
    }
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !strcmp(argv[1], "--help")) {
        fputs("usage: inlinesim-import IR...\nPrints program facts. See `inlinesim import --help`.\n",
              stderr);
        return 2;
    }
    start_llvm();
    struct error err;
    struct program *program = program_new(FACTS_FROM_IR);
    bool ok = import_all(program, argv + 1, &err);
    if (ok && program->module_count) {
        g_autoptr(GString) text = facts_print(program);
        ok = (fputs(text->str, stdout) >= 0 && !fflush(stdout)) || error_set(&err, "cannot write the facts");
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    program_free(program);
    return !ok;
}
