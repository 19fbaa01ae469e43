/* The library never prints and never exits: a function that can fail fills one of these. */
#ifndef CALLGRAPH_SUPPORT_ERROR_H
#define CALLGRAPH_SUPPORT_ERROR_H

#include "callgraph/support/base.h"

struct error {
    char message[2048]; /* Whole, as the user should see it: "app.prof:41: expected a sample count". */
};

void error_format(struct error *err, const char *path, size_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/*
 * Both fill `err` and give false, so that a reader can `return error_at(...)`.
 * Lines count from 1; 0 blames the whole file.
 */
#define error_at(err, path, line, ...) (error_format(err, path, line, __VA_ARGS__), false)
#define error_set(err, ...) error_at(err, NULL, 0, __VA_ARGS__)

#endif
