#include "sim/tune/moves.h"

#include "inliner/plan/choices.h"
#include "inliner/plan/orders.h"

/* A smaller gain for each call is within the error of its estimate, and not worth a line in a file. */
#define LEAST_GAIN_BYTES 12.0
/* What a function of its own has beside the bytes of a copy: padding, and its share of a frame. */
#define BODY_BYTES 16.0
/* A call that no sample shows may still run on another input. It counts as this many. */
#define UNSEEN_CALLS 0.25

enum { MOST_CALLERS = 8 };

/* One of a function's copies, or one of the calls to it that are left. */
struct use {
    uint32_t callee, site;
    uint64_t key; /* Copies that one decision made have the same. */
};

static int by_callee(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    return a->callee != b->callee ? COMPARE(a->callee, b->callee) : COMPARE(a->key, b->key);
}

static double call_price(const struct trees *trees, uint32_t callee)
{
    return model_call_cost(&trees->runner->testbed->model, COST_INSTRUCTIONS,
                           plan_facts(trees->plan, callee));
}

struct twin {
    uint32_t copy, body; /* instances; the second may be NONE */
};

/* The instructions that come back if a copy gives way to its callee's body, which may inline less. */
static double lost_inside(const struct trees *trees, uint32_t copy, GArray *pending)
{
    const struct plan *plan = trees->plan;
    double lost = 0;
    g_array_append_vals(pending, &(struct twin){copy, trees_root(trees, plan->instances[copy].function)}, 1);
    while (pending->len) {
        struct twin twin = ARRAY_POP(pending, struct twin);
        const struct instance *instance = &plan->instances[twin.copy];
        if (twin.body == NONE || plan->instances[twin.body].function != instance->function)
            continue;
        for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++) {
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted) {
                const struct site *site = &plan->sites[s];
                if (site->state != SITE_INLINED || site->weight <= 0)
                    continue;
                const struct site *there = &plan->sites[plan_site_in(plan, twin.body, call, site->callee)];
                bool kept = there->state == SITE_INLINED;
                lost += kept ? 0 : site->weight * call_price(trees, site->callee);
                g_array_append_vals(
                    pending,
                    &(struct twin){site->inlined, kept ? there->inlined : trees_root(trees, site->callee)},
                    1);
            }
        }
    }
    return lost;
}

/* At a ThinLTO link, no replay file can name a static that another module uses: see advice.c. */
static bool is_renamed(const struct trees *trees, const struct instance *instance)
{
    const struct function *callee = plan_facts(trees->plan, instance->function);
    return trees->plan->rules.build.lto == LTO_THIN && instance->step == AT_LINK &&
           instance->inliner == BY_CGSCC && callee->linkage == LINKAGE_LOCAL &&
           callee->module != plan_facts(trees->plan, instance->root)->module;
}

static bool can_veto(const struct trees *trees, uint32_t index)
{
    const struct instance *instance = &trees->plan->instances[index];
    if (instance->site == NONE)
        return false;
    const struct site *site = trees_site(trees, index);
    return !site->trivial && site->variant->verdict == VERDICT_BY_COST &&
           plan_call(trees->plan, instance->site)->placed &&
           pipeline_symbol(trees->runner->pipeline, instance->function) != NONE &&
           !is_renamed(trees, instance);
}

static bool is_spared(const struct moves *moves, uint32_t site)
{
    uint32_t symbol = pipeline_symbol(moves->trees->runner->pipeline, plan_root(moves->trees->plan, site));
    return moves->restraint.spared && symbol != NONE && moves->restraint.spared[symbol];
}

static bool may_veto(const struct moves *moves, const struct use *uses, uint32_t count)
{
    const struct plan *plan = moves->trees->plan;
    for (uint32_t i = 0; i < count; i++)
        if (is_spared(moves, uses[i].site) ||
            (moves->restraint.vetoes_only &&
             plan->instances[plan->sites[uses[i].site].inlined].inliner != BY_CGSCC))
            return false;
    return true;
}

static struct span add_sites(struct moves *moves, const struct use *uses, uint32_t count)
{
    struct span span = {moves->sites->len, count};
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(moves->sites, uses[i].site);
    return span;
}

/* The copies that one decision made, and what it changes if they all become calls to a body that is there. */
struct decided {
    const struct use *uses;
    uint32_t count;
    struct estimate change;
    double largest; /* the bytes of one copy */
};

