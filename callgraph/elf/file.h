/*
 * An open ELF file, for every reader of binaries. Binaries with debug information run to gigabytes, so a
 * plain file is mapped, and only the sections that are asked for are read. One that is gzipped or piped
 * cannot be mapped: it is held in memory, up to FILE_SIZE_LIMIT.
 */
#ifndef CALLGRAPH_ELF_FILE_H
#define CALLGRAPH_ELF_FILE_H

#include "callgraph/support/error.h"

#include <gelf.h>

struct elf_section {
    const char *name;
    GElf_Shdr header;
    Elf_Scn *handle;
};

struct elf_file {
    char *path;
    Elf *elf;
    GElf_Ehdr header;
    struct elf_section *sections; /* in the file's order, without the null section */
    size_t section_count;
    char *image;         /* the whole file, if it is not mapped */
    GPtrArray *unpacked; /* the contents of the sections that were compressed with zstd */
};

/* A defined function, from the symbol table. Its texts last as long as the file is open. */
struct elf_symbol {
    const char *name;
    const char *source; /* the base name of a local function's source file; otherwise NULL */
    uint64_t address;   /* in an object file, the offset in its section */
    uint64_t bytes;     /* 0 if the assembler was given no size */
    uint32_t primary;   /* the index of the first symbol at this address: its own, unless it is an alias */
};
DEFINE_ARRAY(ElfSymbolArray, struct elf_symbol);

/* Whether a file that starts with these bytes is ELF. */
bool elf_recognise(const void *data, size_t size);

/* NULL on failure. */
struct elf_file *elf_file_open(const char *path, struct error *err);
/* Opens a file in memory, and takes the bytes over. `path` names it in messages. NULL on failure. */
struct elf_file *elf_file_of_bytes(GBytes *bytes, const char *path, struct error *err);
void elf_file_close(struct elf_file *file);
typedef struct elf_file ElfFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

/* A section's contents, unpacked if they are compressed. NULL on failure. */
const Elf_Data *elf_file_read(const struct elf_file *file, const struct elf_section *section,
                              struct error *err);

/* Appends the nonempty strings of a section that holds NUL-ended ones. It adds none if it cannot be read. */
void elf_file_add_strings(const struct elf_file *file, const struct elf_section *section, GPtrArray *strings);

/* The first of that name, or NULL. */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);

/* Call this before dwarf_begin_elf(), which passes over a section that it cannot unpack. */
bool elf_file_unpack_dwarf(const struct elf_file *file, struct error *err);

/*
 * The defined functions, in the symbol table's order. To be freed; NULL if the table is missing or damaged.
 */
ElfSymbolArray *elf_file_functions(const struct elf_file *file, struct error *err);

/* The bytes of .text, with .text.hot, .text.unlikely and the like. */
uint64_t elf_file_text_bytes(const struct elf_file *file);

/* Opens a file and gives its elf_file_text_bytes(). It is an error if that is 0. */
bool elf_text_size(const char *path, uint64_t *bytes, struct error *err);

#endif
