#include "cli/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 200000, QUIET_MICROSECONDS = 2 * G_USEC_PER_SEC };

/* The signal that has arrived, or 0. It is global because a handler sets it. */
static atomic_int noted_signal;

static struct {
    struct meter own, *other;
    GThread *thread;
    GMutex lock; /* over `other` and `ended` */
    GCond wake;
    bool ended;
    bool drawn; /* under the lock of standard error */
} watch;

static void print_time(const char *what, double seconds)
{
    long whole = (long)(seconds + 0.5);
    fprintf(stderr, ", %ld:%02ld %s\033[K", whole / 60, whole % 60, what);
}

double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* The time left is extrapolated, so it is shown only once part of a known amount is done. */
static void draw_meter(struct meter *meter, gint64 started, gint64 stage_started)
{
    static const char *const words[] = {[METER_LOADING] = "loading",
                                        [METER_RUNS] = "simulating",
                                        [METER_MODULES] = "reading modules",
                                        [METER_PRICING] = "pricing calls",
                                        [METER_COMPILING] = "measuring code"};
    size_t done = meter->done, expected = meter->expected;
    flockfile(stderr);
    fprintf(stderr, "\r%s", words[meter->stage]);
    if (done < expected)
        fprintf(stderr, ", %zu of %zu", done, expected);
    else if (done > expected)
        fprintf(stderr, ", %zu done", done);
    if (done && done < expected)
        print_time("left", seconds_since(stage_started) / (double)done * (double)(expected - done));
    else
        print_time("so far", seconds_since(started));
    watch.drawn = true;
    funlockfile(stderr);
}

static void *keep_watch(void *data G_GNUC_UNUSED)
{
    gint64 started = g_get_monotonic_time(), stage_started = started;
    enum meter_stage stage = METER_LOADING;
    g_mutex_lock(&watch.lock);
    for (size_t done = 0; !watch.ended;) {
        struct meter *meter = watch.other ? watch.other : &watch.own;
        gint64 now = g_get_monotonic_time();
        if (meter->stage != stage || meter->done < done)
            stage_started = now - (REDRAW_MICROSECONDS / 2);
        stage = meter->stage;
        done = meter->done;
        if (now - started >= QUIET_MICROSECONDS)
            draw_meter(meter, started, stage_started);
        g_cond_wait_until(&watch.wake, &watch.lock, now + REDRAW_MICROSECONDS);
    }
    g_mutex_unlock(&watch.lock);
    return NULL;
}

struct meter *progress_watch(void)
{
    if (!watch.thread && !watch.ended && isatty(STDERR_FILENO)) {
        watch.thread = g_thread_new("progress", keep_watch, NULL);
        atexit(progress_unwatch);
    }
    return &watch.own;
}

void progress_follow(struct meter *other)
{
    g_mutex_lock(&watch.lock);
    watch.other = other;
    g_mutex_unlock(&watch.lock);
}

void progress_erase(void)
{
    if (watch.drawn)
        fputs("\r\033[K", stderr);
    watch.drawn = false;
}

void progress_unwatch(void)
{
    if (!watch.thread)
        return;
    g_mutex_lock(&watch.lock);
    watch.ended = true;
    g_cond_signal(&watch.wake);
    g_mutex_unlock(&watch.lock);
    g_thread_join(g_steal_pointer(&watch.thread));
    progress_erase();
}

struct progress progress_start(size_t total, bool wanted)
{
    progress_unwatch();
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
    fprintf(stderr, "\r%zu of %zu points", progress->done, progress->total);
    print_time("left", seconds_since(progress->started) / (double)progress->done *
                           (double)(progress->total - progress->done));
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
