/* A layout account as JSON, text and CSV, and one function as a picture. docs/layout.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_LAYOUT_LAYOUT_H
#define NOTEBOOKS_EXPORT_LAYOUT_LAYOUT_H

#include "notebooks-export/pictures/picture.h"
#include "notebooks-export/table.h"
#include "sim/layout/account.h"

enum layout_rows { LAYOUT_FUNCTIONS, LAYOUT_CLUSTERS, LAYOUT_PATHS };

/* The keys of those lists in the JSON, ended by NULL. */
extern const char *const layout_row_keys[];

json_t *layout_json(const struct layout_account *account);

/* `report` is from layout_json(). The text has the `top` rows of each list that matter most. */
void layout_text(GString *out, const json_t *report, unsigned top, struct display display);

/* Writes one list of a report from layout_json(). */
void layout_csv(GString *out, const json_t *report, enum layout_rows rows);

/* The most nodes and edges that Graphviz places in reasonable time. */
enum { LAYOUT_RENDER_LIMIT = 4000 };

struct picture *layout_picture(const struct arrangement *arrangement, bool raw_names);

#endif
