#include "notebooks-export/suite/page.h"

#include "notebooks-export/report/assets.h"
#include "notebooks-export/suite/markup.h"
#include "notebooks-export/suite/plot.h"
#include "notebooks-export/suite/text.h"

struct page {
    GString *out;
    const struct overview *overview;
    const struct suite *suite;
};

static const char *const titles[] = {[MEASURE_SIZE] = "Size", [MEASURE_TIME] = "Time"};

static void add_text_cell(GString *out, const char *text)
{
    g_string_append(markup_append(g_string_append(out, "<td class=\"text\">"), text), "</td>");
}

/* Only a change beyond the error has a colour. */
static void add_change(GString *out, double change, double error)
{
    json_auto_t *text = change_cell(change, error);
    const char *style = fabs(change) <= error ? ""
                        : change < 0          ? " class=\"fate-cleanup\""
                                              : " class=\"fate-called\"";
    g_string_append_printf(out, "<td%s>%s</td>", style, json_string_value(text));
}

static void add_mean_row(const struct page *page, guint setting)
{
    GString *out = page->out;
    add_text_cell(out, page->suite->settings->pdata[setting]);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        const struct suite_score score = suite_score(page->suite, setting, measure, NONE);
        add_change(out, score.mean, score.error);
        g_string_append_printf(out, "<td>%u</td><td>%u</td><td>%u</td>", score.wins, score.losses,
                               score.unclear);
        add_change(out, score.worst, page->suite->errors[score.worst_study][measure]);
        add_text_cell(out,
                      change_is_tie(score.worst) ? "" : page->suite->short_names->pdata[score.worst_study]);
    }
    g_string_append(out, "</tr>\n");
}

static void add_means(const struct page *page, const Uint32Array *settings, bool with_ids)
{
    g_string_append(page->out,
                    "<div class=\"scroll\"><table class=\"means\">\n<tr><th class=\"text\">Setting</th>");
    for (enum measure measure = 0; measure < MEASURES; measure++)
        g_string_append_printf(page->out,
                               "<th>%s</th><th>Wins</th><th>Losses</th><th>Within "
                               "error</th><th>Worst</th><th class=\"text\">in</th>",
                               titles[measure]);
    g_string_append(page->out, "</tr>\n");
    for (guint i = 0; i < settings->len; i++) {
        guint setting = settings->at[i];
        g_string_append_printf(page->out, with_ids ? "<tr id=\"setting-%u\">" : "<tr>", setting + 1);
        add_mean_row(page, setting);
    }
    g_string_append(page->out, "</table></div>\n");
}

static void add_studies(const struct page *page, const Uint32Array *settings, enum measure measure)
{
    GString *out = page->out;
    g_string_append_printf(
        out,
        "<div><h3>%s</h3><div class=\"scroll\"><table class=\"means\">\n<tr><th class=\"text\">Study</th>",
        titles[measure]);
    for (guint i = 0; i < settings->len; i++)
        g_string_append(
            markup_append(g_string_append(out, "<th>"), page->suite->settings->pdata[settings->at[i]]),
            "</th>");
    for (guint study = 0; study < page->suite->studies->len; study++) {
        add_text_cell(g_string_append(out, "</tr>\n<tr>"), page->suite->short_names->pdata[study]);
        for (guint i = 0; i < settings->len; i++)
            add_change(out, suite_change(page->suite, study, settings->at[i], measure),
                       page->suite->errors[study][measure]);
    }
    g_string_append(out, "</tr>\n</table></div></div>\n");
}

static void add_value(GString *out, const struct axis *axis, guint index)
{
    g_autofree char *value = param_format(axis->param, axis->values->at[index]);
    g_string_append(markup_append(g_string_append(out, "<th>"), value), "</th>");
}

