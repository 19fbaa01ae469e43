/* What a linked binary says about its functions. */
#ifndef CALLGRAPH_ELF_FACTS_H
#define CALLGRAPH_ELF_FACTS_H

#include "callgraph/elf/file.h"
#include "callgraph/profile/profile.h"
#include "callgraph/program/program.h"

struct elf_function {
    const char *name;
    uint64_t address, bytes; /* 0 bytes for a descriptor */
    uint64_t checksum;       /* of its probes, or 0 */
};
DEFINE_ARRAY(ElfFunctionArray, struct elf_function);

/* Functions by name, from symbols and pseudo-probe descriptors, and other names from debug information. */
struct elf_facts {
    ElfFunctionArray *functions; /* a name may come more than once */
    GPtrArray *names;            /* every debug string, among them the names of inlined functions */
    GPtrArray *files;            /* kept open, since names point into them */
    GStringChunk *strings;       /* the descriptors' names, which have no NUL in the file */
    bool has_probes;
};

struct elf_facts *elf_facts_new(void);
void elf_facts_free(struct elf_facts *facts);
typedef struct elf_facts ElfFacts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFacts, elf_facts_free)

/* Adds a binary that is already open, and takes the file over. */
bool elf_facts_add(struct elf_facts *facts, struct elf_file *file, struct error *err);
/* Opens a binary and adds it. */
bool elf_facts_load(struct elf_facts *facts, const char *path, struct error *err);

/* Gives a hashed profile the names that the binaries have. */
void elf_restore_names(const struct elf_facts *facts, struct profile *profile);

/* Sizes and checksums from the binary, and calls from the profile. */
struct program *elf_program(const struct elf_facts *facts, const struct profile *profile);

#endif
