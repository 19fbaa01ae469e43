/* Matches what was measured of a real build's symbols to the functions of the program. */
#ifndef SIM_TUNE_SYMBOLS_H
#define SIM_TUNE_SYMBOLS_H

#include "sim/testbed.h"

#include <jansson.h>

/*
 * `symbols` is an object from each name to a number. Gives their sums by function, to be freed; statics of
 * one name count as the first. NULL if no symbol is a function of the program.
 */
double *symbols_by_function(const struct runner *runner, json_t *symbols);

#endif
