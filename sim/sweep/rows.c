/*
 * Each row is first brought back to the form in which a sweep writes it: commas, the columns in their order,
 * and numbers spelled one way. Whatever differs after that is a different row.
 */
#include "sim/sweep/rows.h"

#include "callgraph/support/file.h"
#include "sim/sweep/csv.h"

#include <string.h>
#include <zlib.h>

enum { LINE_LIMIT = 1 << 16, CHECK_LENGTH = sizeof "c12345678" - 1, FIRST_CHECKED_VERSION = 3 };

/* The columns after the figures. */
static const char *const own_columns[] = {"point", "points", "sweep", "row_check", NULL};

static guint column_index(char *const *columns, const char *name)
{
    for (guint i = 0; columns[i]; i++)
        if (!strcmp(columns[i], name))
            return i;
    return NONE;
}

static bool parse_number(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

/* A number as a sweep spells it, a path as it is, and any other word in lower case. To be freed. */
static char *plain_cell(const char *column, const char *text, bool decimal_comma)
{
    if (!strcmp(column, "study"))
        return g_strdup(text);
    if (!strcmp(column, "policy"))
        return strchr(text, '/') || strchr(text, '.') ? g_strdup(text) : g_ascii_strdown(text, -1);
    g_autofree char *number = g_strdelimit(g_strdup(text), decimal_comma ? "," : "", '.');
    double value = 0;
    if (!parse_number(number, &value))
        return g_ascii_strdown(text, -1);
    bool whole = value == floor(value) && fabs(value) < 0x1p63;
    return whole ? g_strdup_printf("%" G_GINT64_FORMAT, (gint64)value)
                 : g_strdup_printf("%.*g", SWEEP_DIGITS, value);
}

static uint32_t check_of_cell(const char *column, const char *plain)
{
    g_autofree char *pair = g_strconcat(column, "=", *plain == '\'' ? plain + 1 : plain, NULL);
    return (uint32_t)crc32(0, (const Bytef *)pair, (uInt)strlen(pair));
}

uint32_t sweep_cell_check(const char *column, const char *written)
{
    g_auto(GStrv) cells = csv_split(written, ',');
    g_autofree char *plain = plain_cell(column, *cells, false);
    return check_of_cell(column, plain);
}

struct reader {
    struct sweep_rows *rows;
    const char *path;
    size_t line;
    char separator;
    GStrv header;  /* as this file has it; NULL until it is read */
    GStrv columns; /* those of it that have a name, in a sweep's order */
    struct error *err;
};

#define FAIL(in, ...) error_at((in)->err, (in)->path, (in)->line, __VA_ARGS__)

/* The study, the policy, the axes, the figures, and the row's own cells. */
static ptrdiff_t column_rank(const char *name)
{
    enum { STUDY, POLICY, AXIS, FIRST_FIGURE, FIRST_OWN = LINE_LIMIT };
    const struct figure *figure = figure_named(name);
    guint own = column_index((char *const *)own_columns, name);
    if (own != NONE)
        return FIRST_OWN + (ptrdiff_t)own;
    if (figure)
        return FIRST_FIGURE + (figure - figures);
    if (!strcmp(name, "study"))
        return STUDY;
    return strcmp(name, "policy") ? AXIS : POLICY;
}

static int by_rank(const void *a, const void *b)
{
    return COMPARE(column_rank(*(char *const *)a), column_rank(*(char *const *)b));
}

static GStrv ordered_columns(char *const *header)
{
    GPtrArray *columns = g_ptr_array_new();
    for (; *header; header++)
        if (**header)
            g_ptr_array_add(columns, g_strdup(*header));
    g_ptr_array_sort(columns, by_rank); /* It is stable. */
    g_ptr_array_add(columns, NULL);
    return (GStrv)g_ptr_array_free(columns, FALSE);
}

static bool read_header(struct reader *in, const char *line)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    const char *separator = strpbrk(lower, ",;\t|"); /* No column's name holds one. */
    in->separator = *(separator ? separator : ",");
    in->header = csv_split(lower, in->separator);
    const char *needed[] = {"sweep", "point", "points", figures[0].key};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (!in->header || column_index(in->header, needed[i]) == NONE)
            return FAIL(in,
                        "expected the header that `inlinesim sweep --format csv` writes, but this line has "
                        "no column \"%s\"",
                        needed[i]);
    in->columns = ordered_columns(in->header);
    return true;
}

