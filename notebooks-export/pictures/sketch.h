/* Draws a sketch, with its title and legend. */
#ifndef NOTEBOOKS_EXPORT_PICTURES_SKETCH_H
#define NOTEBOOKS_EXPORT_PICTURES_SKETCH_H

#include "notebooks-export/pictures/caption.h"
#include "sim/sketch/sketch.h"

/*
 * Prunes a copy, and draws it. With no limit of nodes, it has as many as can be read on one page. `shown`
 * gets their number. NULL on failure.
 */
struct picture *sketch_picture(const struct sketch *sketch, struct sketch_limits limits,
                               const struct picture_style *style, uint32_t *shown, struct error *err);

#endif
