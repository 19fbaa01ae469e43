/* Follows one thread of the guest from block to block: its counts, its last branches and its call stack. */
#ifndef RECORDER_THREAD_H
#define RECORDER_THREAD_H

#include "recorder/machine.h"
#include "recorder/tally.h"

#include <stdbool.h>

/* A place in the code, as the guest has it and as the tally does. */
struct place {
    uint64_t guest, address;
};

/* A translation block: instructions that qemu runs in one piece. */
struct block {
    struct place start, last, next;
    uint32_t length;
    enum block_exit exit;
    struct tally_function *function; /* may be NULL */
    bool is_handler;                 /* It starts a signal handler. */
};

/* Call this once, before the other functions. */
void threads_start(struct tally *tally);

/* qemu's callback; `data` is the block that is about to run. */
void thread_enter_block(unsigned cpu, void *data);

/*
 * Adds this thread's counts to the tally. It is called before each system call, which may end the thread, or
 * fork and so copy its counts.
 */
void thread_flush(void);

void thread_leave_handler(void);

#endif
