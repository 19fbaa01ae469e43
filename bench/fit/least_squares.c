#include "bench/fit/least_squares.h"

#include <math.h>

enum { MOST_SWEEPS = 20000 };
#define SETTLED 1e-9

void equations_add(struct equations *equations, const double *terms, double wanted, double weight)
{
    for (size_t i = 0; i < equations->count; i++) {
        equations->wanted[i] += weight * terms[i] * wanted;
        for (size_t j = 0; j < equations->count; j++)
            equations->products[i][j] += weight * terms[i] * terms[j];
    }
}

/*
 * Coordinate descent: each unknown in turn takes its best value, or else 0. The problem is convex, so that
 * converges.
 */
void equations_solve(const struct equations *equations, double *unknowns)
{
    double moved = 1;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > SETTLED; sweep++) {
        moved = 0;
        for (size_t i = 0; i < equations->count; i++) {
            double rest = equations->wanted[i];
            for (size_t j = 0; j < equations->count; j++)
                rest -= j == i ? 0 : equations->products[i][j] * unknowns[j];
            double best = rest > 0 ? rest / equations->products[i][i] : 0;
            moved = fmax(moved, fabs(best - unknowns[i]));
            unknowns[i] = best;
        }
    }
}
