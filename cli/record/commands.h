/* The commands that --run gives, and the workloads that --workload groups them into. */
#ifndef CLI_RECORD_COMMANDS_H
#define CLI_RECORD_COMMANDS_H

#include "sim/study/workloads.h"

#include <argp.h>

struct workload_commands {
    GPtrArray *all; /* of texts, in the order that they were given */
    struct named_workloads names;
    struct span of[MOST_WORKLOADS]; /* each workload's; the first is of all, if there are no names */
};

static inline unsigned workload_count(const struct workload_commands *commands)
{
    return MAX(commands->names.len, 1);
}

#define WORKLOAD_OPTION_HELP                                                                                 \
    "starts one of several workloads, which has the --run commands that follow (a weight of 1)"

/* For argp parsers: --run, --workload, and the end of the arguments. */
void commands_parse_run(struct workload_commands *commands, char *argument);
void commands_parse_workload(struct workload_commands *commands, const struct argp_state *state,
                             const char *argument);
void commands_parse_end(const struct workload_commands *commands, const struct argp_state *state);

/* One of the workloads, without its name. It shares the list of texts. */
struct workload_commands commands_of_one(const struct workload_commands *commands, unsigned index);

/* Appends the options that give them. */
void commands_append(GString *line, const struct workload_commands *commands);

#endif
