/*
 * Reuses what an earlier import has measured. A body is simplified and compiled without sight of any other
 * module, so its figures hold for as long as its own module is unchanged. Its callers may still need new
 * variants of it.
 */
#ifndef IMPORTER_EARLIER_H
#define IMPORTER_EARLIER_H

#include "importer/unit.h"

struct earlier {
    struct program *program; /* NULL if there was none */
    bool *unchanged;         /* for each module of the unit */
    /* For each function of an unchanged module: its entry in `program`, or NULL. */
    const struct function **previous;
};

/* The hash by which a module is known to be unchanged. Its debug information must have been stripped. */
uint64_t earlier_digest(LLVMModuleRef ir);

/* Finds the unchanged modules, and copies the bytes of their functions. */
struct earlier earlier_take_bytes(struct unit *unit);
void earlier_clear(struct earlier *earlier);

typedef struct earlier Earlier;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Earlier, earlier_clear)

DEFINE_ARRAY(HolderArray, struct holder);

/* Pairs each new variant with the earlier import's variant for the same shape of call: see matches.c. */
struct matches {
    const struct program *program;
    const struct earlier *earlier;
    uint32_t **variants; /* by function and variant: the previous entry's variant, or NONE */
    bool **taken;        /* by function and variant of its previous entry: whether that has a match */
    bool *whole;         /* for each function: all its variants have a match */
    HolderArray *pending;
};

struct matches *matches_new(const struct unit *unit, const struct earlier *earlier);
void matches_free(struct matches *matches);

/*
 * Copies the earlier figures of each function whose variants all have a match, and whose body the unit has
 * dropped.
 */
void matches_take_prices(const struct matches *matches, struct unit *unit);

typedef struct matches Matches;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matches, matches_free)

#endif
