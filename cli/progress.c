#include "cli/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 200000 };

/* A signal handler has nowhere else to put it. */
static atomic_int noted_signal;

struct progress progress_start(size_t total, bool wanted)
{
    return (struct progress){
        .total = total, .started = g_get_monotonic_time(), .visible = wanted && isatty(STDERR_FILENO)};
}

void progress_step(struct progress *progress)
{
    gint64 now = g_get_monotonic_time();
    progress->done++;
    if (!progress->visible || (progress->shown && now - progress->shown < REDRAW_MICROSECONDS))
        return;
    progress->shown = now;
    double each = (double)(now - progress->started) / G_USEC_PER_SEC / (double)progress->done;
    long left = (long)((each * (double)(progress->total - progress->done)) + 0.5);
    fprintf(stderr, "\r%zu of %zu points, %ld:%02ld left\033[K", progress->done, progress->total, left / 60,
            left % 60);
}

void progress_end(const struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
}

static void note(int number)
{
    noted_signal = number;
}

void interruption_watch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!sigaction(numbers[i], NULL, &before) && before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &action, NULL);
}

bool interrupted(void)
{
    return noted_signal != 0;
}

void interruption_obey(void)
{
    if (!noted_signal)
        return;
    signal(noted_signal, SIG_DFL);
    raise(noted_signal);
}
