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

/* What a system call does with files. */
enum file_call {
    CALL_OTHER,
    CALL_OPEN,    /* It gives a descriptor. */
    CALL_NAME,    /* A file gets the name in its second argument. */
    CALL_NAME_AT, /* A file gets the name in its fourth argument, relative to the folder in its third. */
};

struct machine {
    enum block_exit (*classify)(const unsigned char *instruction);
    enum file_call (*file_call)(int64_t number);
    int64_t mmap, execve, sigaction, sigreturn, exit_group; /* the numbers of system calls */
};

/* Takes ELF's e_machine. NULL for any but x86-64 and AArch64. */
const struct machine *machine_find(uint16_t number);

#endif
