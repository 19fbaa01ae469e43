/* The file that holds a calibration. It is apart from the fit, which needs GSL. */
#include "sim/calibration/calibration.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_fields.h"

/* Nine in ten builds are within this after calibrating on one: bench/estimates measures it. */
#define CALIBRATED_SIZE_ERROR 0.098

GString *calibration_print(const struct testbed *testbed, size_t builds)
{
    const struct model *model = &testbed->model;
    json_auto_t *object =
        json_pack("{ss si sI sf sf sf sf sf}", "format", "inlinesim-calibration", "version",
                  CALIBRATION_VERSION, "builds", (json_int_t)builds, "default_text_bytes",
                  round(model_calibrated_bytes(model, &testbed->usual, &testbed->usual)), "foreign_bytes",
                  model->foreign_bytes, "size_gain", model->size_gain, "speed_gain",
                  model->cost_gains[COST_INSTRUCTIONS], "time_gain", model->cost_gains[COST_TIME]);
    g_autofree char *text = json_dumps(object, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    return g_string_append_c(g_string_new(text), '\n');
}

static double read_gain(struct fields *in, const json_t *root, const char *key)
{
    double gain = field_real(in, root, key, 1);
    if (gain < LEAST_GAIN || gain > MOST_GAIN)
        fields_fail(in, "\"%s\" must be from %g to %g", key, LEAST_GAIN, MOST_GAIN);
    return gain;
}

/* The file holds the size of LLVM's default build, not a scale, so that it outlives a change of the model. */
bool calibration_load(struct testbed *testbed, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    struct fields in = {.path = path, .err = err};
    json_auto_t *root = fields_open(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                    "inlinesim-calibration", CALIBRATION_VERSION);
    if (!root || !fields_expect(
                     &in, root,
                     "format version builds default_text_bytes foreign_bytes size_gain speed_gain time_gain"))
        return false;
    double usual = field_real(&in, root, "default_text_bytes", 0);
    if (usual < 1 || usual > 1e15)
        fields_fail(&in, "\"default_text_bytes\" must be a size in bytes");
    double foreign = testbed->model.foreign_bytes = field_real(&in, root, "foreign_bytes", 0);
    if (foreign < 0 || foreign >= usual)
        fields_fail(&in, "\"foreign_bytes\" must be a part of \"default_text_bytes\"");
    testbed->model.size_gain = read_gain(&in, root, "size_gain");
    testbed->model.cost_gains[COST_INSTRUCTIONS] = read_gain(&in, root, "speed_gain");
    testbed->model.cost_gains[COST_TIME] =
        read_gain(&in, root, json_object_get(root, "time_gain") ? "time_gain" : "speed_gain");
    testbed->model.size_scale = (usual - foreign) / MAX(model_bytes(&testbed->model, &testbed->usual), 1);
    testbed->model.calibrated_error = CALIBRATED_SIZE_ERROR;
    return !in.failed;
}
