/* The sample loader's inlinings, as a compiler reports them. */
#ifndef CALLGRAPH_REMARKS_H
#define CALLGRAPH_REMARKS_H

#include "callgraph/support/error.h"

struct remark {
    const char *callee, *caller;
    const char *chain; /* "parse:7:12.1 @ main:3:5" */
    bool priced;       /* False if it was inlined whatever it cost. */
    int64_t cost, threshold;
};

struct remarks {
    GArray *all; /* of struct remark, in order */
    GStringChunk *strings;
};

struct remarks remarks_new(void);
void remarks_clear(struct remarks *remarks);
typedef struct remarks Remarks;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remarks, remarks_clear)

/* Adds those in a build's messages or in a YAML optimisation record, and passes over everything else. */
bool remarks_parse(struct remarks *remarks, const char *path, const char *text, size_t size,
                   struct error *err);

#endif
