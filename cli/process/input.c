#include "cli/process/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int bytes_waiting(int descriptor)
{
    int count = 0;
    return ioctl(descriptor, FIONREAD, &count) ? -1 : count;
}

static bool is_empty(const struct stat *status)
{
    struct stat null;
    if (S_ISCHR(status->st_mode))
        return !stat("/dev/null", &null) && status->st_rdev == null.st_rdev;
    struct pollfd end = {.fd = STDIN_FILENO, .events = POLLRDHUP};
    return poll(&end, 1, 0) > 0 && !bytes_waiting(STDIN_FILENO);
}

/* The file is opened anew, so that parallel runs have their own offsets, and ours never moves. */
static int reopen(void)
{
    int file = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        lseek(file, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
    return file;
}

bool run_input_open(struct run_input *input, struct error *err)
{
    *input = (struct run_input){.descriptor = -1};
    struct stat status;
    /* If it was closed when inlinesim started, the descriptor is now one of our own. */
    if (fcntl(STDIN_FILENO, F_GETFD) || fstat(STDIN_FILENO, &status) || is_empty(&status))
        return true;
    if (S_ISREG(status.st_mode) && (input->descriptor = reopen()) >= 0)
        return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return error_set(err, "it could not be started: %s", g_strerror(errno));
    *input = (struct run_input){ends[0], .is_sentinel = write(ends[1], "\n", 1) == 1};
    close(ends[1]);
    return true;
}

bool run_input_close(struct run_input *input)
{
    bool was_read = input->is_sentinel && !bytes_waiting(input->descriptor);
    if (input->descriptor >= 0)
        close(input->descriptor);
    return was_read;
}

bool run_input_refuse(struct error *err)
{
    return error_set(
        err,
        "it reads standard input, and inlinesim's is %s, which cannot be given to every run. Start "
        "inlinesim with `< FILE`, or `< /dev/null` for no input; or put the redirection or the "
        "pipe inside the command",
        isatty(STDIN_FILENO) ? "a terminal" : "a pipe or another stream");
}
