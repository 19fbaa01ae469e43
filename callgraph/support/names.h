/* Function names as LLVM's sample profiles treat them. */
#ifndef CALLGRAPH_SUPPORT_NAMES_H
#define CALLGRAPH_SUPPORT_NAMES_H

#include "callgraph/support/base.h"

/* Which suffixes are cut before a name is looked up: "sample-profile-suffix-elision-policy". */
enum elision { ELIDE_ALL, ELIDE_SELECTED, ELIDE_NONE };

/* The first eight bytes of the name's MD5 digest, little-endian. */
uint64_t name_guid(const char *text, size_t length);

/* The GUID that a text stands for: its value if it is a hash in decimal, else its own hash. */
uint64_t name_as_guid(const char *text);

/*
 * How much of a name is left once suffixes are cut (FunctionSamples::getCanonicalFnName, LLVM 19).
 * `keep_unique` is whether the profile is said to hold ".__uniq." names.
 */
size_t name_canonical_length(const char *text, enum elision elision, bool keep_unique);

/*
 * How much of a name is left without the ".llvm.HASH" that ThinLTO gives a static, and all that follows it.
 */
size_t name_length_before_lto(const char *text);

#endif
