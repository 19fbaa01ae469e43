/* What `report` and `notebook` share: their arguments, and running the overview. */
#ifndef CLI_ARGUMENTS_OVERVIEW_H
#define CLI_ARGUMENTS_OVERVIEW_H

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "notebooks-export/report/overview_rows.h"

struct overview_args {
    struct inputs inputs;
    struct common_options common;
    const char *varied[OVERVIEW_AXES + 1];
    bool takes_tuned;  /* The command sets this, to have --tuned. */
    char *tuning_path; /* the file that `tune` saved, if that was given */

    struct overview *overview;
    struct suite *suite; /* If there is one, the three below are NULL. */
    struct testbed *testbed;
    struct recipe *recipes; /* for each point */
    char *arguments;        /* that name the inputs in a command */
};

/* Parses the command line. `command` gives only the usage and the description. */
void overview_args_parse(struct overview_args *overview_args, const struct argp *command, int argc,
                         char **argv);

/* The first lays the points out and loads the inputs, and the second runs them. Both give an exit status. */
int overview_args_load(struct overview_args *overview_args);
int overview_args_run(struct overview_args *overview_args);

/* Both at once, for a suite. */
int overview_args_run_suite(struct overview_args *overview_args);

void overview_args_clear(struct overview_args *overview_args);
typedef struct overview_args OverviewArgs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverviewArgs, overview_args_clear)

#endif
