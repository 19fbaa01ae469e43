/*
 * An inlining policy as a shared object, for `inlinesim --policy ./mine.so:key=value`.
 * This header is all that it needs, in C or C++; it links with nothing. See docs/writing-a-policy.md.
 *
 * Within one version, functions and enumerators are only ever added at the end, and no struct that a plugin
 * fills in changes. So a plugin goes on working with later releases.
 */
#ifndef INLINESIM_PLUGIN_H
#define INLINESIM_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INLINESIM_PLUGIN_VERSION 1

/* One run of the policy. Threads call the policy at once, each with its own; keep no state outside it. */
struct inlinesim_run;

/*
 * A candidate is a call that could be inlined, or one target of an indirect call. Candidates are numbered
 * from 0, and inlining one adds those that it exposes at the end.
 */
#define INLINESIM_NO_CANDIDATE UINT32_MAX

/* What is known of a candidate now. `inlinesim features` writes a column for each, in this order. */
enum inlinesim_feature {
    INLINESIM_CALL_COUNT,        /* calls made there, in samples */
    INLINESIM_COST,              /* LLVM's inline cost of the callee as it was written */
    INLINESIM_GROWTH,            /* IR instructions that the caller gains */
    INLINESIM_DEPTH,             /* 1 for a call that the function was written with */
    INLINESIM_CALLER_SIZE,       /* IR instructions of the function that holds it, with what is inlined */
    INLINESIM_CALLER_FIRST_SIZE, /* that function's size before any inlining */
    INLINESIM_CALLER_ENTRIES,    /* how often that function ran, in all contexts */
    INLINESIM_CALLEE_SIZE,       /* IR instructions before any inlining */
    INLINESIM_CALLEE_ENTRIES,    /* how often it ran, in all contexts */
    INLINESIM_CALLEE_CALLS,      /* calls in its body */
    INLINESIM_CALLEE_CALLERS,    /* direct calls to it in the program, before any inlining */
    INLINESIM_CALLEE_RAN,        /* the share of its instructions that were sampled, from 0 to 1 */
    INLINESIM_ARGUMENTS,         /* how many */
    INLINESIM_IS_HOT,            /* Its count reaches the hot count. All up to INLINESIM_NEVER are 0 or 1. */
    INLINESIM_IS_INDIRECT,       /* in the source */
    INLINESIM_IS_RECURSIVE,      /* The callee is already on the call's chain. */
    INLINESIM_CALLEE_REMOVABLE,  /* Its body goes once every call to it is inlined. */
    INLINESIM_CALLEE_HINTED,     /* It is declared inline. */
    INLINESIM_ALWAYS,            /* An attribute demands inlining. */
    INLINESIM_NEVER,             /* An attribute, or the callee's body, forbids it. */

    /* Each of the following is NaN if it is unknown. */
    INLINESIM_LOOP_DEPTH,         /* loops around it, in all the bodies on its chain */
    INLINESIM_CONSTANT_ARGUMENTS, /* how many, as the call was written */
    INLINESIM_LINE,
    INLINESIM_COLUMN,
    INLINESIM_MOVE_BYTES, /* estimated: what inlining the callee as it was written adds to the caller */
    INLINESIM_MOVE_INSTRUCTIONS, /* estimated: what that changes in INLINESIM_INSTRUCTIONS, so 0 or less */
    INLINESIM_CALLEE_BYTES       /* estimated: what removing the callee's body, as written, saves */
};

/* What is known of the whole run now. */
enum inlinesim_total {
    INLINESIM_PROGRAM_SIZE, /* IR instructions in live functions */
    INLINESIM_PROGRAM_FIRST_SIZE,
    INLINESIM_CALLS, /* before any inlining, in samples */
    INLINESIM_CALLS_REMOVED,
    INLINESIM_HOT_COUNT,
    INLINESIM_COLD_COUNT,
    INLINESIM_MAX_BLOAT, /* in percent; infinite if none was set */

    /*
     * Estimates of the build if the policy ended now. Reading one after a change simulates the rest of the
     * build.
     */
    INLINESIM_TEXT_BYTES,
    INLINESIM_INSTRUCTIONS /* executed, as a share of those of a build without a profile */
};

enum inlinesim_body {
    INLINESIM_ORIGINAL_BODY, /* the callee as it was written */
    INLINESIM_CURRENT_BODY   /* with all that has been inlined into it so far */
};

/* The steps of a build, as bits. Without LTO there is only the first. */
enum inlinesim_step { INLINESIM_AT_COMPILE = 1, INLINESIM_AT_LINK = 2, INLINESIM_AT_EVERY_STEP = 3 };

/* What a function is compiled for: as at -O2 or -O3, at -Os, and at -Oz. */
enum inlinesim_level { INLINESIM_FOR_SPEED, INLINESIM_FOR_SIZE, INLINESIM_FOR_MINSIZE, INLINESIM_NO_LEVEL };

