#include "callgraph/compiler/import_control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct import_control *import_control_map(const char *path, struct error *err)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *control =
        file < 0 ? MAP_FAILED
                 : mmap(NULL, sizeof(struct import_control), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (control == MAP_FAILED)
        error_format(err, path, 0, "%s", g_strerror(errno));
    if (file >= 0)
        close(file);
    return control == MAP_FAILED ? NULL : control;
}

void import_control_unmap(struct import_control *control)
{
    munmap(control, sizeof *control);
}

uint32_t import_children(const struct import_options *options, uint64_t process_bytes)
{
    uint64_t limit = options->megabytes
                         ? (uint64_t)options->megabytes << 20
                         : (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    uint64_t processes = MAX(limit / MAX(process_bytes, 1), 2);
    return (uint32_t)MIN(processes - 1, options->jobs ? options->jobs : g_get_num_processors());
}
