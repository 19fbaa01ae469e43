#include "recorder/written.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The call that this thread is in. Its path is read only once the call has shown it to be valid. */
static _Thread_local struct {
    enum file_call kind;
    int folder;
    const char *path;
} call;

void written_before_call(const struct machine *machine, int64_t number, uintptr_t base,
                         const uint64_t arguments[4])
{
    call.kind = machine->file_call(number);
    call.folder = call.kind == CALL_NAME_AT ? (int)arguments[2] : AT_FDCWD;
    call.path = (const char *)(base + arguments[call.kind == CALL_NAME_AT ? 3 : 1]);
}

static void add(const char *list, const char *path)
{
    char real[PATH_MAX];
    int file = realpath(path, real) ? open(list, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return;
    ssize_t written __attribute__((unused)) = write(file, real, strlen(real) + 1);
    close(file);
}

static bool is_file_for_writing(int descriptor)
{
    struct stat status;
    return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY && !fstat(descriptor, &status) &&
           S_ISREG(status.st_mode);
}

void written_after_call(const char *list, int64_t result)
{
    char path[2 * PATH_MAX];
    if (result < 0 || call.kind == CALL_OTHER ||
        (call.kind == CALL_OPEN && !is_file_for_writing((int)result)))
        return;
    if (call.kind == CALL_OPEN)
        snprintf(path, sizeof path, "/proc/self/fd/%d", (int)result);
    else if (call.folder != AT_FDCWD && *call.path != '/')
        snprintf(path, sizeof path, "/proc/self/fd/%d/%s", call.folder, call.path);
    else
        snprintf(path, sizeof path, "%s", call.path);
    add(list, path);
}
