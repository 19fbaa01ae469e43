#include "callgraph/support/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE = 1 << 18, GZIP_WINDOW_BITS = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };

bool file_open(struct file_stream *stream, const char *path, struct error *err)
{
    *stream = (struct file_stream){.path = path, .bytes = g_byte_array_new()};
    stream->source = strcmp(path, "-") ? gzopen(path, "rb") : gzdopen(dup(STDIN_FILENO), "rb");
    return stream->source || error_at(err, path, 0, "%s", g_strerror(errno));
}

bool file_read_piece(struct file_stream *stream, size_t limit, struct error *err)
{
    guint used = stream->bytes->len;
    g_byte_array_set_size(stream->bytes, used + PIECE);
    int got = gzread(stream->source, stream->bytes->data + used, PIECE), status = Z_OK;
    g_byte_array_set_size(stream->bytes, used + (guint)MAX(got, 0));
    stream->size += (size_t)MAX(got, 0);
    stream->ended = got < PIECE;

    gzerror(stream->source, &status);
    if (status == Z_ERRNO)
        return error_at(err, stream->path, 0, "%s", g_strerror(errno));
    if (status != Z_OK)
        return error_at(err, stream->path, 0, "the gzip data is corrupt or cut short");
    return stream->size <= limit ||
           error_at(err, stream->path, 0, "larger than the limit of %zu MB", limit >> 20);
}

bool file_read_rest(struct file_stream *stream, size_t limit, struct error *err)
{
    while (!stream->ended)
        if (!file_read_piece(stream, limit, err))
            return false;
    return true;
}

void file_close(struct file_stream *stream)
{
    g_clear_pointer(&stream->source, gzclose);
    g_clear_pointer(&stream->bytes, g_byte_array_unref);
}

GBytes *file_read(const char *path, struct error *err)
{
    g_auto(FileStream) stream = {0};
    if (!file_open(&stream, path, err) || !file_read_rest(&stream, FILE_SIZE_LIMIT, err))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&stream.bytes));
}

static GBytes *pack(const void *data, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = (uInt)size};
    deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

bool file_write(const char *path, const void *data, size_t size, struct error *err)
{
    /* Renaming over a device or a pipe would replace it instead of writing to it. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_at(err, path, 0, "cannot write: not a regular file");

    g_autoptr(GBytes) packed = g_str_has_suffix(path, ".gz") ? pack(data, size) : NULL;
    if (packed)
        data = g_bytes_get_data(packed, &size);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents(path, size ? data : "", (gssize)size, &failure) ||
           error_at(err, path, 0, "cannot write: %s", failure->message);
}

size_t file_mark_length(const char *text, size_t size)
{
    return size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

bool file_is_utf16(const char *text, size_t size)
{
    return size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
}
