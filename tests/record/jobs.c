/*
 * jobs KIND ROUNDS: work for the native recorder, whose counts follow from the source. `jobs server` works,
 * says so, and then waits to be stopped.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

enum { THREADS = 4, NUMBERS = 64 };

static _Thread_local volatile unsigned sum;

static void leaf(unsigned value)
{
    sum = (sum * 3) + value;
}

KEPT static void often(unsigned value)
{
    leaf(value);
}

KEPT static void seldom(unsigned value)
{
    leaf(~value);
}

static void (*volatile const table[])(unsigned) = {often, often, often, seldom};

KEPT static void indirect(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        table[i % 4](i);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
KEPT static void descend(unsigned depth)
{
    if (depth)
        descend(depth - 1);
    leaf(depth);
}

/* The C library calls this back. */
static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void *in_thread(void *rounds)
{
    int numbers[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = i * 37 % NUMBERS;
    qsort(numbers, NUMBERS, sizeof *numbers, compare);
    indirect(*(unsigned *)rounds);
    descend(NUMBERS);
    return NULL;
}

static void threads(unsigned rounds)
{
    pthread_t started[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&started[i], NULL, in_thread, &rounds);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

/* Each level calls the next from two places, so the last has 65,536 contexts. */
#define LEVEL(name, next)                                                                                    \
    KEPT static void name(unsigned n)                                                                        \
    {                                                                                                        \
        next(n), next(n + 1);                                                                                \
    }
#define LEVELS(name, next)                                                                                   \
    LEVEL(name##3, next) LEVEL(name##2, name##3) LEVEL(name##1, name##2) LEVEL(name, name##1)
LEVELS(fan_d, often)
LEVELS(fan_c, fan_d)
LEVELS(fan_b, fan_c)
LEVELS(fan, fan_b)

int main(int argc, char **argv)
{
    unsigned rounds = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0;
    if (!strcmp(argv[1], "threads"))
        threads(rounds);
    else if (!strcmp(argv[1], "recursion"))
        descend(rounds);
    else if (!strcmp(argv[1], "fan"))
        fan(rounds);
    else
        indirect(rounds);
    if (printf("%u\n", sum) < 0 || fflush(stdout))
        return 1;
    return !strcmp(argv[1], "server") && pause();
}
