/*
 * The estimate: a few constants turn what the pipeline leaves into bytes and instructions. See docs/model.md.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include "sim/code.h"

/* What a build executes beside the graph's work. Calls are those that are left, weighted by their counts. */
enum overhead_part {
    OVERHEAD_CALLS,
    OVERHEAD_INDIRECT,
    OVERHEAD_CALLEE,      /* the doublings of the callee's size, for the registers that it saves */
    OVERHEAD_PLAIN_CALLS, /* the program's own, without a profile to keep their spills off hot paths */
    OVERHEAD_PARTS
};

/* Relative. Nine in ten measured builds of one kind were within these. */
struct error_bars {
    double size, speed;
    double size_change, instructions_change; /* of a change from LLVM's default: 0.01 is one point */
};

/* The wider of each. */
struct error_bars error_bars_wider(struct error_bars a, struct error_bars b);

struct model {
    double size[CODE_PARTS];
    double overhead[OVERHEAD_PARTS]; /* in units of the graph's work */
    struct error_bars errors[LTO_FULL + 1];
    double calibrated_error;      /* If it is not 0, it takes the place of their `size`. */
    double size_gain, speed_gain; /* A calibration scales each change from LLVM's default by these, */
    double size_scale;            /* and all bytes by this. */
    double foreign_bytes; /* It adds these, for code that the facts lack, such as a static library's. */
};

/* The first is for x86-64, and for any target that has no constants of its own. */
extern const struct model default_model;
bool program_is_for(const struct program *program, const char *processor);
/* Whether its sizes come from a profile or from symbols, and not from IR. */
bool program_is_guessed(const struct program *program);
struct model model_for(const struct program *program);

/* The error bars, as factors, when sizes do not come from IR. bench/estimates measures them. */
#define GUESSED_SIZE_FACTOR 13.0
#define GUESSED_SPEED_FACTOR 1.3

/* What a run amounts to, before the model's constants are applied. */
struct terms {
    double size[CODE_PARTS], overhead[OVERHEAD_PARTS];
    double work, running_bytes;
    double overdrawn_bytes; /* what model_body_bytes() adds to the parts' sum, over all functions */
};

/* Also fills `code` for each function of the program. */
struct terms terms_of(const struct model *model, const struct pipeline *pipeline, bool profiled,
                      struct code *code);

/* What some code adds to a function. For a copy it is negative if the call that it replaces was larger. */
double model_function_bytes(const struct model *model, const struct code *code);
/* The size of a whole function in the binary, whose copies cannot save more code than it has. */
double model_body_bytes(const struct model *model, const struct code *code);
double model_bytes(const struct model *model, const struct terms *terms);
/* The same with the calibration, which turns about the terms of LLVM's default. */
double model_calibrated_bytes(const struct model *model, const struct terms *terms,
                              const struct terms *usual);
/* Instructions executed, in units that only compare with each other. */
double model_instructions(const struct model *model, const struct terms *terms);
/* What one direct call to a function of this many IR instructions adds to that. */
double model_call_instructions(const struct model *model, double callee_size);
/* How many times longer they take for a working set that overflows the cache. */
double model_cache_factor(const struct terms *terms, double cache_bytes);

#endif
