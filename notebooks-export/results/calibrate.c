#include "notebooks-export/results/calibrate.h"

#include "sim/calibration/calibration.h"

json_t *calibration_rows(struct testbed *testbed, const MeasuredBuildArray *builds,
                         const struct setting *settings, size_t count)
{
    const struct measured_build *all = builds->at;
    json_t *rows = json_array();
    for (guint i = 0; i < builds->len; i++) {
        g_autofree char *name = i < count ? setting_spec(&settings[i]) : g_strdup("no profile");
        struct calibration_errors errors = calibration_errors(testbed, all, builds->len, i);
        json_array_append_new(rows,
                              json_pack("{so so so so so}", "build", json_text(name), "text_bytes",
                                        json_figure(all[i].bytes), "error_before", json_figure(errors.before),
                                        "error_after", json_figure(errors.after), "error_left_out",
                                        json_figure(errors.left_out)));
    }
    return rows;
}

void calibration_text(GString *out, const struct testbed *testbed, const json_t *rows, struct display display)
{
    static const struct column columns[] = {{"build", "build", CELL_TEXT},
                                            {"text_bytes", "real .text", CELL_COUNT},
                                            {"error_before", "error before", CELL_CHANGE},
                                            {"error_after", "after", CELL_CHANGE},
                                            {"error_left_out", "left out", CELL_CHANGE},
                                            {0}};
    result_describe_inputs(out, testbed);
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display);
    g_string_append_printf(
        out,
        "\nleft out: when calibrated on the other builds alone, which is what to expect of a new one.\n"
        "Sizes are scaled by %.3f; changes from LLVM's default by %.2f in size and %.2f in time.\n",
        testbed->model.size_scale, testbed->model.size_gain, testbed->model.cost_gains[COST_TIME]);
}
