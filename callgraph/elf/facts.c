/* Reads symbols, pseudo-probe descriptors and debug strings from an ELF file. */
#include "callgraph/elf/facts.h"

#include "callgraph/support/byte_cursor.h"

#include <string.h>

struct elf_facts *elf_facts_new(void)
{
    struct elf_facts *facts = g_new0(struct elf_facts, 1);
    facts->functions = array_new(ElfFunctionArray);
    facts->names = g_ptr_array_new();
    facts->files = g_ptr_array_new_with_free_func((GDestroyNotify)elf_file_close);
    facts->strings = g_string_chunk_new(1 << 16);
    return facts;
}

void elf_facts_free(struct elf_facts *facts)
{
    array_unref(facts->functions);
    g_ptr_array_unref(facts->names);
    g_ptr_array_unref(facts->files);
    g_string_chunk_free(facts->strings);
    g_free(facts);
}

static bool read_symbols(struct elf_facts *facts, const struct elf_file *file, struct error *err)
{
    g_autoptr(ElfSymbolArray) symbols = elf_file_functions(file, err);
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const struct elf_symbol *symbol = &symbols->at[i];
        struct elf_function function = {
            .name = symbol->name, .address = symbol->address, .bytes = symbol->bytes};
        if (function.bytes)
            array_push(facts->functions, function);
    }
    return symbols;
}

/* The link of a result renames the section to start with ".debug", so that `strip` removes it. */
static bool holds_descriptors(const struct elf_section *section)
{
    return g_str_equal(section->name, ".pseudo_probe_desc") ||
           g_str_equal(section->name, ".debug_pseudo_probe_desc");
}

/* A descriptor is a GUID and a checksum of 8 bytes each, the name's length in ULEB128, and the name. */
static bool read_descriptors(struct elf_facts *facts, const struct elf_file *file,
                             const struct elf_section *section, struct error *err)
{
    const Elf_Data *data = elf_file_read(file, section, err);
    if (!data)
        return false;
    struct byte_cursor in = cursor_over(data->d_buf, data->d_size);
    while (cursor_left(&in)) {
        cursor_take(&in, sizeof(uint64_t));
        struct elf_function function = {.checksum = cursor_fixed(&in, sizeof(uint64_t))};
        uint64_t length = cursor_uleb128(&in);
        const char *name = (const char *)cursor_take(&in, length);
        if (in.fault)
            return error_at(err, file->path, 0, "byte %zu of the pseudo-probe descriptors: %s",
                            in.fault_offset, in.fault);
        function.name = g_string_chunk_insert_len(facts->strings, name, (gssize)length);
        array_push(facts->functions, function);
        facts->has_probes = true;
    }
    return true;
}

bool elf_facts_add(struct elf_facts *facts, struct elf_file *file, struct error *err)
{
    g_ptr_array_add(facts->files, file);
    const struct elf_section *strings = NULL;
    for (size_t i = 0; i < file->section_count; i++) {
        const struct elf_section *section = &file->sections[i];
        if (section->header.sh_type != SHT_PROGBITS)
            continue;
        if (g_str_equal(section->name, ".debug_str"))
            strings = section;
        if (holds_descriptors(section) && !read_descriptors(facts, file, section, err))
            return false;
    }
    /* Debug strings only add names, so a section that cannot be read is no reason to refuse the binary. */
    if (strings)
        elf_file_add_strings(file, strings, facts->names);
    return read_symbols(facts, file, err);
}

bool elf_facts_load(struct elf_facts *facts, const char *path, struct error *err)
{
    struct elf_file *file = elf_file_open(path, err);
    return file && elf_facts_add(facts, file, err);
}

void elf_restore_names(const struct elf_facts *facts, struct profile *profile)
{
    for (guint i = 0; i < facts->functions->len; i++)
        profile_restore_name(profile, facts->functions->at[i].name);
    for (guint i = 0; i < facts->names->len; i++)
        profile_restore_name(profile, facts->names->pdata[i]);
}
