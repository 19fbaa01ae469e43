/* Makes and reads the tally: the shared file in which the qemu plugin counts (see recorder/tally.h). */
#ifndef CLI_RECORD_TALLY_FILE_H
#define CLI_RECORD_TALLY_FILE_H

#include "callgraph/elf/linking.h"
#include "recorder/tally.h"

struct tally_file {
    struct tally *tally;
    size_t size;
    GPtrArray *names; /* of its functions; they point into the binaries */
};

/*
 * Makes a tally for a list of struct elf_file, with room for `capacity` samples. The caller fills in the
 * folder and qemu's arguments. NULL on failure.
 */
struct tally_file *tally_file_new(const char *path, const GPtrArray *binaries, uint32_t capacity,
                                  struct error *err);
void tally_file_free(struct tally_file *file);
typedef struct tally_file TallyFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TallyFile, tally_file_free)

static inline uint32_t tally_sample_count(const struct tally *tally)
{
    return (uint32_t)MIN(tally->offered, tally->capacity);
}

/* Sets a flag for each binary in which an instruction ran. */
void tally_mark_used(struct tally *tally, bool *used);

/* The share of the instructions that ran outside the tally's functions, as in the C library. */
double tally_library_share(struct tally *tally);

/* Writes the samples that touch one binary as `perf script -F ip,brstack` would, and counts them. */
bool tally_write_trace(struct tally *tally, uint32_t binary, const struct elf_file *file, const char *path,
                       uint32_t *written, struct error *err);

#endif
