/* The layout report as text and as CSV. */
#include "notebooks-export/layout/layout.h"

#include <math.h>

/* CSV has all the columns. The text has only those with a title and at least one value. */
static const struct column function_columns[] = {
    {"name", "function", CELL_NAME},
    {"module", "module", CELL_TEXT},
    {"line", NULL, CELL_NUMBER},
    {"clusters", "clusters", CELL_COUNT},
    {"paths", "paths", CELL_COUNT},
    {"bytes", NULL, CELL_COUNT},
    {"hot_bytes", "hot", CELL_COUNT},
    {"cold_bytes", "cold", CELL_COUNT},
    {"cloned_bytes", "cloned", CELL_COUNT},
    {"order_growth", NULL, CELL_COUNT},
    {"cloning_growth", "~cloning adds", CELL_COUNT},
    {"inlining_growth", "~inlining adds", CELL_COUNT},
    {"taken", NULL, CELL_COUNT},
    {"order_saves", "~order saves", CELL_COUNT},
    {"cloning_saves", "~paths save", CELL_COUNT},
    {0},
};

static const struct column cluster_columns[] = {
    {"function", "function", CELL_NAME},
    {"module", NULL, CELL_TEXT},
    {"line", "line", CELL_NUMBER},
    {"blocks", "cluster", CELL_NAME},
    {"bytes", "bytes", CELL_COUNT},
    {"saves", "~saves", CELL_COUNT},
    {0},
};

static const struct column path_columns[] = {
    {"function", "function", CELL_NAME}, {"module", NULL, CELL_TEXT},
    {"line", "line", CELL_NUMBER},       {"blocks", "path", CELL_NAME},
    {"cloned", "cloned", CELL_TEXT},     {"cloned_bytes", "bytes", CELL_COUNT},
    {"growth", "~adds", CELL_COUNT},     {"count", "~runs", CELL_COUNT},
    {"saves", "~saves", CELL_COUNT},     {0},
};

static const struct {
    const struct column *columns;
    const char *ranks[2]; /* The text sorts by these keys, the largest first. */
} lists[] = {
    [LAYOUT_FUNCTIONS] = {function_columns, {"cloned_bytes", "cold_bytes"}},
    [LAYOUT_CLUSTERS] = {cluster_columns, {"saves", "bytes"}},
    [LAYOUT_PATHS] = {path_columns, {"saves", "cloned_bytes"}},
};

void layout_csv(GString *out, const json_t *report, enum layout_rows rows)
{
    table_csv(out, lists[rows].columns, json_object_get(report, layout_row_keys[rows]));
}

static int largest_first(const void *left, const void *right, void *context)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    const char *const *ranks = context;
    int first = COMPARE(number_in(b, ranks[0]), number_in(a, ranks[0]));
    return first ? first : COMPARE(number_in(b, ranks[1]), number_in(a, ranks[1]));
}

static void round_column(const json_t *rows, const char *key)
{
    for (size_t r = 0; r < json_array_size(rows); r++) {
        json_t *row = json_array_get(rows, r);
        if (json_is_real(json_object_get(row, key)))
            json_object_set_new(row, key, json_figure(round(number_in(row, key))));
    }
}

/*
 * With `per_call`, counts are averages for one call, and keep their fractions. Other counts are rounded,
 * which changes `rows`.
 */
static void append_table(GString *out, const struct column *all, const json_t *rows, bool per_call,
                         struct display display)
{
    g_autoptr(ColumnArray) columns = array_new(ColumnArray);
    for (; all->key; all++) {
        struct column column = *all;
        if (per_call && (g_str_has_suffix(column.key, "saves") || g_str_equal(column.key, "count")))
            column.style = CELL_NUMBER;
        if (column.style == CELL_COUNT)
            round_column(rows, column.key);
        if (column.title && table_has_values(rows, column.key))
            array_push(columns, column);
    }
    g_string_append_c(out, '\n');
    table_text(out, array_terminated(columns), rows, display);
}

