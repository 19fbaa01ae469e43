/* A small project for each build system to build: a library, and two programs that use it. */
#ifndef SORT_H
#define SORT_H

#include <stddef.h>

typedef int ordering(unsigned a, unsigned b);

void sort_numbers(unsigned *numbers, size_t count, ordering *before);
unsigned draw_number(unsigned *state);
unsigned count_digits(unsigned number, unsigned base);

#endif
