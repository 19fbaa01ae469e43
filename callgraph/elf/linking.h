/* How a binary was put together, and how it is loaded. Texts last as long as the file is open. */
#ifndef CALLGRAPH_ELF_LINKING_H
#define CALLGRAPH_ELF_LINKING_H

#include "callgraph/elf/file.h"

/* The names of the libraries that it needs. To be freed. */
GPtrArray *elf_file_needed(const struct elf_file *file);

/* Its RUNPATH or RPATH, each a list of folders with colons between. To be freed. */
GPtrArray *elf_file_search_paths(const struct elf_file *file);

/* The set of names that it offers to other binaries. To be freed. */
GHashTable *elf_file_exports(const struct elf_file *file);

/* The command of each object in it that was compiled with -frecord-command-line. To be freed. */
GPtrArray *elf_file_commands(const struct elf_file *file);

/* Whether it is a shared library, and not a program. */
bool elf_file_is_library(const struct elf_file *file);

/* Its first executable segment. False if it has none. */
bool elf_file_code_segment(const struct elf_file *file, GElf_Phdr *segment);

#endif
