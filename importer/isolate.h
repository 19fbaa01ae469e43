/*
 * Changes the IR so that LLVM's inliners touch nothing but the wrappers, and price each callee on its
 * own merits. Each call keeps a tag through cloning, which says what it was.
 */
#ifndef IMPORTER_ISOLATE_H
#define IMPORTER_ISOLATE_H

#include "importer/unit.h"

struct tag {
    uint32_t function;   /* that it was written in */
    uint32_t call;       /* its index in its function; NONE for a call that LLVM made up */
    enum verdict forced; /* by an attribute that it had */
};

/* Also gives the bodies their names in the unit, and keeps all else from clashing with another module. */
void isolate(struct source *source);

/* The inliner's threshold, as main() sets it. */
#define PRICING_THRESHOLD -100000 // NOLINT(bugprone-macro-parentheses): also used as text

/* Lets LLVM's inliner take the calls that it would take in any build, even if they were cold. */
enum { TRIVIAL_THRESHOLD = 45 };

/* But a callee with this many bytes of locals stays apart, so that a large frame can be traced to it. */
enum { TRIVIAL_STACK_BYTES = 128 };
void isolate_release_cheap_calls(struct unit *unit);
/* Takes that back, and the inline hints too. */
void isolate_hold_calls(struct unit *unit);

struct tag isolate_tag(LLVMValueRef call);

#endif
