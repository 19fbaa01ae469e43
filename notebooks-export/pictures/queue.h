/* Draws the policy's queue in one function, as a table with a bar for the size used. */
#ifndef NOTEBOOKS_EXPORT_PICTURES_QUEUE_H
#define NOTEBOOKS_EXPORT_PICTURES_QUEUE_H

#include "notebooks-export/pictures/caption.h"
#include "sim/sketch/queue.h"

/* With `rows` of 0, it has as many picks as fit a page. */
struct picture *queue_picture(const struct queue_trace *trace, const struct setting *setting, unsigned rows,
                              const struct picture_style *style);

#endif