static struct decided price_veto(const struct trees *trees, const struct use *uses, uint32_t count,
                                 GArray *pending)
{
    struct decided decided = {.uses = uses, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        const struct site *site = &trees->plan->sites[uses[i].site];
        decided.change.bytes -= trees->below[site->inlined];
        decided.change.instructions += (site->weight + UNSEEN_CALLS) * call_price(trees, site->callee);
        decided.change.instructions += site->weight > 0 ? lost_inside(trees, site->inlined, pending) : 0;
        /* A body has no constants to fold. */
        double folded =
            (double)plan_facts(trees->plan, site->callee)->small_bytes * (100 - site->variant->share) / 100;
        decided.largest = MAX(decided.largest, trees->below[site->inlined] + folded);
    }
    return decided;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct estimate *a = &((const struct decided *)left)->change,
                          *b = &((const struct decided *)right)->change;
    return COMPARE(a->instructions / -a->bytes, b->instructions / -b->bytes);
}

/* A body that has to come back pays only if several copies go, so these moves take the cheapest few each. */
static void add_revivals(struct moves *moves, GArray *decisions)
{
    g_array_sort(decisions, cheapest_first);
    const struct model *model = &moves->trees->runner->testbed->model;
    struct move move = {.sites.first = moves->sites->len};
    double largest = 0;
    for (guint i = 0; i < decisions->len; i++) {
        const struct decided *decided = &ELEMENTS(decisions, struct decided)[i];
        move.callee = decided->uses->callee;
        move.sites.count += add_sites(moves, decided->uses, decided->count).count;
        move.change.bytes += decided->change.bytes;
        move.change.instructions += decided->change.instructions;
        move.key =
            key_start(key_name(moves->trees->plan, move.callee)).value; /* If one fails, so would the rest. */
        largest = MAX(largest, decided->largest);
        struct move whole = move;
        const struct function *callee = plan_facts(moves->trees->plan, move.callee);
        whole.change.bytes += largest + BODY_BYTES +
                              (model->weights.size[CODE_ARGUMENTS] * callee->parameters) +
                              (model->weights.size[CODE_REGISTERS] * code_saved_registers(callee));
        if (whole.change.bytes < 0)
            g_array_append_val(moves->all, whole);
    }
}

static void add_vetoes(struct moves *moves, const struct use *uses, uint32_t count)
{
    g_autoptr(GArray) decisions = ARRAY_OF(struct decided);
    g_autoptr(GArray) pending = ARRAY_OF(struct twin);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && uses[end].key == uses[first].key)
            end++;
        if (!may_veto(moves, uses + first, end - first))
            continue;
        struct decided decided = price_veto(moves->trees, uses + first, end - first, pending);
        if (decided.change.bytes < -LEAST_GAIN_BYTES * decided.count)
            g_array_append_val(decisions, decided);
    }
    if (trees_root(moves->trees, uses->callee) == NONE) {
        add_revivals(moves, decisions);
        return;
    }
    for (guint i = 0; i < decisions->len; i++) {
        const struct decided *decided = &ELEMENTS(decisions, struct decided)[i];
        struct move move = {false, uses->callee, add_sites(moves, decided->uses, decided->count),
                            decided->change, decided->uses->key};
        g_array_append_val(moves->all, move);
    }
}

/* Whether marks can take the sample loader all the way to this call, and through it. */
static bool can_force(const struct trees *trees, uint32_t index, const bool *sampled)
{
    const struct plan *plan = trees->plan;
    const struct site *site = &plan->sites[index];
    uint32_t root = plan_root(plan, index);
    if (!site->variant || site->variant->verdict == VERDICT_NEVER ||
        !sampled[pipeline_symbol(trees->runner->pipeline, root)] ||
        function_conflicts(plan_facts(plan, root), plan_facts(plan, site->callee)) ||
        choice_repeats(plan, &(struct choice){.site = index, .callee = site->callee}))
        return false;
    for (; index != NONE; index = plan->instances[plan->sites[index].instance].site)
        if (!graph_counts_call(plan->graph, plan_call(plan, index)) || plan->sites[index].aliased)
            return false;
    return true;
}

