/*
 * The compact form of facts. Numbers are ULEB128, a list starts with its length, and a text is its place in
 * the table of texts, plus one; 0 is none.
 *
 *   file:        the magic, a byte for the version, and the size and XXH3 hash of the rest in 8 bytes each
 *   the rest:    the texts, each ended by NUL; for each table of facts_fields.c, its keys; the modules
 *   record:      a mask of the keys whose values are unusual, and those values; signed ones in zigzag
 *   module:      a record, its functions' names, and an entry for each
 *   entry:       its kind, and what `enum entry_kind` says
 *   description: a record, the usual file, then refs, blocks, jumps, scopes, calls, variants, feeds and
 * `invoked`
 *
 * A description names the symbols of its module by their texts, so equal bodies are equal bytes in any
 * module, and are stored once. Since the file lists its keys, a new optional field needs no new version.
 */
#ifndef CALLGRAPH_PROGRAM_FACTS_COMPACT_H
#define CALLGRAPH_PROGRAM_FACTS_COMPACT_H

#include "callgraph/program/facts_check.h"

#define COMPACT_MAGIC "\x89inlinesim-facts"
/* This limit holds for the file itself, and also for its size with every shared body written out. */
#define COMPACT_SIZE_LIMIT ((size_t)3000 << 20)

enum { COMPACT_VERSION = 2, COMPACT_MAGIC_SIZE = sizeof COMPACT_MAGIC - 1 };
enum { COMPACT_HEADER_SIZE = COMPACT_MAGIC_SIZE + 1 + (2 * sizeof(uint64_t)) };

/* An owner is the number of a function in the file. */
enum entry_kind {
    ENTRY_DESCRIBED, /* a description; then its owner plus one, or 0 for itself */
    ENTRY_REPEATED,  /* the number of an earlier description of a definition */
    ENTRY_COPY,      /* its linkage and its owner */
};

/*
 * These go with a step's own flags, and say that a callee follows: as a text, or as the number of a function
 * in the file.
 */
enum { STEP_NAMED = 4, STEP_NUMBERED = 8 };

bool facts_unpack(struct facts_file *file, const uint8_t *bytes, size_t size);

#endif
