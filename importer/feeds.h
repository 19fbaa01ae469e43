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

/*
 * Notes a call if one of its arguments is the result of another call. It lies in a variant of `function`, or
 * in its own body if `variant` is NONE.
 */
void feeds_note_call(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef call,
                     const struct shape *shape);
void feeds_note_result(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef result);

/*
 * Adds a struct feed for each waiting call that does get a constant. `variant_for` gives the variant for its
 * new shape, and takes the variant to fall back on.
 */
void feeds_resolve(struct feeds *feeds, uint32_t (*variant_for)(void *, struct shape *, uint32_t),
                   void *data);

#endif
