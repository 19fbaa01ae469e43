#include "cli/arguments/inputs.h"
#include "notebooks-export/results/run.h"

struct arguments {
    GPtrArray *policies;
    enum format format;
};

enum { OPTION_FORMAT = 0x100, OPTION_POLICY };

static const struct argp_option options[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {"policy", OPTION_POLICY, "NAME", 0, "the same as a plain NAME", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON);
    else if (key == ARGP_KEY_ARG || key == OPTION_POLICY)
        g_ptr_array_add(arguments->policies, (void *)parse_policy(state, argument));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {options, parse, "[NAME...]",
                                   .doc =
                                       "Lists the policies with their parameters, and those that all share.\v"
                                       "Examples:\n"
                                       "  inlinesim policies\n"
                                       "  inlinesim policies cluster ./mine.so --format json"};

static json_t *param_json(const struct param *param)
{
    static const char *const kinds[] = {
        [PARAM_INTEGER] = "integer", [PARAM_REAL] = "real", [PARAM_FLAG] = "flag", [PARAM_WORD] = "word"};
    g_autofree char *initial = param_format(param, param->initial);
    json_t *words = param->words ? json_array() : json_null();
    for (size_t i = 0; param->words && param->words[i]; i++)
        json_array_append_new(words, json_string(param->words[i]));
    return json_pack("{ss ss ss so so so ss? so}", "name", param->name, "kind", kinds[param->kind], "default",
                     initial, "min", json_figure(param->min), "max", json_figure(param->max), "words", words,
                     "llvm", param->llvm, "help", json_text(param->help));
}

static json_t *params_json(const struct param *params, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(array, param_json(&params[i]));
    return array;
}

static json_t *policies_json(const GPtrArray *list)
{
    json_t *array = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct policy *policy = list->pdata[i];
        json_array_append_new(array, json_pack("{sososo}", "name", json_text(policy->name), "summary",
                                               json_text(policy->summary), "parameters",
                                               params_json(policy->params, policy->param_count)));
    }
    return json_pack("{sisssoso}", "schema", RESULT_SCHEMA, "kind", "policies", "policies", array,
                     "common_parameters", params_json(common_params, COMMON_PARAM_COUNT));
}

static void append_params(GString *out, const struct param *params, uint32_t count)
{
    for (const struct param *param = params; count--; param++) {
        g_autofree char *initial = param_format(param, param->initial);
        g_autofree char *assignment = g_strconcat(param->name, "=", initial, NULL);
        g_autofree char *help = readable_name(param->help, true);
        g_autofree char *words = param->words ? g_strjoinv(", ", (char **)param->words) : NULL;
        g_string_append_printf(out, "  %-36s %s", assignment, help);
        if (words)
            g_string_append_printf(out, " (%s)", words);
        if (param->llvm)
            g_string_append_printf(out, "\n  %-36s LLVM: -%s", "", param->llvm);
        g_string_append_c(out, '\n');
    }
}

static void write_text(GString *out, const GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        const struct policy *policy = list->pdata[i];
        g_autofree char *line = g_strconcat(policy->name, ": ", policy->summary, NULL);
        g_autofree char *readable = readable_name(line, true);
        g_string_append_printf(out, "%s\n", readable);
        append_params(out, policy->params, policy->param_count);
        g_string_append_c(out, '\n');
    }
    g_string_append(out,
                    "Every policy also takes these. \"auto\" is decided from the profile, as LLVM does.\n");
    append_params(out, common_params, COMMON_PARAM_COUNT);
}

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    struct arguments arguments = {list, FORMAT_TEXT};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    bool all = !list->len;
    for (size_t i = 0; all && policies[i]; i++)
        g_ptr_array_add(list, (void *)policies[i]);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON)
        json_append(out, policies_json(list));
    else
        write_text(out, list);
    return emit(out, NULL);
}

const struct command command_policies = {"policies", "list the policies and their parameters", 25, run};
