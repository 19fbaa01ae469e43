/*
 * Sorts names by the million. Mangled ones share hundreds of bytes, which strcmp() would read again and
 * again.
 */
#ifndef CALLGRAPH_SUPPORT_NAME_SORT_H
#define CALLGRAPH_SUPPORT_NAME_SORT_H

#include "callgraph/support/base.h"

struct sort_key {
    uint64_t number;
    const char *text; /* with no zero byte in it */
    uint32_t length, id;
};

void sort_by_number(struct sort_key *keys, uint32_t count);

/* Bytewise, and shorter first. It overwrites `number`. */
void sort_by_text(struct sort_key *keys, uint32_t count);

#endif
