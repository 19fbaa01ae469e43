/*
 * What a whole-program policy may do at an open site: one choice for a direct call, one for each target of an
 * indirect one.
 */
#ifndef INLINER_PLAN_CHOICES_H
#define INLINER_PLAN_CHOICES_H

#include "inliner/plan/plan.h"

struct choice {
    uint32_t site, callee;
    const struct variant *variant;
    double count;   /* calls that it removes, in samples */
    int64_t growth; /* with the callee's original body, and the promotion if it needs one */
};
DEFINE_ARRAY(ChoiceArray, struct choice);

/* Appends the choices at a site, heaviest first. A callee without a body gives none. */
void choices_at(const struct plan *plan, uint32_t site, ChoiceArray *out);

/* The choice of one callee at a site. False if the site is not open, or the callee has no body. */
bool choice_for(const struct plan *plan, uint32_t site, uint32_t callee, struct choice *choice);

/* Appends the choices at every open site under an instance, in instruction order. */
void choices_under(struct plan *plan, uint32_t instance, ChoiceArray *out);

/* Appends the choices in every live function that the sample loader may change. */
void choices_in_program(struct plan *plan, ChoiceArray *out);

/* Updates the choice's count. Returns false if it has been inlined, or its function is no longer live. */
bool choice_refresh(const struct plan *plan, struct choice *choice);

/* The price, promotion included. The verdict is VERDICT_NEVER for whatever LLVM could not do. */
struct price choice_price(struct plan *plan, const struct choice *choice, enum body body);

/* Whether the callee's body leaves the program once this call is inlined. */
bool choice_frees_callee(const struct plan *plan, const struct choice *choice);

/* Whether the growth is within max-bloat, assuming that the callee's body stays. No growth always fits. */
bool price_fits(const struct plan *plan, struct price price);

/* Whether inlining would unroll a recursion: the site is already inside a copy of the callee. */
bool choice_repeats(const struct plan *plan, const struct choice *choice);

/*
 * Whether inlining would leave a recursive callee's body without samples. That happens if the call's context
 * stands for every depth of the recursion. A copy in another function would take all those samples, although
 * the deeper calls still run the out-of-line body, which LLVM would then treat as cold.
 */
bool choice_strands_recursion(const struct plan *plan, const struct choice *choice);

/* Promotes if need be, and inlines. It checks and records nothing. Gives the instance, or NONE. */
uint32_t choice_inline(struct plan *plan, const struct choice *choice, enum body body);

/* A decision with the choice's callee, count and cost. */
struct decision choice_decision(const struct plan *plan, const struct choice *choice, struct price price,
                                enum reason reason);

/* For each function, whether it has samples and the sample loader may change it. To be freed. */
bool *plan_sampled_functions(const struct plan *plan);

/* The calls at inlined sites, in functions that are still in the program. */
double plan_live_calls_removed(const struct plan *plan);

#endif
