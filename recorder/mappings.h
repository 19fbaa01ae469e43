/*
 * Finds the binary and the function that some code belongs to. It needs no lock, as qemu translates on one
 * thread at a time.
 */
#ifndef RECORDER_MAPPINGS_H
#define RECORDER_MAPPINGS_H

#include "recorder/tally.h"

/* The tally's address for code at this place in qemu's own memory, or TALLY_OUTSIDE. */
uint64_t mappings_address(const struct tally *tally, const void *code);

/* To be called, on any thread, when a file may have been mapped over another. */
void mappings_forget(void);

/* NULL if no function of the tally holds the address. */
struct tally_function *function_at(struct tally *tally, uint64_t address);

#endif
