#include "notebooks-export/describe/show.h"

#include <math.h>
#include <string.h>

enum { SHOWN_FRAMES = 4, PARAGRAPH_WIDTH = 78 };

static void append_table(GString *out, const char *title, const struct column *columns, const json_t *rows,
                         struct display display)
{
    if (!json_array_size(rows))
        return;
    g_string_append_printf(out, "\n%s\n", title);
    table_text(out, columns, rows, display);
}

static void append_count(GString *out, const char *before, const json_t *view, const char *key)
{
    const json_t *count = json_object_get(view, key);
    if (json_is_integer(count))
        g_string_append_printf(out, "%s%" JSON_INTEGER_FORMAT, before, json_integer_value(count));
    else
        g_string_append_printf(out, "%s%g", before, json_number_value(count));
}

static void append_overview(GString *out, const json_t *view)
{
    g_autofree char *path = readable_name(text_in(view, "profile"), true);
    g_string_append_printf(out, "%s: %s, %s, %s", path, text_in(view, "format"), text_in(view, "layout"),
                           flag_in(view, "probe_based") ? "probe-based" : "line-based");
    g_string_append(out, flag_in(view, "preinlined") ? ", pre-inlined" : "");
    g_string_append(out, flag_in(view, "partial") ? ", partial" : "");
    g_string_append(out, flag_in(view, "fs_discriminators") ? ", flow-sensitive discriminators" : "");
    g_string_append(out, flag_in(view, "hashed_names") ? ", hashed names" : "");
    append_count(out, "\nfunctions ", view, "functions");
    append_count(out, ", contexts ", view, "contexts");
    append_count(out, ", greatest depth ", view, "max_depth");
    if (number_in(view, "symbols") > 0)
        append_count(out, ", listed symbols ", view, "symbols");
    if (number_in(view, "vtable_counts") > 0)
        append_count(out, ", vtable counts ", view, "vtable_counts");
    append_count(out, "\ntotal count ", view, "total_count");
    append_count(out, ", hot count ", view, "hot_count");
    append_count(out, ", cold count ", view, "cold_count");
    g_string_append(out, flag_in(view, "summary_stored") ? " (from the stored summary)\n" : "\n");
    if (number_in(view, "unknown_names") > 0)
        append_count(out, "names known only by hash, until a --program has them: ", view, "unknown_names");
    g_string_append(out, number_in(view, "unknown_names") > 0 ? "\n" : "");
}

static void append_percentiles(GString *out, const json_t *view, struct display display)
{
    struct column columns[] = {
        {"percentile", "percentile", CELL_NUMBER}, {"min_count", "least count", CELL_COUNT},
        {"counts", "counts", CELL_COUNT},          {"merged_min_count", "merged: least", CELL_COUNT},
        {"merged_counts", "counts", CELL_COUNT},   {"unmerged_min_count", "unmerged: least", CELL_COUNT},
        {"unmerged_counts", "counts", CELL_COUNT}, {0}};
    bool contexts = !strcmp(text_in(view, "layout"), "context-sensitive");
    if (!contexts)
        columns[3].key = NULL;
    append_table(out,
                 contexts ? "Percentiles: in use, then with each function's contexts merged and not"
                          : "Percentiles",
                 columns, json_object_get(view, "percentiles"), display);
}

/* Shows each context as "leaf < caller < ...". The leaf matters most, and a narrow table keeps the start. */
static json_t *readable_contexts(const json_t *contexts, bool raw_names)
{
    json_t *rows = json_deep_copy(contexts);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *frames = json_object_get(row, "frames");
        g_autoptr(GString) callers = g_string_new(NULL);
        for (size_t f = 1; f < MIN(json_array_size(frames), SHOWN_FRAMES); f++) {
            g_autofree char *name = readable_name(json_string_value(json_array_get(frames, f)), raw_names);
            g_string_append_printf(callers, "%s%s", f > 1 ? " < " : "", name);
        }
        g_string_append(callers, json_array_size(frames) > SHOWN_FRAMES ? " < ..." : "");
        json_object_set(row, "name", json_array_get(frames, 0));
        json_object_set_new(row, "callers", json_text(callers->str));
        json_object_set_new(row, "depth", json_integer((json_int_t)json_array_size(frames)));
    }
    return rows;
}

/* Depths 1, 2, 3-4, 5-8 and so on, so that any profile takes a few lines. */
static json_t *banded_depths(const json_t *depths)
{
    json_t *rows = json_array();
    for (size_t i = 0, low = 1, high = 1; i < json_array_size(depths); low = high + 1, high *= 2) {
        double contexts = 0, samples = 0, share = 0;
        for (const json_t *row = NULL;
             (row = json_array_get(depths, i)) && number_in(row, "depth") <= (double)high; i++) {
            contexts += number_in(row, "contexts");
            samples += number_in(row, "samples");
            share += number_in(row, "share");
        }
        if (contexts > 0)
            json_array_append_new(
                rows, json_pack("{so sf sf sf}", "depth",
                                low == high ? json_sprintf("%zu", low) : json_sprintf("%zu-%zu", low, high),
                                "contexts", contexts, "samples", samples, "share", share));
    }
    return rows;
}

