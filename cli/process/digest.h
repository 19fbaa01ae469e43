/* A streaming hash that ignores one given text, such as a temporary folder's name, wherever it occurs. */
#ifndef CLI_PROCESS_DIGEST_H
#define CLI_PROCESS_DIGEST_H

#include "callgraph/support/base.h"

struct digest {
    uint64_t hash;
    uint64_t bytes; /* the length, masked bytes included */
};

/* `masked` may be NULL, and must outlive it. */
struct digester *digester_new(const char *masked);
void digester_add(struct digester *digester, const char *bytes, size_t size);
/* Gives the digest, and frees the digester. */
struct digest digester_end(struct digester *digester);

#endif
