/* The attributes of a caller that bear on what may be inlined into it, and at what cost. */
#ifndef IMPORTER_ATTRIBUTES_H
#define IMPORTER_ATTRIBUTES_H

#include "importer/unit.h"

/*
 * Sets each function's `attribute_set`, a short name that is equal where those attributes are. The source
 * must have been described.
 */
void attributes_name_sets(struct unit *unit, const struct source *source);

/* Copies those attributes. `from` must be in a source whose sets have been named. */
void attributes_copy(const struct unit *unit, LLVMValueRef to, LLVMValueRef from);

#endif
