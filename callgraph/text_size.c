#include "callgraph/text_size.h"

#include "callgraph/support/file.h"

#include <gelf.h>

bool elf_text_size(const char *path, uint64_t *bytes, struct error *err)
{
    g_autoptr(GBytes) image = file_read(path, err);
    if (!image)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    size_t names = 0;
    *bytes = 0;
    for (Elf_Scn *section = NULL;
         elf && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && g_str_has_prefix(name, ".text"))
            *bytes = count_add(*bytes, header.sh_size);
    }
    elf_end(elf);
    return *bytes || error_at(err, path, 0, "not an ELF file with a .text section");
}
