/*
 * The estimate: a few weights turn what the pipeline leaves into bytes, instructions and time. See
 * docs/model.md.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include "sim/terms.h"

enum cost { COST_INSTRUCTIONS, COST_TIME, COSTS };

/* Relative errors. Nine in ten measured builds of one kind were within them. */
struct error_bars {
    double size, speed;
    double size_change, instructions_change,
        time_change; /* of a change from LLVM's default: 0.01 is one point */
};

/* Returns the larger value of each field. */
struct error_bars error_bars_wider(struct error_bars a, struct error_bars b);

/* The weights for one kind of cost. The unit is one instruction of the program's own work. */
struct cost_weights {
    double overhead[OVERHEAD_PARTS];
    double library; /* for each instruction that runs in a library */
};

/* What bench/estimates fits. No weight is below zero. */
struct weights {
    double size[CODE_PARTS]; /* in bytes; those from CODE_FIRST_SAVING on are subtracted */
    struct cost_weights costs[COSTS];
    /* The instructions in one library call, used if the profile does not give the libraries' share. */
    double library_call;
    struct error_bars errors[LTO_FULL + 1];
};

/*
 * x86_weights also serve any target without weights of its own. aarch64_weights has only the size weights and
 * error bars.
 */
extern const struct weights x86_weights, aarch64_weights;

struct model {
    struct weights weights;
    double library_share;                /* of the profiled run's instructions, or NAN if that is unknown */
    double library_instructions;         /* in samples: see model_weigh_library() */
    double calibrated_error;             /* If it is not 0, it replaces the error bars' `size`. */
    double size_gain, cost_gains[COSTS]; /* from a calibration: exponents on each ratio to LLVM's default */
    double size_scale;                   /* from a calibration: a factor on all bytes */
    /* From a calibration: the bytes of code that the facts lack, such as a static library's. */
    double foreign_bytes;
};

bool program_is_for(const struct program *program, const char *processor);
/* Whether its sizes come from a profile or from symbols, and not from IR. */
bool program_is_guessed(const struct program *program);
/* Returns an uncalibrated model. */
struct model model_with(const struct weights *weights);
struct model model_for(const struct program *program);

/*
 * Sets `library_instructions` from the libraries' share of the profiled run. It assumes that the profiled
 * binary is the baseline.
 */
void model_weigh_library(struct model *model, double share, const struct terms *baseline);

/* The error bars, as factors, when sizes do not come from IR. bench/estimates measures them. */
#define GUESSED_SIZE_FACTOR 2.9
#define GUESSED_SPEED_FACTOR 1.5

/* The correlation between the errors of one setting's change on two programs. bench/estimates measures it. */
#define SHARED_SIZE_ERROR 0.06
#define SHARED_TIME_ERROR 0.00

/*
 * Returns the error bar of a mean over programs, given the mean of their own bars and the errors'
 * correlation.
 */
double error_bar_of_mean(double bar, double programs, double correlation);

/* What one unit of a part adds to the bytes. */
double model_part_bytes(const struct model *model, enum code_part part);
/* What some code adds to a function. For a copy it is negative if the call that it replaces was larger. */
double model_function_bytes(const struct model *model, const struct code *code);
/*
 * Returns the size of a whole function. It is at least one byte, as copies cannot save more code than there
 * is.
 */
double model_body_bytes(const struct model *model, const struct code *code);
/* Returns how many bytes the lower limit in model_body_bytes() adds, over all linked functions. */
double model_overdrawn_bytes(const struct model *model, const struct pipeline *pipeline,
                             const struct code *code);
double model_bytes(const struct model *model, const struct terms *terms);
/*
 * Returns model_bytes() with the calibration applied. It scales the ratio to `usual`, the terms of LLVM's
 * default.
 */
double model_calibrated_bytes(const struct model *model, const struct terms *terms,
                              const struct terms *usual);

/* Returns the part of a cost that no plan changes. */
double model_fixed_cost(const struct model *model, enum cost cost, const struct terms *terms);
/* Returns a run's whole cost. The unit is arbitrary, so only ratios of costs have a meaning. */
double model_cost(const struct model *model, enum cost cost, const struct terms *terms);
double model_overhead_cost(const struct model *model, enum cost cost, const struct overhead *overhead);

#endif
