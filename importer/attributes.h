/* The attributes of a caller that bear on what may be inlined into it, and at what cost. */
#ifndef IMPORTER_ATTRIBUTES_H
#define IMPORTER_ATTRIBUTES_H

#include "importer/unit.h"

/* Gives each function of a described source a short word, which is the same where those attributes are. */
void attributes_name_sets(struct unit *unit, const struct source *source);

/* `from` must be of such a source. */
void attributes_copy(const struct unit *unit, LLVMValueRef to, LLVMValueRef from);

#endif
