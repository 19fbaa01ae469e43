/* Whole files in and out. */
#ifndef CALLGRAPH_SUPPORT_FILE_H
#define CALLGRAPH_SUPPORT_FILE_H

#include "callgraph/support/error.h"

/* The most that one input may hold once unpacked. */
#define FILE_SIZE_LIMIT ((size_t)1000 << 20)

/* Reads a file, or standard input for "-", unpacking gzip. NULL on failure. */
GBytes *file_read(const char *path, struct error *err);
GBytes *file_read_up_to(const char *path, size_t limit, struct error *err);

/* A file that is read piece by piece, for input that is too large to hold. */
struct file_stream {
    const char *path;
    struct gzFile_s *source;
    GByteArray *bytes; /* what has been read, less what the caller has removed */
    size_t size;       /* of all that has been read */
    size_t stored;     /* the size of a regular file, packed or not; otherwise 0 */
    bool ended;
};

bool file_open(struct file_stream *stream, const char *path, struct error *err);
/*
 * Reading fails if the whole input is larger than `limit`. For a regular file, it fails long before that much
 * is held.
 */
bool file_read_piece(struct file_stream *stream, size_t limit, struct error *err);
bool file_read_rest(struct file_stream *stream, size_t limit, struct error *err);
void file_close(struct file_stream *stream);
typedef struct file_stream FileStream;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileStream, file_close)

/*
 * Writes under a temporary name, then renames. A symbolic link is followed, and a stream is written as it
 * is. A name that ends in ".gz" is compressed.
 */
bool file_write(const char *path, const void *data, size_t size, struct error *err);

/* Whether file_write() is likely to succeed, so that a command can fail before it does its long work. */
bool file_can_write(const char *path, struct error *err);

/* Whether it is a device, a pipe or an open descriptor such as /dev/stdout, which cannot be replaced. */
bool file_is_stream(const char *path);

/* Whether two paths lead to one file, which need not exist yet. */
bool file_same(const char *a, const char *b);

/* When a regular file was last written, in seconds since 1970. NAN for anything else. */
double file_modified(const char *path);

/* Writes all of the data to a descriptor. `name` is for the message. */
bool file_append(int descriptor, const char *name, const void *data, size_t size, struct error *err);

/* How many bytes of UTF-8 byte-order mark the text starts with. */
size_t file_mark_length(const char *text, size_t size);

/* Whether it starts with the byte-order mark of UTF-16, which no reader takes. */
bool file_is_utf16(const char *text, size_t size);

#endif
