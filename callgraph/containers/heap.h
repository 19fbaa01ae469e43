/*
 * A binary heap in an array. Equal elements leave it in the order that libstdc++'s priority_queue gives,
 * since LLVM's decisions depend on that.
 */
#ifndef CALLGRAPH_CONTAINERS_HEAP_H
#define CALLGRAPH_CONTAINERS_HEAP_H

#include "callgraph/containers/array.h"

#include <stdbool.h>

/* Whether `a` comes out after `b`. */
typedef bool heap_lower(const void *a, const void *b, void *data);

static inline void heap_sift_up(char *all, size_t size, size_t hole, const void *element, heap_lower *lower,
                                void *data)
{
    for (; hole && lower(all + ((hole - 1) / 2 * size), element, data); hole = (hole - 1) / 2)
        memcpy(all + (hole * size), all + ((hole - 1) / 2 * size), size);
    memmove(all + (hole * size), element, size);
}

static inline void any_heap_push(struct any_array *heap, const void *element, size_t size, heap_lower *lower,
                                 void *data)
{
    any_array_resize(heap, heap->len + 1, size);
    heap_sift_up(heap->at, size, heap->len - 1, element, lower, data);
}

static inline void any_heap_pop(struct any_array *heap, void *top, size_t size, heap_lower *lower, void *data)
{
    char *all = heap->at;
    size_t count = --heap->len, hole = 0;
    memcpy(top, all, size);
    for (size_t child = 1; child < count; hole = child, child = (2 * hole) + 1) {
        child += child + 1 < count && !lower(all + ((child + 1) * size), all + (child * size), data);
        memcpy(all + (hole * size), all + (child * size), size);
    }
    heap_sift_up(all, size, hole, all + (count * size), lower, data);
}

#define heap_push(heap, element, lower, data)                                                                \
    any_heap_push(&(heap)->any, (const __typeof__(*(heap)->at) *){element}, sizeof *(heap)->at, lower, data)

/* Moves the highest element to `top`. The heap must not be empty. */
#define heap_pop(heap, top, lower, data)                                                                     \
    any_heap_pop(&(heap)->any, (__typeof__((heap)->at)){top}, sizeof *(heap)->at, lower, data)

#endif
