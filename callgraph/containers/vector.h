/*
 * An array for the innermost loops. GArray calls the library and divides for each element that it takes,
 * which was a quarter of a run. ELEMENTS() and ARRAY_POP() work on both.
 */
#ifndef CALLGRAPH_CONTAINERS_VECTOR_H
#define CALLGRAPH_CONTAINERS_VECTOR_H

#include <glib.h>
#include <stdint.h>

/* All zero is empty. */
struct vector {
    char *data;
    uint32_t len, room;
};

/* New elements are not cleared. Gives `data`, which is never NULL after this. */
static inline void *vector_resize(struct vector *vector, uint32_t length, size_t element_size)
{
    if (G_UNLIKELY(length >= vector->room)) {
        vector->room = (uint32_t)MIN((uint64_t)length + (length / 2) + 16, UINT32_MAX);
        vector->data = g_realloc_n(vector->data, vector->room, element_size);
    }
    vector->len = length;
    return vector->data;
}

static inline void *vector_add(struct vector *vector, size_t element_size)
{
    return (char *)vector_resize(vector, vector->len + 1, element_size) + ((vector->len - 1) * element_size);
}

static inline void vector_clear(struct vector *vector)
{
    g_free(vector->data);
    *vector = (struct vector){0};
}

#define VECTOR_RESIZE(vector, type, length) ((type *)vector_resize(vector, length, sizeof(type)))

/* The rest of the arguments initialise the new element, and may read the vector. */
#define VECTOR_PUSH(vector, type, ...)                                                                       \
    do {                                                                                                     \
        const type pushed = {__VA_ARGS__};                                                                   \
        *(type *)vector_add(vector, sizeof(type)) = pushed;                                                  \
    } while (0)

typedef struct vector Vector;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vector, vector_clear)

#endif
