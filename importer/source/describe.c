/* Records what the IR says of itself: functions, their blocks and calls, and who takes whose address. */
#include "callgraph/profile/profile.h"
#include "importer/source/ir.h"
#include "importer/source/source.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

static const struct {
    const char *attribute;
    uint32_t flag;
} flag_attributes[] = {
    {"noinline", FUNCTION_NOINLINE},      {"alwaysinline", FUNCTION_ALWAYS_INLINE},
    {"inlinehint", FUNCTION_INLINE_HINT}, {"cold", FUNCTION_COLD},
    {"optsize", FUNCTION_OPTSIZE},        {"minsize", FUNCTION_MINSIZE},
    {"optnone", FUNCTION_OPTNONE},        {"profile-sample-accurate", FUNCTION_ACCURATE},
};

static enum linkage linkage_of(LLVMValueRef value)
{
    if (LLVMIsDeclaration(value))
        return LINKAGE_DECLARED;
    switch (LLVMGetLinkage(value)) {
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage:
        return LINKAGE_LOCAL;
    case LLVMLinkOnceODRLinkage:
    case LLVMLinkOnceAnyLinkage:
        return LINKAGE_LINKONCE;
    case LLVMAvailableExternallyLinkage:
        return LINKAGE_AVAILABLE_EXTERNALLY;
    case LLVMAppendingLinkage:
        return LINKAGE_KEPT;
    default:
        return LINKAGE_EXTERNAL;
    }
}

static uint32_t declare(struct source *source, LLVMValueRef value)
{
    g_autofree char *unnamed = *ir_name(value) ? NULL : g_strdup_printf("<unnamed %u>", source->values->len);
    uint32_t id = program_add_function(source->program, unnamed ? unnamed : ir_name(value));
    g_ptr_array_add(source->values, value);
    g_hash_table_insert(source->index, value, GUINT_TO_POINTER(id + 1));
    source->program->functions[id].linkage = linkage_of(value);
    source->program->functions[id].flags = LLVMIsAFunction(value) ? 0 : FUNCTION_VARIABLE;
    if (LLVMGetVisibility(value) == LLVMHiddenVisibility && !LLVMIsDeclaration(value))
        source->program->functions[id].flags |= FUNCTION_HIDDEN;
    return id;
}

/* The globals that a constant mentions, each once. */
struct mentions {
    GPtrArray *globals, *pending;
    GHashTable *seen;
};

static struct mentions mentions_new(void)
{
    return (struct mentions){g_ptr_array_new(), g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
}

static void mentions_free(struct mentions *mentions)
{
    g_ptr_array_unref(mentions->globals);
    g_ptr_array_unref(mentions->pending);
    g_hash_table_unref(mentions->seen);
}

static void mention(struct mentions *mentions, LLVMValueRef start)
{
    g_ptr_array_add(mentions->pending, start);
    while (mentions->pending->len) {
        LLVMValueRef value = g_ptr_array_steal_index(mentions->pending, mentions->pending->len - 1);
        if (!value || !LLVMIsAConstant(value) || !g_hash_table_add(mentions->seen, value))
            continue;
        if (LLVMIsAGlobalValue(value))
            g_ptr_array_add(mentions->globals, value);
        else
            for (int i = 0; i < LLVMGetNumOperands(value); i++)
                g_ptr_array_add(mentions->pending, LLVMGetOperand(value, (unsigned)i));
    }
}

static void mention_contents(struct mentions *mentions, LLVMValueRef global)
{
    for (int i = 0; i < LLVMGetNumOperands(global); i++)
        mention(mentions, LLVMGetOperand(global, (unsigned)i));
    if (!LLVMIsAFunction(global))
        return;
    FOR_EACH_BLOCK (block, global) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            /* The last operand of a call is its callee. */
            int count =
                LLVMGetNumOperands(instruction) - (ir_is_call(instruction) && ir_direct_target(instruction));
            for (int i = 0; i < count; i++)
                mention(mentions, LLVMGetOperand(instruction, (unsigned)i));
        }
    }
}

