/* A profile joined with a program. It is read-only once built, so threads share it. */
#ifndef CALLGRAPH_GRAPH_GRAPH_H
#define CALLGRAPH_GRAPH_GRAPH_H

#include "callgraph/profile/profile.h"
#include "callgraph/program/program.h"

/* A flow is the calls that one context makes from one place to one callee. */
struct flow {
    uint64_t location;
    uint32_t name;  /* NONE where the profile shows only that the call's block ran */
    uint32_t child; /* the context that they enter; NONE if the profile does not tell them apart */
    /*
     * The context's out-of-line function and the index of the call in it, or NONE. They are kept here to save
     * a search.
     */
    uint32_t home, home_call;
    double weight;     /* how many, in samples, by the best evidence */
    uint64_t recorded; /* how many the call's record lists for this target, which is all that LLVM reads */
};
DEFINE_ARRAY(FlowArray, struct flow);

/* What a function has at a location: a call, or code that is already inlined. */
struct anchor {
    uint64_t location;
    uint32_t scope, name;
    uint32_t index; /* of the call, or of the inner scope */
    enum { ANCHOR_DIRECT, ANCHOR_SCOPE, ANCHOR_INDIRECT } kind;
};
DEFINE_ARRAY(AnchorArray, struct anchor);

struct graph_function {
    uint64_t name_hash;       /* XXH3 of its body's name, from which the keys of calls are made */
    uint32_t own_name;        /* The profile's name for its own samples, or NONE. */
    uint32_t callee_name;     /* The name under which its callers' contexts know it, or NONE. */
    uint32_t frame_name;      /* The name under which LLVM seeks the contexts of its inlined code, or NONE. */
    uint32_t definition;      /* The copy that the linker keeps; NONE if it is outside the program. */
    uint32_t body;            /* The entry whose facts are used when it is inlined across modules. */
    uint32_t rank;            /* its place in the sample loader's order for the whole program */
    uint32_t namesake;        /* The first entry that defines a function of its name, or else itself. */
    uint32_t namesakes_flags; /* On that first entry, the union of function_own_size_flags() over the name. */
    struct span anchors;
    uint32_t first_scope; /* in scope_names */
    uint32_t refs;        /* how many functions and variables of its module take its address */
    float ran;            /* the share of its instructions that are in sampled blocks */
    float hottest_block;  /* its count, over all contexts */
    bool exported;        /* Code outside the link may use it. */
    bool aliased;         /* It is another name for its body. */
    bool in_other_binary; /* It is a declaration, and its body is in another link. */
    bool root;            /* It stays in the binary even if nothing refers to it. */
    bool live;            /* It is in the binary before any inlining. */
    bool pinned;          /* It stays even when every call to it is inlined. */
    bool stale;           /* Its checksum is not the profile's. */
    bool renamed;         /* It was renamed, and has taken the profile of its old name. */
};

/* One slot of a context's counts, from which those of its calls are worked out: see call_counts.c. */
struct call_count {
    uint32_t slot, count;
};
DEFINE_ARRAY(CallCountArray, struct call_count);

struct context_counts {
    struct span calls; /* in call_counts; a count of 0 is left out */
    uint64_t entry_block;
    uint64_t samples;            /* in its own records */
    float work[MEASURED_LEVELS]; /* the instructions that it executes at each level, in samples: see work.c */
};

/* What the program executes if each function is compiled for speed by itself, in samples: see work.c. */
struct work {
    double instructions;
    double calls;             /* that `instructions` includes the cost of */
    double calls_with_locals; /* to callees that have locals */
    double library_calls;     /* to functions that the facts have no body for */
};

/* How the program is linked. */
struct link_options {
    bool gc_sections;    /* The linker drops the external functions that nothing uses. */
    bool export_dynamic; /* A program with `main` offers its symbols to the libraries that it loads. */
    bool gc_by_module; /* A module's `function_sections`, if it is known, takes the place of `gc_sections`. */
};

static inline bool link_drops_unused(struct link_options link, const struct module *module)
{
    return link.gc_by_module && module->function_sections != UNKNOWN ? module->function_sections == KNOWN_YES
                                                                     : link.gc_sections;
}

/* What is done about a profile that is older than the source. */
struct salvage_options {
    bool moved;        /* Calls are matched anew, by the order of their callees. */
    bool renamed;      /* A function without a profile may take one that has no function. */
    bool by_base_name; /* For that, it is enough that only the scope or the parameters differ. */
};

/*
 * Counts the profile's calls that no longer fit their place, in the functions that stale profile matching
 * handled.
 */
struct salvage_tally {
    uint64_t lost, recovered;
};

struct salvage {
    struct salvage_options options;
    struct salvage_tally sites, calls; /* how many places, and the counts of their calls */
    uint32_t renamed_functions;
    uint32_t abandoned; /* functions that had changed too much to be compared */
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
    /* For each function, the `definition` of its body. Every run looks up most of these, so they lie close.
     */
    uint32_t *linker_symbols;
    uint32_t *home; /* For each name, the function that runs it out of line, or NONE. */
    struct anchor *anchors;
    uint32_t *scope_names;
    struct graph_symbol *symbols;
    uint32_t symbol_count;
    struct salvage salvage;
    /*
     * Maps the address of a struct place, or of a block's location, to the location that a stale profile has
     * for it. NULL if nothing has moved.
     */
    GHashTable *moved;
    Uint32Array **orders; /* For each module, its functions in the order that the sample loader takes them. */

