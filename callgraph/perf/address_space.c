#include "callgraph/perf/address_space.h"

#include "callgraph/elf/linking.h"

#include <stdlib.h>
#include <string.h>

struct binary {
    GElf_Phdr code;
    ElfSymbolArray *functions; /* by address; NULL if it is stripped */
    bool fixed;                /* It is not position-independent. */
    bool mapped;
};

/*
 * A process's mappings form a linked list, the latest first. A forked child's list goes on into its parent's.
 */
struct mapping {
    uint64_t start, size;
    struct code_place place;
    uint32_t older;
};
DEFINE_ARRAY(MappingArray, struct mapping);

struct address_space {
    struct binary *binaries;
    uint32_t binary_count;
    GHashTable *by_path;   /* to a binary's index, plus one */
    GHashTable *processes; /* from a pid to the index of its latest mapping, plus one */
    MappingArray *mappings;
    GRegex *mmap_event, *fork_event;
};

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct elf_symbol *)a)->address, ((const struct elf_symbol *)b)->address);
}

static struct binary describe(const struct elf_file *file)
{
    struct error ignored; /* A stripped library still has its samples. */
    struct binary binary = {.functions = elf_file_functions(file, &ignored),
                            .fixed = file->header.e_type == ET_EXEC};
    if (!elf_file_code_segment(file, &binary.code))
        binary.code.p_memsz = 0;
    for (guint i = binary.functions ? binary.functions->len : 0; i--;)
        if (!binary.functions->at[i].bytes)
            binary.functions->at[i] = binary.functions->at[--binary.functions->len];
    if (binary.functions)
        array_sort(binary.functions, by_address);
    return binary;
}

struct address_space *address_space_new(const GPtrArray *binaries)
{
    struct address_space space = {
        .binaries = g_new(struct binary, binaries->len),
        .binary_count = binaries->len,
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .processes = g_hash_table_new(NULL, NULL),
        .mappings = array_new(MappingArray),
        .mmap_event =
            g_regex_new("^PERF_RECORD_MMAP2? (-?\\d+)/-?\\d+: \\[(\\w+)\\((\\w+)\\) @ (\\w+).*?\\]: "
                        "\\S+ (.*)",
                        G_REGEX_RAW, 0, NULL),
        .fork_event =
            g_regex_new("^PERF_RECORD_FORK\\((-?\\d+):-?\\d+\\):\\((-?\\d+):", G_REGEX_RAW, 0, NULL)};
    for (guint i = 0; i < binaries->len; i++) {
        const struct elf_file *file = binaries->pdata[i];
        space.binaries[i] = describe(file);
        /* The kernel names a file with every link resolved. */
        g_autofree char *real = realpath(file->path, NULL);
        g_hash_table_insert(space.by_path, g_strdup(file->path), GUINT_TO_POINTER(i + 1));
        if (real)
            g_hash_table_insert(space.by_path, g_steal_pointer(&real), GUINT_TO_POINTER(i + 1));
    }
    return g_memdup2(&space, sizeof space);
}

void address_space_free(struct address_space *space)
{
    for (uint32_t i = 0; i < space->binary_count; i++)
        g_clear_pointer(&space->binaries[i].functions, array_unref);
    g_free(space->binaries);
    g_hash_table_unref(space->by_path);
    g_hash_table_unref(space->processes);
    array_unref(space->mappings);
    g_regex_unref(space->mmap_event);
    g_regex_unref(space->fork_event);
    g_free(space);
}

uint32_t address_space_binary(const struct address_space *space, const char *name)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(space->by_path, name));
    if (found)
        return found - 1;
    return g_str_equal(name, "[unknown]") ? UNMAPPED : FOREIGN_FILE;
}

static uint32_t latest_mapping(const struct address_space *space, uint32_t process)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(space->processes, GUINT_TO_POINTER(process))) - 1;
}

static void set_latest_mapping(struct address_space *space, uint32_t process, uint32_t mapping)
{
    g_hash_table_insert(space->processes, GUINT_TO_POINTER(process), GUINT_TO_POINTER(mapping + 1));
}

static uint64_t number_in(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtoull(text, NULL, 0);
}

/* An exec needs no event: the new program's mappings hide the old ones wherever it runs. */
bool address_space_follow(struct address_space *space, const char *event)
{
    bool forks = g_str_has_prefix(event, "PERF_RECORD_FORK");
    if (!forks && !g_str_has_prefix(event, "PERF_RECORD_MMAP"))
        return true;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(forks ? space->fork_event : space->mmap_event, event, 0, &match))
        return false;
    uint32_t process = (uint32_t)number_in(match, 1);
    if (forks) {
        set_latest_mapping(space, process, latest_mapping(space, (uint32_t)number_in(match, 2)));
        return true;
    }
    g_autofree char *name = g_match_info_fetch(match, 5);
    const struct mapping mapping = {.start = number_in(match, 2),
                                    .size = number_in(match, 3),
                                    .place = {address_space_binary(space, name), number_in(match, 4)},
                                    .older = latest_mapping(space, process)};
    if (process != NONE) /* That is the kernel. */
        set_latest_mapping(space, process, space->mappings->len);
    array_push(space->mappings, mapping);
    if (mapping.place.binary < space->binary_count)
        space->binaries[mapping.place.binary].mapped = true;
    return true;
}

struct code_place address_space_find(const struct address_space *space, uint32_t process, uint64_t address)
{
    uint32_t own = latest_mapping(space, process);
    for (uint32_t m = own == NONE ? space->mappings->len - 1 : own; m != NONE;) {
        const struct mapping *mapping = &space->mappings->at[m];
        if (address - mapping->start < mapping->size)
            return (struct code_place){mapping->place.binary,
                                       mapping->place.offset + (address - mapping->start)};
        m = own == NONE ? m - 1 : mapping->older;
    }
    /* perf drops events when it falls behind. As in llvm-profgen, a program is then where it was linked. */
    const struct binary *program = space->binaries;
    if (program->fixed && address - program->code.p_vaddr < program->code.p_memsz)
        return (struct code_place){0, program->code.p_offset + (address - program->code.p_vaddr)};
    return (struct code_place){UNMAPPED, address};
}

bool address_space_ever_mapped(const struct address_space *space, uint32_t binary)
{
    return space->binaries[binary].mapped;
}

bool address_space_is_code(const struct address_space *space, struct code_place place)
{
    return place.binary < space->binary_count && place.offset - space->binaries[place.binary].code.p_offset <
                                                     space->binaries[place.binary].code.p_memsz;
}

static int against_function(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct elf_symbol *function = element;
    return address < function->address ? -1 : address - function->address >= function->bytes;
}

const struct elf_symbol *address_space_function(const struct address_space *space, struct code_place place)
{
    const struct binary *binary = place.binary < space->binary_count ? &space->binaries[place.binary] : NULL;
    if (!binary || !binary->functions)
        return NULL;
    uint64_t address = place.offset - binary->code.p_offset + binary->code.p_vaddr;
    return array_search(binary->functions, &address, against_function);
}
