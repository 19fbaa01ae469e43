#include "sort.h"

unsigned draw_number(unsigned *state)
{
    *state = (*state * 1103515245U) + 12345U;
    return *state >> 8;
}

unsigned count_digits(unsigned number, unsigned base)
{
    unsigned digits = 1;
    while (number /= base)
        digits++;
    return digits;
}
