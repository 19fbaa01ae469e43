#include "library/table.h"

#include "inlinesim/inlinesim.h"
#include "library/call.h"
#include "notebooks-export/table.h"

struct inlinesim_table {
    json_t *value;
    char *text; /* once it is asked for */
};

struct inlinesim_table *table_of(json_t *value)
{
    return value ? g_memdup2(&(struct inlinesim_table){.value = value}, sizeof(struct inlinesim_table))
                 : NULL;
}

size_t inlinesim_rows(const struct inlinesim_table *table)
{
    if (!table)
        return 0;
    return json_is_object(table->value) ? 1 : json_array_size(table->value);
}

static const json_t *cell_at(const struct inlinesim_table *table, size_t row, const char *key)
{
    const json_t *cell = NULL;
    if (row < inlinesim_rows(table))
        cell = json_object_get(
            json_is_object(table->value) ? table->value : json_array_get(table->value, row), key);
    if (!cell)
        error_format(library_error(), NULL, 0, "the table has no cell \"%s\" in a row %zu", key ? key : "",
                     row);
    return cell;
}

double inlinesim_number(const struct inlinesim_table *table, size_t row, const char *key)
{
    const json_t *cell = cell_at(table, row, key);
    if (json_is_boolean(cell))
        return json_is_true(cell);
    return json_is_number(cell) ? json_number_value(cell) : NAN;
}

const char *inlinesim_text(const struct inlinesim_table *table, size_t row, const char *key)
{
    return json_string_value(cell_at(table, row, key));
}

const char *inlinesim_json(struct inlinesim_table *table)
{
    LIBRARY_CALL;
    if (!table)
        return LIBRARY_FAIL("a table is needed");
    if (g_once_init_enter(&table->text)) {
        GString *text = g_string_new(NULL);
        json_append(text, json_incref(table->value));
        g_once_init_leave(&table->text, g_string_free(text, FALSE));
    }
    return table->text;
}

void inlinesim_table_free(struct inlinesim_table *table)
{
    if (!table)
        return;
    json_decref(table->value);
    g_free(table->text);
    g_free(table);
}
