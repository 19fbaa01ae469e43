#include "recorder/tracer/calls.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_ARGUMENT = -1, PROC_PATH_BYTES = 64 };

/* The positions of a call's arguments. */
static const struct file_call {
    uint64_t number;
    int folder, path, flags;
} file_calls[] = {
#ifdef SYS_open /* The newer processors have only the calls that take a folder. */
    {SYS_open, NO_ARGUMENT, 0, 1},
    {SYS_creat, NO_ARGUMENT, 0, NO_ARGUMENT},
    {SYS_rename, NO_ARGUMENT, 1, NO_ARGUMENT},
    {SYS_link, NO_ARGUMENT, 1, NO_ARGUMENT},
#endif
#ifdef SYS_renameat
    {SYS_renameat, 2, 3, NO_ARGUMENT},
#endif
    {SYS_openat, 0, 1, 2},
    {SYS_openat2, 0, 1, 2},
    {SYS_renameat2, 2, 3, NO_ARGUMENT},
    {SYS_linkat, 2, 3, NO_ARGUMENT},
    {SYS_execve, NO_ARGUMENT, 0, NO_ARGUMENT},
};

/* It reads less where the thread's memory ends. */
static void read_memory(pid_t thread, uint64_t address, void *bytes, size_t size)
{
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/mem", thread);
    int memory = open(path, O_RDONLY);
    ssize_t got __attribute__((unused)) = pread(memory, bytes, size, (off_t)address);
    if (memory >= 0)
        close(memory);
}

static bool read_path(pid_t thread, const struct file_call *call, const uint64_t *arguments,
                      char path[PATH_MAX])
{
    char name[PATH_MAX] = "", link[PROC_PATH_BYTES], folder[PATH_MAX] = "";
    read_memory(thread, arguments[call->path], name, sizeof name - 1);
    int descriptor = call->folder == NO_ARGUMENT ? AT_FDCWD : (int)arguments[call->folder];
    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", thread);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", thread, descriptor);
    return *name && (*name == '/' || readlink(link, folder, sizeof folder - 1) > 0) &&
           snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", name) < PATH_MAX;
}

static bool is_for_writing(pid_t thread, const struct file_call *call, const uint64_t *arguments)
{
    uint64_t flags = call->flags == NO_ARGUMENT ? O_WRONLY : arguments[call->flags];
    if (call->number == SYS_openat2) /* Its flags come first in a structure. */
        read_memory(thread, flags, &flags, sizeof flags);
    return (flags & O_ACCMODE) != O_RDONLY;
}

/* Here, these would lead to the tracer's own descriptors. */
static bool names_a_descriptor(const char *path)
{
    return strstr(path, "/dev/std") == path || strstr(path, "/dev/fd/") == path ||
           strstr(path, "/proc/") == path;
}

enum call_effect call_read(pid_t thread, char path[PATH_MAX])
{
    struct __ptrace_syscall_info info;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) <= 0 ||
        info.op != PTRACE_SYSCALL_INFO_ENTRY)
        return CALL_OTHER;
    const struct file_call *call = file_calls, *end = call + (sizeof file_calls / sizeof *call);
    while (call < end && call->number != info.entry.nr)
        call++;
    if (call == end || !is_for_writing(thread, call, info.entry.args) ||
        !read_path(thread, call, info.entry.args, path) || names_a_descriptor(path))
        return CALL_OTHER;
    struct stat status;
    bool exists = !stat(path, &status);
    if (call->number == SYS_execve)
        return exists && status.st_mode & (S_ISUID | S_ISGID) ? CALL_GAINS_RIGHTS : CALL_OTHER;
    return !exists || S_ISREG(status.st_mode) ? CALL_WRITES : CALL_OTHER;
}
