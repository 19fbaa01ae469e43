/*
 * The map of an instrumented module, which says what each counter and call site of a node (counts.h) stands
 * for in a profile.
 *
 * A module is instrumented after its small functions are inlined, so that one node serves a whole inline
 * tree. A "function" here is one of the source, and a "body" is what is left of one after that inlining. A
 * "frame" is one copy of a function in a body. A "mark" is one copy of a block.
 */
#ifndef RECORDER_NATIVE_MAP_H
#define RECORDER_NATIVE_MAP_H

#include "callgraph/support/base.h"

/* A map is a GVariant: whether locations are probes, the functions' names, and the tables below as arrays of
 * words. */
#define MAP_TYPE "(baayaat)"

enum map_table {
    MAP_FUNCTIONS,
    MAP_BLOCKS,
    MAP_LOCATIONS,
    MAP_BODIES,
    MAP_FRAMES,
    MAP_MARKS,
    MAP_SITES,
    MAP_TABLES
};

/* The location of a call that a profile cannot name, such as one in a landing pad. */
#define NO_LOCATION UINT64_MAX

struct map_function {
    uint64_t checksum;
    struct span blocks; /* The entry is the first. Each is a span of the locations that run when it does. */
};

struct map_body {
    struct span frames, marks, sites;
    uint64_t counter_bytes; /* In a node, the sites follow these. */
};

/* The first is the body's own function. Any other comes after its parent. Frames are counted from their
 * body's first. */
struct map_frame {
    uint64_t location; /* of the call, in the parent */
    uint32_t parent, function;
};

struct map_mark {
    uint32_t frame, block, counter, unused;
};

struct map_site {
    uint64_t location, frame;
};

#endif
