/* Rows, held as a JSON array of objects, written as an aligned table, as CSV or as JSON. */
#ifndef NOTEBOOKS_EXPORT_TABLE_H
#define NOTEBOOKS_EXPORT_TABLE_H

#include "callgraph/support/demangle.h"
#include "callgraph/support/json_text.h"

/* How a table shows a value. CSV and JSON have it as it is. */
enum cell_style {
    CELL_TEXT,
    CELL_NAME,   /* a function: demangled, and shortened to fit */
    CELL_COUNT,  /* 12,345 */
    CELL_CHANGE, /* 0.1 as +10.0% */
    CELL_SHARE,  /* 0.1 as 10.0% */
    CELL_RATIO,  /* 1.023 */
    CELL_NUMBER,
    CELL_DIFFERENCE, /* +12,345 */
};

/* Lists of these end with a NULL key. */
struct column {
    const char *key, *title;
    enum cell_style style;
};
DEFINE_ARRAY(ColumnArray, struct column);

struct display {
    unsigned width; /* of the terminal; 0 if there is none */
    bool raw_names, colour;
};

void table_text(GString *out, const struct column *columns, const json_t *rows, struct display display);

/* The header has the keys. Text that a spreadsheet would run as a formula gets a ' in front. */
void table_csv(GString *out, const struct column *columns, const json_t *rows);
void table_csv_header(GString *out, const struct column *columns);
void table_csv_row(GString *out, const struct column *columns, const json_t *row);
void table_csv_cell(GString *out, const json_t *value);

/* Appends the value as indented JSON with a final newline, and frees it. */
void json_append(GString *out, json_t *value);

/* A number that is whole where it can be and null where it is not finite. */
json_t *json_figure(double value);

/* json_text(), or null for NULL. */
json_t *json_text_or_null(const char *text);

/* Whether any row has a value other than null under this key. */
bool table_has_values(const json_t *rows, const char *key);

/* "12,345". To be freed. */
char *grouped_number(double value);

/* 0.1 as "+10.0%", and never "-0.0%". To be freed. */
char *change_text(double change);

#endif
