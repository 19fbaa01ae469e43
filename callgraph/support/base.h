/* Indexes and sample counts, as every part of the library uses them. */
#ifndef CALLGRAPH_SUPPORT_BASE_H
#define CALLGRAPH_SUPPORT_BASE_H

#include "callgraph/containers/array.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Past loading, everything is an index into an array. This is the index of nothing. */
#define NONE UINT32_MAX

/* A run of consecutive indexes. */
struct span {
    uint32_t first, count;
};
DEFINE_ARRAY(SpanArray, struct span);

static inline uint32_t span_end(struct span span)
{
    return span.first + span.count;
}

/* Counts saturate, as they do in LLVM. */
static inline uint64_t count_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Rounds down, and saturates where a plain cast would be undefined. */
static inline uint64_t count_from_real(double value)
{
    if (!(value > 0))
        return 0;
    return value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
}

/* strcmp() for the keys of a GTree. */
static inline int compare_text_keys(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

/* strcmp() for sorting an array of texts. */
static inline int compare_text_elements(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Rounds to a number of significant digits, as printing the value and reading it back would. */
static inline double round_to_digits(double value, int digits)
{
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

#endif
