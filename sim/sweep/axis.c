#include "sim/sweep/axis.h"

#include "inliner/setting.h"

#include <string.h>

enum { STEP_DIGITS = 9, SAMPLE_DIGITS = 6 };

/* So that 0.1..0.3:0.1 reaches its end. */
#define SLACK 1e-9

struct range {
    double low, high, step; /* `step` is a factor if logarithmic */
    bool logarithmic, stepped;
};

static bool parse_step(struct range *range, const struct param *param, const char *text, struct error *err)
{
    if (!g_ascii_strcasecmp(text, "log")) {
        range->logarithmic = true;
        range->step = 2;
        return true;
    }
    range->stepped = true;
    range->logarithmic = g_ascii_tolower(*text) == 'x';
    char *end = NULL;
    range->step = g_ascii_strtod(range->logarithmic ? text + 1 : text, &end);
    if (*end || !isfinite(range->step) || range->step <= (range->logarithmic ? 1 : 0))
        return error_set(err, "%s: a step is a number above 0, a factor such as x2, or log, not \"%s\"",
                         param->name, text);
    if (!range->logarithmic && param->kind != PARAM_REAL && range->step != floor(range->step))
        return error_set(err, "%s takes whole numbers, so its step cannot be %s", param->name, text);
    return true;
}

static bool parse_range(struct range *range, const struct param *param, const char *text, struct error *err)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    g_auto(GStrv) ends = g_strsplit(parts[0], "..", 2);
    *range = (struct range){.step = 1};
    if (g_strv_length(ends) != 2 || ends[1][0] == '.')
        return error_set(err, "%s: expected LOW..HIGH[:STEP], found \"%s\"", param->name, text);
    if (!param_parse(param, ends[0], &range->low, err) || !param_parse(param, ends[1], &range->high, err) ||
        (parts[1] && !parse_step(range, param, g_strstrip(parts[1]), err)))
        return false;
    if (!(range->low <= range->high))
        return error_set(err, "%s: the range %s must run from a number up to a larger one", param->name,
                         text);
    return !range->logarithmic || range->low > 0 ||
           error_set(err, "%s: the logarithmic range %s must start above 0", param->name, text);
}

static bool add_range(struct axis *axis, const struct range *range, struct error *err)
{
    double steps = floor(SLACK + (range->logarithmic ? log(range->high / range->low) / log(range->step)
                                                     : (range->high - range->low) / range->step));
    if (steps + axis->values->len >= (double)SWEEP_POINT_LIMIT)
        return error_set(err, "%s would take over %d values, which is the limit; give a step, or --samples",
                         axis->param->name, SWEEP_POINT_LIMIT);
    double last = NAN;
    for (int i = 0; i <= (int)steps; i++) {
        double value = range->logarithmic ? range->low * pow(range->step, i) : range->low + (range->step * i);
        value = axis->param->kind == PARAM_REAL ? round_to_digits(value, STEP_DIGITS) : round(value);
        value = CLAMP(value, range->low, range->high);
        if (value != last)
            array_push(axis->values, value);
        last = value;
    }
    return true;
}

static bool add_item(struct axis *axis, const char *item, bool may_be_continuous, struct error *err)
{
    if (!strstr(item, "..")) {
        double value = 0;
        bool ok = param_parse(axis->param, item, &value, err);
        array_push(axis->values, value);
        return ok;
    }
    struct range range;
    if (!parse_range(&range, axis->param, item, err))
        return false;
    if (range.stepped || !may_be_continuous)
        return add_range(axis, &range, err);
    axis_clear(axis);
    *axis = (struct axis){axis->param, NULL, range.low, range.high, range.logarithmic};
    return true;
}

bool axis_parse(struct axis *axis, const struct param *param, const char *text, bool sampled,
                struct error *err)
{
    *axis = (struct axis){.param = param, .values = array_new(DoubleArray)};
    if (param->kind == PARAM_TEXT)
        return error_set(err, "%s is a text, which cannot be varied; give a --policy for each value",
                         param->name);
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    if (!items[0])
        return error_set(err, "%s has no values", param->name);
    for (char **item = items; *item; item++)
        if (!add_item(axis, g_strstrip(*item), sampled && !items[1], err))
            return false;
    return true;
}

void axis_clear(void *element)
{
    struct axis *axis = element;
    g_clear_pointer(&axis->values, array_unref);
}

double axis_at(const struct axis *axis, double place)
{
    if (axis->values)
        return axis->values->at[(size_t)(place * axis->values->len)];
    bool whole = axis->param->kind != PARAM_REAL;
    double top = axis->high + (whole ? 1 : 0); /* so that rounding down gives the last its share */
    double value =
        axis->logarithmic ? axis->low * pow(top / axis->low, place) : axis->low + ((top - axis->low) * place);
    value = whole ? floor(value) : round_to_digits(value, SAMPLE_DIGITS);
    return CLAMP(value, axis->low, axis->high);
}
