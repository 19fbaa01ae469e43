/* Writes a profile in the formats that LLVM reads, in the order that llvm-profdata uses. */
#ifndef CALLGRAPH_PROFILE_FORMATS_WRITER_H
#define CALLGRAPH_PROFILE_FORMATS_WRITER_H

#include "callgraph/profile/profile.h"

/* Text has no place for a summary, a symbol list or hashed names: a hash is written in decimal. */
GString *profile_write_text(const struct profile *profile);

/* Fails on a name that text would not give back, such as one with a colon in a context. */
bool profile_fits_text(const struct profile *profile, struct error *err);

enum extbinary_option { EXTBINARY_COMPRESS = 1, EXTBINARY_MD5 = 2 };

/* The summary is computed afresh. Names are also hashed if any is known only by its hash. */
GString *profile_write_extbinary(const struct profile *profile, unsigned options);

/* Appends a location, such as "3.1". */
void profile_append_location(GString *out, uint64_t location);
/* Appends a context, such as "main:3.1 @ step:2 @ leaf". */
void profile_append_context(GString *out, const struct profile *profile, uint32_t context);

/*
 * The contexts that a file lists at its top level: every sampled one if the profile is context-sensitive, and
 * else the outermost. They are in name order, or hottest first.
 */
Uint32Array *profile_top_contexts(const struct profile *profile, bool hottest_first);

#endif
