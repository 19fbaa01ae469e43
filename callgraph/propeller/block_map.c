/* Finds the map in an ELF file, and gives its functions their symbols and compile units. */
#include "callgraph/propeller/parts.h"

#include <elfutils/libdw.h>
#include <string.h>

#define BLOCK_MAP_SECTION_TYPE 0x6fff4c0a

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_end)

struct extent {
    uint64_t address, size;
};

struct unit_range {
    struct extent extent;
    const char *module;
};
DEFINE_ARRAY(UnitRangeArray, struct unit_range);

/* For structs that start with their address. */
static int extent_compare(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

int compare_to_extent(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const uint64_t *start_and_size = element;
    return address < start_and_size[0] ? -1 : address - start_and_size[0] >= start_and_size[1];
}

const char *module_plain_name(const char *name)
{
    while (g_str_has_prefix(name, "./") && name[2])
        name += 1 + strspn(name + 1, "/");
    return name;
}

/* Where several functions were folded into one address, the first stands for all. */
static GHashTable *functions_by_address(const struct block_map *map)
{
    GHashTable *table = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t f = map->functions->len; f; f--)
        g_hash_table_insert(table, &map_blocks(map, map_function(map, f - 1))->address, GUINT_TO_POINTER(f));
    return table;
}

static void add_name(struct block_map *map, uint32_t index, const char *symbol, const char *file)
{
    char *name = g_string_chunk_insert_const(map->strings, symbol);
    Uint32Array *named = g_hash_table_lookup(map->names, name);
    if (!named)
        g_hash_table_insert(map->names, name, named = array_new(Uint32Array));
    array_push(named, index);
    struct map_function *function = map_function(map, index);
    if (function->name)
        return;
    function->name = name;
    function->file = file ? g_string_chunk_insert_const(map->strings, file) : NULL;
}

static bool read_symbols(struct block_map *map, const struct elf_file *file, struct error *err)
{
    g_autoptr(GHashTable) functions = functions_by_address(map);
    g_autoptr(ElfSymbolArray) symbols = elf_file_functions(file, err);
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const struct elf_symbol *symbol = &symbols->at[i];
        uint32_t function = GPOINTER_TO_UINT(g_hash_table_lookup(functions, &symbol->address)) - 1;
        if (function != NONE)
            add_name(map, function, symbol->name, symbol->source);
    }
    return symbols;
}

static void add_unit_ranges(UnitRangeArray *ranges, Dwarf_Die *unit, const char *module,
                            const MapCodeArray *code)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
        /* The linker leaves the ranges of discarded code at an address where there is none. */
        struct unit_range range = {.extent = {start, end - start}, .module = module};
        if (start < end && array_search(code, &start, compare_to_extent))
            array_push(ranges, range);
    }
}

static void read_modules(struct block_map *map, Elf *elf, const MapCodeArray *code)
{
    g_autoptr(Dwarf) dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    g_autoptr(UnitRangeArray) ranges = array_new(UnitRangeArray);
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
        const char *name = dwarf_diename(&die);
        if (name)
            add_unit_ranges(ranges, &die, g_string_chunk_insert_const(map->strings, module_plain_name(name)),
                            code);
    }
    array_sort(ranges, extent_compare);
    for (uint32_t f = 0; f < map->functions->len; f++) {
        struct map_function *function = map_function(map, f);
        const struct unit_range *range =
            array_search(ranges, &map_blocks(map, function)->address, compare_to_extent);
        function->module = range ? range->module : NULL;
    }
}

static void scale_counts(struct block_map *map)
{
    for (uint32_t f = 0; f < map->functions->len; f++)
        map->profiled |= map_function(map, f)->entry_count > 0;
    for (uint32_t f = 0; map->profiled && f < map->functions->len; f++) {
        const struct map_function *function = map_function(map, f);
        for (uint32_t b = 0; b < function->blocks.count; b++)
            map_blocks(map, function)[b].count *= (double)function->entry_count;
    }
}

uint32_t block_map_cap_counts(struct block_map *map, double most)
{
    uint32_t capped = 0;
    for (uint32_t f = 0; map->profiled && f < map->functions->len; f++) {
        const struct map_function *function = map_function(map, f);
        struct map_block *blocks = map_blocks(map, function);
        double hottest = 0;
        for (uint32_t b = 0; b < function->blocks.count; b++)
            hottest = MAX(hottest, blocks[b].count);
        for (uint32_t b = 0; hottest > most && b < function->blocks.count; b++)
            blocks[b].count *= most / hottest;
        capped += hottest > most;
    }
    return capped;
}

static bool read_section(struct block_map *map, const struct elf_file *file,
                         const struct elf_section *section, MapCodeArray *code, struct error *err)
{
    bool is_map = section->header.sh_type == BLOCK_MAP_SECTION_TYPE;
    bool is_code = section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type != SHT_NOBITS;
    if (!is_map && !is_code)
        return true;
    const Elf_Data *data = elf_file_read(file, section, err);
    if (!data)
        return false;
    struct map_code piece = {.address = section->header.sh_addr, .size = data->d_size, .bytes = data->d_buf};
    if (is_code && piece.size)
        array_push(code, piece);
    struct map_section bytes = {.bytes = data->d_buf,
                                .size = data->d_size,
                                .address_bytes = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT),
                                .big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB};
    return !is_map || block_map_read_section(map, bytes, err);
}

static bool read_elf(struct block_map *map, const struct elf_file *file, struct error *err)
{
    if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
        return error_at(err, map->path, 0, "not a linked program or shared library; link it first");
    g_autoptr(MapCodeArray) code = array_new(MapCodeArray);
    for (size_t i = 0; i < file->section_count; i++)
        if (!read_section(map, file, &file->sections[i], code, err))
            return false;
    array_sort(code, extent_compare);
    if (!map->functions->len)
        return error_at(err, map->path, 0, "no block address map; build it with -fbasic-block-address-map");
    if (!read_symbols(map, file, err))
        return false;
    map->text_bytes = elf_file_text_bytes(file);
    map->decoded = file->header.e_machine == EM_X86_64;
    if (!elf_file_unpack_dwarf(file, err))
        return false;
    read_modules(map, file->elf, code);
    block_map_trace_branches(map, code);
    scale_counts(map);
    return true;
}

struct block_map *block_map_read(const struct elf_file *file, struct error *err)
{
    g_autoptr(BlockMap) map = g_new0(struct block_map, 1);
    map->strings = g_string_chunk_new(1 << 16);
    map->path = g_string_chunk_insert(map->strings, file->path);
    map->functions = array_new(MapFunctionArray);
    map->blocks = array_new(MapBlockArray);
    map->edges = array_new(MapEdgeArray);
    map->by_id = array_new(Uint32Array);
    map->names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, array_unref);
    return read_elf(map, file, err) ? g_steal_pointer(&map) : NULL;
}

struct block_map *block_map_load(const char *path, struct error *err)
{
    g_autoptr(ElfFile) file = elf_file_open(path, err);
    return file ? block_map_read(file, err) : NULL;
}

void block_map_free(struct block_map *map)
{
    if (!map)
        return;
    array_unref(map->functions);
    array_unref(map->blocks);
    array_unref(map->edges);
    array_unref(map->by_id);
    g_hash_table_unref(map->names);
    g_string_chunk_free(map->strings);
    g_free(map);
}
