#include "bench/tuning/runs.h"

#include "bench/fit/builds.h"
#include "sim/calibration.h"
#include "sim/export/export.h"
#include "sim/report/saved_tuning.h"
#include "sim/study/study.h"
#include "sim/tune/parts.h"

static struct testbed *open_study(const char *folder, struct error *err)
{
    g_autoptr(Study) study = study_open(folder, err);
    if (!study)
        return NULL;
    g_autofree char *profile = study_path(study, study->profile), *facts = study_path(study, study->facts),
                    *calibration = study_path(study, study->calibration);
    g_autoptr(Testbed) testbed = testbed_load(profile, facts, err);
    return testbed && calibration_load(testbed, calibration, err) ? g_steal_pointer(&testbed) : NULL;
}

static bool adopt(struct tuner *tuner, const char *spec, const char *folder, struct error *err)
{
    const struct policy *policy = spec_policy(spec, err);
    if (!policy)
        return false;
    struct candidate_build candidate = {.setting = setting_default(policy), .origin = NONE};
    g_autofree char *list = g_build_filename(folder, CALLS_FILE, NULL);
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if (!setting_apply_spec(&candidate.setting, spec, err))
        return false;
    if (candidate.setting.values[setting_list_param(&candidate.setting)] > 0)
        candidate.setting.values[setting_list_param(&candidate.setting)] = param_from_text(list);
    if (!runner_run(runner, &candidate.setting, err))
        return false;
    tuner_adopt(tuner, candidate, runner);
    return true;
}

/* The benchmarks' names need no quotes. */
static bool learn(struct tuner *tuner, uint32_t index, const char *folder, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, "functions.csv", NULL);
    g_auto(GStrv) lines = table_lines(path, err);
    g_autoptr(GArray) functions = ARRAY_OF(struct measured_function);
    for (char **line = lines; line && *line; line++) {
        char *rest = *line;
        struct measured_function function = {.name = strsep(&rest, ",")};
        if (!rest || line == lines)
            continue;
        function.bytes = g_ascii_strtod(rest, &rest);
        function.instructions = g_ascii_strtod(rest + 1, NULL);
        g_array_append_val(functions, function);
    }
    tuner_learn_functions(tuner, index, ELEMENTS(functions, struct measured_function), functions->len);
    tuner_appraise(tuner);
    return lines;
}

static double measured_change(const json_t *build, const char *key)
{
    return log1p(json_number_value(json_object_get(json_object_get(build, "measured"), key)));
}

static json_t *describe(const struct tuner *tuner, uint32_t index, const json_t *build)
{
    json_t *gaps = json_array();
    for (uint32_t other = 0; other < tuner->candidates->len; other++) {
        double each[GAP_COUNT];
        fingerprint_gaps(tuner_candidate(tuner, index)->fingerprint,
                         tuner_candidate(tuner, other)->fingerprint, each);
        json_array_append_new(gaps, json_pack("[fff]", each[GAP_BYTES], each[GAP_CALLS], each[GAP_WORK]));
    }
    return json_pack("{s[ff] s[ff] s[] so}", "plain", tuner_candidate(tuner, index)->estimated[BY_SIZE],
                     tuner_candidate(tuner, index)->estimated[BY_COST], "measured",
                     measured_change(build, "size_change"), measured_change(build, "cost_change"), "taught",
                     "gaps", gaps);
}

static json_t *replay(struct tuner *tuner, const json_t *builds, const char *tuned, struct error *err)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free), measured = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(builds); i++) {
        json_t *build = json_array_get(builds, i);
        if (json_is_null(json_object_get(build, "measured")))
            continue;
        g_ptr_array_add(measured, build);
        g_ptr_array_add(folders, g_strdup_printf("%s/builds/%zu", tuned, i + 1));
        if (i && !adopt(tuner, json_string_value(json_object_get(build, "policy")),
                        folders->pdata[folders->len - 1], err))
            return NULL;
    }
    json_auto_t *rows = json_array();
    for (guint i = 0; i < measured->len; i++)
        json_array_append_new(rows, describe(tuner, i, measured->pdata[i]));
    for (guint learnt = 0; learnt + 1 < measured->len; learnt++) {
        if (!learn(tuner, learnt, folders->pdata[learnt], err))
            return NULL;
        for (guint i = 0; i < measured->len; i++)
            json_array_append_new(json_object_get(json_array_get(rows, i), "taught"),
                                  json_pack("[ff]", tuner_candidate(tuner, i)->taught[BY_SIZE],
                                            tuner_candidate(tuner, i)->taught[BY_COST]));
    }
    return json_incref(rows);
}

json_t *run_read(const char *study, const char *tuned, struct error *err)
{
    g_autofree char *path = g_build_filename(tuned, TUNING_FILE, NULL);
    json_auto_t *tuning = saved_tuning_read(path, err);
    g_autoptr(Testbed) testbed = tuning ? open_study(study, err) : NULL;
    const struct tune_options options = {.max_bloat = NAN, .by_function = true};
    g_autoptr(Tuner) tuner = testbed ? tuner_new(testbed, &testbed->usual_setting, 1, &options, err) : NULL;
    return tuner ? replay(tuner, json_object_get(tuning, "builds"), tuned, err) : NULL;
}
