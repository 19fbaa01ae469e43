/* What `report` and `notebook` share: their arguments, and running the survey. */
#ifndef CLI_SURVEYING_H
#define CLI_SURVEYING_H

#include "cli/arguments/inputs.h"
#include "notebooks-export/report/overview_rows.h"

struct surveying {
    struct inputs inputs;
    const char *output;
    const char *varied[SURVEY_AXES + 1];
    unsigned jobs;

    struct survey *survey;
    struct testbed *testbed;
    struct recipe *recipes; /* for each point */
};

enum { OPTION_VARY = 0x100, OPTION_OUT };

/* The options that both have. Each adds 'o', and OPTION_OUT as another spelling of it. */
#define SURVEYING_OPTIONS                                                                                    \
    {"vary",                                                                                                 \
     OPTION_VARY,                                                                                            \
     "KEY=VALUES",                                                                                           \
     0,                                                                                                      \
     "an axis of the heat map, as `inlinesim sweep` takes it; at most two",                                  \
     0},                                                                                                     \
        {"jobs", 'j', "N", 0, "threads (one for each processor)", 0}

/* The parser of both: its input is a zeroed `struct surveying`, and its children are inputs_children. */
error_t surveying_parse(int key, char *argument, struct argp_state *state);

/* Loads the inputs and runs every point. Gives an exit status. */
int surveying_run(struct surveying *surveying);

void surveying_clear(struct surveying *surveying);
typedef struct surveying Surveying;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surveying, surveying_clear)

#endif