static struct estimate price_force(const struct trees *trees, uint32_t index)
{
    const struct plan *plan = trees->plan;
    const struct site *site = &plan->sites[index];
    uint32_t body = trees_root(trees, site->callee);
    struct code copy =
        code_of_function(plan, site->callee, site->variant, plan_root(plan, index),
                         site->weight > (double)plan->rules.size_count ? CODE_IS_WARM : CODE_IS_COLD);
    double inside = (trees->below[body] - trees->own[body]) * (double)site->variant->share / 100;
    return (struct estimate){model_function_bytes(&trees->runner->testbed->model, &copy) + inside,
                             -site->weight * call_price(trees, site->callee)};
}

static bool can_go(const struct trees *trees, uint32_t function)
{
    const struct graph_function *facts =
        &trees->plan->graph->functions[pipeline_symbol(trees->runner->pipeline, function)];
    return !facts->pinned && !facts->refs;
}

static void add_forces(struct moves *moves, const struct use *uses, uint32_t count, const bool *sampled)
{
    const struct trees *trees = moves->trees;
    struct move all = {true, uses->callee, .change.bytes = -trees->below[trees_root(trees, uses->callee)]};
    bool frees = count <= MOST_CALLERS && can_go(trees, uses->callee);
    for (uint32_t i = 0; i < count; i++) {
        const struct site *site = &trees->plan->sites[uses[i].site];
        bool possible = (frees || site->weight > 0) && !is_spared(moves, uses[i].site) &&
                        can_force(trees, uses[i].site, sampled);
        frees &= possible && !site->is_promotion;
        if (!possible)
            continue;
        uint64_t key = ~site_key(trees->plan, uses[i].site, site->callee, NONE).value;
        struct move one = {true, uses->callee, .change = price_force(trees, uses[i].site), key};
        all.change.bytes += one.change.bytes;
        all.change.instructions += one.change.instructions;
        all.key += key + 1;
        if (site->weight > 0) {
            one.sites = add_sites(moves, &uses[i], 1);
            g_array_append_val(moves->all, one);
        }
    }
    if (frees) {
        all.sites = add_sites(moves, uses, count);
        g_array_append_val(moves->all, all);
    }
}

static void list_uses(const struct trees *trees, GArray *copies, GArray *calls)
{
    const struct plan *plan = trees->plan;
    for (guint i = 0; i < trees->instances->len; i++) {
        uint32_t index = ELEMENTS(trees->instances, uint32_t)[i];
        const struct instance *instance = &plan->instances[index];
        if (can_veto(trees, index))
            g_array_append_vals(
                copies,
                &(struct use){
                    instance->function, instance->site,
                    site_key(plan, instance->site, instance->function, instance->first_depth).value},
                1);
        for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++)
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted)
                if (plan->sites[s].state == SITE_OPEN && plan->sites[s].callee != NONE &&
                    trees_root(trees, plan->sites[s].callee) != NONE)
                    g_array_append_vals(calls, &(struct use){plan->sites[s].callee, s, 0}, 1);
    }
    g_array_sort(copies, by_callee);
    g_array_sort(calls, by_callee);
}

static uint32_t run_length(const GArray *uses, guint first)
{
    guint end = first;
    while (end < uses->len &&
           ELEMENTS(uses, struct use)[end].callee == ELEMENTS(uses, struct use)[first].callee)
        end++;
    return end - first;
}

struct moves moves_list(const struct trees *trees, struct restraint restraint)
{
    struct moves moves = {trees, restraint, ARRAY_OF(struct move), ARRAY_OF(uint32_t), ARRAY_OF(struct use)};
    g_autoptr(GArray) copies = ARRAY_OF(struct use);
    g_autoptr(GArray) calls = ARRAY_OF(struct use);
    g_autofree bool *sampled = plan_sampled_functions(trees->runner->plan);
    list_uses(trees, copies, calls);
    for (guint i = 0; i < calls->len; i++)
        g_array_append_vals(moves.pins, &ELEMENTS(calls, struct use)[i],
                            is_spared(&moves, ELEMENTS(calls, struct use)[i].site));
    for (guint first = 0, count = 0; first < copies->len; first += count)
        add_vetoes(&moves, &ELEMENTS(copies, struct use)[first], count = run_length(copies, first));
    for (guint first = 0, count = 0; first < calls->len && !restraint.vetoes_only; first += count)
        add_forces(&moves, &ELEMENTS(calls, struct use)[first], count = run_length(calls, first), sampled);
    return moves;
}