/* NULL if the file has no such column. */
static const char *cell_named(const struct reader *in, char *const *cells, const char *name)
{
    guint index = column_index(in->header, name);
    return index == NONE ? NULL : cells[index];
}

static bool check_figure(struct reader *in, const char *column, const char *typed, const char *plain)
{
    const struct figure *figure = figure_named(column);
    double value = 0;
    if (!figure)
        return true;
    if (figure->style == FIGURE_COUNT && strpbrk(typed, ".,' ") &&
        g_regex_match_simple("^\\d{1,3}([.,' ]\\d{3})+$", typed, G_REGEX_RAW, 0))
        return FAIL(in, "%s is \"%s\", with what may be a thousands separator; save plain numbers", column,
                    typed);
    if (in->separator == ',' && strchr(typed, ','))
        return FAIL(in, "%s is \"%s\", with a comma that may be decimal or not; save plain numbers", column,
                    typed);
    return parse_number(plain, &value) || FAIL(in, "expected a number for %s, found \"%s\"", column, typed);
}

static bool make_plain(struct reader *in, GStrv cells)
{
    for (guint i = 0; cells[i]; i++) {
        g_autofree char *typed = cells[i];
        cells[i] = plain_cell(in->header[i], typed, in->separator != ',');
        if (!*in->header[i] && *typed)
            return FAIL(in, "\"%s\" is in a column without a name", typed);
        if (!check_figure(in, in->header[i], typed, cells[i]))
            return false;
    }
    return true;
}

static bool check_unchanged(struct reader *in, char *const *cells)
{
    const char *given = cell_named(in, cells, "row_check");
    if (!given)
        return FAIL(in, "the column \"row_check\" has been removed");
    uint32_t sum = 0;
    for (char **column = in->columns; *column; column++)
        if (strcmp(*column, "row_check") != 0)
            sum += check_of_cell(*column, cell_named(in, cells, *column));
    g_autofree char *check = g_strdup_printf(SWEEP_CHECK_FORMAT, sum);
    return !strcmp(given, check) ||
           FAIL(in, "this row does not match its `row_check`: a number was rounded, as a spreadsheet does on "
                    "saving, or "
                    "a cell or a column was changed; use the file that the sweep wrote");
}

static bool same_columns(char *const *a, char *const *b)
{
    for (guint i = 0; a[i] || b[i]; i++)
        if (!a[i] || !b[i] || column_index(a, b[i]) == NONE || column_index(b, a[i]) == NONE)
            return false;
    return true;
}

