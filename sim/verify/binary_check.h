/* Compares the functions that a run leaves with those in a real binary. */
#ifndef SIM_VERIFY_BINARY_CHECK_H
#define SIM_VERIFY_BINARY_CHECK_H

#include "sim/testbed.h"

/* How far two sets of functions agree. */
struct overlap {
    uint32_t real, simulated, common;
};

static inline double overlap_score(struct overlap overlap)
{
    return overlap.real + overlap.simulated ? 2.0 * overlap.common / (overlap.real + overlap.simulated) : 1;
}

struct function_bytes {
    const char *name;
    double real, estimated; /* 0 where a side lacks it */
};
DEFINE_ARRAY(FunctionBytesArray, struct function_bytes);

struct binary_check {
    struct overlap left;
    double text_bytes, estimated_bytes;
    double function_error; /* the sum of the functions' differences, over `text_bytes` */
    double foreign_bytes; /* of functions that the facts do not have, such as the C library's start-up code */
    FunctionBytesArray *functions; /* largest difference first */
};

/*
 * Gives each alias its body's entry in a table by name, because LTO can leave a body under its alias's name
 * only.
 */
void index_aliases(GHashTable *index, const struct graph *graph);

/*
 * Looks a symbol up in a table from names to indices plus one, and returns the index or NONE. It ignores the
 * suffixes that LLVM adds to a function or its parts, such as ".llvm.HASH", ".cold" and ".resume".
 */
uint32_t find_symbol(GHashTable *index, const char *symbol);

/* False if the file is no binary with symbols. The names point into the runner's program. */
bool binary_check_run(struct binary_check *check, const struct runner *runner, const char *path,
                      struct error *err);

/*
 * Compares the bodies that each module had at a real LTO link, imports included, with the simulated link's.
 * The facts must have that link's dumps, and the run must have been made with DETAIL_ALL.
 */
struct overlap link_dumps_check(const struct runner *runner);

#endif