/* Data matters only if it may lead to code. */
static bool may_lead_to_code(LLVMValueRef variable)
{
    struct mentions mentions = mentions_new();
    mention_contents(&mentions, variable);
    bool found = mentions.globals->len || LLVMIsDeclaration(variable);
    mentions_free(&mentions);
    return found;
}

static void describe_refs(struct source *source, struct function *function, LLVMValueRef value)
{
    struct mentions mentions = mentions_new();
    mention_contents(&mentions, value);
    function->refs = g_new(uint32_t, mentions.globals->len);
    for (guint i = 0; i < mentions.globals->len; i++)
        if (source_find(source, mentions.globals->pdata[i]) != NONE)
            function->refs[function->ref_count++] = source_find(source, mentions.globals->pdata[i]);
    mentions_free(&mentions);
}

/* LLVM promotes a call to any target whose values it can cast, so scalars and vectors go by their bits. */
static void append_type(GString *out, const struct source *source, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || !LLVMTypeIsSized(type)) {
        char *text = LLVMPrintTypeToString(type);
        g_string_append(out, text);
        LLVMDisposeMessage(text);
    } else {
        g_string_append_printf(out, "%llu", LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(source->ir), type));
    }
}

static const char *signature_of(struct source *source, LLVMTypeRef type)
{
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, LLVMCountParamTypes(type));
    LLVMGetParamTypes(type, parameters);
    g_autoptr(GString) text = g_string_new(NULL);
    append_type(text, source, LLVMGetReturnType(type));
    for (unsigned i = 0; i < LLVMCountParamTypes(type); i++)
        append_type(g_string_append_c(text, i ? ',' : ':'), source, parameters[i]);
    return program_text(source->program,
                        g_string_append(text, LLVMIsFunctionVarArg(type) ? SIGNATURE_VARIADIC : "")->str);
}

/* A function's parts while they are being collected. */
struct body {
    struct source *source;
    bool probes;
    CallArray *calls;
    StepArray *steps;
    ScopeArray *scopes;
    BlockArray *blocks;
    Uint64Array *locations;
    GHashTable *scope_index; /* inlined-at location to scope, plus one */
};

/* The scope of code at `location`. The frames above it become scopes too, outermost first. */
static uint32_t scope_of(struct body *body, LLVMMetadataRef location)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (LLVMMetadataRef at = location; at; at = LLVMDILocationGetInlinedAt(at))
        g_ptr_array_add(frames, at);
    uint32_t parent = NONE, factor = 0;
    for (guint i = frames->len - 1; i > 0; i--) {
        uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(body->scope_index, frames->pdata[i]));
        if (!known) {
            struct scope scope = {.parent = parent};
            const char *caller = NULL;
            scope.place =
                ir_place(body->source->program, body->source->context, frames->pdata[i], &caller, &factor);
            ir_place(body->source->program, body->source->context, frames->pdata[i - 1], &scope.name,
                     &factor);
            scope.name = scope.name ? scope.name : "";
            known = array_push(body->scopes, scope)->len;
            g_hash_table_insert(body->scope_index, frames->pdata[i], GUINT_TO_POINTER(known));
        }
        parent = known - 1;
    }
    return parent;
}

