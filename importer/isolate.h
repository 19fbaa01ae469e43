/*
 * Changes the IR so that LLVM's inliners touch nothing but the wrappers, and price each callee on its
 * own merits. Each call keeps a tag through cloning, which says what it was.
 */
#ifndef IMPORTER_ISOLATE_H
#define IMPORTER_ISOLATE_H

#include "importer/unit.h"

struct tag {
    uint32_t call;       /* its index in its function; NONE for a call that LLVM made up */
    enum verdict forced; /* by an attribute that it had */
};

void isolate(struct unit *unit);

/* The inliner's thresholds, as main() sets them: for any call, and for one that it takes for cold. */
#define PRICING_THRESHOLD -100000 // NOLINT(bugprone-macro-parentheses): also used as text
#define RARE_THRESHOLD -400000    // NOLINT(bugprone-macro-parentheses)

/* Lets the inliner price the program's own calls, or stops that again. */
void isolate_open_calls(struct unit *unit, bool open);

/* Lets LLVM's inliner take the calls that it would take in any build, even if they were cold. */
enum { FOLDING_THRESHOLD = 45 };
void isolate_release_cheap_calls(struct unit *unit);
/* Takes that back, and the inline hints too. */
void isolate_hold_calls(struct unit *unit);

struct tag isolate_tag(LLVMValueRef call);

#endif
