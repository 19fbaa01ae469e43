/* Makes a Graphviz graph of the description that notebooks-export/pictures/picture.c writes. */
#ifndef DRAW_GRAPH_H
#define DRAW_GRAPH_H

#include <cgraph.h>
#include <jansson.h>

/* NULL if it is no such description. */
Agraph_t *graph_from_description(json_t *description);

#endif
