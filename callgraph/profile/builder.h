/* Collects contexts and counts in any order, then sorts them into a profile. */
#ifndef CALLGRAPH_PROFILE_BUILDER_H
#define CALLGRAPH_PROFILE_BUILDER_H

#include "callgraph/profile/profile.h"

struct profile_builder;

struct profile_builder *builder_new(const char *path);
void builder_free(struct profile_builder *builder);

/* The profile being built, for setting its format, kind and stored summary. */
struct profile *builder_profile(struct profile_builder *builder);

/* These find or add. Their indexes hold only inside the builder; ROOT_CONTEXT exists from the start. */
uint32_t builder_name(struct profile_builder *builder, const char *text, size_t length);
uint32_t builder_hashed_name(struct profile_builder *builder, uint64_t guid);
uint32_t builder_child(struct profile_builder *builder, uint32_t parent, uint64_t location, uint32_t name);

/* For setting has_samples, total, head, checksum and attributes. */
struct context *builder_context(struct profile_builder *builder, uint32_t context);

/*
 * Adds to a record's count or, given a name other than NONE, to one of its call targets.
 * A sum that overflows is an error at `line`; with line 0 it saturates.
 */
void builder_count(struct profile_builder *builder, uint32_t context, uint64_t location, uint32_t target,
                   uint64_t count, uint32_t line);

/* Adds a function to the symbol list. */
void builder_symbol(struct profile_builder *builder, const char *name);

/* The most that a file may hold. */
enum { PROFILE_NAME_LIMIT = 20000000, PROFILE_CONTEXT_LIMIT = 50000000, PROFILE_COUNT_LIMIT = 200000000 };
/* A message that names a limit which has been passed, or NULL. Readers ask as they go. */
const char *builder_excess(const struct profile_builder *builder);

/* Frees the builder. NULL on failure. */
struct profile *builder_finish(struct profile_builder *builder, struct error *err);

#endif
