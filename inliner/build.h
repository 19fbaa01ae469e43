/* The user's build: what a setting says of it, or else what the facts do, or else what is usual. */
#ifndef INLINER_BUILD_H
#define INLINER_BUILD_H

#include "callgraph/graph/graph.h"
#include "inliner/params.h"

enum build_source { BUILD_ASSUMED, BUILD_FROM_FACTS, BUILD_GIVEN };

struct build {
    enum opt_level level;
    enum lto lto;
    uint32_t release; /* of LLVM */
    bool rust;
    bool within_crates; /* ThinLTO joins only the modules of one crate. */
    bool pie;
    struct link_options link;
    enum build_source level_source, lto_source, pie_source, gc_source;
};

/* The program may be NULL. */
struct build build_resolve(const struct program *program, const double *values);

/* Whether the compile step's CGSCC inliner leaves hot calls to the link. */
static inline bool build_leaves_hot_calls(const struct build *build)
{
    return build->lto == LTO_THIN || (build->lto == LTO_FULL && build->release >= 21);
}

/* What LLVM does about a profile that is older than the source. */
struct salvage_options build_salvage(const struct build *build, const struct profile *profile,
                                     const double *values);

#endif
