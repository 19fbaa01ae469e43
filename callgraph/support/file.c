#include "callgraph/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE = 1 << 18, GZIP_WINDOW_BITS = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };
enum { SIZE_CHECK_AFTER = 32 << 20, GZIP_BEST_RATIO = 1032 };
enum { MOST_LINKS = 40 }; /* in a row, as in Linux */

bool file_open(struct file_stream *stream, const char *path, struct error *err)
{
    *stream = (struct file_stream){.path = path, .bytes = g_byte_array_new()};
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    if (descriptor < 0)
        return error_at(err, path, 0, "%s", g_strerror(errno));
    struct stat status;
    if (!fstat(descriptor, &status) && S_ISREG(status.st_mode))
        stream->stored = (size_t)MAX(status.st_size - lseek(descriptor, 0, SEEK_CUR), 0);
    stream->source = gzdopen(descriptor, "rb");
    if (!stream->source)
        close(descriptor);
    return stream->source || error_at(err, path, 0, "out of memory");
}

static bool too_large(const struct file_stream *stream, size_t limit, struct error *err)
{
    return error_at(err, stream->path, 0, "larger than the limit of %zu MB", limit >> 20);
}

bool file_read_piece(struct file_stream *stream, size_t limit, struct error *err)
{
    /* The first piece shows the format, and only that tells which limit holds. */
    if (stream->size && stream->stored > limit)
        return too_large(stream, limit, err);
    guint used = stream->bytes->len;
    g_byte_array_set_size(stream->bytes, used + PIECE);
    int got = gzread(stream->source, stream->bytes->data + used, PIECE), status = Z_OK;
    g_byte_array_set_size(stream->bytes, used + (guint)MAX(got, 0));
    stream->size += (size_t)MAX(got, 0);
    stream->ended = got < PIECE;

    gzerror(stream->source, &status);
    if (status == Z_ERRNO)
        return error_at(err, stream->path, 0, "%s", g_strerror(errno));
    if (status == Z_MEM_ERROR)
        return error_at(err, stream->path, 0, "out of memory");
    if (status != Z_OK)
        return error_at(err, stream->path, 0, "the gzip data is corrupt or cut short");
    return stream->size <= limit || too_large(stream, limit, err);
}

/*
 * Whether a file unpacks to more than `limit`. gzip stores no size that can be trusted, so this unpacks ahead
 * without keeping anything, and goes back.
 */
static bool unpacks_past(struct file_stream *stream, size_t limit)
{
    if (gzdirect(stream->source) || stream->stored < limit / GZIP_BEST_RATIO)
        return false;
    if (gzseek(stream->source, (z_off_t)limit, SEEK_SET) >= 0 && gzgetc(stream->source) >= 0)
        return true;
    gzseek(stream->source, (z_off_t)stream->size, SEEK_SET); /* The next read reports any fault. */
    return false;
}

bool file_read_rest(struct file_stream *stream, size_t limit, struct error *err)
{
    while (!stream->ended) {
        if (stream->size == SIZE_CHECK_AFTER && unpacks_past(stream, limit))
            return too_large(stream, limit, err);
        if (!file_read_piece(stream, limit, err))
            return false;
    }
    return true;
}

void file_close(struct file_stream *stream)
{
    g_clear_pointer(&stream->source, gzclose);
    g_clear_pointer(&stream->bytes, g_byte_array_unref);
}

GBytes *file_read(const char *path, struct error *err)
{
    return file_read_up_to(path, FILE_SIZE_LIMIT, err);
}

GBytes *file_read_up_to(const char *path, size_t limit, struct error *err)
{
    g_auto(FileStream) stream = {0};
    if (!file_open(&stream, path, err) || !file_read_rest(&stream, limit, err))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&stream.bytes));
}

/* NULL if zlib is out of memory. */
static GBytes *pack(const void *data, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return NULL;
    stream.avail_out = (uInt)deflateBound(&stream, size);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

/*
 * The descriptor that a path such as /proc/PID/fd/1 names, or -1. The links in the path's folder must be
 * resolved already.
 */
static int descriptor_named(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *descriptors = realpath("/proc/self/fd", NULL);
    guint64 number = 0;
    bool named =
        !g_strcmp0(folder, descriptors) && g_ascii_string_to_unsigned(name, 10, 0, INT_MAX, &number, NULL);
    return named ? (int)number : -1;
}

/*
 * The file that a write to this path reaches. Unlike realpath(), this takes a file that is not there yet, and
 * stops at a descriptor.
 */
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int links = 0; links < MOST_LINKS && *target && !g_str_has_suffix(target, "/"); links++) {
        g_autofree char *typed_folder = g_path_get_dirname(target), *name = g_path_get_basename(target);
        g_autofree char *folder = realpath(typed_folder, NULL);
        if (!folder)
            break;
        g_free(target);
        target = g_build_filename(folder, name, NULL);
        g_autofree char *link = descriptor_named(target) < 0 ? g_file_read_link(target, NULL) : NULL;
        if (!link)
            break;
        g_free(target);
        target = g_build_filename(g_path_is_absolute(link) ? "/" : folder, link, NULL);
    }
    return target;
}

bool file_same(const char *a, const char *b)
{
    struct stat x, y;
    if (!stat(a, &x))
        return !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
    g_autofree char *first = follow_links(a), *second = follow_links(b);
    return !strcmp(first, second);
}

bool file_is_stream(const char *path)
{
    g_autofree char *target = follow_links(path);
    struct stat status;
    return descriptor_named(target) >= 0 ||
           (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool cannot_write(const char *path, int cause, struct error *err)
{
    return error_at(err, path, 0, "cannot write: %s", g_strerror(cause));
}

bool file_can_write(const char *path, struct error *err)
{
    if (file_is_stream(path))
        return true;
    struct stat status;
    int cause = stat(path, &status) ? errno : 0;
    if (!cause && S_ISDIR(status.st_mode))
        cause = EISDIR;
    if (cause && (cause != ENOENT || !*path))
        return cannot_write(path, cause, err);
    g_autofree char *target = follow_links(path), *folder = g_path_get_dirname(target);
    return !access(folder, W_OK) || cannot_write(path, errno, err);
}

bool file_append(int descriptor, const char *name, const void *data, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return cannot_write(name, errno, err);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* A descriptor is not opened again, or this would write over what the shell has put in its file. */
static bool write_stream(const char *path, const char *target, const void *data, size_t size,
                         struct error *err)
{
    int named = descriptor_named(target), file = named >= 0 ? dup(named) : open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return cannot_write(path, errno, err);
    bool ok = file_append(file, path, data, size, err);
    close(file);
    return ok;
}

bool file_write(const char *path, const void *data, size_t size, struct error *err)
{
    if (!file_can_write(path, err))
        return false;
    g_autoptr(GBytes) packed = NULL;
    if (g_str_has_suffix(path, ".gz")) {
        packed = pack(data, size);
        if (!packed)
            return error_at(err, path, 0, "out of memory");
        data = g_bytes_get_data(packed, &size);
    }
    g_autofree char *target = follow_links(path);
    if (file_is_stream(path))
        return write_stream(path, target, data, size, err);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents(target, size ? data : "", (gssize)size, &failure) ||
           error_at(err, path, 0, "cannot write: %s", failure->message);
}

double file_modified(const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NAN;
    return (double)status.st_mtim.tv_sec + ((double)status.st_mtim.tv_nsec / 1e9);
}

size_t file_mark_length(const char *text, size_t size)
{
    return size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

bool file_is_utf16(const char *text, size_t size)
{
    return size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
}
