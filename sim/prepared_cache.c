/*
 * A least-recently-used cache of graphs. It needs a limit because a sweep over the profile's trimming makes a
 * graph for each value, and each graph is as large as the program.
 */
#include "sim/prepared_graph.h"

#include <string.h>

/* The cache keeps at least LEAST_GRAPHS, whatever their size. */
enum { MOST_GRAPHS = 32, LEAST_GRAPHS = 2 };
#define MOST_BYTES ((size_t)256 << 20)

/* An atomic reference-counted box. */
struct entry {
    struct prepared_graph prepared; /* must be first, so that a pointer to it is a pointer to the entry */
    double values[COMMON_PARAM_COUNT];
    GMutex building;
};

struct prepared_cache {
    const struct profile *profile;
    const struct program *program;
    GMutex lock;
    GQueue entries; /* the most recently used first */
    guint room;
};

/* Roughly what a graph with its plans takes. */
static size_t graph_bytes(const struct profile *profile, const struct program *program)
{
    enum { FOR_CONTEXT = 300, FOR_FUNCTION = 250, FOR_CALL = 150 };
    size_t bytes =
        ((size_t)profile->context_count * FOR_CONTEXT) + (profile->record_count * sizeof(struct record));
    for (uint32_t f = 0; f < program->function_count; f++)
        bytes += FOR_FUNCTION + ((size_t)program->functions[f].call_count * FOR_CALL);
    return bytes;
}

struct prepared_cache *prepared_cache_new(const struct profile *profile, const struct program *program)
{
    struct prepared_cache *cache = g_new(struct prepared_cache, 1);
    size_t room = MOST_BYTES / graph_bytes(profile, program);
    *cache = (struct prepared_cache){profile, program, .room = (guint)CLAMP(room, LEAST_GRAPHS, MOST_GRAPHS)};
    g_mutex_init(&cache->lock);
    return cache;
}

static void clear_entry(void *data)
{
    struct entry *entry = data;
    prepared_graph_clear(&entry->prepared);
    g_mutex_clear(&entry->building);
}

void prepared_graph_release(const struct prepared_graph *prepared)
{
    if (prepared)
        g_atomic_rc_box_release_full((void *)prepared, clear_entry);
}

void prepared_cache_free(struct prepared_cache *cache)
{
    g_queue_clear_full(&cache->entries, (GDestroyNotify)prepared_graph_release);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/*
 * Removes the matching entry from the queue and returns it. If there is none, returns a new one, not yet
 * built.
 */
static struct entry *take_entry(GQueue *entries, const double *values)
{
    for (GList *link = entries->head; link; link = link->next) {
        struct entry *entry = link->data;
        if (prepared_values_agree(entry->values, values)) {
            g_queue_delete_link(entries, link);
            return entry;
        }
    }
    struct entry *entry = g_atomic_rc_box_new0(struct entry);
    memcpy(entry->values, values, sizeof entry->values);
    g_mutex_init(&entry->building);
    return entry;
}

const struct prepared_graph *prepared_cache_get(struct prepared_cache *cache, const double *values)
{
    g_mutex_lock(&cache->lock);
    struct entry *entry = take_entry(&cache->entries, values);
    g_queue_push_head(&cache->entries, g_atomic_rc_box_acquire(entry));
    const struct prepared_graph *oldest =
        cache->entries.length > cache->room ? g_queue_pop_tail(&cache->entries) : NULL;
    g_mutex_unlock(&cache->lock);
    prepared_graph_release(oldest);

    /* Each entry has its own lock, so that only the threads that need this graph wait while it is built. */
    g_mutex_lock(&entry->building);
    if (!entry->prepared.graph)
        prepared_graph_init(&entry->prepared, cache->profile, cache->program, values);
    g_mutex_unlock(&entry->building);
    return &entry->prepared;
}