void moves_clear(struct moves *moves)
{
    g_array_unref(moves->all);
    g_array_unref(moves->sites);
    g_array_unref(moves->pins);
}

void moves_list_pins(const struct moves *moves, uint32_t function, GArray *sites)
{
    for (guint i = 0; i < moves->pins->len; i++) {
        const struct use *pin = &ELEMENTS(moves->pins, struct use)[i];
        g_array_append_vals(sites, &pin->site, pin->callee == function);
    }
}

static double loss_of(const struct move *move, double price)
{
    return move->change.bytes + (price * move->change.instructions);
}

static int best_first(const void *a, const void *b, void *price)
{
    return COMPARE(loss_of(a, *(double *)price), loss_of(b, *(double *)price));
}

enum { GOES = 1, CHANGES = 2 };               /* what the moves so far do to an instance */
enum { VETOED = 1, FORCED = 2, SETTLED = 3 }; /* and to the calls of a function */

struct claims {
    const struct moves *moves;
    uint8_t *instances, *callees;
};

static uint32_t above(const struct plan *plan, uint32_t instance)
{
    return plan->instances[instance].site == NONE ? NONE
                                                  : plan->sites[plan->instances[instance].site].instance;
}

static uint8_t claim_of(const struct claims *claims, const struct move *move)
{
    bool alone =
        move->forces ? move->sites.count > 1 : trees_root(claims->moves->trees, move->callee) == NONE;
    return alone ? SETTLED : move->forces ? FORCED : VETOED;
}

static bool is_free(const struct claims *claims, const struct move *move)
{
    const struct plan *plan = claims->moves->trees->plan;
    uint8_t claimed = claims->callees[move->callee];
    if (claimed && (claimed == SETTLED || claimed != claim_of(claims, move)))
        return false;
    if (move->forces && claims->instances[trees_root(claims->moves->trees, move->callee)] & CHANGES)
        return false;
    for (uint32_t i = move->sites.first; i < span_end(move->sites); i++) {
        const struct site *site = &plan->sites[ELEMENTS(claims->moves->sites, uint32_t)[i]];
        if (claims->instances[site->instance] & GOES || (!move->forces && claims->instances[site->inlined]))
            return false;
        for (uint32_t instance = site->instance; instance != NONE; instance = above(plan, instance))
            if (claims->instances[instance] & GOES)
                return false;
    }
    return true;
}

static void claim(struct claims *claims, const struct move *move)
{
    const struct trees *trees = claims->moves->trees;
    claims->callees[move->callee] = claim_of(claims, move);
    /* What is copied must stay as it was priced. */
    if (move->forces)
        claims->instances[trees_root(trees, move->callee)] |= GOES;
    for (uint32_t i = move->sites.first; i < span_end(move->sites); i++) {
        const struct site *site = &trees->plan->sites[ELEMENTS(claims->moves->sites, uint32_t)[i]];
        if (!move->forces)
            claims->instances[site->inlined] |= GOES;
        for (uint32_t instance = site->instance; instance != NONE; instance = above(trees->plan, instance))
            claims->instances[instance] |= CHANGES;
    }
}

struct estimate moves_pick(const struct moves *moves, double price, GHashTable *tried, GArray *picked)
{
    const struct plan *plan = moves->trees->plan;
    g_array_set_size(picked, 0);
    for (guint i = 0; i < moves->all->len; i++) {
        const struct move *move = &ELEMENTS(moves->all, struct move)[i];
        if (loss_of(move, price) < -LEAST_GAIN_BYTES * move->sites.count &&
            !g_hash_table_contains(tried, &move->key))
            g_array_append_vals(picked, move, 1);
    }
    g_array_sort_with_data(picked, best_first, &price);
    g_autofree uint8_t *instances = g_new0(uint8_t, plan->instance_count + 1);
    g_autofree uint8_t *callees = g_new0(uint8_t, plan->graph->program->function_count + 1);
    struct claims claims = {moves, instances, callees};
    struct estimate sum = {0, 0};
    guint kept = 0;
    for (guint i = 0; i < picked->len; i++) {
        const struct move move = ELEMENTS(picked, struct move)[i];
        if (!is_free(&claims, &move))
            continue;
        claim(&claims, &move);
        sum.bytes += move.change.bytes;
        sum.instructions += move.change.instructions;
        ELEMENTS(picked, struct move)[kept++] = move;
    }
    g_array_set_size(picked, kept);
    return sum;
}
