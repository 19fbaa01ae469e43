#include "importer/instrument/parts.h"

#include "callgraph/profile/profile.h"
#include "callgraph/support/names.h"

#include <llvm-c/DebugInfo.h>

/* A line offset keeps this many bits in a profile (FunctionSamples::getOffset). */
enum { LINE_OFFSET_MASK = 0xffff };

/* A block or a call, and the line that it is to get. */
struct label {
    LLVMValueRef instruction;
    uint32_t line;
};
DEFINE_ARRAY(LabelArray, struct label);

struct labeller {
    struct instrumenter *instrumenter;
    GHashTable *descriptors; /* a function's GUID to its node in PROBE_DESCRIPTORS */
    GHashTable *seen;        /* the locations of the present function that some block has */
    ValueArray functions;
    LabelArray labels;
    LLVMValueRef probe; /* the intrinsic */
};

static void *as_key(uint64_t number)
{
    return (void *)(uintptr_t)number;
}

static GHashTable *probe_descriptors(LLVMModuleRef ir)
{
    GHashTable *descriptors = g_hash_table_new(NULL, NULL);
    unsigned count = LLVMGetNamedMetadataNumOperands(ir, PROBE_DESCRIPTORS);
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(ir, PROBE_DESCRIPTORS, nodes);
    for (unsigned i = 0; i < count; i++)
        g_hash_table_insert(descriptors, as_key(LLVMConstIntGetZExtValue(LLVMGetOperand(nodes[i], 0))),
                            nodes[i]);
    return descriptors;
}

/* The resolvers of ifuncs, and all that they call, run before there is thread-local storage. */
static GHashTable *functions_run_by_loader(LLVMModuleRef ir)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    g_auto(ValueArray) pending = {0};
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(ir); ifunc; ifunc = LLVMGetNextGlobalIFunc(ifunc))
        array_push(&pending, LLVMIsAFunction(LLVMGetGlobalIFuncResolver(ifunc)));
    while (pending.len) {
        LLVMValueRef function = array_pop(&pending);
        if (!function || !g_hash_table_add(found, function))
            continue;
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (ir_is_call(instruction))
                    array_push(&pending, ir_callee(instruction));
    }
    return found;
}

/* Where the sample loader looks for the instruction's count. */
static uint64_t location_of(const struct instrumenter *instrumenter, LLVMValueRef instruction)
{
    if (ir_is_probe(instruction))
        return location_make(probe_id(instruction), 0);
    bool is_call = ir_is_call(instruction);
    bool is_read = instrumenter->by_probe
                       ? is_call
                       : is_call || !(ir_is_branch(instruction) || LLVMIsAPHINode(instruction) ||
                                      LLVMIsAIntrinsicInst(instruction));
    LLVMMetadataRef debug = is_read ? LLVMInstructionGetDebugLoc(instruction) : NULL;
    if (!debug)
        return NO_LOCATION;
    const struct place place = ir_plain_place(instrumenter->context, debug);
    if (instrumenter->by_probe)
        return place.stray ? NO_LOCATION : location_make(place.probe, 0);
    return location_make((uint32_t)place.offset & LINE_OFFSET_MASK, place.discriminator);
}

static void add_probe(struct labeller *labeller, LLVMBasicBlockRef block)
{
    const struct instrumenter *instrumenter = labeller->instrumenter;
    LLVMValueRef place = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(place) || LLVMIsALandingPadInst(place) || LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    LLVMTypeRef word = LLVMInt64TypeInContext(instrumenter->context);
    LLVMValueRef arguments[] = {LLVMConstNull(word), LLVMConstInt(word, instrumenter->blocks.len, false),
                                LLVMConstNull(LLVMInt32TypeInContext(instrumenter->context)),
                                LLVMConstAllOnes(word)};
    LLVMPositionBuilderBefore(instrumenter->builder, place);
    LLVMValueRef probe = LLVMBuildCall2(instrumenter->builder, LLVMGlobalGetValueType(labeller->probe),
                                        labeller->probe, arguments, G_N_ELEMENTS(arguments), "");
    array_push(&labeller->labels, (struct label){probe, 0});
}

/* A function that is said to touch no memory could be called fewer times than the source says, and now writes
 * counts. */
static void forget_memory_effects(LLVMValueRef owner)
{
    ir_remove_attribute(owner, "memory");
    ir_remove_attribute(owner, "speculatable");
}

