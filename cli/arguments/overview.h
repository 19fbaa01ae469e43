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
    struct suite *suite; /* For a suite; the three fields below are then NULL. */
    struct testbed *testbed;
    struct recipe *recipes; /* for each point */
    char *arguments;        /* the arguments that name the inputs, for the commands that are shown */
};

/* Parses the command line. `command` gives only the usage and the description. */
void overview_args_parse(struct overview_args *overview_args, const struct argp *command, int argc,
                         char **argv);

/* Chooses the settings to simulate, and loads the inputs. Gives an exit status. */
int overview_args_load(struct overview_args *overview_args);

/* Simulates those settings, and works out how to build each. Gives an exit status. */
int overview_args_run(struct overview_args *overview_args);

/* Chooses the settings, and simulates them on each study of a suite. Gives an exit status. */
int overview_args_run_suite(struct overview_args *overview_args);

void overview_args_clear(struct overview_args *overview_args);
typedef struct overview_args OverviewArgs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverviewArgs, overview_args_clear)

#endif
