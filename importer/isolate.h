/*
 * Changes the IR so that LLVM's inliners touch only the wrappers of shape.h, and price each callee as it
 * stands. Each call gets a tag, which survives cloning and says which call of the source it came from.
 */
#ifndef IMPORTER_ISOLATE_H
#define IMPORTER_ISOLATE_H

#include "importer/unit.h"

struct tag {
    uint32_t function;   /* that it was written in */
    uint32_t call;       /* its index in its function; NONE for a call that LLVM made up */
    enum verdict forced; /* by an attribute that it had */
};

/*
 * Isolates a source. It also gives each body its name in the unit, and renames other symbols that could clash
 * with another module's.
 */
void isolate(struct source *source);

/* The inliner's threshold, as main() sets it. */
#define PRICING_THRESHOLD -100000 // NOLINT(bugprone-macro-parentheses): also used as text

/* A call that costs less than this is trivial: any build would inline it, even if it were cold. */
enum { TRIVIAL_THRESHOLD = 45 };

/*
 * A call is not trivial if its callee has this many bytes of locals, so that a large frame can be traced to
 * that callee.
 */
enum { TRIVIAL_STACK_BYTES = 128 };
/* Lets LLVM's inliner take the trivial calls. */
void isolate_release_cheap_calls(struct unit *unit);
/* Forbids inlining again, and removes the inline hints. */
void isolate_hold_calls(struct unit *unit);

struct tag isolate_tag(LLVMValueRef call);

#endif
