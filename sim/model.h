/* The estimate: a few constants turn what the clean-up leaves into bytes and instructions. See docs/model.md.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include "inliner/cleanup.h"

/* Bytes are a weighted sum of these: the parts of the code, but for CODE_RUNS, and the number of functions.
 */
enum { SIZE_FUNCTIONS = CODE_RUNS, SIZE_TERMS };

struct model {
    double size[SIZE_TERMS];
    double overhead[OVERHEAD_PARTS]; /* in units of the graph's work */
    double without_profile;          /* the share of its work that a build without a profile does on top */
    double size_error, speed_error;  /* relative; nine in ten measured builds were within these */
    double size_gain, speed_gain;    /* A calibration scales each change from LLVM's default by these, */
    double size_scale;               /* and all bytes by this. */
};

extern const struct model default_model;

/* The error bars, as factors, when sizes do not come from IR. */
#define GUESSED_SIZE_FACTOR 4.0
#define GUESSED_SPEED_FACTOR 1.5

/* What a run amounts to, before the model's constants are applied. */
struct terms {
    double size[SIZE_TERMS], overhead[OVERHEAD_PARTS];
    double work, running_bytes;
    bool profiled;
};

struct terms terms_of(const struct cleanup *cleanup, const struct graph *graph, bool profiled);

double model_function_bytes(const struct model *model, const struct late_function *function);
double model_bytes(const struct model *model, const struct terms *terms);
/* The same with the calibration, which turns about the terms of LLVM's default. */
double model_calibrated_bytes(const struct model *model, const struct terms *terms,
                              const struct terms *usual);
/* Instructions executed, in units that only compare with each other. */
double model_instructions(const struct model *model, const struct terms *terms);
/* How many times longer they take for a working set that overflows the cache. */
double model_cache_factor(const struct terms *terms, double cache_bytes);

#endif
