/*
 * Program facts: what a profile cannot say about the code. docs/facts.md describes each field.
 *
 * What inlining a call costs depends on its arguments, and those depend on the calls inlined above it.
 * So a function has a list of variants, one for each way that it is called. A variant gives the cost
 * and growth, the calls that survive folding, and which variant of its own callee each of those is.
 *
 * Each module lists its own symbols, but a body is priced once for the whole program. The entry that holds
 * its variants is the owner of every other entry for it: declarations, aliases and linkonce copies.
 */
#ifndef CALLGRAPH_PROGRAM_PROGRAM_H
#define CALLGRAPH_PROGRAM_PROGRAM_H

#include "callgraph/support/error.h"
#include "callgraph/support/names.h"

/* LLVM's units of inline cost. */
enum { COST_INSTRUCTION = 5, COST_CALL_PENALTY = 25, COST_LAST_CALL_BONUS = 15000 };

/* Where a call is in the source. */
struct place {
    const char *file; /* NULL if unknown */
    uint32_t line, column;
    int32_t offset; /* lines after the start of the function */
    uint32_t discriminator, probe;
    bool stray; /* It has no probe of its own, but LLVM looks it up under this one. */
};

/* Code that was already inlined in the IR, as it is at an LTO link. */
struct scope {
    uint32_t parent; /* an earlier scope, or NONE for the function itself */
    const char *name;
    struct place place;
};
DEFINE_ARRAY(ScopeArray, struct scope);

enum call_kind {
    CALL_DIRECT,
    CALL_INDIRECT,
    CALL_OPAQUE, /* to inline assembly, or through the wrong type: never inlined or promoted */
};

/* A signature is the result's type, a colon, and the parameters' types between commas. This may end it. */
#define SIGNATURE_VARIADIC ",..."

struct call {
    struct place place;
    enum call_kind kind;
    uint32_t scope;
    uint32_t distribution_factor; /* its share of a duplicated probe, in percent */
    uint32_t arguments;           /* how many */
    const char *signature;        /* of an indirect call; NULL fits any target */
    float frequency;              /* LLVM's guess, without a profile, of how often it runs for each entry */
    uint32_t loop_depth;          /* NONE if the facts do not say */
    uint32_t constants;           /* among its arguments; known if the depth is */
    bool placed;                  /* False without a debug location: no profile can match it. */
    bool result_used;
    bool musttail;
    bool dropped; /* Simplifying its function removes it, as with a clean-up that no exception can reach. */
    bool trivial; /* So cheap that any build inlines it; the function's bytes include it. */
};
DEFINE_ARRAY(CallArray, struct call);

/* A step is a call as it stands in one variant of its function, or in the function's own body. */
struct step {
    uint32_t call;
    uint32_t callee, variant; /* NONE if unknown; folding can make an indirect call direct */
    uint32_t block;           /* Equal numbers share a basic block. 0 continues the caller's block. */
    bool invoke;
    bool dead_end; /* Its block ends in `unreachable`. */
};
DEFINE_ARRAY(StepArray, struct step);

/*
 * The result of the call `feeder` is an argument of `call`. Inlining the feeder makes that argument constant,
 * and so gives the call another variant.
 */
struct feed {
    uint32_t feeder, call, variant;
};

struct feed_list {
    struct feed *all;
    uint32_t count;
};

/* Packed, since a large program has millions of variants. */
enum __attribute__((packed)) verdict { VERDICT_BY_COST, VERDICT_ALWAYS, VERDICT_NEVER };

/* Inlining removes these two instructions, so a caller grows by that much less than the callee's size. */
enum { CALL_AND_RETURN = 2 };

struct variant {
    const char *cause;       /* of VERDICT_NEVER, in LLVM's words; may be NULL */
    int32_t cost;            /* without the bonus for the last call to a local function */
    int32_t simplified_cost; /* the cost once the callee is simplified, as the CGSCC inliner sees it */
    int32_t growth;          /* IR instructions that the caller gains */
    uint32_t share;          /* of the callee's machine code that is left, in percent */
    uint32_t vector_bonus;   /* what its vector code adds to the threshold, in percent */
    uint32_t exit_block;     /* the block in which the caller's code goes on */
    enum verdict verdict, simplified_verdict;
    bool single_block; /* Whether what is left of the callee has no branch. */
    bool whole;        /* Whether it keeps every call as the body has it; `steps` is then the body's. */
    uint32_t step_count;
    struct step *steps;
    struct feed_list feeds; /* A whole variant has none of its own, but those of the body. */
};

/* A function's level: as with no attribute, with `optsize`, and with `minsize` too. */
enum optimize_for { OPTIMIZE_FOR_SPEED, OPTIMIZE_FOR_SIZE, OPTIMIZE_FOR_MINSIZE, OPTIMIZE_UNSET };