/* The first row says which sweep this is, and the rest must agree. */
static bool check_sweep(struct reader *in, char *const *cells, guint points)
{
    struct sweep_rows *rows = in->rows;
    const char *identity = cell_named(in, cells, "sweep");
    struct sweep_origin origin = rows->origin;
    if (g_strcmp0(identity, rows->identity) && !sweep_identity_parse(identity, &origin))
        return FAIL(in,
                    "\"%s\" names no sweep of versions 1 to %d: the `sweep` cell was changed, or is from a "
                    "later inlinesim",
                    identity, SWEEP_VERSION);
    if (origin.version >= FIRST_CHECKED_VERSION && !check_unchanged(in, cells))
        return false;
    if (!rows->identity) {
        *rows = (struct sweep_rows){.columns = g_strdupv(in->columns),
                                    .identity = g_strdup(identity),
                                    .origin = origin,
                                    .first_path = in->path,
                                    .lines = g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_set_size(rows->lines, (gint)points);
    }
    if (strcmp(identity, rows->identity) != 0 || points != rows->lines->len)
        return FAIL(
            in, "this row is of another sweep than the first of %s: the inputs, options or version differ",
            rows->first_path);
    return same_columns(in->columns, rows->columns) ||
           FAIL(in, "the columns are not those of %s", rows->first_path);
}

static char *ordered_line(const struct reader *in, char *const *cells)
{
    char **columns = in->rows->columns;
    g_autofree const char **ordered = g_new0(const char *, g_strv_length(columns) + 1);
    for (guint i = 0; columns[i]; i++)
        ordered[i] = cell_named(in, cells, columns[i]);
    return csv_join((char *const *)ordered);
}

static bool read_row(struct reader *in, GStrv cells)
{
    if (g_strv_length(cells) != g_strv_length(in->header))
        return FAIL(in, "expected %u cells, found %u", g_strv_length(in->header), g_strv_length(cells));
    if (!make_plain(in, cells))
        return false;
    const char *point_text = cell_named(in, cells, "point"), *points_text = cell_named(in, cells, "points");
    guint64 point = 0, points = 0;
    if (!g_ascii_string_to_unsigned(points_text, 10, 1, SWEEP_POINT_LIMIT, &points, NULL) ||
        !g_ascii_string_to_unsigned(point_text, 10, 1, points, &point, NULL))
        return FAIL(in, "there is no point \"%s\" of \"%s\"", point_text, points_text);
    if (!check_sweep(in, cells, (guint)points))
        return false;
    g_autofree char *line = ordered_line(in, cells);
    gpointer *slot = &in->rows->lines->pdata[point - 1];
    if (!*slot)
        *slot = g_strdup(line);
    return !strcmp(*slot, line) || FAIL(in, "point %s was given before, with other figures", point_text);
}

/* Whether a line that has no newline is the start of a row that a sweep was writing when it was killed. */
static bool is_cut(const struct reader *in, GStrv cells)
{
    guint count = g_strv_length(in->header);
    if (!cells || g_strv_length(cells) < count)
        return true;
    const char *column = in->header[count - 1], *last = cells[count - 1];
    size_t identity_length = strlen("v1-123456789abc");
    return (!strcmp(column, "row_check") && strlen(last) < CHECK_LENGTH) ||
           (!strcmp(column, "sweep") && strlen(last) < identity_length);
}

static bool read_line(struct reader *in, const char *line, bool ended)
{
    if (!line[strspn(line, ",;|\t \"")])
        return true;
    if (!in->header)
        return read_header(in, line);
    g_auto(GStrv) cells = csv_split(line, in->separator);
    if (!ended && is_cut(in, cells))
        return true;
    return cells ? read_row(in, cells) : FAIL(in, "a quote is not closed");
}

static bool read_lines(struct reader *in, const char *text, size_t size)
{
    if (file_is_utf16(text, size))
        return FAIL(in, "the file is UTF-16; save it as UTF-8");
    for (size_t at = file_mark_length(text, size); at < size;) {
        size_t end = at;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        in->line++;
        g_autofree char *line = g_strndup(text + at, end - at);
        /* After a power cut, a file may end in zeros. */
        bool ended = end < size, binary = strlen(line) < end - at && (ended || !in->header);
        if (end - at > LINE_LIMIT || binary)
            return FAIL(in, "not a line of CSV in UTF-8");
        if (!read_line(in, line, ended))
            return false;
        at = end + (end + 1 < size && !memcmp(text + end, "\r\n", 2) ? 2 : 1);
    }
    return true;
}

bool sweep_rows_read(struct sweep_rows *rows, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    struct reader in = {.rows = rows, .path = path, .err = err};
    bool ok = bytes && read_lines(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_strfreev(in.header);
    g_strfreev(in.columns);
    return ok;
}

void sweep_rows_clear(struct sweep_rows *rows)
{
    g_strfreev(rows->columns);
    g_free(rows->identity);
    g_clear_pointer(&rows->lines, g_ptr_array_unref);
}

GString *sweep_rows_join(const struct sweep_rows *rows, struct error *err)
{
    if (!rows->lines) {
        error_format(err, NULL, 0, "the files hold no rows, so every shard is missing");
        return NULL;
    }
    g_autofree char *header = csv_join(rows->columns);
    g_autoptr(GString) out = g_string_append_c(g_string_new(header), '\n');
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

bool sweep_rows_fit(const struct sweep_rows *rows, const struct sweep *sweep)
{
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        if (column_index(rows->columns, sweep_axis(sweep, axis)->param->name) == NONE)
            return false;
    return rows->lines->len == sweep->count;
}

void sweep_resume(struct sweep *sweep, const struct sweep_rows *rows)
{
    for (size_t point = 0; point < sweep->count; point++) {
        if (!rows->lines->pdata[point])
            continue;
        g_auto(GStrv) cells = csv_split(rows->lines->pdata[point], ',');
        for (guint i = 0; rows->columns[i]; i++) {
            const struct figure *figure = figure_named(rows->columns[i]);
            if (figure)
                figure_set(figure, &sweep->totals[point], g_ascii_strtod(cells[i], NULL));
        }
        sweep->done[point] = true;
    }
}
