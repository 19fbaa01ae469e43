#include "cli/cli.h"
#include "sim/sweep/rows.h"

struct arguments {
    char **files;
    const char *output;
};

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->output = argument;
    else if (key == ARGP_KEY_ARGS)
        arguments->files = state->argv + state->next;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "which shards?");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "SHARD.csv...",
    .doc = "Joins the CSV files of `inlinesim sweep --shard` into that of the whole sweep. A missing shard "
           "is an "
           "error. To merge profiles, use `inlinesim convert`.\v"
           "Example, which then prints the frontier without running a point again:\n"
           "  inlinesim merge shard-*.csv -o all.csv\n"
           "  inlinesim sweep ARGUMENTS --resume all.csv"};

static int run(int argc, char **argv)
{
    struct arguments arguments = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_auto(SweepRows) rows = {0};
    for (char **file = arguments.files; *file; file++)
        if (!sweep_rows_read(&rows, *file, &err))
            return fail(&err);
    g_autoptr(GString) out = sweep_rows_join(&rows, &err);
    return out ? emit(out, arguments.output) : fail(&err);
}

const struct command command_merge = {"merge", "join the shards of a sweep", 31, run};
