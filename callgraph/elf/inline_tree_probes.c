/* Reads .pseudo_probe sections, whose layout llvm/MC/MCPseudoProbe.h gives. */
#include "callgraph/elf/inline_tree.h"

#include <gelf.h>
#include <string.h>

enum { PROBE_SENTINEL = 0x20, PROBE_HAS_DISCRIMINATOR = 0x40, PROBE_ADDRESS_IS_DELTA = 0x80 };

struct cursor {
    const uint8_t *at, *end;
    bool overrun;
};

/* A copy with inlinees that are still to be read. */
struct open_copy {
    uint32_t copy;
    uint64_t inlinees;
};

static uint64_t read_fixed(struct cursor *cursor, unsigned bytes)
{
    uint64_t value = 0;
    cursor->overrun |= cursor->end - cursor->at < (ptrdiff_t)bytes;
    for (unsigned i = 0; i < bytes && !cursor->overrun; i++)
        value |= (uint64_t)*cursor->at++ << (8 * i);
    return value;
}

static uint64_t read_leb(struct cursor *cursor)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift = MIN(shift + 7, 63)) {
        byte = read_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

/* Gives whether there was a real one. A sentinel only names the piece of a function that was split off. */
static bool skip_probes(struct cursor *cursor, uint64_t count)
{
    bool real = false;
    for (; count && !cursor->overrun; count--) {
        read_leb(cursor);
        uint64_t kind = read_fixed(cursor, 1);
        (void)(kind & PROBE_ADDRESS_IS_DELTA ? read_leb(cursor) : read_fixed(cursor, 8));
        if (kind & PROBE_HAS_DISCRIMINATOR)
            read_leb(cursor);
        real |= !(kind & PROBE_SENTINEL);
    }
    return real;
}

static bool read_section(struct cursor *cursor, GArray *copies)
{
    g_autoptr(GArray) stack = ARRAY_OF(struct open_copy);
    while ((cursor->at < cursor->end || stack->len) && !cursor->overrun) {
        struct inline_copy copy = {NONE, .depth = stack->len};
        if (stack->len) {
            struct open_copy *parent = &ELEMENTS(stack, struct open_copy)[stack->len - 1];
            if (!parent->inlinees--) {
                stack->len--;
                continue;
            }
            copy.parent = parent->copy;
            copy.location = location_make((uint32_t)read_leb(cursor), 0);
        }
        copy.guid = read_fixed(cursor, 8);
        uint64_t probes = read_leb(cursor);
        struct open_copy open = {copies->len, read_leb(cursor)};
        copy.probed = skip_probes(cursor, probes);
        g_array_append_val(copies, copy);
        g_array_append_val(stack, open);
    }
    return !cursor->overrun;
}

bool inline_tree_from_probes(Elf *elf, const char *path, GArray *copies, struct error *err)
{
    size_t names = 0;
    bool found = false;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".pseudo_probe") != 0)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (!data || !data->d_buf)
            return error_at(err, path, 0, "its .pseudo_probe section is empty or cannot be read");
        struct cursor cursor = {data->d_buf, (const uint8_t *)data->d_buf + data->d_size, false};
        if (!read_section(&cursor, copies))
            return error_at(err, path, 0, "its .pseudo_probe section ends in the middle of a function");
        found = true;
    }
    return found || error_at(err, path, 0, "it has no pseudo probes, but the profile was made from some");
}
