/* A run's data is larger than a processor's own cache, so a pass asks ahead for what it will read. */
#ifndef CALLGRAPH_CONTAINERS_PREFETCH_H
#define CALLGRAPH_CONTAINERS_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

/* The bytes are only a guess, and need not all exist. */
static inline void prefetch_bytes(const void *start, size_t skipped, size_t size)
{
    enum { LINE_BYTES = 64 };
    for (size_t offset = skipped; start && offset < skipped + size; offset += LINE_BYTES)
        __builtin_prefetch((const void *)((uintptr_t)start + offset));
}

#endif
