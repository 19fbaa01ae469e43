#include "cli/process/digest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digester {
    XXH3_state_t *state;
    const char *masked;
    GString *held; /* the last bytes, which the next piece may show to be the start of that text */
    uint64_t bytes;
};

struct digester *digester_new(const char *masked)
{
    struct digester *digester = g_new(struct digester, 1);
    *digester = (struct digester){XXH3_createState(), masked ? masked : "", g_string_new(NULL), 0};
    XXH3_64bits_reset(digester->state);
    return digester;
}

void digester_add(struct digester *digester, const char *bytes, size_t size)
{
    GString *held = g_string_append_len(digester->held, bytes, (gssize)size);
    size_t length = strlen(digester->masked);
    char *end = held->str + held->len;
    for (char *at = held->str; length && (at = memmem(at, (size_t)(end - at), digester->masked, length));)
        at = (char *)memset(at, '*', length) + length;
    size_t settled = held->len - MIN(held->len, length);
    XXH3_64bits_update(digester->state, held->str, settled);
    g_string_erase(held, 0, (gssize)settled);
    digester->bytes += size;
}

struct digest digester_end(struct digester *digester)
{
    XXH3_64bits_update(digester->state, digester->held->str, digester->held->len);
    struct digest digest = {XXH3_64bits_digest(digester->state), digester->bytes};
    XXH3_freeState(digester->state);
    g_string_free(digester->held, TRUE);
    g_free(digester);
    return digest;
}
