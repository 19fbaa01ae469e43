/*
 * Prices a function with all that is inlined into it, for one variant. Its arguments fold some calls away
 * and change the variants of others, so the tree is followed down as far as it differs from the
 * function's own, out-of-line one.
 */
#include "inliner/cleanup_parts.h"

/* Deeper than this, code is taken to be as it is in place. It also bounds the recursion here. */
enum { FOLLOWED_DEPTH = 12 };

static struct code code_of(const struct cleanup_work *work, uint32_t id, float share, bool warm,
                           bool profiled)
{
    const struct traits *traits = &work->traits[id];
    float ran = warm ? traits->ran : 0;
    struct code code = {0};
    code.parts[CODE_OWN] = traits->small_bytes * share;
    code.parts[CODE_RUNS] = (traits->small_bytes + traits->extra_bytes) * share * ran;
    if (!profiled || !rules_flag(&work->plan->rules, P_PGSO))
        code.parts[CODE_PLAIN] = traits->extra_bytes * share;
    else
        code.parts[CODE_WARM] = traits->extra_bytes * share * ran;
    return code;
}

struct piece piece_of_instance(const struct cleanup_work *work, uint32_t index, const struct variant *variant)
{
    const struct plan *plan = work->plan;
    const struct instance *instance = &plan->instances[index];
    bool root = instance->site == NONE;
    struct piece piece = {.cost = variant->late_cost, .branches = !variant->straight};
    /* The bytes of a folded call are in its caller's already. */
    if (!root && plan->sites[instance->site].folded)
        return piece;
    double entries = root ? work->functions[index].entries : plan->sites[instance->site].weight;
    bool profiled = work->cleanup->functions[instance->root].profiled;
    piece.code = code_of(work, instance->function, (float)variant->share / 100, entries > 0, profiled);
    if (!root) {
        piece.code.parts[CODE_COPIED] = piece.code.parts[CODE_OWN];
        piece.code.parts[CODE_OWN] = 0;
        piece.code.parts[CODE_COPIES] = 1;
    }
    return piece;
}

void piece_add(struct piece *to, const struct piece *part)
{
    to->cost += part->cost;
    to->branches |= part->branches;
    for (int i = 0; i < CODE_PARTS; i++)
        to->code.parts[i] += part->code.parts[i];
}

void piece_add_copy(const struct cleanup_work *work, struct piece *to, const struct piece *callee,
                    const struct late_call *call, uint32_t caller)
{
    struct piece copy = *callee;
    float *parts = copy.code.parts;
    if (call->folded) {
        /* Its own bytes are in its caller's already, and only what it has inlined is new. */
        struct code own = piece_of_instance(work, call->callee, call->variant).code;
        for (int i = 0; i < CODE_PARTS; i++)
            parts[i] = MAX(parts[i] - own.parts[i], 0);
    } else {
        parts[CODE_COPIED] += parts[CODE_OWN];
        parts[CODE_COPIES]++;
    }
    parts[CODE_OWN] = 0;
    if (call->weight <= 0)
        parts[CODE_RUNS] = 0;
    if (!(work->options & CLEANUP_NO_PROFILE) && call_is_cold(work, caller, call) &&
        rules_flag(&work->plan->rules, P_PGSO))
        parts[CODE_WARM] = parts[CODE_PLAIN] = 0;
    piece_add(to, &copy);
}

struct pricing {
    struct cleanup_work *work;
    uint32_t function;
    bool finished;
    struct piece piece;
    GArray *calls;
};

static void add_in_place(struct pricing *pricing, const struct piece *piece)
{
    piece_add(&pricing->piece, piece);
    if (piece->calls.count)
        g_array_append_vals(pricing->calls,
                            &ELEMENTS(pricing->work->calls, struct late_call)[piece->calls.first],
                            piece->calls.count);
}

static const struct piece *price_variant(struct cleanup_work *work, const struct late_call *call,
                                         unsigned depth);
static void add_instance(struct pricing *pricing, uint32_t instance, const struct variant *variant,
                         unsigned depth);

