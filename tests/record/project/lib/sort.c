#include "sort.h"

static void step(unsigned *a, unsigned *b)
{
    unsigned kept = *a;
    *a = *b;
    *b = kept;
}

static void sift(unsigned *numbers, size_t at, size_t count, ordering *before)
{
    for (size_t child = (2 * at) + 1; child < count; at = child, child = (2 * at) + 1) {
        if (child + 1 < count && before(numbers[child], numbers[child + 1]))
            child++;
        if (!before(numbers[at], numbers[child]))
            return;
        step(&numbers[at], &numbers[child]);
    }
}

void sort_numbers(unsigned *numbers, size_t count, ordering *before)
{
    for (size_t i = count / 2; i-- > 0;)
        sift(numbers, i, count, before);
    while (count-- > 1) {
        step(&numbers[0], &numbers[count]);
        sift(numbers, 0, count, before);
    }
}
