/*
 * What an earlier import has measured. A body is simplified and compiled with nothing of another module in
 * sight, so its figures hold for as long as its own module is unchanged. Its callers may still bring it new
 * variants.
 */
#ifndef IMPORTER_EARLIER_H
#define IMPORTER_EARLIER_H

#include "importer/unit.h"

struct earlier {
    struct program *program;       /* NULL if there was none */
    bool *unchanged;               /* for each module of the unit */
    const struct function **twins; /* for each body of those: its entry in `program`, or NULL */
};

/* Of a module as it is read, once its debug information is gone. */
uint64_t earlier_digest(LLVMModuleRef ir);

/* Finds the unchanged modules, and copies the bytes of their functions. */
struct earlier earlier_take_bytes(struct unit *unit);
void earlier_clear(struct earlier *earlier);

typedef struct earlier Earlier;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Earlier, earlier_clear)

DEFINE_ARRAY(HolderArray, struct holder);

/* matches.c: the earlier variant that each of the unit's stands for. */
struct matches {
    const struct program *program;
    const struct earlier *earlier;
    uint32_t **variants; /* for each function with a twin, and each of its variants: the twin's, or NONE */
    bool **taken;        /* likewise, for each variant of the twin */
    bool *whole;         /* for each function: all its variants have a match */
    HolderArray *pending;
};

struct matches *matches_new(const struct unit *unit, const struct earlier *earlier);
void matches_free(struct matches *matches);

/* Copies the figures of each function that is matched whole, and whose body the unit has dropped. */
void matches_take_prices(const struct matches *matches, struct unit *unit);

typedef struct matches Matches;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matches, matches_free)

#endif
