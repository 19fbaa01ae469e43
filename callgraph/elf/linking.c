#include "callgraph/elf/linking.h"

#include <string.h>

static GPtrArray *dynamic_texts(const struct elf_file *file, int64_t tag, int64_t other)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t s = 0; s < file->section_count; s++) {
        const struct elf_section *section = &file->sections[s];
        Elf_Data *data = section->header.sh_type == SHT_DYNAMIC ? elf_getdata(section->handle, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
            char *name = entry.d_tag == tag || entry.d_tag == other
                             ? elf_strptr(file->elf, section->header.sh_link, entry.d_un.d_val)
                             : NULL;
            if (name)
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

GPtrArray *elf_file_needed(const struct elf_file *file)
{
    return dynamic_texts(file, DT_NEEDED, DT_NEEDED);
}

GPtrArray *elf_file_search_paths(const struct elf_file *file)
{
    return dynamic_texts(file, DT_RUNPATH, DT_RPATH);
}

GHashTable *elf_file_exports(const struct elf_file *file)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t s = 0; s < file->section_count; s++) {
        const struct elf_section *section = &file->sections[s];
        Elf_Data *data = section->header.sh_type == SHT_DYNSYM ? elf_getdata(section->handle, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            char *name = elf_strptr(file->elf, section->header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF)
                g_hash_table_add(names, name);
        }
    }
    return names;
}

GPtrArray *elf_file_commands(const struct elf_file *file)
{
    GPtrArray *commands = g_ptr_array_new();
    for (size_t s = 0; s < file->section_count; s++)
        if (g_str_equal(file->sections[s].name, ".GCC.command.line"))
            elf_file_add_strings(file, &file->sections[s], commands);
    return commands;
}

/* Linkers give a position-independent program a DT_DEBUG entry for debuggers, even a static one, and a
 * library none. */
bool elf_file_is_library(const struct elf_file *file)
{
    g_autoptr(GPtrArray) for_debuggers = dynamic_texts(file, DT_DEBUG, DT_DEBUG);
    return file->header.e_type == ET_DYN && !for_debuggers->len;
}

bool elf_file_code_segment(const struct elf_file *file, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(file->elf, i, segment); i++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return true;
    return false;
}
