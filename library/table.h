/* The tables of the public header are JSON values. */
#ifndef LIBRARY_TABLE_H
#define LIBRARY_TABLE_H

#include <jansson.h>

/* Takes an array of objects, or one object. NULL for NULL. */
struct inlinesim_table *table_of(json_t *value);

#endif
