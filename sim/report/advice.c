#include "sim/report/advice.h"

#include "inliner/step_options.h"

/* A smaller gain would be shown as 0.0%. */
#define LEAST_GAIN 0.0005

uint32_t advice_default(const struct overview *overview)
{
    uint32_t index = 0;
    while (!overview_is_default(overview, index))
        index++;
    return index;
}

/*
 * Excludes settings that a real build cannot follow, because they have no CGSCC inliner or conflict with the
 * build's own options. Also excludes other kinds of build, which have a different default.
 */
static bool can_be_recommended(const struct program *program, const struct setting *setting,
                               const struct setting *usual)
{
    struct error unused;
    bool can = setting->values[P_CGSCC] != 0 && step_options_allow_export(program, setting, &unused);
    for (int i = 0; i < COMMON_PARAM_COUNT; i++)
        can &=
            common_params[i].phase != PARAM_BUILD || param_values_equal(setting->values[i], usual->values[i]);
    return can;
}

/*
 * Returns the ratio that an aim minimises, or infinity if the other ratio is past its limit. Both are to the
 * default.
 */
static double score_of(enum aim aim, double size, double cost)
{
    if (aim == AIM_SIZE)
        return cost <= 1 + SIZE_AIM_TOLERANCE ? size : INFINITY;
    return size <= 1 ? cost : INFINITY;
}

static bool was_built(const json_t *tuning, const struct setting *setting)
{
    g_autofree char *spec = setting_spec(setting);
    const json_t *builds = json_object_get(tuning, "builds");
    for (size_t i = 0; i < json_array_size(builds); i++)
        if (g_str_equal(spec, json_string_value(json_object_get(json_array_get(builds, i), "policy"))))
            return true;
    return false;
}

uint32_t advice_pick(const struct overview *overview, enum aim aim, const json_t *tuning)
{
    const struct program *program = overview->runner->testbed->program;
    if (program_is_guessed(program))
        return NONE;
    uint32_t usual = advice_default(overview), best = NONE;
    const struct totals *unit = &overview->totals[usual];
    double least = 1 - LEAST_GAIN;
    for (guint i = 0; i < overview->points->len; i++) {
        const struct setting *setting = &overview_point(overview, i)->setting;
        double score = score_of(aim, overview->totals[i].text_bytes / unit->text_bytes,
                                overview->totals[i].instructions / unit->instructions);
        if (score < least &&
            can_be_recommended(program, setting, &overview_point(overview, usual)->setting) &&
            !was_built(tuning, setting)) {
            least = score;
            best = i;
        }
    }
    return best;
}

json_t *advice_measured_pick(const json_t *tuning, enum aim aim)
{
    json_t *result = json_object_get(tuning, "result"), *best = NULL;
    if (json_is_object(json_object_get(result, "measured")) &&
        g_str_equal(json_string_value(json_object_get(tuning, "goal")), aim == AIM_SIZE ? "size" : "speed"))
        return result;
    const json_t *builds = json_object_get(tuning, "builds");
    double least = 1 - LEAST_GAIN;
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *measured = json_object_get(json_array_get(builds, i), "measured");
        double score = score_of(aim, 1 + json_number_value(json_object_get(measured, "size_change")),
                                1 + json_number_value(json_object_get(measured, "cost_change")));
        if (score < least) {
            least = score;
            best = json_array_get(builds, i);
        }
    }
    return best;
}

static int greatest_change_first(const void *a, const void *b)
{
    const struct function_shift *x = a, *y = b;
    int order = COMPARE(fabs(y->bytes[1] - y->bytes[0]), fabs(x->bytes[1] - x->bytes[0]));
    return order ? order : COMPARE(fabs(y->calls[1] - y->calls[0]), fabs(x->calls[1] - x->calls[0]));
}

FunctionShiftArray *advice_changes(const struct runner *usual, const struct runner *other)
{
    FunctionShiftArray *list = array_new(FunctionShiftArray);
    for (uint32_t f = 0; f < usual->testbed->program->function_count; f++) {
        const struct final_function *before = &usual->pipeline->functions[f],
                                    *after = &other->pipeline->functions[f];
        struct function_shift change = {
            f,
            {round(runner_function_bytes(usual, f)), round(runner_function_bytes(other, f))},
            {before->linked ? round(before->calls) : 0, after->linked ? round(after->calls) : 0}};
        if (before->linked || after->linked)
            array_push(list, change);
    }
    array_sort(list, greatest_change_first);
    return list;
}
