/*
 * A point that changes no decision is simulated far faster than its figures can be printed. So each column
 * keeps its last cell, and only the cells that differ from the row before are formatted.
 */
#include "notebooks-export/sweep/csv.h"

#include "notebooks-export/sweep/sweep.h"
#include "sim/sweep/rows.h"

struct cell {
    json_t *value; /* NULL before the first row */
    GString *text;
    uint32_t check;
};

struct sweep_writer {
    const struct sweep *sweep;
    const char *identity;
    ColumnArray *columns; /* all but the last, `row_check`, which is a checksum of the others */
    struct cell *cells;
};

struct sweep_writer *sweep_writer_new(const struct sweep *sweep, const char *identity)
{
    static const struct column own[] = {{.key = "point"}, {.key = "points"}, {.key = "sweep"}};
    ColumnArray *columns = sweep_key_columns(sweep);
    if (sweep->studies)
        array_insert(columns, 0, &(struct column){.key = "study"}, 1);
    result_figure_columns(columns);
    array_append(columns, own, G_N_ELEMENTS(own));
    struct sweep_writer *writer = g_new(struct sweep_writer, 1);
    *writer = (struct sweep_writer){sweep, identity, columns, g_new(struct cell, columns->len)};
    for (uint32_t i = 0; i < columns->len; i++)
        writer->cells[i] = (struct cell){.text = g_string_new(NULL)};
    return writer;
}

void sweep_writer_free(struct sweep_writer *writer)
{
    for (uint32_t i = 0; i < writer->columns->len; i++) {
        json_decref(writer->cells[i].value);
        g_string_free(writer->cells[i].text, TRUE);
    }
    array_unref(writer->columns);
    g_free(writer->cells);
    g_free(writer);
}

void sweep_write_header(const struct sweep_writer *writer, GString *out)
{
    table_csv_header(out, array_terminated(writer->columns));
    g_string_append(g_string_truncate(out, out->len - 1), ",row_check\n");
}

/* It takes the value over. */
static void set_cell(struct sweep_writer *writer, uint32_t column, json_t *value)
{
    struct cell *cell = &writer->cells[column];
    if (!json_equal(value, cell->value)) {
        table_csv_cell(g_string_truncate(cell->text, 0), value);
        cell->check = sweep_cell_check(writer->columns->at[column].key, cell->text->str);
    }
    json_decref(cell->value);
    cell->value = value;
}

static void set_number(struct sweep_writer *writer, uint32_t column, double number)
{
    const json_t *last = writer->cells[column].value;
    if (!json_is_number(last) || json_number_value(last) != number)
        set_cell(writer, column, json_figure(number));
}

void sweep_write_row(struct sweep_writer *writer, GString *out, size_t point)
{
    const struct sweep *sweep = writer->sweep;
    uint32_t column = 0, check = 0;
    if (sweep->studies) {
        /* Rows are read back line by line, so a line break in a path must not reach the file. */
        g_autofree char *study = readable_name(sweep->studies->pdata[point / sweep->study_points], true);
        set_cell(writer, column++, json_text(study));
    }
    if (sweep->bases->len > 1)
        set_cell(writer, column++, sweep_policy_value(sweep, point));
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        set_cell(writer, column++, sweep_axis_value(sweep, point, axis));
    for (const struct figure *figure = figures; figure->key; figure++)
        set_number(writer, column++, figure_value(figure, &sweep->totals[point]));
    set_number(writer, column++, (double)point + 1);
    set_number(writer, column++, (double)sweep->count);
    set_cell(writer, column++, json_string(writer->identity));
    for (const struct cell *cell = writer->cells; cell < writer->cells + column; cell++) {
        g_string_append_c(g_string_append_len(out, cell->text->str, (gssize)cell->text->len), ',');
        check += cell->check;
    }
    g_string_append_printf(out, SWEEP_CHECK_FORMAT "\n", check);
}

GString *sweep_csv(const struct sweep *sweep, const char *identity)
{
    g_autoptr(SweepWriter) writer = sweep_writer_new(sweep, identity);
    GString *out = g_string_new(NULL);
    sweep_write_header(writer, out);
    for (size_t point = 0; point < sweep->count; point++)
        if (sweep->done[point])
            sweep_write_row(writer, out, point);
    return out;
}
