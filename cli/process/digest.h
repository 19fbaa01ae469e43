/* A digest of bytes that come piece by piece, in which one text, such as a temporary folder's name, is
 * masked. */
#ifndef CLI_PROCESS_DIGEST_H
#define CLI_PROCESS_DIGEST_H

#include "callgraph/support/base.h"

struct digest {
    uint64_t hash;
    uint64_t bytes; /* with the masked ones */
};

/* `masked` may be NULL, and must outlive it. */
struct digester *digester_new(const char *masked);
void digester_add(struct digester *digester, const char *bytes, size_t size);
/* Frees it. */
struct digest digester_end(struct digester *digester);

#endif
