/* Debug locations, decoded as the sample loader decodes them (DILocation and PseudoProbe.h, LLVM 19). */
#include "importer/source/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { OPERAND_SCOPE = 1, OPERAND_NAME = 2, OPERAND_LINKAGE_NAME = 3 };

static LLVMValueRef operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index)
{
    return LLVMGetOperand(LLVMMetadataAsValue(context, node), index);
}

/* The C API has no getter for this, so it is read from the node's text. */
static uint32_t raw_discriminator(LLVMContextRef context, LLVMMetadataRef scope)
{
    static const char label[] = "discriminator: ";
    if (LLVMGetMetadataKind(scope) != LLVMDILexicalBlockFileMetadataKind)
        return 0;
    char *text = LLVMPrintValueToString(LLVMMetadataAsValue(context, scope));
    const char *found = strstr(text, label);
    uint32_t value = found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
    LLVMDisposeMessage(text);
    return value;
}

static void decode_discriminator(uint32_t raw, struct place *place, uint32_t *factor)
{
    bool has_base = raw >> 28 & 1;
    /* LLVM reads a probe id out of any discriminator, even one that is not a probe's. */
    place->probe = raw >> 3 & (has_base ? 0x1fff : 0xffff);
    place->stray = (raw & 7) != 7;
    *factor = 100;
    if (!place->stray) {
        place->discriminator = has_base ? raw >> 16 & 7 : place->probe;
        *factor = raw >> 19 & 0x7f;
    } else if (!(raw & 1)) {
        uint32_t base = raw >> 1;
        place->discriminator = base & 0x20 ? (base >> 1 & 0xfe0) | (base & 0x1f) : base & 0x1f;
    }
}

static const char *intern(struct program *program, const char *text, unsigned length)
{
    g_autofree char *copy = g_strndup(text, length);
    return length ? program_text(program, copy) : NULL;
}

static const char *string_operand(struct program *program, LLVMValueRef value)
{
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return intern(program, text, length);
}

static const char *name_of(struct program *program, LLVMContextRef context, LLVMMetadataRef subprogram)
{
    const char *linkage = string_operand(program, operand(context, subprogram, OPERAND_LINKAGE_NAME));
    return linkage ? linkage : string_operand(program, operand(context, subprogram, OPERAND_NAME));
}

const char *ir_debug_name(struct program *program, LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    return subprogram ? name_of(program, LLVMGetTypeContext(LLVMTypeOf(function)), subprogram) : NULL;
}

/*
 * A line's first discriminator is written as 1 if it is flow-sensitive. The usual encoding never gives that.
 */
enum known ir_find_fs_discriminators(LLVMModuleRef ir)
{
    FOR_EACH_FUNCTION (function, ir) {
        uint32_t least = UINT32_MAX;
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
                uint32_t raw =
                    location ? raw_discriminator(LLVMGetModuleContext(ir), LLVMDILocationGetScope(location))
                             : 0;
                least = raw ? MIN(least, raw) : least;
            }
        }
        if (least != UINT32_MAX)
            return least == 1 ? KNOWN_YES : KNOWN_NO;
    }
    return UNKNOWN;
}

static LLVMMetadataRef subprogram_of(LLVMContextRef context, LLVMMetadataRef scope)
{
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMValueAsMetadata(operand(context, scope, OPERAND_SCOPE));
    return scope;
}

static struct place decode_place(LLVMMetadataRef location, LLVMMetadataRef subprogram, uint32_t discriminator,
                                 uint32_t *factor)
{
    struct place place = {.line = LLVMDILocationGetLine(location),
                          .column = LLVMDILocationGetColumn(location)};
    place.offset = (int32_t)(place.line - LLVMDISubprogramGetLine(subprogram));
    decode_discriminator(discriminator, &place, factor);
    return place;
}

struct place ir_plain_place(LLVMContextRef context, LLVMMetadataRef location)
{
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    return decode_place(location, subprogram_of(context, scope), raw_discriminator(context, scope),
                        &(uint32_t){0});
}

struct place ir_place(struct program *program, LLVMContextRef context, LLVMMetadataRef location,
                      const char **function, uint32_t *factor)
{
    LLVMMetadataRef scope = LLVMDILocationGetScope(location), subprogram = subprogram_of(context, scope);
    uint32_t raw = raw_discriminator(context, scope);
    struct place place = decode_place(location, subprogram, raw, factor);
    if (program->modules[program->module_count - 1].fs_discriminators == KNOWN_YES) {
        place.discriminator = raw;
        *factor = 100;
    }
    if (!function)
        return place;

    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *file_name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    place.file = intern(program, file_name, length);
    *function = name_of(program, context, subprogram);
    return place;
}
