#include "importer/instrument/instrument.h"

#include "callgraph/support/file.h"
#include "importer/instrument/parts.h"
#include "importer/source/passes.h"
#include "importer/source/source.h"
#include "recorder/native/counts.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* SimplifyCFG and the loop passes would drop or merge probes, so they are left for after the counters are in.
 */
#define INLINING "always-inline,function(sroa,early-cse),cgscc(inline,function(sroa,early-cse))"

/* Its module flags are taken out, as they could clash with the program's, and the C API cannot erase them
 * later. */
static LLVMModuleRef read_runtime(LLVMContextRef context, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return NULL;
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    g_string_replace(text, "\n!llvm.module.flags", "\n;", 0);
    LLVMModuleRef ir = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(text->str, text->len, path),
                             &ir, &message))
        error_format(err, NULL, 0, "%s", message);
    LLVMDisposeMessage(message);
    return ir;
}

/* Takes ownership of `part`. */
static bool link_in(const struct source *source, LLVMModuleRef part)
{
    LLVMSetTarget(part, LLVMGetTarget(source->ir));
    LLVMSetDataLayout(part, LLVMGetDataLayoutStr(source->ir));
    return !LLVMLinkModules2(source->ir, part) ||
           error_at(source->err, source->path, 0, "the recorder's runtime cannot be linked with this module");
}

#define WORDS_OF(array)                                                                                      \
    g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, (array).at,                                             \
                              (array).len * sizeof *(array).at / sizeof(uint64_t), sizeof(uint64_t))

static GByteArray *map_bytes(const struct instrumenter *instrumenter)
{
    GVariant *tables[MAP_TABLES] = {
        [MAP_FUNCTIONS] = WORDS_OF(instrumenter->functions), [MAP_BLOCKS] = WORDS_OF(instrumenter->blocks),
        [MAP_LOCATIONS] = WORDS_OF(instrumenter->locations), [MAP_BODIES] = WORDS_OF(instrumenter->bodies),
        [MAP_FRAMES] = WORDS_OF(instrumenter->frames),       [MAP_MARKS] = WORDS_OF(instrumenter->marks),
        [MAP_SITES] = WORDS_OF(instrumenter->sites)};
    g_autoptr(GVariant) map = g_variant_ref_sink(
        g_variant_new("(b@aay@aat)", instrumenter->by_probe,
                      g_variant_new_bytestring_array((const char *const *)instrumenter->names->pdata,
                                                     instrumenter->names->len),
                      g_variant_new_array(NULL, tables, MAP_TABLES)));
    const struct map_header header = {instrumenter->id, g_variant_get_size(map)};
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)&header, sizeof header);
    g_byte_array_append(bytes, g_variant_get_data(map), (guint)header.bytes);
    return g_byte_array_append(bytes, (const guint8[sizeof(uint64_t)]){0},
                               -bytes->len % (guint)sizeof(uint64_t));
}

/* It is a module of its own, since only linking can add to llvm.used, which keeps the map from --gc-sections.
 */
static LLVMModuleRef map_module(const struct instrumenter *instrumenter)
{
    LLVMModuleRef ir = LLVMModuleCreateWithNameInContext("map", instrumenter->context);
    g_autoptr(GByteArray) bytes = map_bytes(instrumenter);
    LLVMValueRef map = add_constant(ir, "inlinesim.map", bytes),
                 list = LLVMConstArray2(LLVMTypeOf(map), &map, 1);
    LLVMSetSection(map, MAPS_SECTION);
    LLVMValueRef used = LLVMAddGlobal(ir, LLVMTypeOf(list), "llvm.used");
    LLVMSetInitializer(used, list);
    LLVMSetLinkage(used, LLVMAppendingLinkage);
    LLVMSetSection(used, "llvm.metadata");
    return ir;
}

/* The runtime's functions for the instrumenter are external only so that the compiler kept them. */
static void internalize_hooks(LLVMModuleRef ir)
{
    FOR_EACH_FUNCTION (function, ir)
        if (g_str_has_prefix(ir_name(function), "inlinesim_") &&
            ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "alwaysinline"))
            LLVMSetLinkage(function, LLVMInternalLinkage);
}

static bool run_steps(const struct source *source, struct instrumenter *instrumenter, LLVMModuleRef runtime,
                      LLVMTargetMachineRef machine)
{
    LLVMModuleRef ir = source->ir;
    const char *path = source->path;
    struct error *err = source->err;
    if (!passes_run(ir,
                    instrumenter->by_probe ? "function(add-discriminators),pseudo-probe"
                                           : "function(add-discriminators)",
                    machine, path, err))
        return false;
    label_module(instrumenter);
    if (!passes_run(ir, INLINING, machine, path, err) || !link_in(source, runtime) ||
        !add_counters(instrumenter, err))
        return false;
    internalize_hooks(ir);
    return link_in(source, map_module(instrumenter)) &&
           passes_run(ir, "always-inline,verify", machine, path, err) &&
           (!LLVMWriteBitcodeToFile(ir, path) || error_at(err, path, 0, "cannot write"));
}

static bool instrument_source(const struct source *source, LLVMModuleRef runtime, bool by_probe)
{
    g_autoptr(GBytes) bitcode = file_read(source->path, source->err);
    LLVMTargetMachineRef machine = NULL;
    if (!bitcode || !passes_make_machine(source->ir, OPT_O2, &machine, source->path, source->err))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct instrumenter instrumenter = {
        source->ir,
        source->context,
        LLVMCreateBuilderInContext(source->context),
        by_probe,
        XXH3_64bits_withSeed(g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode), by_probe),
        .names = names};
    bool ok = run_steps(source, &instrumenter, runtime, machine);
    void *arrays[] = {&instrumenter.functions, &instrumenter.blocks, &instrumenter.locations,
                      &instrumenter.bodies,    &instrumenter.frames, &instrumenter.marks,
                      &instrumenter.sites,     &instrumenter.calls};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
    LLVMDisposeBuilder(instrumenter.builder);
    if (machine)
        LLVMDisposeTargetMachine(machine);
    return ok;
}

bool instrument_file(const char *path, const char *runtime, bool by_probe, struct error *err)
{
    struct source source = {.path = path, .err = err};
    LLVMModuleRef ir = source_open(&source) ? read_runtime(source.context, runtime, err) : NULL;
    bool ok = ir && (!ir_same_processor(ir, source.ir) || instrument_source(&source, ir, by_probe));
    source_close(&source);
    return ok;
}
