#include "inliner/params.h"

#include "callgraph/profile/rewrite.h"

#define COUNT_MAX 0x1p63
#define FLAG(key, value, option, text) {key, PARAM_FLAG, value, 0, 1, text, .llvm = (option)}
#define SIZE(key, value, option, text) {key, PARAM_INTEGER, value, 0, UINT32_MAX, text, .llvm = (option)}
#define COST(key, value, option, text)                                                                       \
    {key, PARAM_INTEGER, value, INT32_MIN, INT32_MAX, text, .llvm = (option)}

static const char *const summary_words[] = {
    [SUMMARY_STORED] = "stored", [SUMMARY_RECOMPUTE] = "recompute", NULL};

const struct param common_params[COMMON_PARAM_COUNT] = {
    [P_HOT_PERCENTILE] = {"hot-percentile", PARAM_REAL, 99, 0, 99.9999,
                          "share of all samples that is hot, in percent", "profile-summary-cutoff-hot",
                          .llvm_scale = 10000},
    [P_COLD_PERCENTILE] = {"cold-percentile", PARAM_REAL, 99.9999, 0, 99.9999,
                           "share of all samples that is not cold, in percent", "profile-summary-cutoff-cold",
                           .llvm_scale = 10000},
    [P_HOT_COUNT] = {"hot-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                     "least hot count; replaces hot-percentile", .llvm = "profile-summary-hot-count"},
    [P_COLD_COUNT] = {"cold-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                      "greatest cold count; replaces cold-percentile", .llvm = "profile-summary-cold-count"},
    [P_CONTEXTLESS] = FLAG("contextless", PARAM_AUTO, "profile-summary-contextless",
                           "merge each function's contexts before computing the summary"),
    [P_SUMMARY] = {"summary", PARAM_WORD, SUMMARY_STORED, 0, 1,
                   "trust a binary profile's stored summary, as LLVM does, or recompute it",
                   .words = summary_words},

    [P_GROWTH_LIMIT] = SIZE("growth-limit", 12, "sample-profile-inline-growth-limit",
                            "a function may grow to this many times its size"),
    [P_LIMIT_MIN] = SIZE("limit-min", PARAM_AUTO, "sample-profile-inline-limit-min",
                         "any function may grow to this many instructions (100)"),
    [P_LIMIT_MAX] = SIZE("limit-max", PARAM_AUTO, "sample-profile-inline-limit-max",
                         "no function may grow past this many instructions (10000)"),
    [P_MAX_BLOAT] = {"max-bloat", PARAM_REAL, PARAM_AUTO, -100, 1e9,
                     .help = "the policy may grow the program's IR by this much, in percent"},
    [P_HOT_THRESHOLD] = COST("hot-threshold", 3000, "sample-profile-hot-inline-threshold",
                             "the loader inlines a hot call that costs less"),
    [P_COLD_THRESHOLD] = COST("cold-threshold", 45, "sample-profile-cold-inline-threshold",
                              "with inline-size, the loader inlines any call that costs less"),
    [P_PRIORITIZED] = FLAG("prioritized", PARAM_AUTO, "sample-profile-prioritized-inline",
                           "whether the policy llvm is priority or replay"),
    [P_INLINE_SIZE] =
        FLAG("inline-size", PARAM_AUTO, "sample-profile-inline-size", "inline cheap calls that are not hot"),
    [P_RECURSIVE_INLINE] = FLAG("recursive-inline", PARAM_AUTO, "sample-profile-recursive-inline",
                                "inline callees that call themselves"),
    [P_USE_PREINLINER] =
        FLAG("use-preinliner", PARAM_AUTO, "sample-profile-use-preinliner", "obey the pre-inliner's marks"),
    [P_DISABLE_INLINING] =
        FLAG("disable-inlining", 0, "disable-sample-loader-inlining", "the loader inlines nothing"),
    [P_MERGE_INLINEE] = FLAG("merge-inlinee", 1, "sample-profile-merge-inlinee",
                             "merge a refused inlinee into its function's own profile"),
    [P_TOP_DOWN] =
        FLAG("top-down", 1, "sample-profile-top-down-load", "visit callers first, not in module order"),
    [P_SALVAGE_STALE] = FLAG("salvage-stale", PARAM_AUTO, "salvage-stale-profile",
                             "use a function's profile even if its checksum differs"),
    [P_ICP_MAX] =
        SIZE("icp-max", 3, "sample-profile-icp-max-prom", "most targets promoted at one indirect call"),
    [P_ICP_RELATIVE_HOTNESS] = SIZE("icp-relative-hotness", 25, "sample-profile-icp-relative-hotness",
                                    "least share of an indirect call that a target needs, in percent"),
    [P_ICP_RELATIVE_SKIP] = SIZE("icp-relative-skip", 1, "sample-profile-icp-relative-hotness-skip",
                                 "targets inlined before that share is asked for"),
    [P_SAMPLE_ACCURATE] = FLAG("profile-sample-accurate", 0, "profile-sample-accurate",
                               "a function without samples is cold, not unknown"),
    [P_ACCURATE_FOR_SYMBOLS] = FLAG("profile-accurate-for-symsinlist", 1, "profile-accurate-for-symsinlist",
                                    "the same for the functions in the profile's symbol list"),

    [P_CLEANUP] = FLAG("cleanup", 1, NULL, "run LLVM's bottom-up inliner after the policy"),
    [P_INLINE_THRESHOLD] = COST("inline-threshold", PARAM_AUTO, "inline-threshold",
                                "the clean-up's threshold for an ordinary call (225)"),
    [P_HINT_THRESHOLD] =
        COST("hint-threshold", 325, "inlinehint-threshold", "its threshold for a hinted or hot callee"),
    [P_HOT_CALLSITE_THRESHOLD] =
        COST("hot-callsite-threshold", 3000, "hot-callsite-threshold", "its threshold for a hot call"),
    [P_COLD_CALLSITE_THRESHOLD] = COST("cold-callsite-threshold", 45, "inline-cold-callsite-threshold",
                                       "its threshold for a cold call"),
    [P_COLD_CALLEE_THRESHOLD] = COST("cold-callee-threshold", PARAM_AUTO, "inlinecold-threshold",
                                     "its threshold for a cold callee (45)"),
    [P_PGSO] = FLAG("pgso", 1, "pgso", "compile cold code for size"),
    [P_GC_SECTIONS] = {"gc-sections", PARAM_FLAG, 1, 0, 1, "the linker drops unused external functions",
                       .rebuilds_graph = true},
    [P_ICACHE_KB] = {"icache-kb", PARAM_REAL, 32, 0, 1e6,
                     .help = "instruction cache for the speed-up estimate, in KiB; 0 leaves the cache out"},

    [P_FS_PROFILE] = {"fs-profile", PARAM_FLAG, 0, 0, 1, "a text profile has flow-sensitive discriminators",
                      "profile-isfs", .rebuilds_graph = true},
    [P_MAX_CONTEXT_DEPTH] = {"max-context-depth", PARAM_INTEGER, PARAM_AUTO, 0, TRIM_DEPTH_LIMIT,
                             "cut every context of the profile to this many callers", .rebuilds_graph = true},
    [P_MERGE_COLD_CONTEXTS] = {"merge-cold-contexts", PARAM_FLAG, 0, 0, 1,
                               "cut cold contexts short, and merge those that become equal",
                               .rebuilds_graph = true},
    [P_TRIM_COLD] = {"trim-cold", PARAM_FLAG, 0, 0, 1,
                     "drop cold contexts or functions from the profile, after any merging",
                     .rebuilds_graph = true},
    [P_COLD_CONTEXT_DEPTH] = {"cold-context-depth", PARAM_INTEGER, 1, 1, TRIM_DEPTH_LIMIT,
                              "the frames that a merged cold context keeps", .rebuilds_graph = true},
    [P_COLD_CONTEXT_PERCENTILE] =
        {"cold-context-percentile", PARAM_REAL, PARAM_AUTO, 0, 99.9999,
         "a context is cold below the count at this percentile (99; 99.9999 without contexts)",
         .rebuilds_graph = true},
    [P_COLD_CONTEXT_COUNT] = {"cold-context-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                              "a context is cold below this total; replaces cold-context-percentile",
                              .rebuilds_graph = true},
};
