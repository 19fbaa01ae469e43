/*
 * inlinesim-import IR...: prints the facts of those modules. `inlinesim` runs it; it alone links LLVM. With
 * --instrument, the launcher runs it on each module of a training build.
 */
#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "importer/attributes.h"
#include "importer/earlier.h"
#include "importer/instrument/instrument.h"
#include "importer/isolate.h"
#include "importer/source/oddities.h"
#include "importer/targets.h"
#include "importer/trial.h"

#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

/* Configuring a build compiles small test programs with the same flags, and they leave dumps too. */
static bool is_configure_check(const struct source *source)
{
    size_t length = 0;
    return g_regex_match_simple(
        "(^|/)(CMake(C|CXX)Compiler(Id|ABI)|conftest|sanitycheck\\w*)\\.\\w+$|/CMake(Scratch|Tmp)/",
        LLVMGetSourceFileName(source->ir, &length), G_REGEX_RAW, 0);
}

struct import {
    struct unit unit;
    GHashTable *owners;    /* name to the first function that has a body under it, plus one */
    GPtrArray *link_dumps; /* the paths that were put off */
    struct oddities oddities;
};

/* What to do with a file from an LTO link. */
enum link_dump { PUT_OFF, LIST_SYMBOLS, PRICE };

static bool add_source(struct import *import, struct source *source, enum link_dump treatment)
{
    struct module build;
    if (is_configure_check(source))
        return true;
    const char *fault = NULL;
    enum source_fit fit = source_read_build(source, &build, &fault);
    fit = import->unit.control->options.as_is ? SOURCE_FITS : fit;
    if (treatment == PUT_OFF)
        oddities_note(&import->oddities, source, fit, fault);
    if (fit == SOURCE_MISPLACED)
        return true;
    if (build.phase == PHASE_LINK && treatment == PUT_OFF) {
        g_ptr_array_add(import->link_dumps, (char *)source->path);
        return true;
    }
    source_declare(source, &build);
    if (treatment == LIST_SYMBOLS) {
        source_list_sizes(source);
        return true;
    }
    source_describe(source);
    attributes_name_sets(&import->unit, source);
    source_share(source, import->owners);
    isolate(source);
    return unit_add(&import->unit, source);
}

static bool add_file(struct import *import, const char *path, enum link_dump treatment)
{
    struct source source = {.path = path, .err = import->unit.err, .program = import->unit.program};
    bool ok = source_open(&source) && add_source(import, &source, treatment);
    source_close(&source);
    meter_step(&import->unit.control->meter);
    return ok;
}

static bool price(struct unit *unit, GHashTable *owners)
{
    meter_start(&unit->control->meter, METER_PRICING, 0);
    if (!unit_finish(unit, owners) || !unit_find_conflicts(unit))
        return false;
    g_auto(Earlier) earlier = earlier_take_bytes(unit);
    if (!unit_find_variants(unit, &earlier))
        return false;
    unit_measure_bytes(unit, earlier.unchanged);
    return true;
}

/* rustc's IR does not say whether ThinLTO follows. Only a dump from that step shows it. */
static void note_rust_lto(struct program *program)
{
    for (uint32_t m = 0; m < program->module_count; m++)
        if (program->modules[m].rust && program->modules[m].phase == PHASE_COMPILE)
            program->modules[m].phase = PHASE_THIN_PRELINK;
}

/*
 * The link step is simulated from the compile step's IR. If there is any of that, the link's own dumps only
 * serve to check the results, and are not priced.
 */
static bool import_all(struct program *program, char **paths, struct import_control *control,
                       struct error *err)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) link_dumps = g_ptr_array_new();
    struct import import = {.unit = {.err = err, .program = program, .control = control},
                            .owners = owners,
                            .link_dumps = link_dumps};
    unit_open(&import.unit);
    bool ok = trial_check_llvm(&import.unit);
    meter_start(&control->meter, METER_MODULES, g_strv_length(paths));
    for (; *paths && ok; paths++)
        ok = add_file(&import, *paths, PUT_OFF);
    ok = ok && oddities_judge(&import.oddities, err);
    bool link_only = !import.unit.ir;
    if (link_dumps->len)
        note_rust_lto(program);
    for (guint i = 0; ok && link_only && i < link_dumps->len; i++)
        ok = add_file(&import, link_dumps->pdata[i], PRICE);
    ok = ok && (!import.unit.ir || price(&import.unit, owners));
    for (guint i = 0; ok && !link_only && i < link_dumps->len; i++)
        ok = add_file(&import, link_dumps->pdata[i], LIST_SYMBOLS);
    unit_close(&import.unit);
    return ok;
}

static GStrv read_paths(const char *list, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(list, err);
    if (!bytes)
        return NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    for (size_t at = 0; at < size; at += strnlen(text + at, size - at) + 1) {
        g_autofree char *path = g_strndup(text + at, strnlen(text + at, size - at));
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static bool import_controlled(struct program *program, const char *folder, struct error *err)
{
    g_autofree char *control_path = g_build_filename(folder, IMPORT_CONTROL_FILE, NULL);
    g_autofree char *list = g_build_filename(folder, IMPORT_PATHS_FILE, NULL);
    g_autofree char *result = g_build_filename(folder, IMPORT_FACTS_FILE, NULL);
    struct import_control *control = import_control_map(control_path, err);
    g_auto(GStrv) paths = control ? read_paths(list, err) : NULL;
    if (!paths || !import_all(program, paths, control, err))
        return false;
    g_autoptr(GString) facts = program->module_count ? facts_pack(program) : NULL;
    return !facts || file_write(result, facts->str, facts->len, err);
}

static bool import_and_print(struct program *program, char **paths, struct error *err)
{
    if (!import_all(program, paths, &(struct import_control){0}, err))
        return false;
    g_autoptr(GString) text = program->module_count ? facts_print(program) : g_string_new(NULL);
    return (fputs(text->str, stdout) >= 0 && !fflush(stdout)) || error_set(err, "cannot write the facts");
}

static bool import(int argc, char **argv, struct error *err)
{
    static const char *const options[] = {
        "inlinesim-import", ("-inline-threshold=" G_STRINGIFY(PRICING_THRESHOLD)),
        "-pass-remarks-missed=^inline$", "-pass-remarks-analysis=^asm-printer$"};
    LLVMParseCommandLineOptions(G_N_ELEMENTS(options), options, NULL);
    struct program *program = program_new(FACTS_FROM_IR);
    bool ok = argc == 3 && !strcmp(argv[1], "--control") ? import_controlled(program, argv[2], err)
                                                         : import_and_print(program, argv + 1, err);
    program_free(program);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !strcmp(argv[1], "--help")) {
        fputs("usage: inlinesim-import IR...\nPrints program facts. See `inlinesim import --help`.\n",
              stderr);
        return 2;
    }
    targets_start();
    struct error err;
    /* --instrument probes|lines RUNTIME BITCODE */
    bool ok = argc == 5 && !strcmp(argv[1], "--instrument")
                  ? instrument_file(argv[4], argv[3], !strcmp(argv[2], "probes"), &err)
                  : import(argc, argv, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    return !ok;
}