/*
 * The importer compiles for speed and for size only. Code for `minsize` differs from that for `size` mostly
 * by what is inlined.
 */
enum { MEASURED_LEVELS = OPTIMIZE_FOR_SIZE + 1 };

/* A block's `work` is in tenths of an instruction. */
#define WORK_UNITS 10.0

struct block {
    uint32_t size;
    /* Machine instructions for each time that it runs, if its function `has_work`. */
    uint16_t work[MEASURED_LEVELS];
    struct span locations; /* in the function's `locations`: the block's probes, or else its lines */
};
DEFINE_ARRAY(BlockArray, struct block);

/* A jump between two blocks of a function. */
struct jump {
    uint32_t from, to;
};
DEFINE_ARRAY(JumpArray, struct jump);

enum linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_LOCAL,
    LINKAGE_LINKONCE,             /* linkonce: defined by each module that uses it, and dropped if unused */
    LINKAGE_AVAILABLE_EXTERNALLY, /* a copy for inlining only */
    LINKAGE_KEPT,                 /* used by the loader or the linker, whatever refers to it */
    LINKAGE_DECLARED,
};

enum function_flag {
    FUNCTION_NOINLINE = 1 << 0,
    FUNCTION_ALWAYS_INLINE = 1 << 1,
    FUNCTION_INLINE_HINT = 1 << 2,
    FUNCTION_COLD = 1 << 3,
    FUNCTION_OPTSIZE = 1 << 4,
    FUNCTION_MINSIZE = 1 << 5,
    FUNCTION_NO_PROFILE = 1 << 6, /* lacks "use-sample-profile" */
    FUNCTION_NO_DEBUG_INFO = 1 << 7,
    FUNCTION_ACCURATE = 1 << 8,      /* has "profile-sample-accurate" */
    FUNCTION_VARIABLE = 1 << 9,      /* Data or an alias: it only keeps alive what it refers to. */
    FUNCTION_HIDDEN = 1 << 10,       /* No other binary can refer to it. */
    FUNCTION_NORETURN = 1 << 11,     /* as LLVM infers it, once it is simplified */
    FUNCTION_UNIMPORTABLE = 1 << 12, /* ThinLTO never copies it, as it has a computed goto. */
    FUNCTION_OPTNONE = 1 << 13,
};

struct function {
    const char *name;
    /* NULL unless its debug information has another, by which LLVM knows its frames. */
    const char *debug_name;
    const char *signature; /* NULL fits any call */
    uint32_t module;
    uint32_t owner; /* itself, unless another entry has its variants */
    /*
     * `attribute_set` is a short name for the attributes that inlining compares. `conflicts` lists the sets
     * of the callers that it cannot be inlined into.
     */
    const char *attribute_set, *conflicts;
    enum linkage linkage;
    enum elision elision;
    uint32_t flags;
    uint32_t size;        /* IR instructions */
    uint32_t parameters;  /* how many */
    uint32_t bytes;       /* of machine code, with only the trivial calls inlined; 0 if unknown */
    uint32_t small_bytes; /* `bytes` when it is compiled for size */
    uint32_t split_bytes; /* of the functions that LLVM splits off it, such as a coroutine's resume part */
    uint32_t frame_bytes; /* its stack frame in that code for speed; 0 if unknown, or if it needs none */
    uint32_t simplified_size; /* IR instructions once it is simplified, with the trivial calls inlined */
    uint64_t stack_bytes, simplified_stack_bytes;
    uint64_t checksum; /* of its probes; 0 if it has none */
    bool has_work;     /* The importer has found the work of its blocks. */

    uint32_t call_count, variant_count, scope_count, block_count, location_count, jump_count, ref_count;
    struct call *calls;
    struct step *body;        /* one for each call */
    struct variant *variants; /* The first is for a call with unknown arguments. */
    uint32_t invoked;         /* the variant for such a call inside a try block */
    struct feed_list feeds;
    struct scope *scopes;
    struct block *blocks;
    uint64_t *locations;
    /*
     * Its control-flow edges, less those that LLVM takes to be unlikely: to a landing pad, or to a dead end.
     */
    struct jump *jumps;
    uint32_t *refs; /* functions and variables whose address it takes */
};
DEFINE_ARRAY(FunctionArray, struct function);

/* Where in a build a module's IR was taken. */
enum lto_phase { PHASE_COMPILE, PHASE_THIN_PRELINK, PHASE_LINK, PHASE_FULL_PRELINK };

enum opt_level { OPT_UNKNOWN, OPT_O2, OPT_O3, OPT_OS, OPT_OZ };

/* An answer that the facts may lack. */
enum known { UNKNOWN, KNOWN_NO, KNOWN_YES };

