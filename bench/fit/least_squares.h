/* Weighted least squares in which no unknown may be negative. GSL has no such solver. */
#ifndef BENCH_FIT_LEAST_SQUARES_H
#define BENCH_FIT_LEAST_SQUARES_H

#include <stddef.h>

enum { MOST_UNKNOWNS = 16 };

/* The normal equations. Start them with only `count` set. */
struct equations {
    size_t count;
    double products[MOST_UNKNOWNS][MOST_UNKNOWNS], wanted[MOST_UNKNOWNS];
};

/* Adds the equation that the sum of each term times its unknown is `wanted`. */
void equations_add(struct equations *equations, const double *terms, double wanted, double weight);

/*
 * `unknowns` holds the starting values, and receives the solution. An unknown that is in no equation becomes
 * 0.
 */
void equations_solve(const struct equations *equations, double *unknowns);

#endif
