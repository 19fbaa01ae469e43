/*
 * Describes a graph in Graphviz's terms, and escapes its texts. The description is JSON, which inlinesim-draw
 * hands to Graphviz to write DOT, SVG, PNG or PDF.
 */
#ifndef NOTEBOOKS_EXPORT_PICTURES_PICTURE_H
#define NOTEBOOKS_EXPORT_PICTURES_PICTURE_H

#include "callgraph/support/error.h"

#include <jansson.h>

enum picture_format { PICTURE_DOT, PICTURE_SVG, PICTURE_PNG, PICTURE_PDF };

/* Finds the format of a word such as "svg", in any letter case. False if there is none. */
bool picture_format_named(const char *word, enum picture_format *format);

/* Finds the format of a path's extension. False if there is none. */
bool picture_format_of_path(const char *path, enum picture_format *format);

/* The whole graph, a cluster, a node or an edge. It belongs to its picture. */
struct picture_item;

struct picture {
    struct picture_item *graph;
    struct picture_item *every_node, *every_edge; /* for the attributes that they start with */
    GPtrArray *items;
    json_t *description; /* draw/graph.c has its form */
};

/* An empty directed graph with the project's fonts and boxes for nodes. */
struct picture *picture_new(const char *name);
void picture_free(struct picture *picture);
typedef struct picture Picture;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* These add an item to the picture. `holder` is the graph or a cluster. */
struct picture_item *picture_cluster(struct picture *picture);
struct picture_item *picture_node(struct picture_item *holder);
struct picture_item *picture_edge(struct picture_item *holder, const struct picture_item *from,
                                  const struct picture_item *to);

void picture_move_into(struct picture_item *node, const struct picture_item *cluster);

/* Sets one of Graphviz's attributes. Text from an input goes through the two below instead. */
void picture_set(struct picture_item *item, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These show any bytes as plain text, with "\n" between lines. Text past 1,500 characters is left out. */
void picture_label(struct picture_item *item, const char *format, ...) G_GNUC_PRINTF(2, 3);
void picture_tooltip(struct picture_item *item, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A label in Graphviz's HTML, which is not escaped. */
void picture_html_label(struct picture_item *item, const char *html);

/* Appends any bytes to such a label, as plain text on one line. */
GString *picture_html_text(GString *html, const char *text);

/* The colours of picture_heat(), coldest first, for a legend. The last needs white text. */
enum { PICTURE_HEATS = 5 };
extern const char *const picture_fills[PICTURE_HEATS];

/* Fills a node by its heat, from 0 (pale yellow) to 1 (dark red), and picks a text colour to match. */
void picture_heat(struct picture_item *node, double heat);

/*
 * A function's name for a label. Unless `raw`, a mangled one is demangled and loses its parameters, template
 * arguments and outer namespaces. Any other stays whole, on several lines if it is long. To be freed.
 */
char *picture_name(const char *name, bool raw);

/* Appends the file's bytes. It fails if inlinesim-draw was not built. */
bool picture_write(GString *out, const struct picture *picture, enum picture_format format,
                   struct error *err);

/* The room for a picture on A4 or US Letter, in points. */
enum { PAGE_WIDTH = 540, PAGE_HEIGHT = 720 };

/* Has Graphviz scale the picture down to a page, if need be. */
void picture_fit_page(struct picture *picture);

/* Lays the picture out, and sets the scale at which it fits a page: 1 or more if it fits as it is. */
bool picture_page_scale(const struct picture *picture, double *scale, struct error *err);

#endif
