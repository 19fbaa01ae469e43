#include "cli/arguments/score_on.h"

#include "cli/guard.h"
#include "notebooks-export/results/compare.h"

enum { OPTION_SCORE_ON = 0x100 };

const struct argp_option score_on_options[] = {
    {"score-on", OPTION_SCORE_ON, "PROFILE", 0,
     "also count the calls that the plan removes in another profile of the same program", 0},
    {0},
};

error_t score_on_parse(int key, char *argument, struct argp_state *state)
{
    if (key != OPTION_SCORE_ON)
        return ARGP_ERR_UNKNOWN;
    ((struct scoring_arguments *)state->input)->score_on = guard_input(argument);
    return 0;
}

json_t *score_on_rows(struct testbed *testbed, const struct inputs *inputs, const char *path,
                      struct error *err)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    g_autoptr(Testbed) other = testbed_open_sibling(testbed, path, warnings, err);
    warn_all(warnings);
    if (!other)
        return NULL;
    g_autoptr(Runner) planned = runner_new(testbed);
    g_autoptr(Runner) scored = runner_new(other);
    json_auto_t *rows = json_array();
    for (guint i = 0; i < inputs->settings->len; i++) {
        struct score score;
        if (!runner_plan(planned, inputs_setting(inputs, i), err) ||
            !score_plan(planned, scored, &score, err))
            return NULL;
        json_array_append_new(rows, score_json(planned, path, &score));
    }
    return json_incref(rows);
}
