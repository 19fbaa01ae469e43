/*
 * time-builds PAIRS DEFAULT BINARY... -- [ARGUMENT...]: times builds of one program against its default. For
 * each, prints its path, the median ratio of its time to the default's, and the ends of that ratio's
 * interval.
 *
 * A round takes the builds two at a time, in a new order, and runs the default between the two. So each pair
 * of runs is adjacent, and a drift of the machine's speed cancels.
 */
#include "sim/study/pairs.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct build {
    const char *path;
    GMappedFile *file;
    DoubleArray *log_ratios;
};

/*
 * Where a file's pages lie in memory moves its time by a percent or so. Each run gets a new copy, to even
 * that out.
 */
static double run(const struct build *build, char **arguments)
{
    int copy = memfd_create("build", MFD_CLOEXEC), status = 1;
    size_t size = g_mapped_file_get_length(build->file);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", copy);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    bool copied = write(copy, g_mapped_file_get_contents(build->file), size) == (ssize_t)size;
    pid_t child = 0;
    gint64 start = g_get_monotonic_time();
    if (copied && !posix_spawn(&child, path, &actions, NULL, arguments, environ))
        waitpid(child, &status, 0);
    double microseconds = (double)(g_get_monotonic_time() - start);
    posix_spawn_file_actions_destroy(&actions);
    close(copy);
    if (status) {
        fprintf(stderr, "time-builds: %s failed\n", build->path);
        exit(1);
    }
    return log(microseconds);
}

static void run_round(const struct build *usual, struct build **order, int count, GRand *random,
                      char **arguments)
{
    for (int i = count - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        struct build *moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
    for (int i = 0; i < count; i += 2) {
        double before = run(order[i], arguments), between = run(usual, arguments);
        array_push(order[i]->log_ratios, before - between);
        if (i + 1 < count)
            array_push(order[i + 1]->log_ratios, run(order[i + 1], arguments) - between);
    }
}

int main(int argc, char **argv)
{
    int end = 2, pairs = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    if (pairs < PAIRS_LEAST || end < 4 || end == argc) {
        fputs("usage: time-builds PAIRS DEFAULT BINARY... -- [ARGUMENT...]\n", stderr);
        return 2;
    }
    int count = end - 2;
    g_autofree struct build *builds = g_new(struct build, (size_t)count);
    g_autofree struct build **order = g_new(struct build *, (size_t)count);
    for (int i = 0; i < count; i++) {
        builds[i] =
            (struct build){argv[i + 2], g_mapped_file_new(argv[i + 2], false, NULL), array_new(DoubleArray)};
        order[i] = &builds[i];
        if (!builds[i].file) {
            fprintf(stderr, "time-builds: cannot read %s\n", builds[i].path);
            return 1;
        }
    }
    argv[end] = "a.out";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < pairs; round++)
        run_round(builds, order + 1, count - 1, random, argv + end);
    for (int i = 1; i < count; i++) {
        struct time_change change = pairs_compare(builds[i].log_ratios->at, (unsigned)pairs);
        printf("%s\t%.4f\t%.4f\t%.4f\n", builds[i].path, exp(change.median), exp(change.low),
               exp(change.high));
    }
    return 0;
}
