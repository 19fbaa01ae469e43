/* Reads the maps (recorder/native/map.h) of instrumented binaries. */
#ifndef CALLGRAPH_NATIVE_MAPS_H
#define CALLGRAPH_NATIVE_MAPS_H

#include "callgraph/elf/file.h"
#include "recorder/native/map.h"

/* One module of one binary. Its tables last as long as that file is open. */
struct module_map {
    uint64_t binary_id, module_id;
    guint binary; /* its index in the list of binaries */
    bool by_probe;
    const char **names;
    const struct map_function *functions;
    const struct span *blocks;
    const uint64_t *locations;
    const struct map_body *bodies;
    const struct map_frame *frames;
    const struct map_mark *marks;
    const struct map_site *sites;
    uint32_t body_count;
    GVariant *stored;
};

/* The set of struct module_map in a list of struct elf_file. NULL on failure. */
GHashTable *module_maps_read(const GPtrArray *binaries, struct error *err);

/* NULL if there is none. */
const struct module_map *module_maps_find(GHashTable *maps, uint64_t binary_id, uint64_t module_id);

#endif
