/* Reads .pseudo_probe sections, whose layout llvm/MC/MCPseudoProbe.h gives. */
#include "callgraph/elf/inline_tree.h"

#include "callgraph/support/byte_cursor.h"

enum { PROBE_SENTINEL = 0x20, PROBE_HAS_DISCRIMINATOR = 0x40, PROBE_ADDRESS_IS_DELTA = 0x80 };

/* A copy with inlinees that are still to be read. */
struct open_copy {
    uint32_t copy;
    uint64_t inlinees;
};
DEFINE_ARRAY(OpenCopyArray, struct open_copy);

/* Gives whether any probe was not a sentinel, which only names a piece that was split off a function. */
static bool skip_probes(struct byte_cursor *cursor, uint64_t count)
{
    bool real = false;
    for (; count && !cursor->fault; count--) {
        cursor_uleb128(cursor);
        uint64_t kind = cursor_fixed(cursor, 1);
        /* A delta is signed, but is as long as an unsigned number of the same bytes. */
        (void)(kind & PROBE_ADDRESS_IS_DELTA ? cursor_uleb128(cursor) : cursor_fixed(cursor, 8));
        if (kind & PROBE_HAS_DISCRIMINATOR)
            cursor_uleb128(cursor);
        real |= !(kind & PROBE_SENTINEL);
    }
    return real;
}

static bool read_section(struct byte_cursor *cursor, InlineCopyArray *copies)
{
    g_autoptr(OpenCopyArray) stack = array_new(OpenCopyArray);
    while ((cursor_left(cursor) || stack->len) && !cursor->fault) {
        struct inline_copy copy = {.parent = NONE, .depth = stack->len};
        if (stack->len) {
            struct open_copy *parent = &stack->at[stack->len - 1];
            if (!parent->inlinees--) {
                stack->len--;
                continue;
            }
            copy.parent = parent->copy;
            copy.location = location_make((uint32_t)cursor_uleb128(cursor), 0);
        }
        copy.guid = cursor_fixed(cursor, 8);
        uint64_t probes = cursor_uleb128(cursor);
        struct open_copy open = {.copy = copies->len, .inlinees = cursor_uleb128(cursor)};
        copy.probed = skip_probes(cursor, probes);
        array_push(copies, copy);
        array_push(stack, open);
    }
    return !cursor->fault;
}

bool inline_tree_from_probes(const struct elf_file *file, InlineCopyArray *copies, struct error *err)
{
    bool found = false;
    for (size_t i = 0; i < file->section_count; i++) {
        if (!g_str_equal(file->sections[i].name, ".pseudo_probe"))
            continue;
        const Elf_Data *data = elf_file_read(file, &file->sections[i], err);
        if (!data)
            return false;
        struct byte_cursor cursor = cursor_over(data->d_buf, data->d_size);
        if (!read_section(&cursor, copies))
            return error_at(
                err, file->path, 0,
                "its .pseudo_probe section is corrupt or ends in the middle of a function, at byte %zu",
                cursor.fault_offset);
        found |= data->d_size > 0;
    }
    return found ||
           error_at(err, file->path, 0, "it has no pseudo probes, but the profile was made from some");
}
