/* Draws a pruned sketch, with its title and legend. */
#ifndef NOTEBOOKS_EXPORT_PICTURES_SKETCH_H
#define NOTEBOOKS_EXPORT_PICTURES_SKETCH_H

#include "notebooks-export/pictures/picture.h"
#include "sim/explain/sketch.h"

struct picture *sketch_picture(const struct sketch *sketch, bool raw_names);

#endif
