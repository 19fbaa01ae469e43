#include "lib/sort.h"

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 500 };

static int rising(unsigned a, unsigned b)
{
    return a < b;
}

static int shorter(unsigned a, unsigned b)
{
    return count_digits(a, 16) < count_digits(b, 16);
}

static unsigned median(unsigned *state, ordering *before)
{
    unsigned numbers[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = draw_number(state);
    sort_numbers(numbers, COUNT, before);
    return numbers[COUNT / 2];
}

int main(int argc, char **argv)
{
    unsigned state = 1, sum = 0;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--)
        sum += median(&state, rising) + (rounds % 8 ? median(&state, rising) : median(&state, shorter));
    return printf("%u\n", sum) < 0;
}
