/* Records what the IR says of itself: functions, their blocks and calls, and who takes whose address. */
#include "callgraph/profile/profile.h"
#include "importer/source/ir.h"
#include "importer/unit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static const struct {
    const char *attribute;
    uint32_t flag;
} flag_attributes[] = {
    {"noinline", FUNCTION_NOINLINE},
    {"alwaysinline", FUNCTION_ALWAYS_INLINE},
    {"inlinehint", FUNCTION_INLINE_HINT},
    {"cold", FUNCTION_COLD},
    {"optsize", FUNCTION_OPTSIZE},
    {"minsize", FUNCTION_MINSIZE},
    {"profile-sample-accurate", FUNCTION_ACCURATE},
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
        return LINKAGE_ONCE;
    case LLVMAvailableExternallyLinkage:
        return LINKAGE_AVAILABLE;
    case LLVMAppendingLinkage:
        return LINKAGE_KEPT;
    default:
        return LINKAGE_EXTERNAL;
    }
}

static uint32_t declare(struct unit *unit, LLVMValueRef value)
{
    g_autofree char *unnamed = *ir_name(value) ? NULL : g_strdup_printf("<unnamed %u>", unit->values->len);
    uint32_t id = program_add_function(unit->program, unnamed ? unnamed : ir_name(value));
    g_ptr_array_add(unit->values, value);
    g_hash_table_insert(unit->index, value, GUINT_TO_POINTER(id + 1));
    unit->program->functions[id].linkage = linkage_of(value);
    unit->program->functions[id].flags = LLVMIsAFunction(value) ? 0 : FUNCTION_VARIABLE;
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
            int count = LLVMGetNumOperands(instruction) - (ir_is_call(instruction) && ir_callee(instruction));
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

static void describe_refs(struct unit *unit, struct function *function, LLVMValueRef value)
{
    struct mentions mentions = mentions_new();
    mention_contents(&mentions, value);
    function->refs = g_new(uint32_t, mentions.globals->len);
    for (guint i = 0; i < mentions.globals->len; i++)
        if (unit_find(unit, mentions.globals->pdata[i]) != NONE)
            function->refs[function->ref_count++] = unit_find(unit, mentions.globals->pdata[i]);
    mentions_free(&mentions);
}

static const char *signature_of(struct unit *unit, LLVMTypeRef type)
{
    char *text = LLVMPrintTypeToString(type);
    const char *signature = program_text(unit->program, text);
    LLVMDisposeMessage(text);
    return signature;
}

/* A function's parts while they are being collected. */
struct body {
    struct unit *unit;
    bool probes;
    GArray *calls, *steps, *scopes, *blocks, *locations;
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
                ir_place(body->unit->program, body->unit->context, frames->pdata[i], &caller, &factor);
            ir_place(body->unit->program, body->unit->context, frames->pdata[i - 1], &scope.name, &factor);
            scope.name = scope.name ? scope.name : "";
            known = g_array_append_val(body->scopes, scope)->len;
            g_hash_table_insert(body->scope_index, frames->pdata[i], GUINT_TO_POINTER(known));
        }
        parent = known - 1;
    }
    return parent;
}

static void describe_call(struct body *body, LLVMValueRef instruction)
{
    struct unit *unit = body->unit;
    LLVMValueRef callee = ir_callee(instruction), target = LLVMGetCalledValue(instruction);
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    struct call call = {.scope = NONE,
                        .factor = 100,
                        .arguments = LLVMGetNumArgOperands(instruction),
                        .placed = location,
                        .result_used = LLVMGetFirstUse(instruction)};
    if (!callee)
        call.kind = LLVMIsAConstant(target) || LLVMIsAInlineAsm(target) ? CALL_OPAQUE : CALL_INDIRECT;
    if (call.kind == CALL_INDIRECT)
        call.signature = signature_of(unit, LLVMGetCalledFunctionType(instruction));
    if (location) {
        const char *name = NULL;
        call.place = ir_place(unit->program, unit->context, location, &name, &call.factor);
        call.place.probe = body->probes ? call.place.probe : 0;
        call.place.stray &= call.place.probe != 0;
        call.scope = scope_of(body, location);
    }
    struct step step = {.call = body->calls->len,
                        .callee = callee ? unit_find(unit, callee) : NONE,
                        .variant = NONE,
                        .block = body->blocks->len,
                        .invoke = LLVMIsAInvokeInst(instruction),
                        .dead_end = ir_dead_end(instruction)};
    g_array_append_val(body->calls, call);
    g_array_append_val(body->steps, step);
}

