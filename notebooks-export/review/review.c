#include "notebooks-export/review/review.h"

enum { MOST_LISTED = 100, MOST_SHOWN = 5 };

static json_t *function_row(const struct function_change *change, const struct program *program)
{
    const double *bytes = change->bytes;
    return json_pack(
        "{so so so so so}", "function", json_text(program->functions[change->function].name), "bytes_before",
        json_figure(bytes[REVIEW_BEFORE]), "bytes_after", json_figure(bytes[REVIEW_AFTER]), "bytes_change",
        json_figure(bytes[REVIEW_AFTER] - bytes[REVIEW_BEFORE]), "bytes_moved", json_figure(change->moved));
}

static json_t *call_row(const struct call_change *change, const struct program *program)
{
    const struct function *caller = &program->functions[change->caller];
    const struct place *place = &caller->calls[change->call].place;
    return json_pack(
        "{so so so sI sI sI so so}", "caller", json_text(caller->name), "callee",
        json_text(program->functions[change->callee].name), "file", json_text_or_null(place->file), "line",
        (json_int_t)place->line, "copies_before", (json_int_t)change->inlined[REVIEW_BEFORE], "copies_after",
        (json_int_t)change->inlined[REVIEW_AFTER], "bytes_change", json_figure(round(change->bytes) + 0.0),
        "calls_change", json_figure(round(change->calls) + 0.0));
}

json_t *review_json(const struct review *review, const struct program *program)
{
    json_t *shrank = json_array(), *grew = json_array(), *calls = json_array();
    const struct function_change *functions = review->functions->at;
    for (guint i = 0; i < MIN(review->functions->len, MOST_LISTED); i++) {
        const struct function_change *first = &functions[i],
                                     *last = &functions[review->functions->len - 1 - i];
        if (first->bytes[REVIEW_AFTER] < first->bytes[REVIEW_BEFORE])
            json_array_append_new(shrank, function_row(first, program));
        if (last->bytes[REVIEW_AFTER] > last->bytes[REVIEW_BEFORE])
            json_array_append_new(grew, function_row(last, program));
    }
    for (guint i = 0; i < MIN(review->calls->len, MOST_LISTED); i++)
        json_array_append_new(calls, call_row(&review->calls->at[i], program));
    double lost = 0, gained = 0;
    for (guint i = 0; i < review->functions->len; i++) {
        double change = functions[i].bytes[REVIEW_AFTER] - functions[i].bytes[REVIEW_BEFORE];
        if (change < 0)
            lost -= change;
        else
            gained += change;
    }
    return json_pack("{sb so so so so so}", "measured", review->measured, "bytes_lost", json_figure(lost),
                     "bytes_gained", json_figure(gained), "shrank", shrank, "grew", grew, "calls", calls);
}

static json_t *top_of(const json_t *review, const char *key)
{
    const json_t *all = json_object_get(review, key);
    json_t *rows = json_array();
    for (size_t i = 0; i < MIN(json_array_size(all), MOST_SHOWN); i++)
        json_array_append_new(rows, json_deep_copy(json_array_get(all, i)));
    return rows;
}

static void add_place(json_t *row)
{
    const char *file = text_in(row, "file");
    g_autofree char *name = file ? g_path_get_basename(file) : NULL;
    if (name)
        json_object_set_new(
            row, "place",
            json_sprintf("%s:%" JSON_INTEGER_FORMAT, name, json_integer_value(json_object_get(row, "line"))));
}

static void add_bytes_gone(json_t *row)
{
    double lost = -number_in(row, "bytes_change");
    json_object_set_new(row, "bytes_gone", json_figure(lost - number_in(row, "bytes_moved")));
}

void review_text(GString *out, const json_t *review, struct display display)
{
    static const struct column function_columns[] = {
        {"bytes_before", "before", CELL_COUNT}, {"bytes_after", "after", CELL_COUNT},
        {"bytes_moved", "moved", CELL_COUNT},   {"bytes_gone", "gone", CELL_COUNT},
        {"function", "function", CELL_NAME},    {0}};
    static const struct column call_columns[] = {{"bytes_change", "bytes", CELL_DIFFERENCE},
                                                 {"calls_change", "calls", CELL_DIFFERENCE},
                                                 {"copies_before", "copies: before", CELL_COUNT},
                                                 {"copies_after", "after", CELL_COUNT},
                                                 {"place", "at", CELL_TEXT},
                                                 {"callee", "callee", CELL_NAME},
                                                 {0}};
    json_auto_t *shrank = top_of(review, "shrank");
    json_auto_t *calls = top_of(review, "calls");
    for (size_t i = 0; i < json_array_size(shrank); i++)
        add_bytes_gone(json_array_get(shrank, i));
    if (json_array_size(shrank)) {
        g_autofree char *lost = grouped_number(number_in(review, "bytes_lost")),
                        *gained = grouped_number(number_in(review, "bytes_gained"));
        g_string_append_printf(
            out,
            "Some functions lost %s %s bytes, and others gained %s. These lost most; by estimate,\n"
            "some of their code moved to other functions, and the rest is gone:\n",
            lost, flag_in(review, "measured") ? "measured" : "estimated", gained);
        table_text(out, function_columns, shrank, display);
        g_string_append_c(out, '\n');
    }
    for (size_t i = 0; i < json_array_size(calls); i++)
        add_place(json_array_get(calls, i));
    if (json_array_size(calls)) {
        g_string_append(out, "The calls that did most, by estimate; tune.json has more:\n");
        table_text(out, call_columns, calls, display);
        g_string_append_c(out, '\n');
    }
}
