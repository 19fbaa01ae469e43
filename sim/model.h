/*
 * The estimate: a few weights turn what the pipeline leaves into bytes, instructions and time. See
 * docs/model.md.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include "sim/terms.h"

enum cost { COST_INSTRUCTIONS, COST_TIME, COSTS };

/* Relative. Nine in ten measured builds of one kind were within these. */
struct error_bars {
    double size, speed;
    double size_change, instructions_change,
        time_change; /* of a change from LLVM's default: 0.01 is one point */
};

/* The wider of each. */
struct error_bars error_bars_wider(struct error_bars a, struct error_bars b);

/* For one cost, in units of an instruction of the program's own work. */
struct cost_weights {
    double overhead[OVERHEAD_PARTS];
    double library; /* for each instruction that runs in a library */
};

/* What bench/estimates fits. No weight is below zero. */
struct weights {
    double size[CODE_PARTS]; /* in bytes; those from CODE_FIRST_SAVING on are subtracted */
    struct cost_weights costs[COSTS];
    double library_call; /* the instructions of a call to a library, for a profile that does not come with
                            their share */
    struct error_bars errors[LTO_FULL + 1];
};

/* The first is for x86-64, and for any target that has none of its own. The second has only sizes and their
 * errors. */
extern const struct weights x86_weights, aarch64_weights;

struct model {
    struct weights weights;
    double library_share;                /* of the profiled run's instructions, or NAN if that is unknown */
    double library_instructions;         /* in samples: see model_weigh_library() */
    double calibrated_error;             /* If it is not 0, it takes the place of the error bars' `size`. */
    double size_gain, cost_gains[COSTS]; /* A calibration scales each change from LLVM's default by these, */
    double size_scale;                   /* and all bytes by this. */
    double foreign_bytes; /* It adds these, for code that the facts lack, such as a static library's. */
};

bool program_is_for(const struct program *program, const char *processor);
/* Whether its sizes come from a profile or from symbols, and not from IR. */
bool program_is_guessed(const struct program *program);
/* With no calibration. */
struct model model_with(const struct weights *weights);
struct model model_for(const struct program *program);

/* Sets `library_instructions`. The profiled build is taken to be the one without a profile, which has these
 * terms. */
void model_weigh_library(struct model *model, double share, const struct terms *baseline);

/* The error bars, as factors, when sizes do not come from IR. bench/estimates measures them. */
#define GUESSED_SIZE_FACTOR 2.9
#define GUESSED_SPEED_FACTOR 1.5

/* The correlation between the errors of one setting's change on two programs; likewise. */
#define SHARED_SIZE_ERROR 0.06
#define SHARED_TIME_ERROR 0.00

/* The bar of a mean over programs, from the mean of their own bars and that correlation. */
double error_bar_of_mean(double bar, double programs, double correlation);

/* What one unit of a part adds to the bytes. */
double model_part_bytes(const struct model *model, enum code_part part);
/* What some code adds to a function. For a copy it is negative if the call that it replaces was larger. */
double model_function_bytes(const struct model *model, const struct code *code);
/* The size of a whole function in the binary, whose copies cannot save more code than it has. */
double model_body_bytes(const struct model *model, const struct code *code);
/* What that adds to the sum of the parts, over the functions that are linked. */
double model_overdrawn_bytes(const struct model *model, const struct pipeline *pipeline,
                             const struct code *code);
double model_bytes(const struct model *model, const struct terms *terms);
/* The same with the calibration, which turns about the terms of LLVM's default. */
double model_calibrated_bytes(const struct model *model, const struct terms *terms,
                              const struct terms *usual);

/* Costs are in units that only compare with each other. The first is the part that no plan changes. */
double model_fixed_cost(const struct model *model, enum cost cost, const struct terms *terms);
double model_cost(const struct model *model, enum cost cost, const struct terms *terms);
double model_overhead_cost(const struct model *model, enum cost cost, const struct overhead *overhead);

#endif
