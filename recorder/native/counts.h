/*
 * The file in which an instrumented program counts its own calling contexts. Every process of the workload
 * maps it, so no count is lost when a process is killed.
 *
 * The file holds a calling context tree (Ammons, Ball and Larus, 1997). A node is one function in one
 * context. It has a counter for each of the function's blocks, and then a place for each of its call sites.
 * An edge leads from a call site to the node of one callee.
 *
 * The file is a row of planes of one size. The first is the header. The second has the shape of the tree,
 * which all threads share. Each of the others has the counts of one running thread, so counting needs no
 * atomic operation. A node, a call site or an edge has the same offset in every plane, and that offset is its
 * name. A plane is never cleared: when its thread ends, the next thread goes on counting in it.
 */
#ifndef RECORDER_NATIVE_COUNTS_H
#define RECORDER_NATIVE_COUNTS_H

#include <stdint.h>

enum {
    PLANE_BYTES = 1 << 27,
    /* The end of each plane takes the counts of the functions for which the tree has no room. */
    LARGEST_NODE = 1 << 22,
    TREE_BYTES = PLANE_BYTES - LARGEST_NODE,
    SHAPE_PLANE = 1,
    FIRST_THREAD_PLANE = 2,
    THREAD_PLANES = 256,
    EDGE_BUCKETS = 1 << 18,
    /* All that lies in a plane is a multiple of this in size. */
    PLANE_UNIT = 16,
};

#define COUNTS_FILE_BYTES ((uint64_t)(FIRST_THREAD_PLANE + THREAD_PLANES) * PLANE_BYTES)

/* The section of a binary that has the map of each of its modules: see map.h. */
#define MAPS_SECTION "inlinesim_maps"

struct counts_header {
    uint32_t capacity;              /* the bytes that the tree may take, up to TREE_BYTES */
    uint32_t used;                  /* the bytes that it takes */
    uint32_t crowded;               /* Set if two running threads had to share a plane. */
    uint32_t overflowed;            /* Set if some function got no node at all. */
    uint64_t owners[THREAD_PLANES]; /* the process id, and then the thread id; 0 if the plane is unused */
    uint32_t buckets[EDGE_BUCKETS]; /* a hash table of the edges, by call site and callee */
};

/* The start of each thread's plane. */
struct plane_header {
    uint64_t cut_calls; /* the calls that were counted without their callers, to save memory */
    uint64_t unused;
};

/* In the shape's plane, over the node's counters. */
struct context_node {
    uint64_t binary; /* the sum of the ids of its modules */
    uint64_t module;
    uint32_t body; /* the function's index in its module's map */
    uint32_t site; /* that it was made for; 0 for a function's base node, which has no callers */
    uint32_t depth, unused;
};

/* In the shape's plane. */
struct context_site {
    uint32_t node;
    uint32_t callee; /* a hash of the name that it calls; 0 if it is indirect */
    uint32_t
        place; /* a hash that is equal in every node of the function; 0 if its callees start new contexts */
    uint32_t first_edge;
};

/* In the shape's plane. The edge to a base node from outside the program has the site 0. */
struct context_edge {
    uint32_t site, tag;
    uint32_t node; /* plus EDGE_IS_CUT while it leads to a base node only to save memory */
    uint32_t next; /* in its bucket */
};
enum { EDGE_IS_CUT = 1 };

/*
 * A call site or an edge, in a thread's plane. A site is an inline cache of its first edge, and holds a part
 * of that edge's count.
 */
struct call_counter {
    uint64_t
        cache; /* the callee's tag in the low half; in the high half, the distance from here to its node */
    uint64_t count;
};

/* What the runtime is told of an instrumented function. */
struct function_descriptor {
    uint64_t module;
    uint32_t body;
    uint32_t tag; /* a hash of those two, and never 0 */
    uint32_t counter_bytes, site_count, name_count;
    /* The `callee` and the `place` of each site, and then a hash of the function's name and of each alias. */
    uint32_t hashes[];
};

/* In MAPS_SECTION, each map follows one of these, and is padded to a multiple of 8 bytes. */
struct map_header {
    uint64_t module; /* its id */
    uint64_t bytes;
};

static inline const struct map_header *map_after(const struct map_header *header)
{
    return (const struct map_header *)((const char *)(header + 1) + ((header->bytes + 7) & ~(uint64_t)7));
}

#endif
