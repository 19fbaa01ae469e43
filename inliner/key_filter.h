/* A Bloom filter of directives' keys. Few of the calls that are looked up have a directive, and this turns
 * most away. */
#ifndef INLINER_KEY_FILTER_H
#define INLINER_KEY_FILTER_H

#include "callgraph/support/base.h"

enum { KEY_FILTER_BITS = 1 << 16 };

/* All zero is empty. Keys are hashes already, so their low bits serve as the one hash function. */
struct key_filter {
    uint64_t words[KEY_FILTER_BITS / 64];
};

static inline void key_filter_add(struct key_filter *filter, uint64_t key)
{
    filter->words[key % KEY_FILTER_BITS / 64] |= UINT64_C(1) << key % 64;
}

static inline bool key_filter_may_have(const struct key_filter *filter, uint64_t key)
{
    return filter->words[key % KEY_FILTER_BITS / 64] >> key % 64 & 1;
}

#endif
