/*
 * Functions while the CGSCC inliner changes them. Making a new tree for every inlining would
 * take time in the square of a large function's calls. So a function's draft is a set of pieces instead: the
 * tree that it began with, and the copy that each inlining brought. Only the open calls of those pieces can
 * be changed, and a new tree is made from them when someone asks for it.
 */
#ifndef INLINER_CGSCC_DRAFT_H
#define INLINER_CGSCC_DRAFT_H

#include "inliner/cgscc/ir_module.h"
#include "inliner/tree/rewrite.h"

/* A call that was open when its piece came. Its `count` is that of its annotation. */
struct draft_call {
    CALL_COPY;
    const struct value_profile *targets;
    uint32_t piece;
    uint32_t caller,
        callee_member; /* in the module's `members`; the callee is NONE if the module lacks its body */
    uint32_t next; /* If it is inlined: the piece there. If draft_close() has left it open: its number now. */
};
DEFINE_ARRAY(DraftCallArray, struct draft_call);

struct draft_piece {
    const struct listing *listing;
    const struct tree *tree; /* with the changes to its calls, unless it is `edited` */
    double frequency;        /* LLVM's guess of how often it runs for each entry to the function */
    struct span calls;
    uint32_t above; /* the call at which it is inlined; NONE for the function's own */
    uint32_t depth;
    enum reason reason; /* why it was inlined */
    bool edited;        /* It has changed since `tree` was made, or a piece under it has. */
};
DEFINE_ARRAY(DraftPieceArray, struct draft_piece);

struct draft {
    uint32_t piece; /* NONE unless the member has a draft */
    bool stale;     /* The member's annotations are out of date, and perhaps its tree. */
};
DEFINE_ARRAY(DraftArray, struct draft);

/* All zero but for `module` is empty. */
struct drafts {
    struct ir_module *module;
    DraftArray of_member;
    DraftPieceArray pieces;
    DraftCallArray calls;
    uint32_t open_count;
    SpanArray spans; /* The rest is scratch memory. */
    Uint32Array listed, edited;
    AnnotationArray annotations;
};

void drafts_clear(struct drafts *drafts);

/* Comes once the module has all its members, none of which then has a draft. */
void drafts_start(struct drafts *drafts);

/* Starts a draft of a member from its body, and gives its calls. */
struct span draft_open(struct drafts *drafts, uint32_t member);

/* Gives the member the body that its draft has come to. The calls can be read until the next draft_open(). */
void draft_close(struct drafts *drafts, uint32_t member);

static inline bool draft_is_open(const struct drafts *drafts, uint32_t member)
{
    return drafts->of_member.at[member].piece != NONE;
}

/* An open call of a member's `listing`, as it stands. Its `piece` means nothing. */
struct draft_call draft_call_of(const struct drafts *drafts, uint32_t member, uint32_t open);

/* Fills `out` with the calls that are open in a member now, in the order of its tree's open calls. */
void draft_list_calls(struct drafts *drafts, uint32_t member, Uint32Array *out);

/* Gives a call whose fields are about to be changed. A change of `count` alone needs only draft_recount(). */
struct draft_call *draft_edit(struct drafts *drafts, uint32_t call);

static inline void draft_recount(struct drafts *drafts, uint32_t member)
{
    drafts->of_member.at[member].stale = true;
}

/* A member's tree as it stands, with or without a draft. */
const struct tree *draft_tree(struct drafts *drafts, uint32_t member);

/* The listing of that tree. */
const struct listing *draft_listing(struct drafts *drafts, uint32_t member);

/* Brings the member's `body` up to date, and gives it. Its `listing` is left as it was. */
struct ir_body draft_body(struct drafts *drafts, uint32_t member);

/*
 * Inlines an open call with its callee as it stands, and keeps its caller's size right. Gives the
 * calls that this exposes, whose counts are still the callee's own. It changes nothing once the module has
 * overflowed.
 */
struct span draft_inline(struct drafts *drafts, uint32_t call, enum reason reason);

/* A place on the way from a call out to its function's root. */
struct draft_cursor {
    uint32_t piece; /* NONE past the root */
    uint32_t frame, index;
};

static inline struct draft_cursor draft_cursor_at(const struct drafts *drafts, uint32_t call)
{
    if (call == NONE)
        return (struct draft_cursor){.piece = NONE};
    const struct draft_piece *piece = &drafts->pieces.at[drafts->calls.at[call].piece];
    uint32_t open = call - piece->calls.first;
    return (struct draft_cursor){drafts->calls.at[call].piece, piece->listing->calls[open].frame,
                                 listed_index(piece->listing, open)};
}

static inline const struct listed_frame *draft_frame(const struct drafts *drafts, struct draft_cursor cursor)
{
    return &drafts->pieces.at[cursor.piece].listing->frames[cursor.frame];
}

/* The call at which the instance that holds this one is inlined. */
static inline struct draft_cursor draft_cursor_above(const struct drafts *drafts, struct draft_cursor cursor)
{
    const struct listed_frame *frame = draft_frame(drafts, cursor);
    return frame->parent == NONE ? draft_cursor_at(drafts, drafts->pieces.at[cursor.piece].above)
                                 : (struct draft_cursor){cursor.piece, frame->parent, frame->parent_call};
}

/* A cursor for a call, and then for each call above it. */
#define FOR_EACH_CALL_OUTWARDS(cursor, drafts, call)                                                         \
    for (struct draft_cursor cursor = draft_cursor_at(drafts, call); (cursor).piece != NONE;                 \
         (cursor) = draft_cursor_above(drafts, cursor))

/* LLVM's guess, without a profile, of how often a call runs for each entry to its function. */
static inline double draft_frequency(const struct drafts *drafts, uint32_t call)
{
    const struct draft_piece *piece = &drafts->pieces.at[drafts->calls.at[call].piece];
    return piece->frequency * listed_frequency(piece->listing, call - piece->calls.first);
}

#endif
