#include "inliner/params.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/profile/rewrite.h"

#define COUNT_MAX 0x1p63
#define ROW(key, type, value, least, most, option, ...)                                                      \
    {.name = (key),                                                                                          \
     .kind = (type),                                                                                         \
     .initial = (value),                                                                                     \
     .min = (least),                                                                                         \
     .max = (most),                                                                                          \
     .llvm = (option),                                                                                       \
     .help = __VA_ARGS__}
#define FLAG(key, value, option, ...) ROW(key, PARAM_FLAG, value, 0, 1, option, __VA_ARGS__)
#define SIZE(key, value, option, ...) ROW(key, PARAM_INTEGER, value, 0, UINT32_MAX, option, __VA_ARGS__)
#define COST(key, value, option, ...)                                                                        \
    ROW(key, PARAM_INTEGER, value, INT32_MIN, INT32_MAX, option, __VA_ARGS__)

static const char *const summary_words[] = {
    [SUMMARY_STORED] = "stored", [SUMMARY_RECOMPUTE] = "recompute", NULL};

static const char *const level_words[] = {"O2", "O3", "Os", "Oz", NULL};
static const char *const link_level_words[] = {"O2", "O3", NULL};
static const char *const lto_words[] = {[LTO_NONE] = "none", [LTO_THIN] = "thin", [LTO_FULL] = "full", NULL};

const char *const optimize_for_words[] = {[OPTIMIZE_FOR_SPEED] = "speed",
                                          [OPTIMIZE_FOR_SIZE] = "size",
                                          [OPTIMIZE_FOR_MINSIZE] = "minsize",
                                          [OPTIMIZE_UNSET] = NULL};

