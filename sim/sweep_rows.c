#include "sim/sweep/rows.h"

#include "callgraph/support/file.h"

#include <string.h>

enum { HASH_LENGTH = 12, ID_LENGTH = sizeof "v1-" - 1 + HASH_LENGTH, OWN_CELLS = 3, LINE_LIMIT = 1 << 16 };

static void describe_numbers(GString *text, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%.12g ", numbers[i]);
}

/* Paths differ between machines, so the inputs are known by what they hold and what they lead to. */
static void describe_inputs(GString *text, const struct testbed *testbed)
{
    const struct model *model = &testbed->model;
    const double numbers[] = {(double)testbed->graph->samples,
                              testbed->profile->context_count,
                              testbed->profile->record_count,
                              testbed->program->function_count,
                              model_bytes(model, &testbed->usual),
                              model_bytes(model, &testbed->baseline),
                              model_instructions(model, &testbed->usual),
                              model_instructions(model, &testbed->baseline),
                              model->size_scale,
                              model->size_gain,
                              model->speed_gain};
    describe_numbers(text, numbers, G_N_ELEMENTS(numbers));
}

char *sweep_identity(const struct sweep *sweep, const struct testbed *testbed)
{
    g_autoptr(GString) text = g_string_new(NULL);
    describe_inputs(text, testbed);
    for (guint i = 0; i < sweep->bases->len; i++) {
        g_autofree char *spec = setting_spec(&ELEMENTS(sweep->bases, struct setting)[i]);
        g_string_append_printf(text, "\n%s", spec);
    }
    for (guint i = 0; i < sweep->axes->len; i++) {
        const struct axis *axis = sweep_axis(sweep, i);
        g_string_append_printf(text, "\n%s %zu ", axis->param->name, sweep->samples);
        if (axis->values)
            describe_numbers(text, ELEMENTS(axis->values, double), axis->values->len);
        else
            describe_numbers(text, (double[]){axis->low, axis->high, axis->logarithmic}, 3);
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    return g_strdup_printf("v%d-%.*s", SWEEP_VERSION, HASH_LENGTH, hash);
}

/* No cell holds a comma, a quote or a capital, so what a spreadsheet or an editor adds can simply go. */
static GStrv cells_of(const char *line, size_t length)
{
    g_autofree char *lower = g_ascii_strdown(line, (gssize)length);
    GStrv cells = g_strsplit(g_strdelimit(lower, "\"", ' '), ",", -1);
    for (char **cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

struct reader {
    struct sweep_rows *rows;
    const char *path;
    size_t line;
    guint columns, first_figure; /* Both are 0 until the header is read. */
    struct error *err;
};

#define FAIL(in, ...) error_at((in)->err, (in)->path, (in)->line, __VA_ARGS__)

static bool read_header(struct reader *in, GStrv cells)
{
    g_autofree char *header = g_strjoinv(",", cells);
    in->columns = g_strv_length(cells);
    while (cells[in->first_figure] && strcmp(cells[in->first_figure], figures[0].key) != 0)
        in->first_figure++;
    if (!cells[in->first_figure] || !g_str_has_suffix(header, ",point,points,sweep"))
        return FAIL(in, "expected the header that `inlinesim sweep --format csv` writes, which ends with "
                        "\"point,points,sweep\"");
    if (!in->rows->header)
        in->rows->header = g_strdup(header);
    return !strcmp(header, in->rows->header) || FAIL(in, "the columns are not those of the files before it");
}

static bool check_identity(struct reader *in, const char *identity, guint points)
{
    struct sweep_rows *rows = in->rows;
    bool shaped = strlen(identity) == ID_LENGTH && identity[0] == 'v' && identity[2] == '-';
    int version = shaped ? g_ascii_digit_value(identity[1]) : 0;
    if (version < 1 || version > SWEEP_VERSION)
        return FAIL(in, "\"%s\" names no sweep that this version of inlinesim reads: v1-HASH to v%d-HASH",
                    identity, SWEEP_VERSION);
    if (!rows->identity) {
        rows->identity = g_strdup(identity);
        rows->version = version;
        rows->first_path = in->path;
        rows->lines = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_set_size(rows->lines, (gint)points);
    }
    return (!strcmp(identity, rows->identity) && points == rows->lines->len) ||
           FAIL(in,
                "this row is of another sweep than the first of %s: the inputs, options or version differ",
                rows->first_path);
}

static bool read_row(struct reader *in, GStrv cells)
{
    if (g_strv_length(cells) != in->columns)
        return FAIL(in, "expected %u cells, found %u", in->columns, g_strv_length(cells));
    char **own = cells + in->columns - OWN_CELLS;
    for (char **cell = cells + in->first_figure; cell < own; cell++) {
        char *end = NULL;
        if (!isfinite(g_ascii_strtod(*cell, &end)) || *end || end == *cell)
            return FAIL(in, "expected a number, found \"%s\"", *cell);
    }
    guint64 point = 0, points = 0;
    if (!g_ascii_string_to_unsigned(own[1], 10, 1, SWEEP_POINT_LIMIT, &points, NULL) ||
        !g_ascii_string_to_unsigned(own[0], 10, 1, points, &point, NULL))
        return FAIL(in, "there is no point \"%s\" of \"%s\"", own[0], own[1]);
    if (!check_identity(in, own[2], (guint)points))
        return false;
    g_autofree char *line = g_strjoinv(",", cells);
    gpointer *slot = &in->rows->lines->pdata[point - 1];
    if (!*slot)
        *slot = g_strdup(line);
    return !strcmp(*slot, line) || FAIL(in, "point %s was given before, with other figures", own[0]);
}

static bool read_line(struct reader *in, const char *line, size_t length, bool ended)
{
    if (length > LINE_LIMIT || memchr(line, 0, length))
        return FAIL(in, "not a line of CSV in UTF-8");
    g_auto(GStrv) cells = cells_of(line, length);
    guint count = g_strv_length(cells);
    if (!count || (count == 1 && !*cells[0]))
        return true;
    if (!in->columns)
        return read_header(in, cells);
    bool cut = !ended && (count < in->columns || strlen(cells[count - 1]) < ID_LENGTH);
    return cut || read_row(in, cells);
}

bool sweep_rows_read(struct sweep_rows *rows, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    struct reader in = {rows, path, .err = err};
    for (size_t at = file_mark_length(text, size); at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        in.line++;
        if (!read_line(&in, text + at, length, end))
            return false;
        at += length + 1;
    }
    return true;
}

void sweep_rows_clear(struct sweep_rows *rows)
{
    g_free(rows->header);
    g_free(rows->identity);
    g_clear_pointer(&rows->lines, g_ptr_array_unref);
}

GString *sweep_rows_join(const struct sweep_rows *rows, struct error *err)
{
    if (!rows->lines) {
        error_format(err, NULL, 0, "the files hold no rows, so every shard is missing");
        return NULL;
    }
    g_autoptr(GString) out = g_string_append_c(g_string_new(rows->header), '\n');
    guint missing = 0, first = 0;
    for (guint i = 0; i < rows->lines->len; i++) {
        if (rows->lines->pdata[i])
            g_string_append_c(g_string_append(out, rows->lines->pdata[i]), '\n');
        else if (!missing++)
            first = i + 1;
    }
    if (!missing)
        return g_steal_pointer(&out);
    error_format(
        err, NULL, 0,
        "a shard is missing or unfinished: %u of %u points are in no file, and the first is point %u "
        "(shard I/N has the points I, I+N, I+2N...)",
        missing, rows->lines->len, first);
    return NULL;
}

void sweep_resume(struct sweep *sweep, const struct sweep_rows *rows)
{
    guint figure_count = 0;
    while (figures[figure_count].key)
        figure_count++;
    for (size_t point = 0; point < sweep->count; point++) {
        if (!rows->lines->pdata[point])
            continue;
        g_auto(GStrv) cells = g_strsplit(rows->lines->pdata[point], ",", -1);
        char **first = cells + g_strv_length(cells) - OWN_CELLS - figure_count;
        for (guint i = 0; i < figure_count; i++)
            figure_set(&figures[i], &sweep->totals[point], g_ascii_strtod(first[i], NULL));
        sweep->done[point] = true;
    }
}
