#include "cli/record/hardware_counter.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's two clocks for a counter drift apart a little even when it never stops. */
#define LEAST_RUNNING_SHARE 0.999

/* It stays off in this process, and each child's copy is turned on by exec(). */
int hardware_counter_open(struct error *err)
{
    struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_HW_INSTRUCTIONS,
                                    .read_format =
                                        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .disabled = true,
                                    .inherit = true,
                                    .enable_on_exec = true,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    int counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (counter < 0)
        error_format(err, NULL, 0, "%s",
                     errno == EACCES || errno == EPERM
                         ? "you may not read the processor's counters; see kernel.perf_event_paranoid"
                         : "the processor offers no counter of instructions");
    return counter;
}

bool hardware_counter_read(int counter, double *instructions, struct error *err)
{
    struct {
        uint64_t count, enabled, running;
    } values;
    if (read(counter, &values, sizeof values) != sizeof values)
        return error_set(err, "cannot read the processor's counter: %s", g_strerror(errno));
    *instructions = (double)values.count;
    return (double)values.running >= LEAST_RUNNING_SHARE * (double)values.enabled ||
           error_set(err, "the processor counted only a part of the run; keep inlinesim to one kind of core "
                          "with taskset, and stop other users of its counters");
}
