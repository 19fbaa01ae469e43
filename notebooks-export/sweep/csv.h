/* A sweep as CSV. A row depends on its point alone, so rows can be written as they come, and by any shard. */
#ifndef NOTEBOOKS_EXPORT_SWEEP_CSV_H
#define NOTEBOOKS_EXPORT_SWEEP_CSV_H

#include "sim/sweep/sweep.h"

/* It borrows both. */
struct sweep_writer *sweep_writer_new(const struct sweep *sweep, const char *identity);
void sweep_writer_free(struct sweep_writer *writer);
typedef struct sweep_writer SweepWriter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepWriter, sweep_writer_free)

void sweep_write_header(const struct sweep_writer *writer, GString *out);
void sweep_write_row(struct sweep_writer *writer, GString *out, size_t point);

/* The header, and the rows that are done. */
GString *sweep_csv(const struct sweep *sweep, const char *identity);

#endif
