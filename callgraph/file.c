#include "callgraph/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 20, GZIP_WINDOW_BITS = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };

static bool read_all(gzFile in, const char *path, GByteArray *bytes, struct error *err)
{
    int got = 0;
    do {
        guint used = bytes->len;
        if (used > FILE_SIZE_LIMIT)
            return error_at(err, path, 0, "larger than the limit of %zu MB", FILE_SIZE_LIMIT >> 20);
        g_byte_array_set_size(bytes, used + CHUNK);
        got = gzread(in, bytes->data + used, CHUNK);
        g_byte_array_set_size(bytes, used + (guint)MAX(got, 0));
    } while (got > 0);

    int status = Z_OK;
    gzerror(in, &status);
    if (status == Z_ERRNO)
        return error_at(err, path, 0, "%s", g_strerror(errno));
    return status == Z_OK || error_at(err, path, 0, "the gzip data is corrupt or cut short");
}

GBytes *file_read(const char *path, struct error *err)
{
    gzFile in = strcmp(path, "-") ? gzopen(path, "rb") : gzdopen(dup(STDIN_FILENO), "rb");
    if (!in) {
        error_format(err, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool ok = read_all(in, path, bytes, err);
    gzclose(in);
    return ok ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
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
