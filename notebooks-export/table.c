#include "notebooks-export/table.h"

#include <math.h>
#include <string.h>

/* Without a terminal, names are cut to WIDEST_NAME. No column is narrowed below NARROWEST. */
enum { WIDEST_NAME = 48, NARROWEST = 12, GAP = 2, SIGNIFICANT_DIGITS = 9 };

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

bool table_has_values(const json_t *rows, const char *key)
{
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *value = json_object_get(json_array_get(rows, r), key);
        if (value && !json_is_null(value))
            return true;
    }
    return false;
}

void json_append(GString *out, json_t *value)
{
    json_print(out, value, JSON_INDENT(1) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    g_string_append_c(out, '\n');
}

char *grouped_number(double value)
{
    GString *text = g_string_new(NULL);
    value = round(value) + 0.0; /* Adding 0.0 turns a negative zero into zero. */
    g_string_printf(text, "%.0f", value);
    gssize first_digit = value < 0 ? 1 : 0;
    for (gssize at = (gssize)text->len - 3; at > first_digit; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

char *change_text(double change)
{
    return g_strdup_printf("%+.1f%%", fabs(change) < 0.0005 ? 0 : change * 100);
}

static char *cell_text(const json_t *value, enum cell_style style, bool raw_names)
{
    if (json_is_string(value))
        return readable_name(json_string_value(value), raw_names || style != CELL_NAME);
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (!json_is_number(value))
        return g_strdup("-");
    double number = json_number_value(value);
    switch (style) {
    case CELL_COUNT:
        return grouped_number(number);
    case CELL_DIFFERENCE: {
        g_autofree char *digits = grouped_number(number);
        return g_strconcat(number > 0 ? "+" : "", digits, NULL);
    }
    case CELL_CHANGE:
        return change_text(number);
    case CELL_SHARE:
        return g_strdup_printf("%.1f%%", number * 100);
    case CELL_RATIO:
        return g_strdup_printf("%.3f", number);
    default:
        return g_strdup_printf("%.*g", SIGNIFICANT_DIGITS, number);
    }
}

/* Narrows the widest text column, again and again, until the table fits. */
static void fit(glong *widths, const struct column *columns, size_t count, unsigned terminal)
{
    glong total = 0;
    for (size_t c = 0; c < count; c++) {
        if (columns[c].style == CELL_NAME)
            widths[c] = MIN(widths[c], terminal ? terminal : WIDEST_NAME);
        total += widths[c] + (c ? GAP : 0);
    }
    for (; terminal && total > terminal; total--) {
        size_t widest = count;
        for (size_t c = 0; c < count; c++)
            if (columns[c].style <= CELL_NAME && widths[c] > (widest == count ? NARROWEST : widths[widest]))
                widest = c;
        if (widest == count)
            return;
        widths[widest]--;
    }
}

/* A text that is too long loses its middle, since names may differ at either end. */
static void append_cell(GString *out, const char *text, glong width, bool left)
{
    glong length = g_utf8_strlen(text, -1), padding = MAX(width - length, 0);
    g_string_append_printf(out, "%*s", left ? 0 : (int)padding, "");
    if (length > width) {
        glong head = (width - 2) / 2;
        g_string_append_len(out, text, g_utf8_offset_to_pointer(text, head) - text);
        g_string_append(out, "..");
        text = g_utf8_offset_to_pointer(text, length - (width - 2 - head));
    }
    g_string_append_printf(out, "%s%*s", text, left ? (int)padding : 0, "");
}

/* A C++ name that is too long loses its parameters, template arguments and outer scopes. */
static void shorten_names(GPtrArray *cells, glong *widths, const struct column *columns, size_t count,
                          const json_t *rows)
{
    for (size_t c = 0; c < count; c++) {
        glong needed = 0;
        for (size_t r = 0; r <= json_array_size(rows); r++) {
            char **cell = (char **)&cells->pdata[(r * count) + c];
            const json_t *value = r ? json_object_get(json_array_get(rows, r - 1), columns[c].key) : NULL;
            if (json_is_string(value) && columns[c].style == CELL_NAME &&
                g_utf8_strlen(*cell, -1) > widths[c]) {
                g_free(*cell);
                *cell = short_name(json_string_value(value), false);
            }
            needed = MAX(needed, g_utf8_strlen(*cell, -1));
        }
        widths[c] = needed;
    }
}

void table_text(GString *out, const struct column *columns, const json_t *rows, struct display display)
{
    size_t count = 0;
    while (columns[count].key)
        count++;
    g_autofree glong *widths = g_new0(glong, count + 1);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t r = 0; r <= json_array_size(rows); r++) {
        for (size_t c = 0; c < count; c++) {
            char *text = r ? cell_text(json_object_get(json_array_get(rows, r - 1), columns[c].key),
                                       columns[c].style, display.raw_names)
                           : g_strdup(columns[c].title);
            widths[c] = MAX(widths[c], g_utf8_strlen(text, -1));
            g_ptr_array_add(cells, text);
        }
    }
    fit(widths, columns, count, display.width);
    if (!display.raw_names) {
        shorten_names(cells, widths, columns, count, rows);
        fit(widths, columns, count, display.width);
    }
    for (size_t r = 0; r <= json_array_size(rows); r++) {
        g_string_append(out, !r && display.colour ? "\033[1m" : "");
        for (size_t c = 0; c < count; c++) {
            g_string_append_printf(out, "%*s", c ? GAP : 0, "");
            append_cell(out, cells->pdata[(r * count) + c], widths[c], columns[c].style <= CELL_NAME);
        }
        while (out->len && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        g_string_append(out, !r && display.colour ? "\033[0m\n" : "\n");
    }
}

static void append_csv_text(GString *out, const char *text)
{
    const char *lead = text + strspn(text, " ");
    bool formula = *lead && strchr("=+-@\t\r", *lead), quoted = formula || strpbrk(text, ",\"\r\n");
    g_string_append(out, quoted ? "\"" : "");
    g_string_append(out, formula ? "'" : "");
    for (; *text; text++)
        if (*text == '"')
            g_string_append(out, "\"\"");
        else
            g_string_append_c(out, *text);
    g_string_append(out, quoted ? "\"" : "");
}

void table_csv_header(GString *out, const struct column *columns)
{
    for (size_t c = 0; columns[c].key; c++) {
        append_csv_text(out, columns[c].key);
        g_string_append_c(out, columns[c + 1].key ? ',' : '\n');
    }
}

void table_csv_cell(GString *out, const json_t *value)
{
    if (json_is_string(value))
        append_csv_text(out, json_string_value(value));
    else if (json_is_boolean(value))
        g_string_append(out, json_is_true(value) ? "true" : "false");
    else if (json_is_integer(value))
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        g_string_append_printf(out, "%.*g", SIGNIFICANT_DIGITS, json_real_value(value));
}

void table_csv_row(GString *out, const struct column *columns, const json_t *row)
{
    for (size_t c = 0; columns[c].key; c++) {
        table_csv_cell(out, json_object_get(row, columns[c].key));
        g_string_append_c(out, columns[c + 1].key ? ',' : '\n');
    }
}

void table_csv(GString *out, const struct column *columns, const json_t *rows)
{
    table_csv_header(out, columns);
    for (size_t r = 0; r < json_array_size(rows); r++)
        table_csv_row(out, columns, json_array_get(rows, r));
}
