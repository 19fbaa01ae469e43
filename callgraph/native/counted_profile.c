#include "callgraph/native/counted_profile.h"

#include "callgraph/native/maps.h"
#include "callgraph/profile/copier.h"
#include "callgraph/profile/rewrite.h"

/* A node of one of the wanted binaries. */
struct node {
    uint32_t offset;
    const struct module_map *map;
    const struct map_body *body;
    uint32_t first_frame; /* in `contexts` */
};
DEFINE_ARRAY(NodeArray, struct node);

/* A function of the source, in the first module that ran it. */
struct function_place {
    const struct module_map *map;
    uint32_t function;
};
DEFINE_ARRAY(FunctionPlaceArray, struct function_place);

struct reader {
    const struct counted_tree *counts;
    GHashTable *maps;
    struct profile_builder *builder;
    Uint32Array edges;
    NodeArray nodes;      /* by offset, so each comes after its caller */
    Uint32Array contexts; /* for each frame of each node; NONE if it never ran */
    GHashTable *names;    /* the text of a name in a map, by address, to the builder's name plus one */
    FunctionPlaceArray functions;
    uint64_t calls;
};

/* NULL if it would not lie in the tree. The program can overwrite its counts like any other memory, so no
 * offset is trusted. */
static const void *shape_at(const struct reader *reader, uint32_t offset, size_t bytes)
{
    return offset && offset % PLANE_UNIT == 0 && offset + bytes <= reader->counts->header->used
               ? reader->counts->shape + offset
               : NULL;
}

static uint64_t sum_at(const struct reader *reader, size_t offset)
{
    return *(const uint64_t *)(reader->counts->sums + offset);
}

static int by_offset(const void *left, const void *right)
{
    return COMPARE(((const struct node *)left)->offset, ((const struct node *)right)->offset);
}

static const struct node *find_node(const struct reader *reader, uint32_t offset)
{
    return bsearch(&(struct node){.offset = offset}, reader->nodes.at, reader->nodes.len, sizeof(struct node),
                   by_offset);
}

/* Each node is listed for the one edge that it was made for. */
static bool list_node(struct reader *reader, const struct context_edge *edge)
{
    uint32_t offset = edge->node & ~(uint32_t)EDGE_IS_CUT;
    const struct context_node *node = shape_at(reader, offset, sizeof *node);
    const struct module_map *map = node ? module_maps_find(reader->maps, node->binary, node->module) : NULL;
    if (!map || node->site != edge->site)
        return node;
    const struct map_body *body = node->body < map->body_count ? &map->bodies[node->body] : NULL;
    array_push(&reader->nodes, (struct node){offset, map, body, 0});
    return body && shape_at(reader, offset, body->counter_bytes + ((size_t)body->sites.count * PLANE_UNIT));
}

