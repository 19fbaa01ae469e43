/* The arguments that most commands share: PROFILE, --program, --policy, --set and --llvm. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/cli.h"
#include "sim/testbed.h"

struct inputs {
    const char *profile, *calibration, *profiled_binary;
    GPtrArray *programs, *specs, *assignments, *llvm_options;
    bool raw_names;
    unsigned most_policies; /* Set before parsing; 0 means one. */

    GArray *settings;      /* of struct setting: one for each --policy, or the default alone */
    struct runner *runner; /* from inputs_run(), with its testbed */
};

/*
 * A child parser: give it a zeroed `struct inputs` through child_inputs[0]. It takes the one plain argument
 * that the command's own parser leaves, and makes the settings, so a bad one ends the program there.
 */
extern const struct argp_child inputs_children[];

/* For argp parsers: an unknown name ends the program as bad usage, and a bad plugin as bad input. */
const struct policy *parse_policy(const struct argp_state *state, const char *spec);

void inputs_clear(struct inputs *inputs);
typedef struct inputs Inputs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

static inline struct setting *inputs_setting(const struct inputs *inputs, unsigned index)
{
    return &ELEMENTS(inputs->settings, struct setting)[index];
}

/* Loads the files, and warns of what would make the results misleading. NULL on failure. */
struct testbed *inputs_load(const struct inputs *inputs, struct error *err);

/* Loads the files and runs the first setting. The runner lasts as long as `inputs`. NULL on failure. */
struct runner *inputs_run(struct inputs *inputs, bool record, struct error *err);

#endif
