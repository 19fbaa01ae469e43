#include "notebooks-export/report/report.h"

#include "notebooks-export/report/assets.h"
#include "notebooks-export/report/data.h"

#include <string.h>

enum { MOST_ROWS = 50000 };

/* Only "<" can end a script element or start a comment in it, and JSON has that only in strings. */
static int append_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c((GString *)out, text[i]);
    return 0;
}

/* The page's {{slots}} are filled in one pass, so that nothing put in is taken for a slot. */
static void fill_page(GString *out, const json_t *data)
{
    const char *at = asset_page;
    for (const char *slot = NULL; (slot = strstr(at, "{{")); at = strstr(slot, "}}") + strlen("}}")) {
        g_string_append_len(out, at, slot - at);
        if (g_str_has_prefix(slot, "{{style"))
            g_string_append(out, asset_style);
        else if (g_str_has_prefix(slot, "{{chart"))
            g_string_append(out, asset_chart);
        else if (g_str_has_prefix(slot, "{{script"))
            g_string_append(out, asset_script);
        else
            json_dump_callback(data, append_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(SWEEP_DIGITS));
    }
    g_string_append(out, at);
}

bool report_available(struct error *err)
{
    return *asset_chart ||
           error_set(err, "a report needs Chart.js, which this build lacks; install libjs-chart.js, or set "
                          "CHART_JS to a chart.min.js of version 3, and run make again");
}

void report_html(GString *out, const struct report_source *source)
{
    for (unsigned rows = MOST_ROWS; rows; rows = rows * 2 / 3) {
        json_auto_t *data = report_data(source, rows);
        fill_page(g_string_truncate(out, 0), data);
        if (out->len <= REPORT_BYTE_LIMIT)
            return;
    }
}
