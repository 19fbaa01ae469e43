/* Writes one binary's samples as llvm-profgen reads them, in the form of `perf script -F ip,brstack`. */
#ifndef CALLGRAPH_PERF_TRACE_H
#define CALLGRAPH_PERF_TRACE_H

#include "callgraph/elf/file.h"

#include <stdio.h>

/*
 * llvm-profgen keeps one load address for a binary, so every process is shown with the binary's file at
 * `base`. NULL on failure.
 */
FILE *trace_open(const char *path, const struct elf_file *binary, uint64_t base, struct error *err);

/* A sample is its frames, the innermost first, and then its branches, the latest first. */
void trace_write_frame(FILE *trace, uint64_t address, bool first);
void trace_write_branch(FILE *trace, uint64_t from, uint64_t to, bool last);

/* Fails if any write did. */
bool trace_close(FILE *trace, const char *path, struct error *err);

#endif