    Uint32Array *program_order; /* the whole program's functions top-down, with one copy of each */
    Uint32Array *outermost;     /* the contexts at the top of the profile, top-down */
    Uint32Array *name_order;    /* the profile's names, top-down */
    bool link_only;             /* The facts are of an LTO link alone. */

    struct context_counts *context_counts; /* for each context */
    struct call_count *call_counts;
    GPtrArray *inferred; /* for each name, what graph_infer_blocks() gives */
    struct flow *flows;
    uint32_t flow_count;
    struct span *context_flows;
    double *hottest_below; /* For each context, its heaviest flow or that of any context under it. */
    /* For each context, the calls from deeper in a recursion that are compressed into it. */
    double *reentries;
    struct pools *pools; /* may be NULL */

    struct work work;
    uint64_t samples, matched_samples; /* in records; matched if the function is defined and not stale */
};

/* The profile and the program must outlive the graph. */
struct graph *graph_build(const struct profile *profile, const struct program *program,
                          struct link_options options, struct salvage_options salvage);
void graph_free(struct graph *graph);

/*
 * Whether a module is simulated. If the facts have the compile step's modules, those of an LTO link are only
 * there to check the results against.
 */
static inline bool graph_simulates(const struct graph *graph, uint32_t module)
{
    return graph->link_only || graph->program->modules[module].phase != PHASE_LINK;
}

/* The entry that stands for a function and for every module's copy of it; NONE for NONE. */
static inline uint32_t graph_kept_copy(const struct graph *graph, uint32_t function)
{
    uint32_t body = function == NONE ? NONE : graph->functions[function].body;
    return body == NONE || graph->functions[body].definition == NONE ? body
                                                                     : graph->functions[body].definition;
}

static inline bool graph_same_symbol(const struct graph *graph, uint32_t a, uint32_t b)
{
    return a == b || graph_kept_copy(graph, a) == graph_kept_copy(graph, b);
}

/* Whether an entry is the first simulated definition of its name, and so stands for all of them. */
static inline bool graph_is_first_of_name(const struct graph *graph, uint32_t function)
{
    const struct function *facts = &graph->program->functions[function];
    return graph->functions[function].namesake == function && function_defined(facts) &&
           graph_simulates(graph, facts->module);
}

/* The location that a call has in a profile that is not stale. */
static inline uint64_t graph_source_location(const struct graph *graph, const struct place *place)
{
    return graph->profile->probe_based
               ? location_make(place->probe, 0)
               : location_make((uint32_t)place->offset & 0xffff, place->discriminator);
}

static inline uint64_t graph_follow_move(const struct graph *graph, const void *address, uint64_t location)
{
    const uint64_t *moved = graph->moved ? g_hash_table_lookup(graph->moved, address) : NULL;
    return moved ? *moved : location;
}

/*
 * The location that a call has in the profile. `place` must point into the program, since moves are looked up
 * by its address.
 */
static inline uint64_t graph_location(const struct graph *graph, const struct place *place)
{
    return graph_follow_move(graph, place, graph_source_location(graph, place));
}

/* Where LLVM seeks the callee's context. Its context tracker knows nothing of salvaging. */
static inline uint64_t graph_context_location(const struct graph *graph, const struct place *place)
{
    return graph->profile->context_sensitive ? graph_source_location(graph, place)
                                             : graph_location(graph, place);
}

/* Whether the counts at a call's location are its own. */
static inline bool graph_counts_call(const struct graph *graph, const struct call *call)
{
    return call->placed && !(graph->profile->probe_based && (call->place.stray || !call->place.probe));
}

/*
 * The call or inlined scope that a flow belongs to, in a function or in one of its scopes. NULL if none fits.
 */
const struct anchor *graph_anchor(const struct graph *graph, uint32_t function, uint32_t scope,
                                  const struct flow *flow);

/* The function that a module knows by a profile's name, or NONE. */
uint32_t graph_symbol(const struct graph *graph, uint32_t module, uint32_t name);

/* How often a block of a function ran in one of that function's contexts. */
uint64_t graph_block_count(const struct graph *graph, uint32_t context, const struct function *function,
                           uint32_t block);

/* Whether a call has a count only by inference, as no context has a record of its block. */
bool graph_infers_call(const struct graph *graph, uint32_t function, uint32_t call);

/* How many slots a function's counts have: see call_counts.c. */
uint32_t graph_slot_count(const struct function *function);
/*
 * Takes the slots of some contexts of a function, added up, and gives the count of each call. The result lies
 * within `slots`, which it overwrites.
 */
const uint64_t *graph_counts_from_slots(const struct function *function, uint64_t *slots);

/*
 * The steps of graph_build(), in order. graph_match() can also be used alone, and graph_unmatch() frees what
 * it made.
 */
void graph_match(struct graph *graph, struct salvage_options salvage);
void graph_unmatch(struct graph *graph);
void graph_link(struct graph *graph, struct link_options options);
void graph_order(struct graph *graph);
void graph_trace_flows(struct graph *graph);
void graph_count_calls(struct graph *graph);
void graph_weigh_blocks(struct graph *graph);
/* See pools.h. A name with fewer contexts gets a pool only if a caller has one. NULL if none does. */
struct pools *pools_new(struct graph *graph, uint32_t least_contexts);
void pools_free(struct pools *pools);

#endif
