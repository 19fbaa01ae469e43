#include "callgraph/native/maps.h"

#include "recorder/native/counts.h"

static guint hash_map(const void *map)
{
    return (guint)((const struct module_map *)map)->module_id;
}

static gboolean same_map(const void *left, const void *right)
{
    const struct module_map *a = left, *b = right;
    return a->binary_id == b->binary_id && a->module_id == b->module_id;
}

static void free_map(void *data)
{
    struct module_map *map = data;
    g_free(map->names);
    g_variant_unref(map->stored);
    g_free(map);
}

static struct module_map *open_map(const struct map_header *header, uint64_t binary_id, guint binary)
{
    GVariant *stored = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(MAP_TYPE), header + 1, header->bytes, TRUE, NULL, NULL));
    gboolean by_probe = false;
    const char **names = NULL;
    g_autoptr(GVariant) tables = NULL;
    g_variant_get(stored, "(b^a&ay@aat)", &by_probe, &names, &tables);
    const void *table[MAP_TABLES];
    size_t words[MAP_TABLES];
    for (size_t i = 0; i < MAP_TABLES; i++) {
        g_autoptr(GVariant) each = g_variant_get_child_value(tables, i);
        table[i] = g_variant_get_fixed_array(each, &words[i], sizeof(uint64_t));
    }
    const struct module_map map = {binary_id,
                                   header->module,
                                   binary,
                                   by_probe,
                                   names,
                                   table[MAP_FUNCTIONS],
                                   table[MAP_BLOCKS],
                                   table[MAP_LOCATIONS],
                                   table[MAP_BODIES],
                                   table[MAP_FRAMES],
                                   table[MAP_MARKS],
                                   table[MAP_SITES],
                                   (uint32_t)(words[MAP_BODIES] * sizeof(uint64_t) / sizeof(struct map_body)),
                                   stored};
    return g_memdup2(&map, sizeof map);
}

static bool add_maps(GHashTable *maps, const struct elf_file *file, guint binary, struct error *err)
{
    const struct elf_section *section = elf_file_section(file, MAPS_SECTION);
    const Elf_Data *data = section ? elf_file_read(file, section, err) : NULL;
    if (!data)
        return !section;
    const struct map_header *first = data->d_buf;
    const char *end = (const char *)first + data->d_size;
    uint64_t id = 0;
    for (const struct map_header *header = first; (const char *)header < end; header = map_after(header)) {
        if ((const char *)(header + 1) > end || header->bytes > (size_t)(end - (const char *)(header + 1)))
            return error_at(err, file->path, 0, "its section " MAPS_SECTION " is damaged");
        id += header->module;
    }
    /* Of two copies of one library, the first is taken. */
    for (const struct map_header *header = first; (const char *)header < end; header = map_after(header))
        if (header->bytes && !module_maps_find(maps, id, header->module))
            g_hash_table_add(maps, open_map(header, id, binary));
    return true;
}

GHashTable *module_maps_read(const GPtrArray *binaries, struct error *err)
{
    g_autoptr(GHashTable) maps = g_hash_table_new_full(hash_map, same_map, free_map, NULL);
    for (guint i = 0; i < binaries->len; i++)
        if (!add_maps(maps, binaries->pdata[i], i, err))
            return NULL;
    return g_steal_pointer(&maps);
}

const struct module_map *module_maps_find(GHashTable *maps, uint64_t binary_id, uint64_t module_id)
{
    return g_hash_table_lookup(maps, &(struct module_map){.binary_id = binary_id, .module_id = module_id});
}
