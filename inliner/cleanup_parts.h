/* What the files of the clean-up share. */
#ifndef INLINER_CLEANUP_PARTS_H
#define INLINER_CLEANUP_PARTS_H

#include "inliner/cleanup.h"

struct late_call {
    const struct variant *variant;
    double weight;
    uint32_t callee; /* NONE for an indirect call */
    uint32_t site;
    bool counted; /* Whether LLVM has a weight for it. */
    bool dead_end, folded, rare;
    uint8_t doublings; /* of its cost */
};

/* Some code with all that is inlined into it: its cost to inline, its bytes, and the calls it still makes. */
struct piece {
    int64_t cost;
    struct code code;
    struct span calls; /* in the pool that its use names */
    bool branches;
    bool recursive; /* for a whole function: it calls itself */
};

enum progress { UNSEEN, FOUND, ENTERED, FINISHED };

/* What the clean-up reads of a function's facts at every call, packed close. */
struct traits {
    const struct variant *variants;
    float small_bytes, extra_bytes, ran; /* for size; what speed adds; the share that is sampled */
    uint32_t first_variant;              /* in `priced` */
    uint32_t profiled_copy;              /* the copy that has its contexts */
    uint16_t flags;
    uint8_t linkage;
    bool takes_addresses;
};

struct function_work {
    struct span first_calls; /* as the policy left them, in `first_calls` */
    uint32_t component;      /* one function of its cycle; NONE until that is reached */
    uint32_t instances;      /* its last one; `earlier` leads through the rest */
    uint32_t callers;        /* the first call to it in `first_calls`; `same_callee` leads on */
    uint32_t uses;
    double entries, entries_left;
    enum progress progress;
};

/* What became of an open site of the plan. */
struct site_work {
    struct piece piece; /* its calls are in `calls` */
    double share;       /* of the callee's entries, if it was inlined */
    bool inlined;
    bool fixed; /* The piece holds whatever the arguments: more was done than inlining the callee. */
};

struct priced {
    struct piece piece; /* its calls are in `priced_calls` */
    uint32_t run;
    bool finished; /* Whether the function was, when this was worked out. */
};

struct cleanup_work {
    struct cleanup *cleanup;
    struct plan *plan;
    unsigned options;
    uint32_t run;

    struct traits *traits;
    struct function_work *functions;
    struct priced *priced; /* for each variant of the program */
    GArray *sites;         /* of struct site_work, beside the plan's */
    GArray *instances;     /* of struct piece, beside the plan's; their calls are in `calls` */
    GArray *earlier, *same_callee;
    GArray *first_calls, *calls, *priced_calls; /* of struct late_call */
    GArray *pending, *open, *margins, *gathered;
    uint32_t margins_of; /* the function that `margins` is for */
};

static inline struct site_work *site_work(const struct cleanup_work *work, uint32_t site)
{
    return &ELEMENTS(work->sites, struct site_work)[site];
}

static inline struct piece *instance_piece(const struct cleanup_work *work, uint32_t instance)
{
    return &ELEMENTS(work->instances, struct piece)[instance];
}

/* cleanup_traits.c: one for each function, and one more whose first variant is the count of them all. */
struct traits *traits_new(const struct graph *graph);

/* cleanup_calls.c: finds the functions that are live in their modules, and the calls that they make. */
void find_calls(struct cleanup_work *work);
struct late_call late_call_at(const struct cleanup_work *work, uint32_t site);

/* cleanup_link.c: finds what is left in the binary, and adds up its code and calls. */
void link_program(struct cleanup_work *work);

/* cleanup_pieces.c */
struct piece piece_of_instance(const struct cleanup_work *work, uint32_t instance,
                               const struct variant *variant);
/* What inlining this call would bring in. */
const struct piece *piece_of_callee(struct cleanup_work *work, const struct late_call *call);
/* Adds a callee's piece, but for its calls, to the code at `call` in `caller`. */
void piece_add_copy(const struct cleanup_work *work, struct piece *to, const struct piece *callee,
                    const struct late_call *call, uint32_t caller);
void piece_add(struct piece *to, const struct piece *part);

/* cleanup_rules.c */
/* `cost_so_far` is the caller's own cost to inline. */
struct late_decision judge_late_call(struct cleanup_work *work, uint32_t caller, const struct late_call *call,
                                     int64_t cost_so_far);
bool call_is_cold(const struct cleanup_work *work, uint32_t caller, const struct late_call *call);

#endif
