/*
 * Growing arrays whose type says what they hold, so that the compiler checks every use. GArray cannot do
 * that, and its call and division for each element are too slow for the innermost loops.
 *
 *     DEFINE_ARRAY(SpanArray, struct span);
 *     g_autoptr(SpanArray) spans = array_new(SpanArray);
 *     array_push(spans, (struct span){0, 1});
 *     spans->at[spans->len - 1].count++;
 *
 * An array from array_new() is reference-counted. One may also lie within something else: it is then empty
 * when all zero, and array_clear() frees its elements. Each macro evaluates its arguments once.
 */
#ifndef CALLGRAPH_CONTAINERS_ARRAY_H
#define CALLGRAPH_CONTAINERS_ARRAY_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* What arrays of every type have in common. Only this file looks into it. */
struct any_array {
    void *at;
    uint32_t len, room;
};

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types are arguments, and may be
 * pointers. */
#define DEFINE_ARRAY(Name, type)                                                                             \
    typedef union Name {                                                                                     \
        struct {                                                                                             \
            type *at;                                                                                        \
            uint32_t len;                                                                                    \
        };                                                                                                   \
        struct any_array any;                                                                                \
    } Name;                                                                                                  \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Name, array_unref)                                                         \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, array_clear)                                                      \
    union Name

#define ARRAY_ELEMENT_SIZE(array) sizeof(*(array)->at)

/*
 * An empty array, whose `at` is never NULL. The owning kind calls `clear` on each element when it is freed.
 */
#define array_new(Name) array_new_owning(Name, NULL)
#define array_new_owning(Name, clear) ((Name *)any_array_new(ARRAY_ELEMENT_SIZE((Name *)NULL), clear))
#define array_ref(array) ((__typeof__(array))g_atomic_rc_box_acquire((void *)(array)))

/* Sets the length, and gives the array. array_resize() leaves new elements as it finds them. */
#define array_resize(array, length)                                                                          \
    ((__typeof__(array))any_array_resize(&(array)->any, length, ARRAY_ELEMENT_SIZE(array)))
#define array_resize_zeroed(array, length)                                                                   \
    ((__typeof__(array))any_array_resize_zeroed(&(array)->any, length, ARRAY_ELEMENT_SIZE(array)))

/* Gives the array. The new element may be made from the array's own. */
#define array_push(array, ...)                                                                               \
    ({                                                                                                       \
        __auto_type pushed_to = (array);                                                                     \
        __typeof__(*pushed_to->at) pushed = __VA_ARGS__;                                                     \
        (void)array_resize(pushed_to, pushed_to->len + 1);                                                   \
        pushed_to->at[pushed_to->len - 1] = pushed;                                                          \
        pushed_to;                                                                                           \
    })

#define array_pop(array)                                                                                     \
    ({                                                                                                       \
        __auto_type popped_from = (array);                                                                   \
        popped_from->at[--popped_from->len];                                                                 \
    })

/* Both give the array. `elements` must not be its own. */
#define array_insert(array, index, elements, count)                                                          \
    ((__typeof__(array))any_array_insert(&(array)->any, index, (const __typeof__(*(array)->at) *){elements}, \
                                         count, ARRAY_ELEMENT_SIZE(array)))
#define array_append(array, elements, count) array_insert(array, UINT32_MAX, elements, count)

#define array_remove(array, index) any_array_remove(&(array)->any, index, ARRAY_ELEMENT_SIZE(array))

/* A new array with the same elements, which it does not own. */
#define array_copy(array)                                                                                    \
    ({                                                                                                       \
        __auto_type copied = (array);                                                                        \
        (__typeof__((void)0, *copied) *)any_array_insert(any_array_new(ARRAY_ELEMENT_SIZE(copied), NULL), 0, \
                                                         copied->at, copied->len,                            \
                                                         ARRAY_ELEMENT_SIZE(copied));                        \
    })

/* Gives the elements with one of all zeros after them, which lasts until the array changes. */
#define array_terminated(array)                                                                              \
    ((__typeof__((array)->at))any_array_terminate(&(array)->any, ARRAY_ELEMENT_SIZE(array)))

/* Frees an array from array_new(), and gives its elements for g_free(). */
#define array_steal(array) ((__typeof__((array)->at))any_array_steal(&(array)->any))

/* The sort is stable. */
#define array_sort(array, compare) any_array_sort(&(array)->any, compare, ARRAY_ELEMENT_SIZE(array))
#define array_sort_with_data(array, compare, data)                                                           \
    any_array_sort_with_data(&(array)->any, compare, data, ARRAY_ELEMENT_SIZE(array))

/* In a sorted array, the element that `compare` finds equal to its first argument, the key; or NULL. */
#define array_search(array, key, compare)                                                                    \
    ((__typeof__((array)->at))any_array_search(&(array)->any, key, compare, ARRAY_ELEMENT_SIZE(array)))
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/* Both take an array of any type. array_unref() takes NULL too. */
void array_unref(void *array);
void array_clear(void *array);

void *any_array_new(size_t size, GDestroyNotify clear);
void any_array_grow(struct any_array *array, uint32_t length, size_t size);
void *any_array_resize_zeroed(struct any_array *array, uint32_t length, size_t size);
void *any_array_insert(struct any_array *array, uint32_t index, const void *elements, uint32_t count,
                       size_t size);
void any_array_remove(struct any_array *array, uint32_t index, size_t size);
void *any_array_terminate(struct any_array *array, size_t size);
void *any_array_steal(struct any_array *array);
void any_array_sort(struct any_array *array, GCompareFunc compare, size_t size);
void any_array_sort_with_data(struct any_array *array, GCompareDataFunc compare, void *data, size_t size);
void *any_array_search(const struct any_array *array, const void *key, GCompareFunc compare, size_t size);

/* There is always room for one more than the length, so `at` is never NULL after this. */
static inline void *any_array_resize(struct any_array *array, uint32_t length, size_t size)
{
    if (G_UNLIKELY(length >= array->room))
        any_array_grow(array, length, size);
    array->len = length;
    return array;
}

DEFINE_ARRAY(Uint32Array, uint32_t);
DEFINE_ARRAY(Uint64Array, uint64_t);
DEFINE_ARRAY(Int32Array, int32_t);
DEFINE_ARRAY(SizeArray, size_t);
DEFINE_ARRAY(FloatArray, float);
DEFINE_ARRAY(DoubleArray, double);

#endif
