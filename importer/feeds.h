/*
 * An argument may be the result of another call, which inlining turns into a constant. Whether it does is
 * known only once that call's variant has been worked out, so such calls wait here until then.
 */
#ifndef IMPORTER_FEEDS_H
#define IMPORTER_FEEDS_H

#include "importer/shape.h"

struct feeds;

struct feeds *feeds_new(struct program *program);
void feeds_free(struct feeds *feeds);

/* Notes a call in a variant of `function`, or with NONE in its own body, if another call feeds it. */
void feeds_note_call(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef call,
                     const struct shape *shape);
void feeds_note_result(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef result);

/* Records the waiting calls that do get a constant. `variant_for` takes their new shape, and a fallback. */
void feeds_resolve(struct feeds *feeds, uint32_t (*variant_for)(void *, struct shape *, uint32_t),
                   void *data);

#endif
