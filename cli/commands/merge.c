#include "cli/arguments/options.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "sim/sweep/rows.h"

struct arguments {
    struct common_options common;
    GPtrArray *files;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_ARG)
        g_ptr_array_add(arguments->files, guard_input(argument));
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "which shards?");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .parser = parse,
    .args_doc = "SHARD.csv...",
    .doc = "Joins the CSV files of `inlinesim sweep --shard` into that of the whole sweep. A missing shard "
           "is an "
           "error. To merge profiles, use `inlinesim convert`.\v"
           "Example, which then prints the frontier without running a point again:\n"
           "  inlinesim merge shard-*.csv -o all.csv\n"
           "  inlinesim sweep ARGUMENTS --resume all.csv"};

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    struct arguments arguments = {.files = files};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    struct error err;
    g_auto(SweepRows) rows = {0};
    for (guint i = 0; i < files->len; i++)
        if (!sweep_rows_read(&rows, files->pdata[i], &err))
            return fail(&err);
    g_autoptr(GString) out = sweep_rows_join(&rows, &err);
    return out ? emit(out, arguments.common.output) : fail(&err);
}

const struct command command_merge = {
    .name = "merge", .summary = "join the shards of a sweep", .rank = 31, .run = run};