static void label_block(struct labeller *labeller, LLVMBasicBlockRef block, bool is_entry)
{
    struct instrumenter *instrumenter = labeller->instrumenter;
    struct span locations = {instrumenter->locations.len, 0};
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next = NULL; instruction;
         instruction = next) {
        next = LLVMGetNextInstruction(instruction);
        uint64_t location = location_of(instrumenter, instruction);
        if (location != NO_LOCATION && g_hash_table_add(labeller->seen, as_key(location)))
            locations.count = array_push(&instrumenter->locations, location)->len - locations.first;
        if (ir_is_probe(instruction)) {
            LLVMInstructionEraseFromParent(instruction);
        } else if (ir_is_call(instruction)) {
            forget_memory_effects(instruction);
            array_push(&labeller->labels,
                       (struct label){instruction, array_push(&instrumenter->calls, location)->len});
        }
    }
    if (!locations.count && !is_entry)
        return;
    add_probe(labeller, block);
    array_push(&instrumenter->blocks, locations);
}

/* NULL if the function has no probes. */
static LLVMValueRef descriptor_of(const struct labeller *labeller, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (ir_is_probe(instruction))
            return g_hash_table_lookup(labeller->descriptors,
                                       as_key(LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0))));
    return NULL;
}

static void label_function(struct labeller *labeller, LLVMValueRef function)
{
    struct instrumenter *instrumenter = labeller->instrumenter;
    LLVMValueRef descriptor = descriptor_of(labeller, function);
    const char *name = ir_name(function);
    unsigned length = (unsigned)name_canonical_length(name, ELIDE_SELECTED, true);
    struct map_function described = {.blocks.first = instrumenter->blocks.len};
    if (descriptor) {
        described.checksum = LLVMConstIntGetZExtValue(LLVMGetOperand(descriptor, 1));
        name = LLVMGetMDString(LLVMGetOperand(descriptor, 2), &length);
    }
    g_ptr_array_add(instrumenter->names, g_strndup(name, length));
    g_hash_table_remove_all(labeller->seen);
    FOR_EACH_BLOCK (block, function)
        label_block(labeller, block, block == LLVMGetEntryBasicBlock(function));
    described.blocks.count = instrumenter->blocks.len - described.blocks.first;
    array_push(&instrumenter->functions, described);
    array_push(&labeller->functions, function);
}

/* The inliner then records each copy's chain of calls in its debug locations, even where the source has none.
 */
static void replace_debug_information(const struct labeller *labeller)
{
    const struct instrumenter *instrumenter = labeller->instrumenter;
    LLVMStripModuleDebugInfo(instrumenter->ir);
    LLVMDIBuilderRef debug = LLVMCreateDIBuilder(instrumenter->ir);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(debug, "labels", strlen("labels"), "", 0);
    LLVMDIBuilderCreateCompileUnit(debug, LLVMDWARFSourceLanguageC, file, "", 0, true, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(debug, file, NULL, 0, LLVMDIFlagZero);
    for (uint32_t i = 0; i < labeller->functions.len; i++)
        LLVMSetSubprogram(labeller->functions.at[i],
                          LLVMDIBuilderCreateFunction(debug, file, "", 0, "", 0, file, i, type, true, true, i,
                                                      LLVMDIFlagZero, true));
    for (uint32_t i = 0; i < labeller->labels.len; i++) {
        const struct label label = labeller->labels.at[i];
        LLVMMetadataRef scope =
            LLVMGetSubprogram(LLVMGetBasicBlockParent(LLVMGetInstructionParent(label.instruction)));
        LLVMInstructionSetDebugLoc(label.instruction, LLVMDIBuilderCreateDebugLocation(
                                                          instrumenter->context, label.line, 0, scope, NULL));
    }
    LLVMDIBuilderFinalize(debug);
    LLVMDisposeDIBuilder(debug);
}

static void leave_uncounted(LLVMValueRef function)
{
    FOR_EACH_BLOCK (block, function) {
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next = NULL; instruction;
             instruction = next) {
            next = LLVMGetNextInstruction(instruction);
            if (ir_is_probe(instruction))
                LLVMInstructionEraseFromParent(instruction);
        }
    }
}

void label_module(struct instrumenter *instrumenter)
{
    static const char probe[] = "llvm.pseudoprobe";
    g_autoptr(GHashTable) descriptors = probe_descriptors(instrumenter->ir),
                          seen = g_hash_table_new(NULL, NULL),
                          too_early = functions_run_by_loader(instrumenter->ir);
    struct labeller labeller = {instrumenter, descriptors, seen,
                                .probe = LLVMGetIntrinsicDeclaration(
                                    instrumenter->ir, LLVMLookupIntrinsicID(probe, strlen(probe)), NULL, 0)};
    FOR_EACH_FUNCTION (function, instrumenter->ir) {
        if (!LLVMGetIntrinsicID(function))
            forget_memory_effects(function);
        if (g_hash_table_contains(too_early, function) ||
            ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "naked"))
            leave_uncounted(function);
        else if (!LLVMIsDeclaration(function))
            label_function(&labeller, function);
    }
    replace_debug_information(&labeller);
    array_clear(&labeller.functions);
    array_clear(&labeller.labels);
}
