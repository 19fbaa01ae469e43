#include "cli/arguments/score_on.h"

#include "notebooks-export/results/compare.h"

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
        if (!runner_run(planned, inputs_setting(inputs, i), err) || !score_plan(planned, scored, &score, err))
            return NULL;
        json_array_append_new(rows, score_json(planned, path, &score));
    }
    return json_incref(rows);
}