static bool list_tree(struct reader *reader)
{
    const struct counts_header *header = reader->counts->header;
    for (uint32_t bucket = 0; bucket < EDGE_BUCKETS; bucket++) {
        const struct context_edge *edge = NULL;
        for (uint32_t at = header->buckets[bucket]; at; at = edge->next)
            if (!(edge = shape_at(reader, at, sizeof *edge)) ||
                array_push(&reader->edges, at)->len > header->used / PLANE_UNIT || !list_node(reader, edge))
                return false;
    }
    array_sort(&reader->nodes, by_offset);
    /* A folded recursion can lead to a node from the very site that it was made for. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < reader->nodes.len; i++)
        if (!kept || reader->nodes.at[kept - 1].offset != reader->nodes.at[i].offset)
            reader->nodes.at[kept++] = reader->nodes.at[i];
    array_resize(&reader->nodes, kept);
    return true;
}

static uint32_t name_of(struct reader *reader, const struct module_map *map, uint32_t function)
{
    const char *text = map->names[function];
    uint32_t name = GPOINTER_TO_UINT(g_hash_table_lookup(reader->names, text)) - 1;
    if (name == NONE) {
        name = builder_name(reader->builder, text, strlen(text));
        g_hash_table_insert(reader->names, (char *)text, GUINT_TO_POINTER(name + 1));
        array_push(&reader->functions, (struct function_place){map, function});
    }
    return name;
}

/* Where in the profile a call is made. The context is NONE if the profile has no such place. */
struct call_place {
    uint32_t context;
    uint64_t location;
};

static struct call_place place_in_frame(const struct reader *reader, const struct node *node, uint64_t frame,
                                        uint64_t location)
{
    return (struct call_place){
        location == NO_LOCATION ? NONE : reader->contexts.at[node->first_frame + frame], location};
}

/* Only the nodes that come before `before` have contexts yet. */
static struct call_place place_of_site(const struct reader *reader, uint32_t offset, uint32_t before)
{
    const struct context_site *site = shape_at(reader, offset, sizeof *site);
    const struct node *node = site && site->node < before ? find_node(reader, site->node) : NULL;
    uint64_t index = node ? (offset - node->offset - node->body->counter_bytes) / PLANE_UNIT : 0;
    if (!node || index >= node->body->sites.count)
        return (struct call_place){NONE, NO_LOCATION};
    const struct map_site *mapped = &node->map->sites[node->body->sites.first + index];
    return place_in_frame(reader, node, mapped->frame, mapped->location);
}

static void add_call(struct reader *reader, struct call_place place, uint32_t callee, uint64_t count)
{
    if (place.context != NONE && count)
        builder_count(reader->builder, place.context, place.location, callee, count, 0);
}

/* Statics of one name may meet in a context. It then has the counts of the first, as another's would not fit
 * its checksum. */
static uint32_t add_context(struct reader *reader, struct call_place place, uint32_t name, uint64_t checksum,
                            uint64_t entries)
{
    uint32_t index = place.context == NONE
                         ? builder_child(reader->builder, ROOT_CONTEXT, 0, name)
                         : builder_child(reader->builder, place.context, place.location, name);
    struct context *context = builder_context(reader->builder, index);
    reader->calls += entries;
    if (context->has_samples && context->checksum != checksum)
        return NONE;
    context->has_samples = true;
    context->checksum = checksum;
    context->head += entries;
    return index;
}

static void add_frames(struct reader *reader, struct node *node)
{
    const struct module_map *map = node->map;
    const struct map_frame *frames = &map->frames[node->body->frames.first];
    g_autofree uint64_t *entries = g_new0(uint64_t, node->body->frames.count);
    for (uint32_t i = node->body->marks.first; i < span_end(node->body->marks); i++) {
        const struct map_mark *mark = &map->marks[i];
        if (mark->block == map->functions[frames[mark->frame].function].blocks.first)
            entries[mark->frame] += sum_at(reader, node->offset + (mark->counter * sizeof(uint64_t)));
    }
    const struct context_node *stored = shape_at(reader, node->offset, sizeof *stored);
    node->first_frame = reader->contexts.len;
    for (uint32_t i = 0; i < node->body->frames.count; i++) {
        uint32_t context = NONE;
        if (entries[i]) {
            const struct call_place place =
                i ? place_in_frame(reader, node, frames[i].parent, frames[i].location)
                  : place_of_site(reader, stored->site, node->offset);
            uint32_t name = name_of(reader, map, frames[i].function);
            add_call(reader, place, name, i ? entries[i] : 0);
            context =
                add_context(reader, place, name, map->functions[frames[i].function].checksum, entries[i]);
        }
        array_push(&reader->contexts, context);
    }
}

static void add_blocks(struct reader *reader, const struct node *node)
{
    const struct module_map *map = node->map;
    for (uint32_t i = node->body->marks.first; i < span_end(node->body->marks); i++) {
        const struct map_mark *mark = &map->marks[i];
        uint64_t count = sum_at(reader, node->offset + (mark->counter * sizeof(uint64_t)));
        uint32_t context = reader->contexts.at[node->first_frame + mark->frame];
        const struct span locations = map->blocks[mark->block];
        if (!count || context == NONE)
            continue;
        builder_context(reader->builder, context)->total += count * locations.count;
        for (uint32_t l = locations.first; l < span_end(locations); l++)
            builder_count(reader->builder, context, map->locations[l], NONE, count, 0);
    }
}

static void add_edge(struct reader *reader, uint32_t offset)
{
    const struct context_edge *edge = shape_at(reader, offset, sizeof *edge);
    const struct context_site *site = shape_at(reader, edge->site, sizeof *site);
    const struct node *callee = find_node(reader, edge->node & ~(uint32_t)EDGE_IS_CUT);
    if (!site || !callee)
        return;
    uint64_t count = sum_at(reader, offset + offsetof(struct call_counter, count));
    if (site->first_edge == offset)
        count += sum_at(reader, edge->site + offsetof(struct call_counter, count));
    add_call(reader, place_of_site(reader, edge->site, UINT32_MAX),
             name_of(reader, callee->map, callee->map->frames[callee->body->frames.first].function), count);
}

/* Without these, LLVM would take a block that never ran for one whose count is unknown. */
static struct profile *with_zero_counts(const struct reader *reader, const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    g_autofree uint32_t *copies = g_new0(uint32_t, profile->context_count);
    g_autofree bool *filled = g_new0(bool, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++)
        copies[i] = copier_child(&copier, copies[profile->contexts[i].parent], &profile->contexts[i]);
    copier_add_in_place(&copier, NULL);
    for (const struct function_place *place = reader->functions.at;
         place < reader->functions.at + reader->functions.len; place++) {
        const char *text = place->map->names[place->function];
        const struct map_function *function = &place->map->functions[place->function];
        const struct span *blocks = &place->map->blocks[function->blocks.first];
        uint32_t name = profile_find_name(profile, text, strlen(text));
        const struct span contexts = name == NONE ? (struct span){0} : profile->names[name].contexts;
        for (uint32_t c = contexts.first; c < span_end(contexts); c++) {
            uint32_t i = profile->contexts_by_name[c];
            if (filled[i] || !profile->contexts[i].has_samples ||
                profile->contexts[i].checksum != function->checksum)
                continue;
            filled[i] = true;
            for (uint32_t l = blocks[0].first; l < span_end(blocks[function->blocks.count - 1]); l++)
                builder_count(copier.builder, copies[i], place->map->locations[l], NONE, 0, 0);
        }
    }
    return copier_finish(&copier);
}

static struct profile *build_profile(struct reader *reader, bool *used, struct error *err)
{
    reader->builder = builder_new("the recording");
    struct profile *kind = builder_profile(reader->builder);
    kind->context_sensitive = kind->unique_names = true;
    for (struct node *node = reader->nodes.at; node < reader->nodes.at + reader->nodes.len; node++) {
        used[node->map->binary] = true;
        kind->probe_based = node->map->by_probe;
        add_frames(reader, node);
        add_blocks(reader, node);
    }
    for (uint32_t i = 0; i < reader->edges.len; i++)
        add_edge(reader, reader->edges.at[i]);
    g_autoptr(Profile) whole = builder_finish(reader->builder, err);
    g_autoptr(Profile) merged =
        whole ? profile_trim(whole,
                             &(struct trimming){
                                 .max_depth = NONE, .merge_cold = true, .cold_depth = 1, .cold_cutoff = NONE})
              : NULL;
    return merged ? with_zero_counts(reader, merged) : NULL;
}

struct profile *counted_profile(const struct counted_tree *counts, const GPtrArray *binaries, bool *used,
                                struct counted_totals *totals, struct error *err)
{
    g_autoptr(GHashTable) maps = module_maps_read(binaries, err), names = g_hash_table_new(NULL, NULL);
    if (!maps)
        return NULL;
    struct reader reader = {.counts = counts, .maps = maps, .names = names};
    array_resize(&reader.nodes, 0); /* bsearch() takes no NULL. */
    struct profile *profile = NULL;
    if (list_tree(&reader))
        profile = build_profile(&reader, used, err);
    else
        error_format(err, NULL, 0,
                     "the workload has damaged the recorder's counts; the program writes to memory that is "
                     "not its own");
    *totals = (struct counted_totals){reader.calls, ((const struct plane_header *)counts->sums)->cut_calls};
    void *arrays[] = {&reader.edges, &reader.nodes, &reader.contexts, &reader.functions};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
    return profile;
}
