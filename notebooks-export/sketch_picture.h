/* Draws a pruned sketch, with its title and legend. */
#ifndef EXPORT_SKETCH_PICTURE_H
#define EXPORT_SKETCH_PICTURE_H

#include "notebooks-export/pictures/picture.h"
#include "sim/explain/sketch.h"

/* agclose() frees it. */
Agraph_t *sketch_picture(const struct sketch *sketch, bool raw_names);

#endif
