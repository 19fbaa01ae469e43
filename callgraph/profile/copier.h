/* Copies contexts from a profile into a builder: what every rewrite of a profile is made of. */
#ifndef CALLGRAPH_PROFILE_COPIER_H
#define CALLGRAPH_PROFILE_COPIER_H

#include "callgraph/profile/builder.h"

struct copier {
    struct profile_builder *builder;
    const struct profile *from;
    uint32_t *names;           /* the builder's index for each of the source's, or NONE until it is used */
    uint64_t weight;           /* multiplies each count */
    double scale;              /* So does this, and the result is rounded up. */
    uint64_t location_mask;    /* the bits of a location that are kept */
    uint32_t checksum_clashes; /* how often copier_add_header() has failed */
};

/* Starts a profile of the source's kind, with its symbol list. */
struct copier copier_start(const struct profile *from);
/* Goes on with another source. */
void copier_switch(struct copier *copier, const struct profile *from);
struct profile *copier_finish(struct copier *copier);

uint32_t copier_name(struct copier *copier, uint32_t name);
/* Finds or adds the copy of a source context under `parent`, which is one of the builder's contexts. */
uint32_t copier_child(struct copier *copier, uint32_t parent, const struct context *source);
/* Finds or adds the top-level context with a source context's name. */
uint32_t copier_outermost(struct copier *copier, const struct context *source);

/* Adds total and head; the first source also gives checksum and attributes. False if checksums differ. */
bool copier_add_header(struct copier *copier, uint32_t to, const struct context *source);
void copier_add_records(struct copier *copier, uint32_t to, const struct context *source);

/* Copies the sampled contexts for which `kept` is true, or all given NULL, each to its own place. */
void copier_add_in_place(struct copier *copier, const bool *kept);

#endif
