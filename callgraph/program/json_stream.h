/*
 * Reads JSON that is too large for one tree. Jansson parses every value; only the objects and lists around
 * them are walked here, so that each element can be dropped before the next is read.
 */
#ifndef CALLGRAPH_PROGRAM_JSON_STREAM_H
#define CALLGRAPH_PROGRAM_JSON_STREAM_H

#include "callgraph/support/file.h"
#include "callgraph/support/json_fields.h"

/* The most that a streamed file may hold. One value in it may hold FILE_SIZE_LIMIT. */
#define JSON_STREAM_LIMIT ((size_t)16000 << 20)

struct json_stream {
    struct fields *in;        /* takes the first fault */
    struct file_stream *file; /* NULL if `text` is all there is */
    const char *text;
    size_t size, at;
    size_t fed;   /* how far Jansson has been given the text */
    size_t lines; /* in what has been dropped */
};

/* The next value, whole. NULL on failure. */
json_t *json_stream_value(struct json_stream *stream);

/*
 * Reads the next value. If it is an object with a list under `key`, that list is left empty, and `element` is
 * called for each of its elements instead. `element` gets the object's members so far, and must read one
 * value.
 */
json_t *json_stream_object(struct json_stream *stream, const char *key,
                           void (*element)(void *data, const json_t *members), void *data);

/* Fails unless only white space is left. */
void json_stream_end(struct json_stream *stream);

#endif
