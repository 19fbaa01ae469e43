#include "importer/instrument/parts.h"

#include "recorder/native/counts.h"

#include <llvm-c/DebugInfo.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

DEFINE_ARRAY(MetadataArray, LLVMMetadataRef);

/* One function, while it gets its counters. */
struct body {
    struct instrumenter *instrumenter;
    LLVMValueRef function;
    struct map_body map;
    uint32_t tag;
    GHashTable *frames;  /* the location that a frame is inlined at, to the frame */
    ValueArray counters; /* the probe at which each is incremented */
    ValueArray sites, probes, returns;
    Uint32Array hashes; /* as in struct function_descriptor */
};

static uint32_t nonzero_hash(const void *bytes, size_t size, uint64_t seed)
{
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(bytes, size, seed);
    return hash ? hash : 1;
}

static uint32_t hash_of_name(LLVMValueRef global)
{
    return nonzero_hash(ir_name(global), strlen(ir_name(global)), 0);
}

static uint64_t location_of_call(const struct instrumenter *instrumenter, LLVMMetadataRef label)
{
    unsigned line = label ? LLVMDILocationGetLine(label) : 0;
    return line ? instrumenter->calls.at[line - 1] : NO_LOCATION;
}

static uint32_t add_frame(struct body *body, struct map_frame frame)
{
    array_push(&body->instrumenter->frames, frame);
    return body->map.frames.count++;
}

/* Finds or adds the frame that a label lies in. LLVM gives each inlining an inlinedAt node of its own. */
static uint32_t frame_of(struct body *body, LLVMMetadataRef label)
{
    g_auto(MetadataArray) unknown = {0};
    uint32_t frame = 0;
    for (LLVMMetadataRef call = NULL; label && (call = LLVMDILocationGetInlinedAt(label)); label = call) {
        if ((frame = GPOINTER_TO_UINT(g_hash_table_lookup(body->frames, call))))
            break;
        array_push(&unknown, label);
    }
    while (unknown.len) {
        label = array_pop(&unknown);
        LLVMMetadataRef call = LLVMDILocationGetInlinedAt(label);
        frame = add_frame(body, (struct map_frame){location_of_call(body->instrumenter, call), frame,
                                                   LLVMDISubprogramGetLine(LLVMDILocationGetScope(label))});
        g_hash_table_insert(body->frames, call, GUINT_TO_POINTER(frame));
    }
    return frame;
}

static bool must_be_tail_call(LLVMValueRef instruction)
{
    return instruction && LLVMIsACallInst(instruction) &&
           LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

static bool is_direct(LLVMValueRef call)
{
    return LLVMIsAGlobalValue(LLVMGetCalledValue(call));
}

/* A guaranteed tail call replaces its caller's frame, and a chain of them has no end, so it starts a new
 * context. */
static void add_site(struct body *body, LLVMValueRef call)
{
    LLVMMetadataRef label = LLVMInstructionGetDebugLoc(call);
    const struct map_site site = {location_of_call(body->instrumenter, label), frame_of(body, label)};
    uint32_t index = body->map.sites.count++;
    array_push(&body->instrumenter->sites, site);
    array_push(&body->sites, call);
    array_push(&body->hashes, is_direct(call) ? hash_of_name(LLVMGetCalledValue(call)) : 0);
    array_push(&body->hashes, site.location == NO_LOCATION || must_be_tail_call(call)
                                  ? 0
                                  : nonzero_hash(&index, sizeof index, body->tag));
}

/* Gives the counter that the instructions after this one can share: NONE after a call, which may not return.
 */
static uint32_t read_instruction(struct body *body, LLVMValueRef instruction, uint32_t counter)
{
    if (ir_is_probe(instruction)) {
        if (counter == NONE)
            counter = array_push(&body->counters, instruction)->len - 1;
        const struct map_mark mark = {frame_of(body, LLVMInstructionGetDebugLoc(instruction)),
                                      probe_id(instruction), counter, 0};
        body->map.marks.count = array_push(&body->instrumenter->marks, mark)->len - body->map.marks.first;
        array_push(&body->probes, instruction);
    } else if (ir_is_call(instruction)) {
        if (!LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            add_site(body, instruction);
        return NONE;
    } else if (LLVMIsAReturnInst(instruction) &&
               !must_be_tail_call(LLVMGetPreviousInstruction(instruction))) {
        array_push(&body->returns, instruction);
    }
    return counter;
}

/* A block whose only way in is a jump from an earlier block shares the last counter of that one. */
static void read_body(struct body *body)
{
    g_autoptr(GHashTable) inherited = g_hash_table_new(NULL, NULL); /* a block to its counter, plus one */
    FOR_EACH_BLOCK (block, body->function) {
        uint32_t counter = GPOINTER_TO_UINT(g_hash_table_lookup(inherited, block)) - 1;
        FOR_EACH_INSTRUCTION (instruction, block)
            counter = read_instruction(body, instruction, counter);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        LLVMBasicBlockRef next =
            ir_is_branch(end) && LLVMGetNumSuccessors(end) == 1 ? LLVMGetSuccessor(end, 0) : NULL;
        if (next && !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(next))))
            g_hash_table_insert(inherited, next, GUINT_TO_POINTER(counter + 1));
    }
}

