/* The inlinings of both inliners, as a compiler reports them. */
#ifndef CALLGRAPH_PROGRAM_REMARKS_H
#define CALLGRAPH_PROGRAM_REMARKS_H

#include "callgraph/support/error.h"

struct remark {
    const char *callee, *caller; /* without the ".llvm.HASH" that ThinLTO gives a static */
    const char *chain;           /* "parse:7:12.1 @ main:3:5" */
    bool by_loader;              /* or else by the CGSCC inliner */
    bool at_link;                /* as far as can be told */
    bool priced;                 /* False if it was inlined whatever it cost. */
    int64_t cost, threshold;
};
DEFINE_ARRAY(RemarkArray, struct remark);

struct remarks {
    RemarkArray *all; /* in order */
    GStringChunk *strings;
};

struct remarks remarks_new(void);
void remarks_clear(struct remarks *remarks);
typedef struct remarks Remarks;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remarks, remarks_clear)

/*
 * Adds the inlinings in a build's messages or in a YAML optimisation record, and skips everything else. A
 * message is taken for the link's if it lacks the compiler's "remark:". A record is if its file has a name
 * such as the linker gives.
 */
bool remarks_parse(struct remarks *remarks, const char *path, const char *text, size_t size,
                   struct error *err);

bool remarks_load(struct remarks *remarks, const char *path, struct error *err);

/* Says which step the remarks from `first` on are from, whatever they look like. */
void remarks_set_step(struct remarks *remarks, guint first, bool at_link);

/*
 * A call that the CGSCC inliner left. The names point into the remark, and run on past their closing quote.
 */
struct refusal {
    const char *callee, *caller;
    const char *cause; /* if it is never inlined; otherwise NULL, and it has a price */
    int32_t cost, threshold;
};

/* False for any other remark. */
bool refusal_parse(const char *text, struct refusal *refusal);

#endif
