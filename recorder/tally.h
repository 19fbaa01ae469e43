/*
 * The tally is the file in which the recorder counts instructions and keeps samples. inlinesim makes it, and
 * every process of the workload maps it. So its size is fixed however long they run, and nothing is lost when
 * one is killed.
 */
#ifndef RECORDER_TALLY_H
#define RECORDER_TALLY_H

#include <limits.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TALLY_BRANCHES = 32, /* in a sample, as in Intel's last branch record */
    TALLY_FRAMES = 127,  /* as perf keeps */
    TALLY_BINARIES = 1024,
    TALLY_PERIOD = 96, /* the mean number of taken branches from one offered sample to the next */
};

/*
 * A tally address is the same in every process. Its high bits are a binary's number, from 1, and its low bits
 * an offset in that file. TALLY_OUTSIDE stands for any code outside those binaries.
 */
enum { TALLY_OFFSET_BITS = 40, TALLY_OUTSIDE = 0x1000 };

static inline uint64_t tally_address(uint32_t binary, uint64_t offset)
{
    return ((uint64_t)(binary + 1) << TALLY_OFFSET_BITS) + offset;
}

struct tally_function {
    uint64_t start, end;
    _Atomic uint64_t instructions;
};

struct tally_branch {
    uint64_t from, to;
};

struct tally_sample {
    atomic_uint busy; /* Set while it is being written, and for good if its writer was killed. */
    uint16_t branch_count, frame_count;
    struct tally_branch branches[TALLY_BRANCHES]; /* the latest first */
    uint64_t frames[TALLY_FRAMES];                /* return addresses, the innermost first */
};

/* The functions follow it, in the order of their addresses, and then the samples. */
struct tally {
    uint16_t machine; /* as ELF numbers it */
    uint32_t binary_count, function_count;
    uint32_t capacity; /* the most samples that it holds; with 0, it only counts */
    _Atomic uint64_t instructions, calls, offered, processes;
    char folder[PATH_MAX]; /* Programs elsewhere are followed, but not counted. */
    char qemu[PATH_MAX], plugin[PATH_MAX], libraries[PATH_MAX]; /* qemu, its -plugin and its -L */
    char binaries[TALLY_BINARIES][PATH_MAX];
};

static inline struct tally_function *tally_functions(struct tally *tally)
{
    return (struct tally_function *)(tally + 1);
}

static inline struct tally_sample *tally_samples(struct tally *tally)
{
    return (struct tally_sample *)(tally_functions(tally) + tally->function_count);
}

static inline size_t tally_size(size_t functions, size_t capacity)
{
    return sizeof(struct tally) + (functions * sizeof(struct tally_function)) +
           (capacity * sizeof(struct tally_sample));
}

#endif
