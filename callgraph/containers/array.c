#include "callgraph/containers/array.h"

#include <stdlib.h>

/* What array_new() allocates, as an atomic reference-counted box. */
struct boxed_array {
    struct any_array array;
    size_t size;
    GDestroyNotify clear; /* may be NULL */
};

static char *element(const struct any_array *array, uint32_t index, size_t size)
{
    return (char *)array->at + (index * size);
}

void *any_array_new(size_t size, GDestroyNotify clear)
{
    struct boxed_array *boxed = g_atomic_rc_box_new(struct boxed_array);
    *boxed = (struct boxed_array){{g_malloc_n(2, size), .room = 2}, size, clear};
    return boxed;
}

static void clear_box(void *data)
{
    struct boxed_array *boxed = data;
    for (uint32_t i = 0; boxed->clear && i < boxed->array.len; i++)
        boxed->clear(element(&boxed->array, i, boxed->size));
    g_free(boxed->array.at);
}

void array_unref(void *array)
{
    if (array)
        g_atomic_rc_box_release_full(array, clear_box);
}

void array_clear(void *array)
{
    struct any_array *any = array;
    g_free(any->at);
    *any = (struct any_array){0};
}

void any_array_grow(struct any_array *array, uint32_t length, size_t size)
{
    array->room = (uint32_t)MIN((uint64_t)length + (length / 2) + 4, UINT32_MAX);
    array->at = g_realloc_n(array->at, array->room, size);
}

void *any_array_resize_zeroed(struct any_array *array, uint32_t length, size_t size)
{
    uint32_t before = array->len;
    any_array_resize(array, length, size);
    if (length > before)
        memset(element(array, before, size), 0, (length - before) * size);
    return array;
}

void *any_array_insert(struct any_array *array, uint32_t index, const void *elements, uint32_t count,
                       size_t size)
{
    uint32_t before = array->len;
    any_array_resize(array, before + count, size);
    if (index < before)
        memmove(element(array, index + count, size), element(array, index, size), (before - index) * size);
    if (count)
        memcpy(element(array, MIN(index, before), size), elements, count * size);
    return array;
}

void any_array_remove(struct any_array *array, uint32_t index, size_t size)
{
    memmove(element(array, index, size), element(array, index + 1, size), (--array->len - index) * size);
}

void *any_array_terminate(struct any_array *array, size_t size)
{
    any_array_resize(array, array->len, size);
    memset(element(array, array->len, size), 0, size);
    return array->at;
}

void *any_array_steal(struct any_array *array)
{
    void *elements = array->at;
    *array = (struct any_array){0};
    array_unref(array);
    return elements;
}

static int compare_without_data(const void *a, const void *b, void *compare)
{
    return (*(GCompareFunc *)compare)(a, b);
}

void any_array_sort(struct any_array *array, GCompareFunc compare, size_t size)
{
    any_array_sort_with_data(array, compare_without_data, (void *)&compare, size);
}

void any_array_sort_with_data(struct any_array *array, GCompareDataFunc compare, void *data, size_t size)
{
    if (array->len > 1)
        g_qsort_with_data(array->at, (int)array->len, size, compare, data);
}

void *any_array_search(const struct any_array *array, const void *key, GCompareFunc compare, size_t size)
{
    return array->len ? bsearch(key, array->at, array->len, size, compare) : NULL;
}
