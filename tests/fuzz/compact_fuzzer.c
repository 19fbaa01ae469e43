/* The reader of compact facts, past its checksum, and what a run makes of any facts that it accepts. */
#include "callgraph/program/facts_compact.h"
#include "tests/fuzz/checks.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static struct program *read_facts(const char *text, size_t size)
{
    struct error err;
    struct program *program = program_new(FACTS_FROM_FILE);
    if (facts_parse(program, "input", text, size, &err))
        return program;
    program_free(program);
    return NULL;
}

/* What was accepted must survive being written and read again. */
static void check_round_trip(const struct program *program)
{
    g_autoptr(GString) packed = facts_pack(program);
    struct program *again = read_facts(packed->str, packed->len);
    if (!again)
        abort();
    g_autoptr(GString) before = facts_print(program);
    g_autoptr(GString) after = facts_print(again);
    if (!g_string_equal(before, after))
        abort();
    program_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < COMPACT_HEADER_SIZE)
        return 0;
    g_autofree char *sealed = g_memdup2(data, size);
    size_t rest = size - COMPACT_HEADER_SIZE;
    const uint64_t seal[] = {GUINT64_TO_LE(rest),
                             GUINT64_TO_LE(XXH3_64bits(data + COMPACT_HEADER_SIZE, rest))};
    memcpy(sealed + COMPACT_HEADER_SIZE - sizeof seal, seal, sizeof seal);
    struct program *program = read_facts(sealed, size);
    if (program) {
        check_round_trip(program);
        check_runs(small_profile(size % 2), program);
    }
    return 0;
}