static void describe_call(struct body *body, LLVMValueRef instruction)
{
    struct source *source = body->source;
    LLVMValueRef callee = ir_direct_target(instruction), target = LLVMGetCalledValue(instruction);
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    struct call call = {.scope = NONE,
                        .distribution_factor = 100,
                        .frequency = 1,
                        .arguments = LLVMGetNumArgOperands(instruction),
                        .placed = location,
                        .result_used = LLVMGetFirstUse(instruction)};
    if (!callee)
        call.kind = LLVMIsAConstant(target) || LLVMIsAInlineAsm(target) ? CALL_OPAQUE : CALL_INDIRECT;
    if (call.kind == CALL_INDIRECT)
        call.signature = signature_of(source, LLVMGetCalledFunctionType(instruction));
    call.musttail =
        LLVMIsACallInst(instruction) && LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
    if (location) {
        const char *name = NULL;
        call.place = ir_place(source->program, source->context, location, &name, &call.distribution_factor);
        call.place.probe = body->probes ? call.place.probe : 0;
        call.place.stray &= call.place.probe != 0;
        call.scope = scope_of(body, location);
    }
    struct step step = {.call = body->calls->len,
                        .callee = callee ? source_find(source, callee) : NONE,
                        .variant = NONE,
                        .block = body->blocks->len,
                        .invoke = LLVMIsAInvokeInst(instruction),
                        .dead_end = ir_dead_end(instruction)};
    array_push(body->calls, call);
    array_push(body->steps, step);
}

/*
 * Notes the location at which a profile counts this instruction, if the loader uses it for the weight of its
 * block.
 */
static void describe_location(struct body *body, struct block *block, LLVMValueRef instruction)
{
    LLVMMetadataRef debug = LLVMInstructionGetDebugLoc(instruction);
    bool ignored =
        ir_is_branch(instruction) || LLVMIsAPHINode(instruction) || LLVMIsAIntrinsicInst(instruction);
    if ((debug && LLVMDILocationGetInlinedAt(debug)) ||
        (body->probes ? !ir_is_probe(instruction) : !debug || ignored))
        return;
    uint64_t location = 0;
    if (body->probes) {
        location = location_make((uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)), 0);
    } else {
        uint32_t factor = 0;
        struct place place = ir_place(body->source->program, body->source->context, debug, NULL, &factor);
        location = location_make((uint32_t)place.offset & 0xffff, place.discriminator);
    }
    /* Neighbours mostly share a line, and a repeat does no harm. */
    if (block->locations.count && body->locations->at[body->locations->len - 1] == location)
        return;
    array_push(body->locations, location);
    block->locations.count++;
}

static void describe_body(struct source *source, struct function *function, LLVMValueRef value)
{
    g_autoptr(GHashTable) scope_index = g_hash_table_new(NULL, NULL);
    struct body body = {source,
                        source->program->modules[function->module].probes,
                        array_new(CallArray),
                        array_new(StepArray),
                        array_new(ScopeArray),
                        array_new(BlockArray),
                        array_new(Uint64Array),
                        scope_index};
    FOR_EACH_BLOCK (ir_block, value) {
        struct block block = {.size = ir_block_size(ir_block), .locations = {body.locations->len, 0}};
        FOR_EACH_INSTRUCTION (instruction, ir_block) {
            describe_location(&body, &block, instruction);
            LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
            if (location && LLVMDILocationGetInlinedAt(location))
                scope_of(&body, location);
            if (LLVMIsAIndirectBrInst(instruction))
                function->flags |= FUNCTION_UNIMPORTABLE;
            if (ir_is_call(instruction))
                describe_call(&body, instruction);
        }
        function->size += block.size;
        array_push(body.blocks, block);
    }
    function->simplified_size = function->size;
    function->stack_bytes = function->simplified_stack_bytes = ir_stack_bytes(value);
    function->call_count = body.calls->len;
    function->calls = array_steal(body.calls);
    function->body = array_steal(body.steps);
    function->scope_count = body.scopes->len;
    function->scopes = array_steal(body.scopes);
    function->block_count = body.blocks->len;
    function->blocks = array_steal(body.blocks);
    function->location_count = body.locations->len;
    function->locations = array_steal(body.locations);
    JumpArray *jumps = ir_jumps(value, true);
    function->jump_count = jumps->len;
    function->jumps = array_steal(jumps);
}