/* Whether an indirect call may lead to this copy of the function. Taking the address of any other would
 * hinder the optimiser, or break the link. */
static bool may_be_pointed_to(LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
        return linkage != LLVMAvailableExternallyLinkage;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!ir_is_call(user) || use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
            return true;
    }
    return false;
}

static LLVMValueRef add_descriptor(struct body *body)
{
    const struct instrumenter *instrumenter = body->instrumenter;
    array_push(&body->hashes, hash_of_name(body->function));
    for (LLVMUseRef use = LLVMGetFirstUse(body->function); use; use = LLVMGetNextUse(use))
        if (LLVMIsAGlobalAlias(LLVMGetUser(use)))
            array_push(&body->hashes, hash_of_name(LLVMGetUser(use)));
    const struct function_descriptor descriptor = {
        instrumenter->id, instrumenter->bodies.len,
        body->tag,        (uint32_t)body->map.counter_bytes,
        body->sites.len,  body->hashes.len - (2 * body->sites.len)};
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)&descriptor,
                                                      offsetof(struct function_descriptor, hashes));
    g_byte_array_append(bytes, (const guint8 *)body->hashes.at, body->hashes.len * (guint)sizeof(uint32_t));
    return add_constant(instrumenter->ir, "inlinesim.function", bytes);
}

static LLVMValueRef call_runtime(const struct body *body, LLVMValueRef before, const char *name,
                                 LLVMValueRef *arguments)
{
    const struct instrumenter *instrumenter = body->instrumenter;
    LLVMValueRef callee = LLVMGetNamedFunction(instrumenter->ir, name);
    LLVMPositionBuilderBefore(instrumenter->builder, before);
    return LLVMBuildCall2(instrumenter->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          LLVMCountParams(callee), "");
}

static void add_hooks(struct body *body)
{
    LLVMContextRef context = body->instrumenter->context;
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    LLVMValueRef address =
        may_be_pointed_to(body->function) ? body->function : LLVMConstNull(LLVMTypeOf(body->function));
    /* Inlining the runtime splits the entry block here, and stack slots must stay in its first part. */
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(body->function));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    LLVMValueRef caller = call_runtime(body, start, "inlinesim_caller", NULL);
    LLVMValueRef node =
        call_runtime(body, start, "inlinesim_enter", (LLVMValueRef[]){caller, add_descriptor(body), address});
    for (uint32_t i = 0; i < body->counters.len; i++)
        call_runtime(body, body->counters.at[i], "inlinesim_count",
                     (LLVMValueRef[]){node, LLVMConstInt(word, i * sizeof(uint64_t), false)});
    for (uint32_t i = 0; i < body->sites.len; i++) {
        LLVMValueRef call = body->sites.at[i];
        call_runtime(body, call, "inlinesim_call",
                     (LLVMValueRef[]){
                         node, LLVMConstInt(word, body->map.counter_bytes + (i * sizeof(struct call_counter)),
                                            false)});
        if (!is_direct(call))
            call_runtime(body, call, "inlinesim_call_through", (LLVMValueRef[]){LLVMGetCalledValue(call)});
    }
    for (uint32_t i = 0; body->sites.len && i < body->returns.len; i++)
        call_runtime(body, body->returns.at[i], "inlinesim_leave", &caller);
    for (uint32_t i = 0; i < body->probes.len; i++)
        LLVMInstructionEraseFromParent(body->probes.at[i]);
}

static bool instrument_body(struct instrumenter *instrumenter, LLVMValueRef function, struct error *err)
{
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    struct body body = {instrumenter,
                        function,
                        {.frames.first = instrumenter->frames.len,
                         .marks.first = instrumenter->marks.len,
                         .sites.first = instrumenter->sites.len},
                        .tag = nonzero_hash(&instrumenter->bodies.len, sizeof(uint32_t), instrumenter->id),
                        .frames = frames};
    add_frame(&body,
              (struct map_frame){NO_LOCATION, NONE, LLVMDISubprogramGetLine(LLVMGetSubprogram(function))});
    read_body(&body);
    size_t bytes = MAX(body.counters.len * sizeof(uint64_t), sizeof(struct context_node));
    body.map.counter_bytes = (bytes + PLANE_UNIT - 1) / PLANE_UNIT * PLANE_UNIT;
    bool fits = body.map.counter_bytes + (body.sites.len * sizeof(struct call_counter)) <= LARGEST_NODE;
    if (fits)
        add_hooks(&body);
    array_push(&instrumenter->bodies, body.map);
    void *arrays[] = {&body.counters, &body.sites, &body.probes, &body.returns, &body.hashes};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
    return fits ||
           error_set(err, "%s has too many blocks and calls to be recorded natively", ir_name(function));
}

bool add_counters(struct instrumenter *instrumenter, struct error *err)
{
    FOR_EACH_FUNCTION (function, instrumenter->ir)
        if (LLVMGetSubprogram(function) && !instrument_body(instrumenter, function, err))
            return false;
    LLVMStripModuleDebugInfo(instrumenter->ir);
    return true;
}