// NOLINTBEGIN(misc-no-recursion): bounded by FOLLOWED_DEPTH
static void add_late_copy(struct pricing *pricing, struct late_call call, double share, unsigned depth)
{
    struct cleanup_work *work = pricing->work;
    const struct piece *callee = price_variant(work, &call, depth);
    piece_add_copy(work, &pricing->piece, callee, &call, pricing->function);
    for (uint32_t i = callee->calls.first; i < span_end(callee->calls); i++) {
        struct late_call left = ELEMENTS(work->priced_calls, struct late_call)[i];
        left.weight *= share;
        g_array_append_val(pricing->calls, left);
    }
}

static void add_site(struct pricing *pricing, uint32_t index, const struct step *step, unsigned depth)
{
    struct cleanup_work *work = pricing->work;
    const struct site *site = &work->plan->sites[index];
    const struct site_work *done = site_work(work, index);
    const struct variant *variant = step->callee == site->callee && step->variant != NONE
                                        ? &work->traits[step->callee].variants[step->variant]
                                        : site->variant;
    bool in_place = pricing->finished && (variant == site->variant || depth >= FOLLOWED_DEPTH);
    if (site->state == SITE_INLINED) {
        if (in_place)
            add_in_place(pricing, instance_piece(work, site->inlined));
        else if (depth < FOLLOWED_DEPTH)
            add_instance(pricing, site->inlined, variant, depth + 1);
        return;
    }
    struct late_call call = late_call_at(work, index);
    bool resolved = site->callee == NONE && step->callee != NONE;
    call.callee = resolved ? step->callee : call.callee;
    call.variant = resolved ? step_variant(work->plan->graph->program, step) : variant;
    if (pricing->finished && (done->fixed || (done->inlined && in_place)))
        add_in_place(pricing, &done->piece);
    else if (pricing->finished && done->inlined)
        add_late_copy(pricing, call, done->share, depth + 1);
    else
        g_array_append_val(pricing->calls, call);
}

static void add_instance(struct pricing *pricing, uint32_t instance, const struct variant *variant,
                         unsigned depth)
{
    const struct plan *plan = pricing->work->plan;
    struct piece own = piece_of_instance(pricing->work, instance, variant);
    piece_add(&pricing->piece, &own);
    for (uint32_t i = 0; i < variant->step_count; i++) {
        uint32_t site = plan->instances[instance].first_site + variant->steps[i].call;
        for (; site != NONE && plan->sites[site].state != SITE_FOLDED; site = plan->sites[site].promoted)
            add_site(pricing, site, &variant->steps[i], depth);
    }
}

static const struct piece *price_variant(struct cleanup_work *work, const struct late_call *call,
                                         unsigned depth)
{
    const struct traits *traits = &work->traits[call->callee];
    struct priced *priced = &work->priced[traits->first_variant + (call->variant - traits->variants)];
    bool finished = work->functions[call->callee].progress == FINISHED;
    if (priced->run == work->run && priced->finished == finished)
        return &priced->piece;
    /* The calls gather on a stack, above those of the pricings that wait for this one. */
    guint first = work->gathered->len;
    struct pricing pricing = {work, call->callee, finished, {0}, work->gathered};
    add_instance(&pricing, call->callee, call->variant, depth);
    const struct late_call *calls = &ELEMENTS(work->gathered, struct late_call)[first];
    pricing.piece.calls = (struct span){work->priced_calls->len, work->gathered->len - first};
    for (guint i = 0; i < pricing.piece.calls.count; i++)
        pricing.piece.recursive |= calls[i].callee == call->callee;
    g_array_append_vals(work->priced_calls, calls, pricing.piece.calls.count);
    work->gathered->len = first;
    *priced = (struct priced){pricing.piece, work->run, finished};
    return &priced->piece;
}
// NOLINTEND(misc-no-recursion)

const struct piece *piece_of_callee(struct cleanup_work *work, const struct late_call *call)
{
    return price_variant(work, call, 0);
}