/* A number that names no candidate, function, checkpoint or enumerator makes the run fail, with a message. */
struct inlinesim_api {
    uint32_t size; /* The size of this table in bytes; see INLINESIM_HAS(). */

    uint32_t (*candidates)(struct inlinesim_run *run);
    /* False once it is inlined, or the function that holds it has left the program. */
    int (*is_open)(struct inlinesim_run *run, uint32_t candidate);
    /* The candidate that exposed it, or INLINESIM_NO_CANDIDATE. */
    uint32_t (*parent)(struct inlinesim_run *run, uint32_t candidate);
    /* Linkage names, which last as long as the run. The caller is the function that holds the call now. */
    const char *(*caller)(struct inlinesim_run *run, uint32_t candidate);
    const char *(*callee)(struct inlinesim_run *run, uint32_t candidate);
    double (*feature)(struct inlinesim_run *run, uint32_t candidate, int feature);
    double (*total)(struct inlinesim_run *run, int total);

    /* Inlines it, unless it is not open, is illegal or breaks max-bloat. Gives whether it did. */
    int (*accept)(struct inlinesim_run *run, uint32_t candidate, int body);
    /* Records that the policy looked at it and left it. It stays open. */
    void (*refuse)(struct inlinesim_run *run, uint32_t candidate);

    /* Gives a number for the present state of the plan, to roll back to. */
    uint32_t (*checkpoint)(struct inlinesim_run *run);
    /* Undoes all since the checkpoint, and drops the candidates and checkpoints made since. */
    void (*rollback)(struct inlinesim_run *run, uint32_t checkpoint);

    /*
     * Forbids LLVM's CGSCC inliner to inline an open candidate at these steps, wherever its caller is copied
     * to. With no step, it lifts a veto for this copy. `accept` can still inline the candidate. No veto stops
     * an always-inline callee.
     */
    void (*veto)(struct inlinesim_run *run, uint32_t candidate, int steps);
    /* Runs a built-in policy, such as "cluster:min-gain=4", on a separate, empty plan. */
    void (*consult)(struct inlinesim_run *run, const char *policy);
    /* Whether the consulted policy's plan inlines the candidate. */
    int (*advised)(struct inlinesim_run *run, uint32_t candidate);
    /*
     * Accepts each candidate that the consulted plan inlines, unless it has a veto. It also takes over that
     * plan's vetoes and levels, except where the plugin has set its own.
     */
    void (*follow)(struct inlinesim_run *run);
    /* The source file of the call, or "". */
    const char *(*file)(struct inlinesim_run *run, uint32_t candidate);
    /* The value of one of inlinesim_plugin_texts, by its index. */
    const char *(*text)(struct inlinesim_run *run, uint32_t index);

    /* The functions that the program defines, numbered from 0. Those of one name count as one. */
    uint32_t (*functions)(struct inlinesim_run *run);
    const char *(*function_name)(struct inlinesim_run *run, uint32_t function);
    /* The samples in its body, with all that the policy has inlined into it so far. */
    double (*function_samples)(struct inlinesim_run *run, uint32_t function);
    /* The level of the function with this linkage name; INLINESIM_NO_LEVEL if the program defines none. */
    int (*level)(struct inlinesim_run *run, const char *name);
    /*
     * Sets a function's level, which also holds for all that is inlined into it; INLINESIM_NO_LEVEL undoes
     * that. Gives 0 for a function that is `optnone`, is not defined, or has a name that LLVM's options
     * cannot spell.
     */
    int (*set_level)(struct inlinesim_run *run, const char *name, int level);
};

/* Whether the inlinesim that has loaded the plugin offers a function, as in INLINESIM_HAS(api, veto). */
#define INLINESIM_HAS(api, function) ((api)->size > offsetof(struct inlinesim_api, function))

struct inlinesim_param {
    const char *name; /* lower-case letters, digits and '-' */
    double initial, min, max;
    int whole; /* Whether it takes only whole numbers. */
    const char *help;
};

struct inlinesim_policy {
    uint32_t version; /* INLINESIM_PLUGIN_VERSION */
    const char *summary;
    const struct inlinesim_param *params; /* at most 32 */
    uint32_t param_count;
    /* `param` has a value for each of `params`. Gives NULL, or a message that makes the run fail. */
    const char *(*run)(const struct inlinesim_api *api, struct inlinesim_run *run, const double *param);
};

/* A parameter that takes any text, such as a model's path. It counts towards the 32. */
struct inlinesim_text_param {
    const char *name, *initial, *help;
};

/* A plugin may define this array, and end it with a NULL name. */
__attribute__((visibility("default"))) extern const struct inlinesim_text_param inlinesim_plugin_texts[];

/* The one symbol that a plugin must define. */
__attribute__((visibility("default"))) extern const struct inlinesim_policy inlinesim_plugin;

#ifdef __cplusplus
}
#endif

#endif