static void append_paragraph(GString *out, const char *label, const char *text)
{
    size_t line = out->len;
    g_string_append_printf(out, "%s:", label);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (out->len - line + strlen(*word) >= PARAGRAPH_WIDTH) {
            line = out->len + 1;
            g_string_append(out, "\n ");
        }
        g_string_append_printf(out, " %s", *word);
    }
    g_string_append_c(out, '\n');
}

static void append_salvage(GString *out, const json_t *salvage)
{
    if (number_in(salvage, "moved_sites") > 0)
        g_string_append_printf(out,
                               "%.0f call sites are no longer in their place; salvaging finds %.0f again, "
                               "with %.1f%% of their calls\n",
                               number_in(salvage, "moved_sites"), number_in(salvage, "recovered_sites"),
                               floor(number_in(salvage, "recovered") * 1000) / 10);
    if (number_in(salvage, "renamed_functions") > 0)
        g_string_append_printf(out, "%.0f renamed functions get their old profiles\n",
                               number_in(salvage, "renamed_functions"));
}

static void append_match(GString *out, const json_t *match, unsigned most, struct display display)
{
    static const struct column columns[] = {{"samples", "samples", CELL_COUNT},
                                            {"share", "share", CELL_SHARE},
                                            {"problem", "problem", CELL_TEXT},
                                            {"name", "function", CELL_NAME},
                                            {0}};
    const json_t *all = json_object_get(match, "unmatched");
    g_string_append_printf(out, "\n%.1f%% of the samples match the program\n",
                           floor(number_in(match, "matched") * 1000) / 10);
    append_salvage(out, json_object_get(match, "salvage"));
    json_auto_t *rows = json_array();
    json_auto_t *advice = json_object();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *row = json_array_get(all, i);
        if (i < most)
            json_array_append(rows, row);
        json_object_set(advice, text_in(row, "problem"), json_object_get(row, "advice"));
    }
    g_autofree char *title = g_strdup_printf("Functions that do not match, worst first (%zu of %zu)",
                                             json_array_size(rows), json_array_size(all));
    append_table(out, title, columns, rows, display);
    g_string_append(out, json_object_size(advice) ? "\n" : "");
    for (void *each = json_object_iter(advice); each; each = json_object_iter_next(advice, each))
        append_paragraph(out, json_object_iter_key(each), json_string_value(json_object_iter_value(each)));
}

void profile_view_text(GString *out, const json_t *view, unsigned rows, struct display display)
{
    static const struct column sections[] = {{"name", "section", CELL_TEXT},
                                             {"offset", "offset", CELL_COUNT},
                                             {"bytes", "bytes", CELL_COUNT},
                                             {"unpacked_bytes", "unpacked", CELL_COUNT},
                                             {0}};
    static const struct column functions[] = {{"samples", "samples", CELL_COUNT},
                                              {"share", "share", CELL_SHARE},
                                              {"contexts", "contexts", CELL_COUNT},
                                              {"name", "function", CELL_NAME},
                                              {0}};
    static const struct column contexts[] = {
        {"samples", "samples", CELL_COUNT},    {"share", "share", CELL_SHARE},
        {"depth", "depth", CELL_COUNT},        {"name", "function", CELL_NAME},
        {"callers", "called from", CELL_NAME}, {0}};
    static const struct column depths[] = {{"depth", "frames", CELL_TEXT},
                                           {"contexts", "contexts", CELL_COUNT},
                                           {"samples", "samples", CELL_COUNT},
                                           {"share", "share", CELL_SHARE},
                                           {0}};

    append_overview(out, view);
    append_table(out, "Sections", sections, json_object_get(view, "sections"), display);
    append_percentiles(out, view, display);
    append_table(out, "Hottest functions", functions, json_object_get(view, "hottest_functions"), display);
    if (number_in(view, "max_depth") > 1) {
        json_auto_t *hottest =
            readable_contexts(json_object_get(view, "hottest_contexts"), display.raw_names);
        json_auto_t *bands = banded_depths(json_object_get(view, "depths"));
        append_table(out, "Hottest contexts", contexts, hottest, display);
        append_table(out, "Depth", depths, bands, display);
    }
    if (json_is_object(json_object_get(view, "match")))
        append_match(out, json_object_get(view, "match"), rows, display);
}
