/* The arguments that most commands share: a PROFILE or a STUDY, --program, --policy, --set and --llvm. */
#ifndef CLI_ARGUMENTS_INPUTS_H
#define CLI_ARGUMENTS_INPUTS_H

#include "cli/cli.h"
#include "sim/open/open.h"
#include "sim/study/study.h"

struct inputs {
    const char *profile, *calibration, *profiled_binary;
    GPtrArray *programs, *specs, *assignments,
        *llvm_options; /* the texts of --program, --policy, --set and --llvm */
    bool raw_names;
    unsigned most_policies; /* Set before parsing; 0 means one. */

    struct study *study;           /* if one was given; it stands for the files that were not */
    const char *study_calibration; /* NULL if it has none that holds for the settings */
    GPtrArray *own_paths;          /* those of the study's files */
    GArray *settings;              /* of struct setting: one for each --policy, or the default alone */
    struct runner *runner;         /* from inputs_run(), with its testbed */
};

/*
 * The child parser that parse_command() adds. It takes the one plain argument
 * that the command's own parser leaves, and makes the settings, so a bad one ends the program there.
 */
extern const struct argp inputs_parser;

/*
 * The setting that a spec's NAME stands for. For argp parsers: an unknown name ends the program as bad usage,
 * and a bad plugin or folder as bad input.
 */
struct setting parse_policy(const struct argp_state *state, const char *spec);

/* Fills a zeroed `other` with the same options, for another study. A --program is not carried over. */
bool inputs_for_study(struct inputs *other, const struct inputs *inputs, const char *path, struct error *err);

void inputs_clear(struct inputs *inputs);
typedef struct inputs Inputs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

static inline struct setting *inputs_setting(const struct inputs *inputs, unsigned index)
{
    return &ELEMENTS(inputs->settings, struct setting)[index];
}

struct input_files inputs_files(const struct inputs *inputs);

/* Loads the files, and warns of what would make the results misleading. NULL on failure. */
struct testbed *inputs_load(const struct inputs *inputs, struct error *err);

/* Prints what is amiss in a finished run. */
void warn_of_run(const struct runner *runner);

/* Loads the files and runs the first setting. The runner lasts as long as `inputs`. NULL on failure. */
struct runner *inputs_run(struct inputs *inputs, bool record, struct error *err);

#endif
