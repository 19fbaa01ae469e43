/*
 * Reads numbers from bytes that may be corrupt. The first fault is kept and the cursor jumps to the end, so
 * every later read gives 0 and every loop over what is left stops. A caller checks once, when it is done.
 */
#ifndef CALLGRAPH_SUPPORT_BYTE_CURSOR_H
#define CALLGRAPH_SUPPORT_BYTE_CURSOR_H

#include "callgraph/support/base.h"

#include <string.h>

#define CURSOR_CUT_SHORT "the data is cut short"

struct byte_cursor {
    const uint8_t *start, *at, *end;
    const char *fault;   /* NULL while all is well */
    size_t fault_offset; /* from `start` */
};

static inline struct byte_cursor cursor_over(const uint8_t *bytes, size_t size)
{
    return (struct byte_cursor){.start = bytes, .at = bytes, .end = size ? bytes + size : bytes};
}

static inline size_t cursor_offset(const struct byte_cursor *cursor)
{
    return (size_t)(cursor->at - cursor->start);
}

static inline size_t cursor_left(const struct byte_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* Gives 0, to stand for the number that could not be read. `cause` must outlive the cursor. */
static inline uint32_t cursor_fail(struct byte_cursor *cursor, const char *cause)
{
    if (!cursor->fault) {
        cursor->fault = cause;
        cursor->fault_offset = cursor_offset(cursor);
    }
    cursor->at = cursor->end;
    return 0;
}

/* Steps over some bytes, and gives the first. NULL if there are not so many. */
static inline const uint8_t *cursor_take(struct byte_cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor_fail(cursor, CURSOR_CUT_SHORT);
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t cursor_fixed(struct byte_cursor *cursor, size_t size)
{
    uint64_t value = 0;
    if (size > cursor_left(cursor))
        return cursor_fail(cursor, CURSOR_CUT_SHORT);
    memcpy(&value, cursor_take(cursor, size), size);
    return GUINT64_FROM_LE(value);
}

__attribute__((noinline, unused)) static uint64_t cursor_long_uleb128(struct byte_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        if (shift == 63 && byte > 1)
            return cursor_fail(cursor, "a number overflows 64 bits");
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return cursor_fail(cursor, CURSOR_CUT_SHORT);
}

/* Most numbers in a profile are one byte long, so only that case is inline. */
static inline uint64_t cursor_uleb128(struct byte_cursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at < 0x80 ? *cursor->at++ : cursor_long_uleb128(cursor);
}

/* Writes a number as cursor_uleb128() reads it. */
static inline void put_uleb128(GString *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

#endif
