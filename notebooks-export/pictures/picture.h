/* Builds a Graphviz graph whose text is safe whatever it holds, and writes it as DOT, SVG, PNG or PDF. */
#ifndef EXPORT_PICTURE_H
#define EXPORT_PICTURE_H

#include "callgraph/support/error.h"

#include <cgraph.h>

enum picture_format { PICTURE_DOT, PICTURE_SVG, PICTURE_PNG, PICTURE_PDF };

/* The format of a word such as "svg", or of a path's ending, in any letter case. False if there is none. */
bool picture_format_named(const char *word, enum picture_format *format);
bool picture_format_of_path(const char *path, enum picture_format *format);

/* An empty directed graph with the project's fonts and boxes for nodes. agclose() frees it. */
Agraph_t *picture_new(const char *name);

/* Each makes a new one. Identifiers are serial numbers, so that no name from an input is ever in one. */
Agnode_t *picture_node(Agraph_t *graph);
Agedge_t *picture_edge(Agraph_t *graph, Agnode_t *from, Agnode_t *to);
Agraph_t *picture_cluster(Agraph_t *graph);

/* Sets an attribute of a graph, node or edge. Text from an input goes through the two below instead. */
void picture_set(void *object, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These show any bytes as plain text, with "\n" between lines. Text past 1,500 characters is left out. */
void picture_label(void *object, const char *format, ...) G_GNUC_PRINTF(2, 3);
void picture_tooltip(void *object, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The colours of picture_heat(), coldest first, for a legend. The last needs white text. */
enum { PICTURE_HEATS = 5 };
extern const char *const picture_fills[PICTURE_HEATS];

/* Fills a node by its heat, from 0 (pale yellow) to 1 (dark red), and picks a text colour to match. */
void picture_heat(Agnode_t *node, double heat);

/*
 * A function's name for a label. Unless `raw`, a mangled one is demangled and loses its parameters, template
 * arguments and outer namespaces. Any other stays whole, on several lines if it is long. To be freed.
 */
char *picture_name(const char *name, bool raw);

/* Appends the file's bytes. Graphviz is not thread-safe, so only one thread may draw. */
bool picture_write(GString *out, Agraph_t *graph, enum picture_format format, struct error *err);

#endif
