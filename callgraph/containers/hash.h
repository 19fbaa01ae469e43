/* Cache keys that are made of a few numbers. Two that are equal are taken to be of the same numbers. */
#ifndef CALLGRAPH_CONTAINERS_HASH_H
#define CALLGRAPH_CONTAINERS_HASH_H

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASH_OF(...) XXH3_64bits((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* For an array (containers/array.h) whose elements have no padding. */
#define HASH_OF_ARRAY(array) XXH3_64bits((array)->at, (array)->len * sizeof *(array)->at)

static inline uint64_t bits_of_real(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