static void append_list(GString *out, const json_t *report, enum layout_rows which, unsigned top,
                        bool per_call, struct display display)
{
    const json_t *all = json_object_get(report, layout_row_keys[which]);
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (size_t r = 0; r < json_array_size(all); r++)
        g_ptr_array_add(ranked, json_array_get(all, r));
    g_ptr_array_sort_with_data(ranked, largest_first, (void *)lists[which].ranks);
    json_auto_t *shown = json_array();
    for (guint r = 0; r < MIN(top, ranked->len); r++)
        json_array_append_new(shown, json_copy(ranked->pdata[r]));
    if (!json_array_size(shown))
        return;
    append_table(out, lists[which].columns, shown, per_call, display);
    if (ranked->len > top)
        g_string_append_printf(out, "... and %u more; --top shows them\n", ranked->len - top);
}

static void append_totals(GString *out, const json_t *summary, bool per_call, struct display display)
{
    static const struct {
        const char *title, *bytes, *bloat, *saves;
    } lines[] = {
        {".text of the binary", "text_bytes", "", ""},
        {"hot, in clusters", "hot_bytes", "", ""},
        {"cold, split off", "cold_bytes", "", ""},
        {"cloned", "cloned_bytes", "", ""},
        {"~a build without a profile", "baseline_bytes", "", ""},
        {"~inlining adds", "inlining_growth", "inlining_bloat", ""},
        {"~cluster order adds", "order_growth", "order_bloat", "order_saves"},
        {"~cloning adds", "cloning_growth", "cloning_bloat", "cloning_saves"},
    };
    static const struct column columns[] = {{"title", "total", CELL_TEXT},
                                            {"bytes", "bytes", CELL_COUNT},
                                            {"bloat", "~bloat", CELL_CHANGE},
                                            {"saves", "~taken branches saved", CELL_COUNT},
                                            {0}};
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (json_is_number(json_object_get(summary, lines[i].bytes)))
            json_array_append_new(rows, json_pack("{ss sO sO? sO?}", "title", lines[i].title, "bytes",
                                                  json_object_get(summary, lines[i].bytes), "bloat",
                                                  json_object_get(summary, lines[i].bloat), "saves",
                                                  json_object_get(summary, lines[i].saves)));
    append_table(out, columns, rows, per_call, display);
}

static void append_count(GString *out, const json_t *summary, const char *key, const char *before)
{
    double count = number_in(summary, key);
    g_string_append_printf(out, "%s%.0f %s", before, count, key);
    if (count == 1)
        g_string_truncate(out, out->len - 1); /* The key is a plural. */
}

void layout_text(GString *out, const json_t *report, unsigned top, struct display display)
{
    const json_t *inputs = json_object_get(report, "inputs"), *summary = json_object_get(report, "summary");
    const char *counts = json_string_value(json_object_get(inputs, "counts"));
    bool per_call = !g_strcmp0(counts, "call"), sized = json_is_string(json_object_get(inputs, "program"));
    g_string_append_printf(out, "Version %.0f", number_in(inputs, "version"));
    append_count(out, summary, "functions", ": ");
    append_count(out, summary, "clusters", ", ");
    append_count(out, summary, "paths", ", ");
    g_string_append(out, ".\n");
    if (sized)
        append_totals(out, summary, per_call, display);
    append_list(out, report, LAYOUT_FUNCTIONS, top, per_call, display);
    if (counts)
        append_list(out, report, LAYOUT_CLUSTERS, top, per_call, display);
    append_list(out, report, LAYOUT_PATHS, top, per_call, display);

    if (!sized)
        g_string_append(out,
                        "\nFor sizes, give a binary built with -fbasic-block-address-map as --program.\n");
    else if (counts)
        g_string_append_printf(out,
                               "\n~ marks an estimate. These functions now take about %.*f branches, %s.\n",
                               per_call ? 1 : 0, number_in(summary, "taken"),
                               per_call ? "in one call of each" : "in the profile's counts");
    else
        g_string_append(out, "\n~ marks an estimate. For taken branches, build with\n"
                             "-mllvm -pgo-analysis-map=func-entry-count,bb-freq,br-prob.\n");
}
