/* Follows perf's events to tell, for any process, in which binary an address lies. */
#ifndef CALLGRAPH_PERF_ADDRESS_SPACE_H
#define CALLGRAPH_PERF_ADDRESS_SPACE_H

#include "callgraph/elf/file.h"

/*
 * These stand in for a binary's index. FOREIGN_FILE is any other file, and UNMAPPED is memory with no known
 * mapping.
 */
#define FOREIGN_FILE (NONE - 1)
#define UNMAPPED NONE

struct code_place {
    uint32_t binary;
    uint64_t offset; /* in its file */
};

/* `binaries` is of struct elf_file, the program first, and must outlive this. */
struct address_space *address_space_new(const GPtrArray *binaries);
void address_space_free(struct address_space *space);
typedef struct address_space AddressSpace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressSpace, address_space_free)

/* Takes an event from its "PERF_RECORD_" on. Only mappings and forks matter; false if one is malformed. */
bool address_space_follow(struct address_space *space, const char *event);

/* With a process that is not known, such as NONE, the latest mapping of any process counts. */
struct code_place address_space_find(const struct address_space *space, uint32_t process, uint64_t address);

/* The index of the binary that perf gives this name; or else FOREIGN_FILE or UNMAPPED. */
uint32_t address_space_binary(const struct address_space *space, const char *name);

bool address_space_ever_mapped(const struct address_space *space, uint32_t binary);

/* Whether it lies in the code of one of the binaries. */
bool address_space_is_code(const struct address_space *space, struct code_place place);

/* The function of one of the binaries that it lies in; NULL if there is none. */
const struct elf_symbol *address_space_function(const struct address_space *space, struct code_place place);

#endif
