#include "notebooks-export/describe/policies.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"

struct arguments {
    struct common_options common;
    GPtrArray *policies;
};

enum { OPTION_POLICY = 0x100 };

static const struct argp_option options[] = {
    {"policy", OPTION_POLICY, "NAME", 0, "the same as a plain NAME", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_ARG || key == OPTION_POLICY)
        g_ptr_array_add(arguments->policies, (void *)parse_policy(state, argument).policy);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "[NAME...]",
                                   .doc =
                                       "Lists the policies with their parameters, and those that all share.\v"
                                       "Examples:\n"
                                       "  inlinesim policies\n"
                                       "  inlinesim policies cluster ./mine.so --format json"};

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    struct arguments arguments = {.policies = list, .common = {.formats = FORMAT_TEXT | FORMAT_JSON}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    bool all = !list->len;
    for (size_t i = 0; all && policies[i]; i++)
        g_ptr_array_add(list, (void *)policies[i]);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, policies_json(list));
    else
        policies_text(out, list);
    return emit(out, arguments.common.output);
}

const struct command command_policies = {
    .name = "policies", .summary = "list the policies and their parameters", .rank = 25, .run = run};
