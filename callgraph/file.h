/* Whole files in and out. */
#ifndef CALLGRAPH_FILE_H
#define CALLGRAPH_FILE_H

#include "callgraph/error.h"

/* The most that one input may hold once unpacked. */
#define FILE_SIZE_LIMIT ((size_t)1536 << 20)

/* Reads a file, or standard input for "-", unpacking gzip. NULL on failure. */
GBytes *file_read(const char *path, struct error *err);

/* Writes under a temporary name, then renames. A name that ends in ".gz" is compressed. */
bool file_write(const char *path, const void *data, size_t size, struct error *err);

/* How many bytes of UTF-8 byte-order mark the text starts with. */
size_t file_mark_length(const char *text, size_t size);

#endif
