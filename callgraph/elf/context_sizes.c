/*
 * The binary's inline trees are turned inside out. Each copy of a function is filed under the chain of frames
 * from itself out to the function that holds it, so a look-up follows a context from its innermost frame for
 * as long as the binary has a copy that agrees.
 */
#include "callgraph/elf/context_sizes.h"

#include "callgraph/elf/inline_tree.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The trie goes outwards: its top has the functions, and a node's children are the places that inline it. */
struct size_node {
    const struct size_node *inner; /* the frame that this one inlines; NULL at the top */
    uint64_t guid, location;       /* of this frame, and of its call to `inner` */
    uint64_t bytes;
    bool known;                    /* whether a copy ends here, so that `bytes` is its size */
    const struct size_node *first; /* of its children, in LLVM's order */
};

struct context_sizes {
    GHashTable *nodes;
};

static guint hash_node(const void *key)
{
    const struct size_node *node = key;
    const uint64_t words[] = {node->guid, node->location, (uintptr_t)node->inner};
    return (guint)XXH3_64bits(words, sizeof words);
}

static gboolean same_node(const void *left, const void *right)
{
    const struct size_node *a = left, *b = right;
    return a->inner == b->inner && a->guid == b->guid && a->location == b->location;
}

/* The key by which LLVM sorts a trie node's children (FunctionSamples::getCallSiteHash). */
static uint64_t child_order(const struct size_node *node)
{
    return node->guid +
           (33 * ((uint64_t)location_discriminator(node->location) << 32 | location_offset(node->location)));
}

static struct size_node *find(const struct context_sizes *sizes, const struct size_node *inner, uint64_t guid,
                              uint64_t location)
{
    return g_hash_table_lookup(sizes->nodes,
                               &(struct size_node){.inner = inner, .guid = guid, .location = location});
}

static void add_copy(struct context_sizes *sizes, const struct inline_copy *copies, uint32_t index)
{
    struct size_node *node = NULL;
    uint64_t location = 0;
    for (uint32_t i = index; i != NONE; location = copies[i].location, i = copies[i].parent) {
        struct size_node *outer = find(sizes, node, copies[i].guid, location);
        if (!outer) {
            outer = g_new(struct size_node, 1);
            *outer = (struct size_node){.inner = node, .guid = copies[i].guid, .location = location};
            g_hash_table_add(sizes->nodes, outer);
        }
        if (node && (!node->first || child_order(outer) < child_order(node->first)))
            node->first = outer;
        node = outer;
    }
    if (node) {
        node->known = true;
        node->bytes += (uint64_t)MAX(copies[index].bytes, 0);
    }
}

/* llvm-profgen looks only at the functions that were sampled out of line. */
static bool ran_out_of_line(const struct profile *profile, uint64_t guid)
{
    uint32_t name = profile_find_guid(profile, guid);
    struct span list = name == NONE ? (struct span){0, 0} : profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
        if (context->parent == ROOT_CONTEXT || !(context->attributes & CONTEXT_WAS_INLINED))
            return true;
    }
    return false;
}

static bool add_copies(struct context_sizes *sizes, const InlineCopyArray *list,
                       const struct profile *profile, const char *path, struct error *err)
{
    const struct inline_copy *copies = list->at;
    g_autofree bool *ran = g_new(bool, list->len + 1);
    for (uint32_t i = 0; i < list->len; i++) {
        if (copies[i].depth > INLINE_TREE_DEPTH_LIMIT)
            return error_at(err, path, 0, "its inlining is over %d calls deep", INLINE_TREE_DEPTH_LIMIT);
        ran[i] = copies[i].parent == NONE ? ran_out_of_line(profile, copies[i].guid) : ran[copies[i].parent];
        if (ran[i] && (copies[i].probed || copies[i].bytes > 0))
            add_copy(sizes, copies, i);
    }
    return g_hash_table_size(sizes->nodes) ||
           error_at(err, path, 0, "it has none of the functions in %s", profile->path);
}

struct context_sizes *context_sizes_load(const char *path, const struct profile *profile, struct error *err)
{
    g_autoptr(ElfFile) file = elf_file_open(path, err);
    g_autoptr(InlineCopyArray) copies = array_new(InlineCopyArray);
    if (!file || !inline_tree_from_dwarf(file, profile, copies, err) ||
        (profile->probe_based && !inline_tree_from_probes(file, copies, err)))
        return NULL;
    struct context_sizes *sizes = g_new(struct context_sizes, 1);
    sizes->nodes = g_hash_table_new_full(hash_node, same_node, g_free, NULL);
    if (!add_copies(sizes, copies, profile, path, err))
        g_clear_pointer(&sizes, context_sizes_free);
    return sizes;
}

void context_sizes_free(struct context_sizes *sizes)
{
    if (!sizes)
        return;
    g_hash_table_unref(sizes->nodes);
    g_free(sizes);
}

bool context_sizes_find(const struct context_sizes *sizes, const struct size_frame *frames, uint32_t count,
                        uint64_t *bytes)
{
    const struct size_node *reached = NULL, *best = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const struct size_node *outer = find(sizes, reached, frames[i].guid, i ? frames[i - 1].location : 0);
        if (!outer)
            break;
        reached = outer;
        best = outer->known ? outer : best;
    }
    for (; !best && reached; reached = reached->first)
        best = reached->known ? reached : NULL;
    *bytes = best ? best->bytes : 0;
    return best;
}

/*
 * The nodes' hashes are added up, since the table's order depends on addresses. The result is part of a
 * sweep's stored identity, so the method must not change.
 */
uint64_t context_sizes_hash(const struct context_sizes *sizes)
{
    const uint64_t prime = 0x100000001b3; /* FNV's */
    uint64_t sum = 0;
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, sizes->nodes);
    for (void *key = NULL; g_hash_table_iter_next(&nodes, &key, NULL);) {
        const struct size_node *node = key;
        uint64_t hash = node->bytes + node->known;
        for (; node; node = node->inner)
            hash = (((hash * prime) ^ node->guid) * prime) ^ node->location;
        sum += hash;
    }
    return sum;
}
