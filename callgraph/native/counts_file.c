#include "callgraph/native/counts_file.h"

#include "callgraph/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool counts_file_create(const char *path, uint32_t capacity, struct error *err)
{
    const uint32_t start[] = {MIN(capacity, TREE_BYTES), sizeof(struct plane_header)};
    return file_write(path, start, sizeof start, err) &&
           (!truncate(path, COUNTS_FILE_BYTES) ||
            error_at(err, path, 0, "cannot make a sparse file here: %s; set $TMPDIR", g_strerror(errno)));
}

static bool read_plane(int file, uint32_t plane, void *into, size_t bytes)
{
    return pread(file, into, bytes, (off_t)plane * PLANE_BYTES) == (ssize_t)bytes;
}

static bool read_planes(struct counted_tree *counts, int file)
{
    if (!read_plane(file, 0, counts->header, sizeof *counts->header) || counts->header->used > TREE_BYTES)
        return false;
    size_t bytes = MAX(counts->header->used, sizeof(struct plane_header));
    g_autofree uint64_t *plane = g_malloc(bytes);
    uint64_t *sums = g_malloc0(bytes);
    counts->sums = (char *)sums;
    counts->shape = g_malloc(bytes);
    for (uint32_t i = 0; i < THREAD_PLANES && counts->header->owners[i]; i++) {
        if (!read_plane(file, FIRST_THREAD_PLANE + i, plane, bytes))
            return false;
        for (size_t word = 0; word < bytes / sizeof *plane; word++)
            sums[word] += plane[word];
    }
    return read_plane(file, SHAPE_PLANE, counts->shape, bytes);
}

bool counts_file_read(struct counted_tree *counts, const char *path, struct error *err)
{
    *counts = (struct counted_tree){.header = g_new(struct counts_header, 1)};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_at(err, path, 0, "%s", g_strerror(errno));
    bool ok = read_planes(counts, file);
    close(file);
    return ok || error_at(err, path, 0, "the workload has damaged the recorder's counts");
}

void counted_tree_clear(struct counted_tree *counts)
{
    g_free(counts->header);
    g_free(counts->shape);
    g_free(counts->sums);
}
