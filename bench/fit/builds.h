/* Real builds beside their simulations. */
#ifndef BENCH_FIT_BUILDS_H
#define BENCH_FIT_BUILDS_H

#include "sim/belief/fingerprint.h"

/* INSTRUCTIONS and TIME have the values of enum cost. */
enum quantity { INSTRUCTIONS = COST_INSTRUCTIONS, TIME = COST_TIME, BYTES, QUANTITIES };

/* A run, and what the model needs beside it. */
struct simulation {
    struct terms terms, baseline;
};

/* A function that the real build or the simulated one has. */
struct function_row {
    struct code code;
    double real;
};
DEFINE_ARRAY(FunctionRowArray, struct function_row);

DEFINE_ARRAY(FrameRowArray, struct frame_row);

struct real_build {
    const char *program, *kind, *setting; /* interned */
    enum lto lto;
    bool for_aarch64;
    bool is_repeat; /* It is the default again, and shows only the noise of timing. */
    uint32_t usual; /* the program's build of the same kind with LLVM's defaults */
    /* `run` has the program's facts; `guessed` has none, and is zero if that cannot be simulated. */
    struct simulation run, guessed;
    double library_share, inlined;
    double real[QUANTITIES]; /* The time is over the default's, and NAN if it was not measured. */
    struct fingerprint *fingerprint;
    FunctionRowArray *functions;   /* NULL if their real sizes were not kept */
    FrameRowArray *frames;         /* what frames.c keeps of its large stack frames */
    double estimate[QUANTITIES];   /* by weights that were fitted on the other programs */
    double unrecorded[QUANTITIES]; /* the estimate without the recorder's share for libraries */
    double guess[QUANTITIES];      /* the estimate without that share, and without facts */
    double function_error;         /* the sum of the absolute errors of its functions' sizes, over `.text` */
};
DEFINE_ARRAY(RealBuildArray, struct real_build);

/* Simulates each build of FOLDER/builds.tsv. */
RealBuildArray *builds_read(const char *folder, struct error *err);

/* Reads the real size of each function, if the build has a table of them, beside the runner's. */
bool build_read_functions(struct real_build *build, const char *path, const struct runner *runner,
                          struct error *err);

/* Reads the real stack frames of a default build, if it has a table of them, beside the runner's. */
bool build_read_frames(struct real_build *build, const char *path, const struct runner *runner,
                       struct error *err);

/* NULL on failure. */
GStrv table_lines(const char *path, struct error *err);
/* `facts_path` may be NULL. Gives NULL on failure. */
struct testbed *testbed_load(const char *profile_path, const char *facts_path, struct error *err);

/* The best value of SPILL_SHARE. */
double frames_fit(const RealBuildArray *builds);
/*
 * Prints the errors of stack frames, with each program left out of the fit in turn. False if there are no
 * frames.
 */
bool frames_report(const RealBuildArray *builds);

/*
 * The weights that best fit all builds but those of one program, which may be NULL. They lack the error bars.
 */
struct weights builds_fit(const RealBuildArray *builds, const char *left_out);

/* Estimates each build with its program left out of the fit. */
void builds_estimate(RealBuildArray *builds);

struct error_bars builds_error_bars(const RealBuildArray *builds, enum lto lto);
void builds_report(const RealBuildArray *builds, bool each);

/* Fits the tuner's constants to the residuals of those estimates, and prints them with their errors. */
void priors_report(const RealBuildArray *builds);

/* Prints the constants for the error of a mean over programs. */
void means_report(const RealBuildArray *builds);

/* Whether the headline errors are within their limits. It prints those that are not. */
bool builds_hold_limits(const RealBuildArray *builds);

#endif
