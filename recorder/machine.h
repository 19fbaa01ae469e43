/* What differs between the processors that the recorder knows. */
#ifndef RECORDER_MACHINE_H
#define RECORDER_MACHINE_H

#include <stdint.h>

enum block_exit {
    EXIT_JUMP, /* or no branch at all */
    EXIT_CALL,
    EXIT_RETURN,
    EXIT_REPEAT, /* x86's string instructions loop without a branch. */
};

struct machine {
    enum block_exit (*classify)(const unsigned char *instruction);
    int64_t mmap, execve, sigaction, sigreturn; /* the numbers of system calls */
};

/* Takes ELF's e_machine. NULL for any but x86-64 and AArch64. */
const struct machine *machine_find(uint16_t number);

#endif