static void describe_function(struct source *source, struct function *function, LLVMValueRef value)
{
    g_autofree char *elision = ir_attribute_text(value, "sample-profile-suffix-elision-policy");
    if (!g_strcmp0(elision, "selected") || !g_strcmp0(elision, "none"))
        function->elision = *elision == 's' ? ELIDE_SELECTED : ELIDE_NONE;
    if (LLVMIsDeclaration(value))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(flag_attributes); i++)
        if (ir_attribute(value, IR_FUNCTION_ATTRIBUTES, flag_attributes[i].attribute))
            function->flags |= flag_attributes[i].flag;
    /* Another definition may replace this one when the program is linked. */
    if (LLVMGetLinkage(value) == LLVMWeakAnyLinkage || LLVMGetLinkage(value) == LLVMLinkOnceAnyLinkage)
        function->flags |= function->flags & FUNCTION_ALWAYS_INLINE ? 0 : FUNCTION_NOINLINE;
    if (!ir_attribute(value, IR_FUNCTION_ATTRIBUTES, "use-sample-profile"))
        function->flags |= FUNCTION_NO_PROFILE;
    if (!LLVMGetSubprogram(value))
        function->flags |= FUNCTION_NO_DEBUG_INFO;
    function->signature = signature_of(source, LLVMGlobalGetValueType(value));
    const char *debug_name = ir_debug_name(source->program, value);
    function->debug_name = debug_name == function->name ? NULL : debug_name;
    function->parameters = LLVMCountParams(value);
    describe_body(source, function, value);
}

/* Each descriptor is a GUID, a checksum, and the function's name without the suffixes that LTO adds. */
static void describe_checksums(struct source *source, const struct module *module, const char *list)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(source->ir, list);
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(source->ir, list, nodes);
    g_autoptr(GHashTable) checksums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < count; i++) {
        unsigned length = 0;
        const char *name =
            LLVMGetNumOperands(nodes[i]) < 3 ? NULL : LLVMGetMDString(LLVMGetOperand(nodes[i], 2), &length);
        if (name)
            g_hash_table_insert(checksums, g_strndup(name, length),
                                LLVMIsAConstantInt(LLVMGetOperand(nodes[i], 1)));
    }
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        struct function *function = &source->program->functions[f];
        g_autofree char *name =
            g_strndup(function->name, name_canonical_length(function->name, ELIDE_SELECTED, true));
        LLVMValueRef checksum = g_hash_table_lookup(checksums, name);
        if (checksum && function_defined(function))
            function->checksum = LLVMConstIntGetZExtValue(checksum);
    }
}

void source_declare(struct source *source, const struct module *build)
{
    struct module *module = program_add_module(source->program, "");
    struct span functions = module->functions;
    *module = *build;
    module->functions = functions;
    source->first = functions.first;
    FOR_EACH_FUNCTION (function, source->ir)
        if (!g_str_has_prefix(ir_name(function), "llvm."))
            declare(source, function);
}

void source_list_sizes(struct source *source)
{
    for (uint32_t f = source->first; f < source->program->function_count; f++) {
        struct function *function = &source->program->functions[f];
        function->size = function->simplified_size = ir_function_size(source_value(source, f));
        if (function_defined(function))
            function_estimate_variant(function);
    }
}

void source_describe(struct source *source)
{
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(source->ir); alias;
         alias = LLVMGetNextGlobalAlias(alias))
        declare(source, alias);
    /* An ifunc keeps its resolver alive, and the resolver keeps alive the functions that it chooses from. */
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(source->ir); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc))
        declare(source, ifunc);
    for (LLVMValueRef data = LLVMGetFirstGlobal(source->ir); data; data = LLVMGetNextGlobal(data))
        if (may_lead_to_code(data))
            declare(source, data);

    struct program *program = source->program;
    for (uint32_t f = source->first; f < program->function_count; f++) {
        LLVMValueRef value = source_value(source, f), aliasee = ir_aliasee(value);
        describe_refs(source, &program->functions[f], value);
        if (LLVMIsAFunction(value))
            describe_function(source, &program->functions[f], value);
        else if (aliasee)
            program->functions[f].owner = source_find(source, aliasee);
    }
    describe_checksums(source, &program->modules[program->module_count - 1], PROBE_DESCRIPTORS);
}
