/* The table of parameters. Parsing, range checks, help, sweep axes and LLVM flags are all derived from it. */
#ifndef INLINER_PARAMS_H
#define INLINER_PARAMS_H

#include "callgraph/program/program.h"
#include "callgraph/support/base.h"

#include <math.h>

/* As an initial value: decided from the profile, as LLVM decides it. Typed and shown as "auto". */
#define PARAM_AUTO NAN

enum param_kind { PARAM_INTEGER, PARAM_REAL, PARAM_FLAG, PARAM_WORD, PARAM_TEXT };

/* The value of a PARAM_TEXT is a GQuark, or 0 for no text. So a setting stays a row of numbers. */
static inline const char *param_text(double value)
{
    return value > 0 ? g_quark_to_string((GQuark)value) : "";
}

static inline double param_from_text(const char *text)
{
    return text && *text ? g_quark_from_string(text) : 0;
}

/* The part of a run that reads a parameter. */
enum param_phase {
    /* The policy, which takes the sample loader's place; every policy-specific parameter has this phase. */
    PARAM_LOADER,
    PARAM_SUMMARY,  /* what is hot and what is cold, for both inliners */
    PARAM_CGSCC,    /* the CGSCC inliner */
    PARAM_CODEGEN,  /* the code generator */
    PARAM_BUILD,    /* It describes the user's build, so it also changes the baseline and LLVM's default. */
    PARAM_READING,  /* how the profile is read */
    PARAM_TRIMMING, /* what is cut from the profile */
};

/* The settings in which `tune` may move a parameter. */
enum tuned_for {
    TUNED_NEVER,
    TUNED_ALWAYS,
    TUNED_IF_INLINING, /* under every policy but `none` */
    TUNED_IN_FLAGS,    /* under LLVM's own inliners, which are exported as flags */
    TUNED_IN_PLANS,    /* under the policies that are exported as a profile */
    TUNED_IF_ACCURATE, /* with --allow-accurate */
};

/*
 * The range that `tune` searches. It spreads values evenly over log(value + offset). A sample count is given
 * as a multiple of the default hot count.
 */
struct tuning {
    enum tuned_for when;
    double low, high, offset;
    double usual;  /* what "auto" amounts to; other parameters start from their initial value */
    double weight; /* the distance between two settings at opposite ends of the range: see space_distance() */
};

#define TUNED(settings, from, to, ...)                                                                       \
    .tuning = {.when = TUNED_##settings, .low = (from), .high = (to), __VA_ARGS__}

struct param {
    const char *name;
    enum param_kind kind;
    double initial, min, max;
    const char *help;
    const char *llvm;         /* LLVM's option for it, without the dash; NULL if there is none */
    double llvm_scale;        /* the factor that converts our value to LLVM's; 0 means 1 */
    const char *const *words; /* for PARAM_WORD, ended by NULL; the value is the index */
    enum param_phase phase;
    bool percent;    /* Its value may be typed with "%". */
    bool superseded; /* An exported profile already makes the decisions that it affects. */
    bool per_step;   /* The user's build may give each file and each link its own value. */
    struct tuning tuning;
};

/* Whether changing the parameter means that the graph must be built again. */
static inline bool param_rebuilds_graph(const struct param *param)
{
    return param->phase == PARAM_BUILD || param->phase == PARAM_READING || param->phase == PARAM_TRIMMING;
}

/* Whether it is read only once the policy has finished. */
static inline bool param_follows_policy(const struct param *param)
{
    return param->phase == PARAM_CGSCC || param->phase == PARAM_CODEGEN;
}

/* The parameters that every policy has. */
enum common_param {
    P_HOT_PERCENTILE,
    P_COLD_PERCENTILE,
    P_HOT_COUNT,
    P_COLD_COUNT,
    P_CONTEXTLESS,
    P_SUMMARY,
    P_GROWTH_LIMIT,
    P_LIMIT_MIN,
    P_LIMIT_MAX,
    P_MAX_BLOAT,
    P_HOT_THRESHOLD,
    P_COLD_THRESHOLD,
    P_PRIORITIZED,
    P_INLINE_SIZE,
    P_RECURSIVE_INLINE,
    P_USE_PREINLINER,
    P_DISABLE_INLINING,
    P_MERGE_INLINEE,
    P_TOP_DOWN,
    P_SALVAGE_STALE,
    P_ICP_MAX,
    P_ICP_RELATIVE_HOTNESS,
    P_ICP_RELATIVE_SKIP,
    P_SAMPLE_ACCURATE,
    P_ACCURATE_FOR_SYMBOLS,
    P_CGSCC,
    P_INLINE_THRESHOLD,
    P_HINT_THRESHOLD,
    P_HOT_CALLSITE_THRESHOLD,
    P_COLD_CALLSITE_THRESHOLD,
    P_COLD_CALLEE_THRESHOLD,
    P_PGSO,
    P_GC_SECTIONS,
    P_FS_PROFILE,
    P_MAX_CONTEXT_DEPTH,
    P_MERGE_COLD_CONTEXTS,
    P_TRIM_COLD,
    P_COLD_CONTEXT_DEPTH,
    P_COLD_CONTEXT_PERCENTILE,
    P_COLD_CONTEXT_COUNT,
    P_OPT_LEVEL,
    P_LTO,
    P_PIE,
    P_EXPORT_DYNAMIC,
    P_LOCALLY_HOT_THRESHOLD,
    P_IMPORT_LIMIT,
    P_IMPORT_HOT_MULTIPLIER,
    P_LLVM_VERSION,
    P_SALVAGE_UNUSED,
    P_CRATE_LTO,
    P_MAX_FRAME,
    P_VETOES,
    P_LINK_OPT_LEVEL,
    P_OPTIMIZE_FOR,
    COMMON_PARAM_COUNT
};

/* Returns a common parameter's bit in a mask, or 0 for a policy-specific parameter. */
static inline uint64_t param_bit(uint32_t index)
{
    G_STATIC_ASSERT(COMMON_PARAM_COUNT <= 64);
    return index < COMMON_PARAM_COUNT ? (uint64_t)1 << index : 0;
}

/*
 * A plugin may give one of its own parameters the name of a common parameter from this one on, and its own
 * then wins. This keeps existing plugins working when common parameters are added.
 */
enum { FIRST_SHADOWABLE_PARAM = P_OPT_LEVEL };

enum lto { LTO_NONE, LTO_THIN, LTO_FULL };

extern const char *const optimize_for_words[];

enum { SUMMARY_STORED, SUMMARY_RECOMPUTE };

extern const struct param common_params[COMMON_PARAM_COUNT];

/* As ==, but `auto` equals `auto`. */
static inline bool param_values_equal(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b;
}

static inline bool param_is_initial(const struct param *param, double value)
{
    return param_values_equal(value, param->initial);
}

/* The common parameters that do not have their initial values, as a mask of param_bit(). */
uint64_t params_changed(const double *values);

#endif