/* Notes the location at which a profile counts this instruction, if it is one that weighs its block. */
static void describe_location(struct body *body, struct block *block, LLVMValueRef instruction)
{
    LLVMMetadataRef debug = LLVMInstructionGetDebugLoc(instruction);
    bool ignored =
        LLVMIsABranchInst(instruction) || LLVMIsAPHINode(instruction) || LLVMIsAIntrinsicInst(instruction);
    if ((debug && LLVMDILocationGetInlinedAt(debug)) ||
        (body->probes ? !ir_is_probe(instruction) : !debug || ignored))
        return;
    uint64_t location = 0;
    if (body->probes) {
        location = location_make((uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)), 0);
    } else {
        uint32_t factor = 0;
        struct place place = ir_place(body->unit->program, body->unit->context, debug, NULL, &factor);
        location = location_make((uint32_t)place.offset & 0xffff, place.discriminator);
    }
    /* Neighbours mostly share a line, and a repeat does no harm. */
    if (block->locations.count &&
        g_array_index(body->locations, uint64_t, body->locations->len - 1) == location)
        return;
    g_array_append_val(body->locations, location);
    block->locations.count++;
}

static uint64_t slot_bytes(struct unit *unit, LLVMValueRef slot)
{
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(slot, 0));
    uint64_t each = LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->ir), LLVMGetAllocatedType(slot));
    return count ? each * LLVMConstIntGetZExtValue(count) : 0;
}

static void *take(GArray *array, uint32_t *count)
{
    *count = array->len;
    return g_array_free(array, FALSE);
}

static void describe_body(struct unit *unit, struct function *function, LLVMValueRef value)
{
    g_autoptr(GHashTable) scope_index = g_hash_table_new(NULL, NULL);
    struct body body = {unit,
                        unit->program->modules[function->module].probes,
                        ARRAY_OF(struct call),
                        ARRAY_OF(struct step),
                        ARRAY_OF(struct scope),
                        ARRAY_OF(struct block),
                        ARRAY_OF(uint64_t),
                        scope_index};
    FOR_EACH_BLOCK (ir_block, value) {
        struct block block = {ir_block_size(ir_block), {body.locations->len, 0}};
        FOR_EACH_INSTRUCTION (instruction, ir_block) {
            describe_location(&body, &block, instruction);
            LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
            if (location && LLVMDILocationGetInlinedAt(location))
                scope_of(&body, location);
            if (ir_is_call(instruction))
                describe_call(&body, instruction);
            else if (LLVMIsAAllocaInst(instruction))
                function->stack_bytes += slot_bytes(unit, instruction);
        }
        function->size += block.size;
        g_array_append_val(body.blocks, block);
    }
    function->calls = take(body.calls, &function->call_count);
    function->body = take(body.steps, &function->call_count);
    function->scopes = take(body.scopes, &function->scope_count);
    function->blocks = take(body.blocks, &function->block_count);
    function->locations = take(body.locations, &function->location_count);
}

static void describe_function(struct unit *unit, struct function *function, LLVMValueRef value)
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
    function->signature = signature_of(unit, LLVMGlobalGetValueType(value));
    function->parameters = LLVMCountParams(value);
    describe_body(unit, function, value);
}

/* Each descriptor is a GUID, a checksum, and the function's name without the suffixes that LTO adds. */
static void describe_checksums(struct unit *unit, const struct module *module, const char *list)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(unit->ir, list);
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(unit->ir, list, nodes);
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
        struct function *function = &unit->program->functions[f];
        g_autofree char *name =
            g_strndup(function->name, name_canonical_length(function->name, ELIDE_SELECTED, true));
        LLVMValueRef checksum = g_hash_table_lookup(checksums, name);
        if (checksum && function_defined(function))
            function->checksum = LLVMConstIntGetZExtValue(checksum);
    }
}

void unit_describe(struct unit *unit, enum module_stage stage)
{
    static const char descriptors[] = "llvm.pseudo_probe_desc";
    size_t length = 0;
    struct module *module = program_add_module(unit->program, LLVMGetSourceFileName(unit->ir, &length));
    module->stage = stage;
    module->probes = LLVMGetNamedMetadata(unit->ir, descriptors, strlen(descriptors));
    unit->first = module->functions.first;

    FOR_EACH_FUNCTION (function, unit->ir)
        if (!g_str_has_prefix(ir_name(function), "llvm."))
            declare(unit, function);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(unit->ir); alias; alias = LLVMGetNextGlobalAlias(alias))
        declare(unit, alias);
    for (LLVMValueRef data = LLVMGetFirstGlobal(unit->ir); data; data = LLVMGetNextGlobal(data))
        if (may_lead_to_code(data))
            declare(unit, data);

    for (uint32_t f = unit->first; f < unit->program->function_count; f++) {
        describe_refs(unit, &unit->program->functions[f], unit_value(unit, f));
        if (LLVMIsAFunction(unit_value(unit, f)))
            describe_function(unit, &unit->program->functions[f], unit_value(unit, f));
    }
    describe_checksums(unit, module, descriptors);
}
