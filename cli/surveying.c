#include "cli/surveying.h"

#include "sim/export/flags.h"

#include <string.h>

enum { MOST_JOBS = 1024 };

error_t surveying_parse(int key, char *argument, struct argp_state *state)
{
    struct surveying *surveying = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        surveying->inputs.most_policies = SURVEY_POLICY_LIMIT;
        state->child_inputs[0] = &surveying->inputs;
        return 0;
    case OPTION_VARY:
        if (surveying->varied[1])
            argp_error(state, "a heat map has two axes, so give at most two --vary");
        surveying->varied[surveying->varied[0] != NULL] = argument;
        return 0;
    case 'j':
        surveying->jobs = parse_count(state, "--jobs", argument, 1, MOST_JOBS);
        return 0;
    case 'o':
    case OPTION_OUT:
        surveying->output = argument;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void append_argument(GString *out, const char *option, const char *value)
{
    flags_append_quoted(g_string_append(out, option), value);
}

static struct recipe export_recipe(const struct inputs *inputs, const struct setting *setting)
{
    g_autofree char *spec = setting_spec(setting);
    GString *text = g_string_new(NULL);
    append_argument(text, "inlinesim export ", inputs->profile);
    for (guint i = 0; i < inputs->programs->len; i++)
        append_argument(text, " --program ", inputs->programs->pdata[i]);
    if (inputs->profiled_binary)
        append_argument(text, " --profiled-binary ", inputs->profiled_binary);
    append_argument(text, " --policy ", spec);
    g_string_append(text, " --out plan");
    return (struct recipe){
        g_string_free(text, FALSE),
        "Flags alone cannot give this: run the command, then build with @plan/clang.flags."};
}

static struct recipe recipe_for(const struct inputs *inputs, const struct setting *setting,
                                const struct totals *totals)
{
    if (setting_needs_profile(setting))
        return export_recipe(inputs, setting);
    bool packed = g_str_has_suffix(inputs->profile, ".gz");
    g_autofree char *path =
        g_strndup(inputs->profile, strlen(inputs->profile) - (packed ? strlen(".gz") : 0));
    const struct setting for_clang = setting_for_clang(setting, totals, false);
    char *lines = flags_text(&for_clang, path, FLAGS_COMPILE);
    return (struct recipe){g_strchomp(g_strdelimit(lines, "\n", ' ')),
                           packed ? "Unpack the profile first, with gunzip -k." : ""};
}

int surveying_run(struct surveying *surveying)
{
    const struct inputs *inputs = &surveying->inputs;
    struct error err;
    struct survey *survey = surveying->survey =
        survey_new(inputs_setting(inputs, 0), inputs->settings->len, surveying->varied, &err);
    if (!survey)
        return fail_usage(&err);
    surveying->testbed = inputs_load(inputs, &err);
    if (!surveying->testbed || !survey_run(survey, surveying->testbed, surveying->jobs, &err))
        return fail(&err);
    surveying->recipes = g_new(struct recipe, survey->points->len);
    for (guint i = 0; i < survey->points->len; i++)
        surveying->recipes[i] = recipe_for(inputs, &survey_point(survey, i)->setting, &survey->totals[i]);
    return EXIT_DONE;
}

void surveying_clear(struct surveying *surveying)
{
    for (guint i = 0; surveying->recipes && i < surveying->survey->points->len; i++)
        g_free(surveying->recipes[i].text);
    g_free(surveying->recipes);
    survey_free(surveying->survey);
    testbed_free(surveying->testbed);
    inputs_clear(&surveying->inputs);
}