struct module {
    const char *name;
    const char *binary; /* the program or shared library that it is linked into; NULL if there is one link */
    struct span functions;
    enum lto_phase phase;
    /* Of its own compile command. -O1 counts as O2. The parameter `opt-level` replaces it in every module. */
    enum opt_level opt_level;
    /* Of its binary's LTO link: O2 or O3. If unknown, it is O3 in a build at O3, and else O2. */
    enum opt_level link_level;
    /*
     * The user's own LLVM options on its compile command, and on its binary's LTO link: "-name=value" words
     * with spaces between, or NULL. Each holds for that step alone, and must be one that
     * inliner/step_options.h accepts. All modules of a binary have the same `link_level` and `link_options`.
     */
    const char *options, *link_options;
    enum known pic;
    /*
     * Whether the linker drops its unused functions: it has -ffunction-sections, and its link --gc-sections.
     * LTO drops them anyway. The parameter `gc-sections` replaces it in every module.
     */
    enum known function_sections;
    const char *target;           /* its triple; may be NULL */
    uint32_t release, priced_by;  /* of the LLVM that wrote it, and of the importer's; 0 if unknown */
    enum known fs_discriminators; /* Whether it was compiled with -enable-fs-discriminator. */
    uint64_t digest;              /* of its IR, without debug information; 0 if unknown */
    bool rust;
    bool probes;
    bool outdated; /* The importer of facts version 1 made it, one module at a time. */
};
DEFINE_ARRAY(ModuleArray, struct module);

/* rustc names a module "CRATE.HASH-cgu.N". */
bool modules_share_crate(const struct module *a, const struct module *b);

enum facts_source { FACTS_FROM_IR, FACTS_FROM_FILE, FACTS_FROM_ELF, FACTS_GUESSED };

struct program {
    enum facts_source source;
    uint32_t module_count, function_count;
    struct module *modules;
    struct function *functions;
    ModuleArray *module_store;
    FunctionArray *function_store;
    GStringChunk *strings;
};

struct program *program_new(enum facts_source source);
void program_free(struct program *program);

/* Equal texts give equal pointers. */
const char *program_text(struct program *program, const char *text);

/* This may move the array of modules. */
struct module *program_add_module(struct program *program, const char *name);
/* Adds a declaration to the last module. This may move the array of functions. */
uint32_t program_add_function(struct program *program, const char *name);

/*
 * Makes a definition one more copy of an earlier one. It keeps its own `body` and `refs`, and shares the
 * rest.
 */
void program_share(struct program *program, uint32_t copy, uint32_t owner);

static inline const char *function_binary(const struct program *program, uint32_t id)
{
    return program->modules[program->functions[id].module].binary;
}

static inline bool function_is_alias(const struct program *program, uint32_t id)
{
    return program->functions[id].flags & FUNCTION_VARIABLE && program->functions[id].owner != id;
}

/*
 * The size attributes that a function has from its source, and FUNCTION_OPTNONE. -Os and -Oz put the same
 * attributes on every function, so at those levels they are left out. The exception is a `cold` function,
 * which clang always makes `optsize`.
 */
static inline uint32_t function_own_size_flags(const struct program *program, uint32_t id)
{
    const struct function *function = &program->functions[id];
    enum opt_level level = program->modules[function->module].opt_level;
    return function->flags & (FUNCTION_OPTNONE | (level < OPT_OZ ? FUNCTION_MINSIZE : 0) |
                              (level < OPT_OS || function->flags & FUNCTION_COLD ? FUNCTION_OPTSIZE : 0));
}

static inline bool function_defined(const struct function *function)
{
    return function->linkage != LINKAGE_DECLARED && !(function->flags & FUNCTION_VARIABLE);
}

/*
 * The step for a call in a variant, or with NULL in the function's own body. NULL if the call is folded away.
 */
const struct step *variant_step(const struct function *function, const struct variant *variant,
                                uint32_t call);

/* NULL for a call whose callee has no body in its module. */
static inline const struct variant *step_variant(const struct program *program, const struct step *step)
{
    const struct variant *variants = step->variant == NONE ? NULL : program->functions[step->callee].variants;
    return variants ? &variants[step->variant] : NULL;
}

/* What LLVM's cost model charges for a call, and gives back when it is inlined. */
static inline int32_t call_cost(uint32_t arguments)
{
    return (int32_t)(COST_INSTRUCTION * (arguments + 1)) + COST_CALL_PENALTY;
}

/* Whether LLVM refuses to inline a function into a caller for their attributes alone. */
bool function_conflicts(const struct function *caller, const struct function *callee);

/* A variant that keeps every call, with cost and growth estimated from the function's size. */
struct variant variant_estimate(const struct function *function);
/* Gives a function the result of variant_estimate() as its only variant. */
void function_estimate_variant(struct function *function);

/* Facts estimated from a profile alone. Function i is the profile's name i. */
struct profile;
struct program *program_guess(const struct profile *profile);

#endif