const struct param common_params[COMMON_PARAM_COUNT] = {
    [P_HOT_PERCENTILE] = {"hot-percentile", PARAM_REAL, 99, 0, 99.9999,
                          "share of all samples that is hot, in percent", "profile-summary-cutoff-hot",
                          .llvm_scale = 10000, .phase = PARAM_SUMMARY, .percent = true, .superseded = true},
    [P_COLD_PERCENTILE] = {"cold-percentile", PARAM_REAL, 99.9999, 0, 99.9999,
                           "share of all samples that is not cold, in percent", "profile-summary-cutoff-cold",
                           .llvm_scale = 10000, .phase = PARAM_SUMMARY, .percent = true, .superseded = true},
    [P_HOT_COUNT] = {"hot-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                     "least hot count; replaces hot-percentile", .llvm = "profile-summary-hot-count",
                     .phase = PARAM_SUMMARY, TUNED(ALWAYS, 0.1, 30, .usual = 1, .weight = 1.5)},
    [P_COLD_COUNT] = {"cold-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                      "greatest cold count; replaces cold-percentile", .llvm = "profile-summary-cold-count",
                      .phase = PARAM_SUMMARY, TUNED(ALWAYS, 0, 2, .offset = 0.02, .weight = 0.4)},
    [P_CONTEXTLESS] = FLAG("contextless", PARAM_AUTO, "profile-summary-contextless",
                           "merge each function's contexts before computing the summary",
                           .phase = PARAM_SUMMARY, .superseded = true),
    [P_SUMMARY] = {"summary", PARAM_WORD, SUMMARY_STORED, 0, 1,
                   "trust a binary profile's stored summary, as LLVM does, or recompute it",
                   .words = summary_words, .phase = PARAM_SUMMARY},

    [P_GROWTH_LIMIT] = SIZE("growth-limit", 12, "sample-profile-inline-growth-limit",
                            "a function may grow to this many times its size", .superseded = true,
                            TUNED(IF_INLINING, 1, 60, .weight = 0.4)),
    [P_LIMIT_MIN] = SIZE("limit-min", PARAM_AUTO, "sample-profile-inline-limit-min",
                         "any function may grow to this many instructions (100)", .superseded = true),
    [P_LIMIT_MAX] = SIZE("limit-max", PARAM_AUTO, "sample-profile-inline-limit-max",
                         "no function may grow past this many instructions (10000)", .superseded = true),
    [P_MAX_BLOAT] = {"max-bloat", PARAM_REAL, PARAM_AUTO, -100, 1e9,
                     .help = "the policy may grow the program's IR by this much, in percent", .percent = true,
                     TUNED(IN_PLANS, 0, 300, .offset = 20, .usual = 300, .weight = 0.5)},
    [P_HOT_THRESHOLD] = COST("hot-threshold", 3000, "sample-profile-hot-inline-threshold",
                             "the loader inlines a hot call that costs less", .superseded = true,
                             TUNED(IN_FLAGS, 50, 8000, .weight = 0.6)),
    [P_COLD_THRESHOLD] = COST("cold-threshold", 45, "sample-profile-cold-inline-threshold",
                              "with inline-size, the loader inlines any call that costs less",
                              .superseded = true, TUNED(IN_FLAGS, 0, 150, .offset = 30, .weight = 0.2)),
    [P_PRIORITIZED] = FLAG("prioritized", PARAM_AUTO, "sample-profile-prioritized-inline",
                           "whether the policy llvm is priority or replay", .superseded = true),
    [P_INLINE_SIZE] = FLAG("inline-size", PARAM_AUTO, "sample-profile-inline-size",
                           "inline cheap calls that are not hot", .superseded = true),
    [P_RECURSIVE_INLINE] = FLAG("recursive-inline", PARAM_AUTO, "sample-profile-recursive-inline",
                                "inline callees that call themselves", .superseded = true),
    [P_USE_PREINLINER] = FLAG("use-preinliner", PARAM_AUTO, "sample-profile-use-preinliner",
                              "obey the pre-inliner's marks", .superseded = true),
    [P_DISABLE_INLINING] = FLAG("disable-inlining", 0, "disable-sample-loader-inlining",
                                "the loader inlines nothing", .superseded = true),
    [P_MERGE_INLINEE] = FLAG("merge-inlinee", 1, "sample-profile-merge-inlinee",
                             "merge a refused inlinee into its function's own profile"),
    [P_TOP_DOWN] = FLAG("top-down", 1, "sample-profile-top-down-load",
                        "visit callers first, not in module order", .superseded = true),
    [P_SALVAGE_STALE] = FLAG("salvage-stale", PARAM_AUTO, "salvage-stale-profile",
                             "match a changed function's calls anew, by their callees (1 with probes)",
                             .phase = PARAM_READING),
    [P_ICP_MAX] =
        SIZE("icp-max", 3, "sample-profile-icp-max-prom", "most targets promoted at one indirect call"),
    [P_ICP_RELATIVE_HOTNESS] = SIZE("icp-relative-hotness", 25, "sample-profile-icp-relative-hotness",
                                    "least share of an indirect call that a target needs, in percent"),
    [P_ICP_RELATIVE_SKIP] = SIZE("icp-relative-skip", 1, "sample-profile-icp-relative-hotness-skip",
                                 "targets inlined before that share is asked for", .superseded = true),
    [P_SAMPLE_ACCURATE] = FLAG("profile-sample-accurate", 0, "profile-sample-accurate",
                               "a function without samples is cold, not unknown",
                               TUNED(IF_ACCURATE, 0, 1, .offset = 1, .weight = 0.2)),
    [P_ACCURATE_FOR_SYMBOLS] = FLAG("profile-accurate-for-symsinlist", 1, "profile-accurate-for-symsinlist",
                                    "the same for the functions in the profile's symbol list"),

    [P_CGSCC] = FLAG("cleanup", 1, NULL, "run LLVM's CGSCC inliner after the policy", .phase = PARAM_CGSCC),
    [P_INLINE_THRESHOLD] =
        COST("inline-threshold", PARAM_AUTO, "inline-threshold",
             "the CGSCC inliner's threshold for an ordinary call (225; 250 at O3)", .phase = PARAM_CGSCC,
             .per_step = true, TUNED(ALWAYS, 0, 400, .offset = 50, .usual = 225, .weight = 0.2)),
    [P_HINT_THRESHOLD] =
        COST("hint-threshold", 325, "inlinehint-threshold", "its threshold for a hinted or hot callee",
             .phase = PARAM_CGSCC, .per_step = true, TUNED(ALWAYS, 0, 600, .offset = 50, .weight = 0.2)),
    [P_HOT_CALLSITE_THRESHOLD] =
        COST("hot-callsite-threshold", 3000, "hot-callsite-threshold", "its threshold for a hot call",
             .phase = PARAM_CGSCC, .per_step = true, TUNED(ALWAYS, 100, 8000, .weight = 0.6)),
    [P_COLD_CALLSITE_THRESHOLD] =
        COST("cold-callsite-threshold", 45, "inline-cold-callsite-threshold", "its threshold for a cold call",
             .phase = PARAM_CGSCC, .per_step = true, TUNED(ALWAYS, 0, 60, .offset = 30, .weight = 0.1)),
    [P_COLD_CALLEE_THRESHOLD] =
        COST("cold-callee-threshold", PARAM_AUTO, "inlinecold-threshold",
             "its threshold for a cold callee (45)", .phase = PARAM_CGSCC, .per_step = true),
    [P_PGSO] = FLAG("pgso", 1, "pgso", "compile cold code for size", .phase = PARAM_CODEGEN),
    [P_GC_SECTIONS] = {"gc-sections", PARAM_FLAG, PARAM_AUTO, 0, 1,
                       "the linker drops unused external functions (1, unless the facts rule it out)",
                       .phase = PARAM_BUILD},

    [P_FS_PROFILE] = {"fs-profile", PARAM_FLAG, 0, 0, 1, "a text profile has flow-sensitive discriminators",
                      "profile-isfs", .phase = PARAM_READING},
    [P_MAX_CONTEXT_DEPTH] = {"max-context-depth", PARAM_INTEGER, PARAM_AUTO, 0, TRIM_DEPTH_LIMIT,
                             "cut every context of the profile to this many callers",
                             .phase = PARAM_TRIMMING},
    [P_MERGE_COLD_CONTEXTS] = {"merge-cold-contexts", PARAM_FLAG, 0, 0, 1,
                               "cut cold contexts short, and merge those that become equal",
                               .phase = PARAM_TRIMMING},
    [P_TRIM_COLD] = {"trim-cold", PARAM_FLAG, 0, 0, 1,
                     "drop cold contexts or functions from the profile, after any merging",
                     .phase = PARAM_TRIMMING},
    [P_COLD_CONTEXT_DEPTH] = {"cold-context-depth", PARAM_INTEGER, 1, 1, TRIM_DEPTH_LIMIT,
                              "the frames that a merged cold context keeps", .phase = PARAM_TRIMMING},
    [P_COLD_CONTEXT_PERCENTILE] =
        {"cold-context-percentile", PARAM_REAL, PARAM_AUTO, 0, 99.9999,
         "a context is cold below the count at this percentile (99; 99.9999 without contexts)",
         .phase = PARAM_TRIMMING, .percent = true},
    [P_COLD_CONTEXT_COUNT] = {"cold-context-count", PARAM_INTEGER, PARAM_AUTO, 0, COUNT_MAX,
                              "a context is cold below this total; replaces cold-context-percentile",
                              .phase = PARAM_TRIMMING},

    [P_OPT_LEVEL] =
        ROW("opt-level", PARAM_WORD, PARAM_AUTO, 0, 3, NULL, "the build's level (as the facts say, or O2)",
            .words = level_words, .phase = PARAM_BUILD),
    [P_LTO] = ROW("lto", PARAM_WORD, PARAM_AUTO, 0, 2, NULL,
                  "the build's link-time optimisation (as the facts say)", .words = lto_words,
                  .phase = PARAM_BUILD),
    [P_PIE] = FLAG("pie", PARAM_AUTO, NULL, "the code is position-independent (as the facts say)",
                   .phase = PARAM_BUILD),
    [P_EXPORT_DYNAMIC] = FLAG("export-dynamic", 0, NULL,
                              "the program is linked with -rdynamic, so its external functions all stay",
                              .phase = PARAM_BUILD),
    [P_LOCALLY_HOT_THRESHOLD] = COST(
        "locally-hot-threshold", PARAM_AUTO, "locally-hot-callsite-threshold",
        "the CGSCC inliner's threshold for a call that runs 60 times for each entry (525 at O3; else none)",
        .phase = PARAM_CGSCC, .per_step = true),
    [P_IMPORT_LIMIT] = SIZE("import-limit", 100, "import-instr-limit",
                            "ThinLTO imports a callee of up to this many instructions", .phase = PARAM_CGSCC,
                            .per_step = true),
    [P_IMPORT_HOT_MULTIPLIER] =
        ROW("import-hot-multiplier", PARAM_REAL, 10, 0, 1e6, "import-hot-multiplier",
            "times that limit, for a hot call", .phase = PARAM_CGSCC, .per_step = true),
    [P_LLVM_VERSION] =
        ROW("llvm-version", PARAM_INTEGER, PARAM_AUTO, OLDEST_LLVM, 99, NULL,
            "the release of LLVM whose rules apply (as the facts say, or 19)", .phase = PARAM_BUILD),
    [P_SALVAGE_UNUSED] =
        FLAG("salvage-unused", PARAM_AUTO, "salvage-unused-profile",
             "with salvage-stale, give a renamed function its old profile (1 with probes, from LLVM 21)",
             .phase = PARAM_READING),
    [P_CRATE_LTO] =
        FLAG("crate-lto", 1, NULL, "ThinLTO keeps within each of Rust's crates, as Cargo's default does",
             .phase = PARAM_BUILD),
    [P_MAX_FRAME] = ROW("max-frame", PARAM_INTEGER, PARAM_AUTO, 0, UINT32_MAX, NULL,
                        "neither inliner may grow a function's estimated stack frame past this many bytes"),
    [P_VETOES] = {"vetoes", PARAM_TEXT,
                  .help = "a list of calls that the CGSCC inliner is to leave, and of functions' levels",
                  .phase = PARAM_CGSCC},
    [P_LINK_OPT_LEVEL] = ROW("link-opt-level", PARAM_WORD, PARAM_AUTO, 0, 1, NULL,
                             "the LTO link's level (as the facts say; or O3 in a build at O3, and else O2)",
                             .words = link_level_words, .phase = PARAM_BUILD),
    [P_OPTIMIZE_FOR] = ROW("optimize-for", PARAM_WORD, PARAM_AUTO, 0, 2, NULL,
                           "the level of each function that the plan gives none (as in the build)",
                           .words = optimize_for_words, .phase = PARAM_CGSCC),
};

uint64_t params_changed(const double *values)
{
    uint64_t changed = 0;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        changed |= param_is_initial(&common_params[i], values[i]) ? 0 : param_bit(i);
    return changed;
}
