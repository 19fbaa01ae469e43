/* How well a profile fits a program, and why not. */
#ifndef CALLGRAPH_GRAPH_MATCH_H
#define CALLGRAPH_GRAPH_MATCH_H

#include "callgraph/graph/graph.h"

/* Gives hashed names their text back. */
void restore_names_from_program(struct profile *profile, const struct program *program);

/* For each of the profile's names, whether the program has code that its samples apply to. To be freed. */
bool *graph_matched_names(const struct graph *graph);

/* Appends the profile's names whose code is in a module. A name may come several times. */
void graph_add_module_names(const struct graph *graph, const struct module *module, Uint32Array *names);

enum mismatch_kind {
    MISMATCH_MISSING,     /* The program knows no such function. */
    MISMATCH_DECLARED,    /* It is called, but defined elsewhere. */
    MISMATCH_CHECKSUM,    /* Its control flow has changed. */
    MISMATCH_UNIQUE_HASH, /* A function has the same name but for ".__uniq.". */
    MISMATCH_SUFFIX,      /* A function has this very name, but is looked up without its suffix. */
    MISMATCH_NO_PROBES,   /* The profile has pseudo probes, and its module has none. */
    MISMATCH_KINDS
};

struct mismatch {
    enum mismatch_kind kind;
    uint32_t name, function; /* The function is NONE if it is missing. */
    uint64_t samples;
};
DEFINE_ARRAY(MismatchArray, struct mismatch);

/* The names that have samples and are not matched, with the most samples first. */
MismatchArray *graph_mismatches(const struct graph *graph);

/*
 * `function` and `other` are both looked up under `name`, once suffixes are cut. `other` is NONE if the clash
 * is only with a name in the profile.
 */
struct joined_name {
    uint32_t function, other, name;
};
DEFINE_ARRAY(JoinedNameArray, struct joined_name);

/* Lists each case in which cutting a suffix makes two names into one. */
JoinedNameArray *graph_joined_names(const struct graph *graph);

#endif
