#include "callgraph/program/json_stream.h"

#include <stdio.h>
#include <string.h>

static size_t count_lines(const char *text, size_t size)
{
    size_t lines = 0;
    for (const char *at = text; size && (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        lines++;
    return lines;
}

/* `line` counts from 1 at the place that the stream has reached. */
static void fail_at(struct json_stream *stream, int line, const char *cause)
{
    struct fields *in = stream->in;
    if (!in->failed)
        error_format(in->err, in->path,
                     stream->lines + count_lines(stream->text, stream->at) + (size_t)MAX(line, 1),
                     "not valid JSON: %s", cause);
    in->failed = true;
}

/* Drops what has been parsed, and reads on. Gives whether there was more. */
static bool refill(struct json_stream *stream)
{
    struct file_stream *file = stream->file;
    size_t kept = stream->size - stream->at;
    if (kept > FILE_SIZE_LIMIT)
        fields_fail(stream->in, "one value is larger than the limit of %zu MB", FILE_SIZE_LIMIT >> 20);
    if (!file || file->ended || stream->in->failed)
        return false;
    stream->lines += count_lines(stream->text, stream->at);
    if (stream->at)
        g_byte_array_remove_range(file->bytes, 0, (guint)stream->at);
    stream->in->failed = !file_read_piece(file, JSON_STREAM_LIMIT, stream->in->err);
    stream->text = (const char *)file->bytes->data;
    stream->size = file->bytes->len;
    stream->fed -= MIN(stream->at, stream->fed);
    stream->at = 0;
    return !stream->in->failed && stream->size > kept;
}

/* The next character that is not white space, or EOF. */
static int peek(struct json_stream *stream)
{
    for (; stream->at < stream->size || refill(stream); stream->at++) {
        unsigned char next = (unsigned char)stream->text[stream->at];
        if (next != ' ' && next != '\t' && next != '\n' && next != '\r')
            return next;
    }
    return EOF;
}

static bool take(struct json_stream *stream, char wanted)
{
    bool found = !stream->in->failed && peek(stream) == wanted;
    stream->at += found;
    return found;
}

static void expect(struct json_stream *stream, char wanted, const char *cause)
{
    if (!take(stream, wanted))
        fail_at(stream, 1, peek(stream) == EOF ? "the file is cut short" : cause);
}

static size_t feed_parser(void *buffer, size_t room, void *data)
{
    struct json_stream *stream = data;
    if (stream->fed == stream->size && !refill(stream))
        return 0;
    size_t size = MIN(room, stream->size - stream->fed);
    memcpy(buffer, stream->text + stream->fed, size);
    stream->fed += size;
    return size;
}

json_t *json_stream_value(struct json_stream *stream)
{
    if (stream->in->failed)
        return NULL;
    json_error_t failure;
    stream->fed = stream->at;
    json_t *value = json_load_callback(
        feed_parser, stream, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &failure);
    if (value)
        stream->at += (size_t)failure.position;
    else
        fail_at(stream, failure.line,
                json_error_code(&failure) == json_error_premature_end_of_input ? "the file is cut short"
                                                                               : failure.text);
    return value;
}

/* Reads the colon too. */
static json_t *read_key(struct json_stream *stream, const json_t *members)
{
    json_t *key = json_stream_value(stream);
    if (!json_is_string(key))
        fail_at(stream, 1, "a field's name must be a string");
    else if (json_object_get(members, json_string_value(key)))
        fail_at(stream, 1, "duplicate object key");
    expect(stream, ':', "':' expected");
    return key;
}

json_t *json_stream_object(struct json_stream *stream, const char *key,
                           void (*element)(void *data, const json_t *members), void *data)
{
    if (!take(stream, '{'))
        return json_stream_value(stream);
    json_t *members = json_object();
    if (take(stream, '}'))
        return members;
    do {
        json_auto_t *found = read_key(stream, members);
        bool streamed = !g_strcmp0(json_string_value(found), key) && take(stream, '[');
        if (streamed && !take(stream, ']')) {
            do
                element(data, members);
            while (take(stream, ','));
            expect(stream, ']', "',' or ']' expected");
        }
        json_object_set_new(members, json_string_value(found),
                            streamed ? json_array() : json_stream_value(stream));
    } while (take(stream, ','));
    expect(stream, '}', "',' or '}' expected");
    return members;
}

void json_stream_end(struct json_stream *stream)
{
    if (peek(stream) != EOF)
        fail_at(stream, 1, "end of file expected");
}
