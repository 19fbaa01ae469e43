/* The reader of block address maps, and a layout of what it reads. */
#include "tests/fuzz/layout_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char profile[] =
        "v1\nf diamond\np 2 3 4\np 0 1\nc 0 1.1 3 4 2 3.1\nc 4.1\nm seed.c\nf spin\np 1 1\n";
    struct error err;
    g_autoptr(ElfFile) file = elf_file_of_bytes(g_bytes_new(data, size), "input", &err);
    g_autoptr(BlockMap) map = file ? block_map_read(file, &err) : NULL;
    if (map)
        check_sections(profile, sizeof profile - 1, map, false);
    return 0;
}
