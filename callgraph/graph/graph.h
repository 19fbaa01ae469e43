/* A profile joined with a program. It is read-only once built, so threads share it. */
#ifndef CALLGRAPH_GRAPH_H
#define CALLGRAPH_GRAPH_H

#include "callgraph/profile/profile.h"
#include "callgraph/program/program.h"

/* The calls that one context makes from one place to one callee. */
struct flow {
    uint64_t location;
    uint32_t name;  /* NONE where the profile shows only that the call's block ran */
    uint32_t child; /* the context that they enter; NONE if the profile does not tell them apart */
    uint32_t home,
        home_call; /* the context's out-of-line function and the call in it, or NONE: saves a search */
    double weight; /* how many, in samples */
};

/* What a function has at a location: a call, or code that is already inlined. */
struct anchor {
    uint64_t location;
    uint32_t scope, name;
    uint32_t index; /* of the call, or of the inner scope */
    enum { ANCHOR_DIRECT, ANCHOR_SCOPE, ANCHOR_INDIRECT } kind;
};

struct graph_function {
    uint32_t own_name;    /* The profile's name for its own samples, or NONE. */
    uint32_t callee_name; /* The name under which its callers' contexts know it, or NONE. */
    uint32_t definition;  /* The copy that the linker keeps; NONE if it is outside the program. */
    struct span anchors;
    uint32_t first_scope; /* in scope_names */
    uint32_t refs;        /* how many functions and variables of its module take its address */
    float ran;            /* the share of its instructions that are in sampled blocks */
    bool root;            /* It stays in the binary even if nothing refers to it. */
    bool live;            /* It is in the binary before any inlining. */
    bool pinned;          /* It stays even when every call to it is inlined. */
    bool stale;           /* Its checksum is not the profile's. */
};

/* Each module's symbols, by the profile's names. */
struct graph_symbol {
    uint32_t module, name, function;
};

struct graph {
    const struct profile *profile;
    const struct program *program;
    struct summary summaries[2]; /* computed from the records: as they are, and with contexts merged */

    struct graph_function *functions;
    uint32_t *home; /* For each name, the function that runs it out of line, or NONE. */
    struct anchor *anchors;
    uint32_t *scope_names;
    struct graph_symbol *symbols;
    uint32_t symbol_count;
    GArray **orders; /* For each module, its functions in the order that the sample loader takes them. */

    struct flow *flows;
    uint32_t flow_count;
    struct span *context_flows;
    double *hottest_below; /* For each context, its heaviest flow or that of any context under it. */
    double *reentries; /* For each context, the calls from deeper in a recursion that are folded into it. */

    double work;                       /* IR instructions executed, in samples, but for calls and jumps */
    uint64_t samples, matched_samples; /* in records; matched if the function is defined and not stale */
};

/*
 * Both must outlive the graph. With `gc_sections`, a program that has `main` loses the external
 * functions that nothing uses, as under the linker's --gc-sections.
 */
struct graph *graph_build(const struct profile *profile, const struct program *program, bool gc_sections);
void graph_free(struct graph *graph);

/* Where the profile has a call. */
static inline uint64_t graph_location(const struct graph *graph, const struct place *place)
{
    return graph->profile->probe_based
               ? location_make(place->probe, 0)
               : location_make((uint32_t)place->offset & 0xffff, place->discriminator);
}

/* Whether the counts at a call's location are its own. */
static inline bool graph_counts_call(const struct graph *graph, const struct call *call)
{
    return call->placed && !(graph->profile->probe_based && (call->place.stray || !call->place.probe));
}

/* What a flow goes through, in a function or in one of its scopes. NULL if nothing fits. */
const struct anchor *graph_anchor(const struct graph *graph, uint32_t function, uint32_t scope,
                                  const struct flow *flow);

/* The function that a module knows by a profile's name, or NONE. */
uint32_t graph_symbol(const struct graph *graph, uint32_t module, uint32_t name);

/* How often a block of a function ran in one of that function's contexts. */
uint64_t graph_block_count(const struct graph *graph, uint32_t context, const struct function *function,
                           uint32_t block);

/* The steps of graph_build(), in order. */
void graph_match(struct graph *graph);
void graph_link(struct graph *graph, bool gc_sections);
void graph_order(struct graph *graph);
void graph_trace_flows(struct graph *graph);
void graph_weigh_blocks(struct graph *graph);

#endif
