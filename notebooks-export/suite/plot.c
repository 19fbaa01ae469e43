#include "notebooks-export/suite/plot.h"

#include "notebooks-export/suite/markup.h"

enum { WIDTH = 760, HEIGHT = 420, LEFT = 64, RIGHT = 736, TOP = 12, BOTTOM = 372, TICKS = 7 };

/* From percent to pixels. */
struct scale {
    double low, high, step;
    double from, to;
};

static double place(const struct scale *scale, double percent)
{
    return scale->from + ((scale->to - scale->from) * (percent - scale->low) / (scale->high - scale->low));
}

static double mean_of(const struct suite *suite, size_t setting, enum measure measure)
{
    return 100 * suite_score(suite, setting, measure, NONE).mean;
}

/*
 * The scale covers all means and the error bar around the reference. Its ticks are 1, 2 or 5 times a power of
 * ten apart.
 */
static struct scale scale_of(const struct suite *suite, enum measure measure, double from, double to)
{
    double high = 100 * suite_score(suite, 0, measure, NONE).error, low = -high;
    for (guint i = 0; i < suite->settings->len; i++) {
        low = MIN(low, mean_of(suite, i, measure));
        high = MAX(high, mean_of(suite, i, measure));
    }
    double least = (high - low) / (double)TICKS, step = pow(10, floor(log10(least)));
    step *= least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10;
    return (struct scale){floor(low / step) * step, ceil(high / step) * step, step, from, to};
}

static void draw_axes(GString *out, const struct scale *x, const struct scale *y)
{
    for (long i = lround(x->low / x->step); i <= lround(x->high / x->step); i++) {
        double value = (double)i * x->step, at = place(x, value);
        g_string_append_printf(out,
                               "<path d=\"M%.1f %dV%d\" stroke=\"#d9dee5\"/><text x=\"%.1f\" y=\"%d\" "
                               "text-anchor=\"middle\">%+g%%</text>\n",
                               at, TOP, BOTTOM, at, BOTTOM + 18, value);
    }
    for (long i = lround(y->low / y->step); i <= lround(y->high / y->step); i++) {
        double value = (double)i * y->step, at = place(y, value);
        g_string_append_printf(out,
                               "<path d=\"M%d %.1fH%d\" stroke=\"#d9dee5\"/><text x=\"%d\" y=\"%.1f\" "
                               "text-anchor=\"end\">%+g%%</text>\n",
                               LEFT, at, RIGHT, LEFT - 6, at + 4, value);
    }
    g_string_append_printf(
        out,
        "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">estimated size of .text</text>\n"
        "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">estimated time</text>\n",
        (LEFT + RIGHT) / 2, HEIGHT - 8, (TOP + BOTTOM) / 2);
}

static void draw_error(GString *out, const struct suite *suite, const struct scale *x, const struct scale *y)
{
    double size = 100 * suite_score(suite, 0, MEASURE_SIZE, NONE).error,
           time = 100 * suite_score(suite, 0, MEASURE_TIME, NONE).error;
    g_string_append_printf(out,
                           "<path d=\"M%.1f %dV%dH%.1fV%dZ\" fill=\"#1c2430\" opacity=\"0.06\"/>\n"
                           "<path d=\"M%d %.1fH%dV%.1fH%dZ\" fill=\"#1c2430\" opacity=\"0.06\"/>\n",
                           place(x, -size), TOP, BOTTOM, place(x, size), TOP, LEFT, place(y, -time), RIGHT,
                           place(y, time), LEFT);
}

static void draw_point(GString *out, const struct overview *overview, const struct suite *suite, guint index,
                       double x, double y)
{
    const struct overview_point *point = overview_point(overview, index);
    bool compared = point->series == SERIES_COMPARED;
    const char *colour = overview_is_default(overview, index) ? "#d55e00" : compared ? "#0072b2" : "#9aa3af";
    g_string_append_printf(out,
                           "<a href=\"#setting-%u\"><circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" fill=\"%s\" "
                           "stroke=\"%s\" stroke-width=\"1.5\"><title>",
                           index + 1, x, y, compared ? 6 : 4, colour, point->frontier ? "#000" : "none");
    g_string_append(markup_append(out, suite->settings->pdata[index]), "</title></circle></a>\n");
}

void suite_plot(GString *out, const struct overview *overview, const struct suite *suite)
{
    const struct scale x = scale_of(suite, MEASURE_SIZE, LEFT, RIGHT),
                       y = scale_of(suite, MEASURE_TIME, BOTTOM, TOP);
    g_string_append_printf(out,
                           "<svg viewBox=\"0 0 %d %d\" style=\"max-width: %dpx\" font-size=\"12\" "
                           "aria-label=\"Mean size against mean time\">\n",
                           WIDTH, HEIGHT, WIDTH);
    draw_error(out, suite, &x, &y);
    draw_axes(out, &x, &y);
    /* The points are drawn in reverse, so that the settings which the user asked for lie on top. */
    for (guint i = suite->settings->len; i-- > 0;)
        draw_point(out, overview, suite, i, place(&x, mean_of(suite, i, MEASURE_SIZE)),
                   place(&y, mean_of(suite, i, MEASURE_TIME)));
    g_string_append(out, "</svg>\n");
}