static void add_grid(const struct page *page, guint first, enum measure measure)
{
    GString *out = page->out;
    const struct axis *down = sweep_axis(page->overview->grid, 0),
                      *across = sweep_axis(page->overview->grid, 1);
    g_string_append_printf(
        out, "<div><h3>%s, by %s (down) and %s (across)</h3><div class=\"scroll\"><table>\n<tr><td></td>",
        titles[measure], down->param->name, across->param->name);
    for (guint column = 0; column < across->values->len; column++)
        add_value(out, across, column);
    for (guint row = 0; row < down->values->len; row++) {
        add_value(g_string_append(out, "</tr>\n<tr>"), down, row);
        for (guint column = 0; column < across->values->len; column++) {
            const struct suite_score score =
                suite_score(page->suite, first + (row * across->values->len) + column, measure, NONE);
            add_change(out, score.mean, score.error);
        }
    }
    g_string_append(out, "</tr>\n</table></div></div>\n");
}

static void add_opening(const struct page *page)
{
    const struct suite *suite = page->suite;
    g_string_append_printf(page->out,
                           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; img-src data:\">\n"
                           "<link rel=\"icon\" href=\"data:,\">\n<title>inlinesim report on a "
                           "suite</title>\n<style>%s</style>\n</head>\n<body>\n<main>\n"
                           "<h1>%u settings on %u %s</h1>\n"
                           "<p>Each figure is an estimated change from LLVM's default, in the size of "
                           "<code>.text</code> or in time, and less is "
                           "better. A setting's figure is its geometric mean over the studies. It wins on a "
                           "study where it has less than the default.</p>\n"
                           "<p>\"~\" marks a change within the model's error, which real builds may reverse. "
                           "For a mean, that error is "
                           "%.1f points of size and %.1f of time. Colour marks a change beyond it.</p>\n",
                           asset_style, suite->settings->len, suite->studies->len,
                           suite->studies->len == 1 ? "study" : "studies",
                           100 * suite_score(suite, 0, MEASURE_SIZE, NONE).error,
                           100 * suite_score(suite, 0, MEASURE_TIME, NONE).error);
}

static int by_size(const void *a, const void *b, void *suite)
{
    return COMPARE(suite_score(suite, *(const guint *)a, MEASURE_SIZE, NONE).mean,
                   suite_score(suite, *(const guint *)b, MEASURE_SIZE, NONE).mean);
}

void suite_page(GString *out, const struct overview *overview, const struct suite *suite)
{
    const struct page page = {out, overview, suite};
    g_autoptr(Uint32Array) all = array_new(Uint32Array), compared = array_new(Uint32Array),
                           frontier = array_new(Uint32Array);
    guint grid = NONE;
    for (guint i = 0; i < overview->points->len; i++) {
        const struct overview_point *point = overview_point(overview, i);
        array_push(all, i);
        if (point->series == SERIES_COMPARED && !overview_is_default(overview, i))
            array_push(compared, i);
        if (point->frontier)
            array_push(frontier, i);
        if (point->series == SERIES_GRID)
            grid = MIN(grid, i);
    }
    array_sort_with_data(frontier, by_size, (void *)suite);
    add_opening(&page);
    g_string_append(out, "<h2>Policies</h2>\n");
    add_means(&page, compared, false);
    g_string_append(out, "<h2>Each study</h2>\n<div class=\"pair\">\n");
    for (enum measure measure = 0; measure < MEASURES; measure++)
        add_studies(&page, compared, measure);
    g_string_append(out, "</div>\n<h2>Frontier</h2>\n<figure>\n<figcaption>Orange is LLVM's default, blue "
                         "are the policies above, and grey "
                         "the other settings. No setting is both smaller and faster than one with a black "
                         "ring. The shaded bands "
                         "are the error. Choose a point to see its row.</figcaption>\n");
    suite_plot(out, overview, suite);
    g_string_append(out, "</figure>\n");
    add_means(&page, frontier, false);
    g_string_append(out, "<h2>Two parameters</h2>\n<div class=\"pair\">\n");
    for (enum measure measure = 0; measure < MEASURES; measure++)
        add_grid(&page, grid, measure);
    g_string_append(out, "</div>\n<h2>All settings</h2>\n");
    add_means(&page, all, true);
    g_string_append(out, "</main>\n</body>\n</html>\n");
}
