/* The calls by which a function and an older profile of it are laid side by side: LLVM's anchors. */
#ifndef CALLGRAPH_GRAPH_LANDMARKS_H
#define CALLGRAPH_GRAPH_LANDMARKS_H

#include "callgraph/graph/graph.h"

/* In place of a name: a call through a pointer, or a place where the profile has several callees. */
#define ANY_CALLEE (NONE - 1)

struct landmark {
    uint64_t location;
    uint32_t name;   /* NONE for a callee that the profile lacks */
    uint32_t callee; /* in the program; NONE if unknown */
    uint64_t count;  /* in the profile */
};
DEFINE_ARRAY(LandmarkArray, struct landmark);

/* Each list is of struct landmark, by location, with one for each. */
struct landmarks {
    LandmarkArray *calls;
    LandmarkArray *all; /* with the probes of blocks in a function, or the records in a profile */
};

struct landmarks landmarks_of_function(const struct graph *graph, uint32_t function);

/* Of all the contexts of a name that the compiler loads for a module. Both lists are NULL if there is none.
 */
struct landmarks landmarks_of_profile(const struct graph *graph, uint32_t name, uint32_t module);

void landmarks_clear(struct landmarks *landmarks);
typedef struct landmarks Landmarks;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Landmarks, landmarks_clear)

/* Its index in a list, or NONE. */
uint32_t landmarks_find(const LandmarkArray *list, uint64_t location);

#endif
