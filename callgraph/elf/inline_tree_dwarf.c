/*
 * Reads inline trees from DWARF. Each subprogram and inlined subroutine with code is a copy, whose own bytes
 * are those of its address ranges less its children's.
 */
#include "callgraph/elf/inline_tree.h"

#include "callgraph/support/names.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

/* libdw's header lacks this attribute. */
enum { AT_GNU_DISCRIMINATOR = 0x2136 };

/* An entry that is still to be read, and the copy that it lies in. */
struct visit {
    Dwarf_Die die;
    uint32_t copy;
    Dwarf_Word first_line; /* of that copy's function */
};
DEFINE_ARRAY(VisitArray, struct visit);

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : value;
}

static uint64_t guid_of(Dwarf_Die *die, const struct profile *profile)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
        if (name)
            return name_guid(name, name_canonical_length(name, ELIDE_SELECTED, profile->unique_names));
    }
    return 0;
}

/* Code that the linker dropped is left at address 0. */
static int64_t bytes_of(Dwarf_Die *die)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    uint64_t bytes = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        bytes = count_add(bytes, start && end > start ? end - start : 0);
    return (int64_t)MIN(bytes, UINT32_MAX);
}

static uint64_t location_of(struct visit *visit, const struct profile *profile)
{
    uint32_t discriminator = (uint32_t)number_of(&visit->die, AT_GNU_DISCRIMINATOR);
    /* A probe's id starts at bit 3, and is three bits shorter if bit 28 is set. */
    if (profile->probe_based)
        return location_make(discriminator >> 3 & (discriminator >> 28 & 1 ? 0x1fff : 0xffff), 0);
    return location_make((uint32_t)(number_of(&visit->die, DW_AT_call_line) - visit->first_line) & 0xffff,
                         discriminator);
}

/* Gives false if the entry has no code, and so nothing under it that matters. */
static bool add_copy(struct visit *visit, const struct profile *profile, InlineCopyArray *copies)
{
    bool inlined = dwarf_tag(&visit->die) == DW_TAG_inlined_subroutine;
    struct inline_copy copy = {
        .parent = NONE, .guid = guid_of(&visit->die, profile), .bytes = bytes_of(&visit->die)};
    if (!copy.bytes || (inlined && visit->copy == NONE))
        return false;
    if (inlined) {
        struct inline_copy *parent = &copies->at[visit->copy];
        parent->bytes -= copy.bytes;
        copy.parent = visit->copy;
        copy.depth = parent->depth + 1;
        copy.location = location_of(visit, profile);
    }
    visit->copy = copies->len;
    visit->first_line = number_of(&visit->die, DW_AT_decl_line);
    array_push(copies, copy);
    return true;
}

static bool read_unit(Dwarf_Die unit, const struct profile *profile, InlineCopyArray *copies)
{
    g_autoptr(VisitArray) stack = array_new(VisitArray);
    array_push(stack, (struct visit){.die = unit, .copy = NONE, .first_line = 0});
    while (stack->len) {
        struct visit visit = array_pop(stack);
        int tag = dwarf_tag(&visit.die);
        bool code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (code && !add_copy(&visit, profile, copies))
            continue;
        int status = dwarf_child(&visit.die, &visit.die);
        for (; !status; status = dwarf_siblingof(&visit.die, &visit.die))
            array_push(stack, visit);
        if (status < 0)
            return false;
    }
    return true;
}

bool inline_tree_from_dwarf(const struct elf_file *file, const struct profile *profile,
                            InlineCopyArray *copies, struct error *err)
{
    if (!elf_file_unpack_dwarf(file, err))
        return false;
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return error_at(err, file->path, 0, "%s; give the binary that was profiled, before it is stripped",
                        dwarf_errmsg(-1));
    Dwarf_CU *unit = NULL;
    Dwarf_Die die, split;
    uint8_t type = 0;
    int status = 0;
    while (!status && !(status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split)))
        status = read_unit(type == DW_UT_skeleton && split.addr ? split : die, profile, copies) ? 0 : -1;
    if (status < 0)
        error_format(err, file->path, 0, "its debug information is damaged: %s", dwarf_errmsg(-1));
    dwarf_end(dwarf);
    return status > 0;
}
