/*
 * Describes the user's build. Each property comes from the setting if that gives it, else from the facts,
 * else from a default.
 */
#ifndef INLINER_BUILD_H
#define INLINER_BUILD_H

#include "callgraph/graph/graph.h"
#include "inliner/params.h"

enum build_source { BUILD_ASSUMED, BUILD_FROM_FACTS, BUILD_GIVEN };

struct build {
    enum opt_level level, link_level; /* If modules differ, these are the levels of the largest module. */
    enum lto lto;
    enum lto facts_lto; /* the kind that the facts were made for */
    uint32_t release;   /* of LLVM */
    bool rust;
    bool within_crates; /* ThinLTO joins only the modules of one crate. */
    bool pie;
    struct link_options link;
    enum build_source level_source, link_level_source, lto_source, pie_source, gc_source;
};

/* The program may be NULL. */
struct build build_resolve(const struct program *program, const double *values);

enum opt_level build_compile_level(const struct build *build, const struct module *module);
enum opt_level build_link_level(const struct build *build, const struct module *module);

/*
 * Returns FUNCTION_OPTSIZE and FUNCTION_MINSIZE as the -O level of the function's module sets them. An LTO
 * link does not change them.
 */
uint32_t build_size_flags(const struct build *build, const struct program *program, uint32_t function);

/* Whether the compile step's CGSCC inliner leaves hot calls to the link. */
static inline bool build_leaves_hot_calls(const struct build *build)
{
    return build->lto == LTO_THIN || (build->lto == LTO_FULL && build->release >= 21);
}

/* What LLVM does about a profile that is older than the source. */
struct salvage_options build_salvage(const struct build *build, const struct profile *profile,
                                     const double *values);

#endif
