#include "notebooks-export/describe/policies.h"

#include "notebooks-export/results/run.h"

static json_t *param_json(const struct param *param)
{
    static const char *const kinds[] = {[PARAM_INTEGER] = "integer",
                                        [PARAM_REAL] = "real",
                                        [PARAM_FLAG] = "flag",
                                        [PARAM_WORD] = "word",
                                        [PARAM_TEXT] = "text"};
    g_autofree char *initial = param_format(param, param->initial);
    json_t *words = param->words ? json_array() : json_null();
    for (size_t i = 0; param->words && param->words[i]; i++)
        json_array_append_new(words, json_string(param->words[i]));
    return json_pack("{ss ss so so so so ss? so}", "name", param->name, "kind", kinds[param->kind], "default",
                     json_text(initial), "min", json_figure(param->min), "max", json_figure(param->max),
                     "words", words, "llvm", param->llvm, "help", json_text(param->help));
}

static json_t *params_json(const struct param *params, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(array, param_json(&params[i]));
    return array;
}

json_t *policies_json(const GPtrArray *list)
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

void policies_text(GString *out, const GPtrArray *list)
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
