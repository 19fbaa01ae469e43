/* Names as short as a person would say them. */
#ifndef EXPORT_SHORT_NAME_H
#define EXPORT_SHORT_NAME_H

#include <stdbool.h>

/*
 * "vector::push_back" for a mangled name: no return type, parameters or template arguments, and only the
 * innermost scope. Any other name, and any name if `raw`, stays as readable_name() gives it. To be freed.
 */
char *short_name(const char *name, bool raw);

#endif
