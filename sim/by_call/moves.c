/*
 * Lists and prices every possible move on a run's trees, then greedily picks the profitable ones. Each picked
 * move claims the instances and the callee that it touches, so that no later move relies on a price that it
 * has changed.
 */
#include "sim/by_call/moves.h"

#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/plan/pairs.h"

/* The least gain for each changed call. Less is within the estimate's error, and not worth a directive. */
#define LEAST_GAIN_BYTES 12.0
/*
 * The bytes that an out-of-line function has beyond those of an inlined copy: padding, and setting up a
 * frame.
 */
#define BODY_BYTES 16.0
/* The count assumed for a call without samples, because it may still run on another input. */
#define UNSEEN_CALLS 0.25

enum { MOST_CALLERS = 8 };

/* An inlined copy of a function, or a remaining call to it. */
struct use {
    uint32_t callee, site;
    uint64_t key; /* Copies that come from one decision have the same key. */
};
DEFINE_ARRAY(UseArray, struct use);

static int by_callee(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    return a->callee != b->callee ? COMPARE(a->callee, b->callee) : COMPARE(a->key, b->key);
}

static double call_price(const struct moves *moves, uint32_t site)
{
    const struct plan *plan = moves->trees->plan;
    uint32_t callee = plan->sites[site].callee;
    return price_of_call(&moves->trees->runner->testbed->model, moves->cost, plan, site, callee) +
           penalty_of_call(moves->penalties, moves->trees->runner, callee);
}

struct loss {
    const struct moves *moves;
    double cost;
};

/*
 * Adds the cost of a call that the copy has inlined and the out-of-line body has not. The walk then continues
 * in the body of that call's own callee.
 */
static uint32_t add_lost_call(void *data, uint32_t index, uint32_t body)
{
    struct loss *loss = data;
    const struct trees *trees = loss->moves->trees;
    const struct plan *plan = trees->plan;
    const struct site *site = &plan->sites[index];
    if (site->state != SITE_INLINED || site->weight <= 0 ||
        plan->instances[body].function != plan->instances[site->instance].function)
        return NONE;
    const struct site *there = &plan->sites[plan_site_in(plan, body, site->call, site->callee)];
    if (there->state == SITE_INLINED)
        return there->inlined;
    loss->cost += site->weight * call_price(loss->moves, index);
    return trees_root(trees, site->callee);
}

/*
 * Returns the cost of the calls that come back if a copy is replaced by a call to the out-of-line body, which
 * may have inlined less.
 */
static double lost_inside(const struct moves *moves, uint32_t copy)
{
    const struct plan *plan = moves->trees->plan;
    struct loss loss = {moves, 0};
    plan_walk_pair(plan, copy, plan, trees_root(moves->trees, plan->instances[copy].function), add_lost_call,
                   &loss);
    return loss.cost;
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

static struct span add_sites(struct moves *moves, const struct use *uses, uint32_t count)
{
    struct span span = {moves->sites->len, count};
    for (uint32_t i = 0; i < count; i++)
        array_push(moves->sites, uses[i].site);
    return span;
}

/*
 * The copies that come from one decision, and the effect of turning them all into calls to an existing body.
 */
struct decided {
    const struct use *uses;
    uint32_t count;
    struct delta change;
    double largest; /* the bytes of one copy */
};
DEFINE_ARRAY(DecidedArray, struct decided);

static struct decided price_veto(const struct moves *moves, const struct use *uses, uint32_t count)
{
    const struct trees *trees = moves->trees;
    struct decided decided = {.uses = uses, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        const struct site *site = &trees->plan->sites[uses[i].site];
        decided.change.bytes -= trees->below[site->inlined];
        decided.change.cost += (site->weight + UNSEEN_CALLS) * call_price(moves, uses[i].site);
        decided.change.cost += site->weight > 0 ? lost_inside(moves, site->inlined) : 0;
        /* The out-of-line body is larger than the copy, because it has no constant arguments to fold. */
        double folded =
            (double)plan_facts(trees->plan, site->callee)->small_bytes * (100 - site->variant->share) / 100;
        decided.largest = MAX(decided.largest, trees->below[site->inlined] + folded);
    }
    return decided;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct delta *a = &((const struct decided *)left)->change,
                       *b = &((const struct decided *)right)->change;
    return COMPARE(a->cost / -a->bytes, b->cost / -b->bytes);
}

/*
 * Adds the vetoes for a function that has no out-of-line body. The body must come back, which pays only if
 * several copies go. So the moves veto the cheapest decision, the two cheapest, and so on.
 */
static void add_revivals(struct moves *moves, DecidedArray *decisions)
{
    array_sort(decisions, cheapest_first);
    const struct model *model = &moves->trees->runner->testbed->model;
    struct move move = {MOVE_VETO, .sites.first = moves->sites->len};
    double largest = 0;
    for (guint i = 0; i < decisions->len; i++) {
        const struct decided *decided = &decisions->at[i];
        move.function = decided->uses->callee;
        move.sites.count += add_sites(moves, decided->uses, decided->count).count;
        move.change.bytes += decided->change.bytes;
        move.change.cost += decided->change.cost;
        move.key = key_start(key_name(moves->trees->plan, move.function))
                       .value; /* One key for all: if one fails, so would the rest. */
        largest = MAX(largest, decided->largest);
        struct move whole = move;
        const struct function *callee = plan_facts(moves->trees->plan, move.function);
        whole.change.bytes += largest + BODY_BYTES +
                              (model->weights.size[CODE_ARGUMENTS] * callee->parameters) +
                              (model->weights.size[CODE_REGISTERS] * code_saved_registers(callee));
        if (whole.change.bytes < 0)
            array_push(moves->all, whole);
    }
}

static void add_vetoes(struct moves *moves, const struct use *uses, uint32_t count)
{
    g_autoptr(DecidedArray) decisions = array_new(DecidedArray);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && uses[end].key == uses[first].key)
            end++;
        struct decided decided = price_veto(moves, uses + first, end - first);
        if (decided.change.bytes < -LEAST_GAIN_BYTES * decided.count)
            array_push(decisions, decided);
    }
    if (trees_root(moves->trees, uses->callee) == NONE) {
        add_revivals(moves, decisions);
        return;
    }
    for (guint i = 0; i < decisions->len; i++) {
        const struct decided *decided = &decisions->at[i];
        struct move move = {MOVE_VETO, uses->callee, add_sites(moves, decided->uses, decided->count),
                            decided->change, .key = decided->uses->key};
        array_push(moves->all, move);
    }
}

/*
 * Whether marks in a profile can make the sample loader inline this call and all the calls that lead to it.
 */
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

/* The copy brings along what is inlined in the callee's body. */
static struct delta price_force(const struct moves *moves, uint32_t index)
{
    const struct trees *trees = moves->trees;
    const struct site *site = &trees->plan->sites[index];
    const struct choice choice = {
        .site = index, .callee = site->callee, .variant = site->variant, .count = site->weight};
    struct delta delta = price_of_inlining(&trees->runner->testbed->model, moves->cost, trees->plan, &choice);
    uint32_t body = trees_root(trees, site->callee);
    delta.bytes += (trees->below[body] - trees->own[body]) * (double)site->variant->share / 100;
    delta.cost -= site->weight * penalty_of_call(moves->penalties, trees->runner, site->callee);
    return delta;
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
    struct move all = {MOVE_FORCE, uses->callee,
                       .change.bytes = -trees->below[trees_root(trees, uses->callee)]};
    bool frees = count <= MOST_CALLERS && can_go(trees, uses->callee);
    for (uint32_t i = 0; i < count; i++) {
        const struct site *site = &trees->plan->sites[uses[i].site];
        bool possible = (frees || site->weight > 0) && can_force(trees, uses[i].site, sampled);
        frees &= possible && !site->is_promotion;
        if (!possible)
            continue;
        uint64_t key = ~site_key(trees->plan, uses[i].site, site->callee, NONE).value;
        struct move one = {MOVE_FORCE, uses->callee, .change = price_force(moves, uses[i].site), key};
        all.change.bytes += one.change.bytes;
        all.change.cost += one.change.cost;
        all.key += key + 1;
        if (site->weight > 0) {
            one.sites = add_sites(moves, &uses[i], 1);
            array_push(moves->all, one);
        }
    }
    if (frees) {
        all.sites = add_sites(moves, uses, count);
        array_push(moves->all, all);
    }
}

static void list_uses(const struct trees *trees, UseArray *copies, UseArray *calls)
{
    const struct plan *plan = trees->plan;
    for (guint i = 0; i < trees->instances->len; i++) {
        uint32_t index = trees->instances->at[i];
        const struct instance *instance = &plan->instances[index];
        if (can_veto(trees, index))
            array_push(copies,
                       (struct use){
                           instance->function, instance->site,
                           site_key(plan, instance->site, instance->function, instance->first_depth).value});
        for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++)
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted)
                if (plan->sites[s].state == SITE_OPEN && plan->sites[s].callee != NONE &&
                    trees_root(trees, plan->sites[s].callee) != NONE)
                    array_push(calls, (struct use){plan->sites[s].callee, s, 0});
    }
    array_sort(copies, by_callee);
    array_sort(calls, by_callee);
}

static uint32_t run_length(const UseArray *uses, guint first)
{
    guint end = first;
    while (end < uses->len && uses->at[end].callee == uses->at[first].callee)
        end++;
    return end - first;
}

static struct delta price_level(const struct moves *moves, uint32_t function, enum optimize_for level)
{
    const struct runner *runner = moves->trees->runner;
    struct delta whole =
        price_at_level(&runner->testbed->model, moves->cost, runner->pipeline, function, level);
    whole.cost += penalty_at_level(moves->penalties, runner, function, level);
    return whole;
}

static void add_levels(struct moves *moves, uint32_t function)
{
    const struct runner *runner = moves->trees->runner;
    const struct model *model = &runner->testbed->model;
    enum optimize_for now = plan_level(moves->trees->plan, function);
    struct delta before = price_level(moves, function, now);
    double trivial = runner->overhead[function].parts[OVERHEAD_TRIVIAL_CALLS] *
                     model->weights.costs[moves->cost].overhead[OVERHEAD_TRIVIAL_CALLS];
    for (enum optimize_for level = OPTIMIZE_FOR_SPEED; level < OPTIMIZE_UNSET; level++) {
        if (level == now)
            continue;
        struct delta after = price_level(moves, function, level);
        /* Any other level inlines the trivial calls that `minsize` leaves. */
        after.cost -= now == OPTIMIZE_FOR_MINSIZE ? trivial : 0;
        struct move move = {MOVE_LEVEL, function,
                            .change = {after.bytes - before.bytes, after.cost - before.cost},
                            .key = level_key(moves->trees->plan, function).value + 1 + level, .level = level};
        array_push(moves->all, move);
    }
}

/*
 * Whether to try levels for a function. One that never ran takes the whole program's level, which keeps the
 * list of moves short.
 */
static bool has_own_level(const struct trees *trees, uint32_t function)
{
    const struct final_function *built = &trees->runner->pipeline->functions[function];
    return built->linked && plan_can_name(trees->plan, function) &&
           (built->samples > 0 || plan_asked_level(trees->plan, function) != OPTIMIZE_UNSET);
}

struct moves moves_list(const struct trees *trees, enum cost cost, const struct penalties *penalties,
                        bool with_levels)
{
    struct moves moves = {trees, cost, penalties, array_new(MoveArray), array_new(Uint32Array)};
    g_autoptr(UseArray) copies = array_new(UseArray);
    g_autoptr(UseArray) calls = array_new(UseArray);
    g_autofree bool *sampled = plan_sampled_functions(trees->runner->plan);
    list_uses(trees, copies, calls);
    for (guint first = 0; first < copies->len; first += run_length(copies, first))
        add_vetoes(&moves, &copies->at[first], run_length(copies, first));
    for (guint first = 0; first < calls->len; first += run_length(calls, first))
        add_forces(&moves, &calls->at[first], run_length(calls, first), sampled);
    for (uint32_t f = 0; with_levels && f < trees->runner->testbed->program->function_count; f++)
        if (has_own_level(trees, f))
            add_levels(&moves, f);
    return moves;
}

void moves_clear(struct moves *moves)
{
    array_unref(moves->all);
    array_unref(moves->sites);
}

static double loss_of(const struct move *move, double rate)
{
    return move->change.bytes + (rate * move->change.cost);
}

static int best_first(const void *a, const void *b, void *rate)
{
    return COMPARE(loss_of(a, *(double *)rate), loss_of(b, *(double *)rate));
}

enum { GOES = 1, CHANGES = 2 };               /* what the moves picked so far do to an instance */
enum { VETOED = 1, FORCED = 2, SETTLED = 3 }; /* what the moves picked so far do to the calls of a function */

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
    bool alone = move->kind == MOVE_FORCE ? move->sites.count > 1
                                          : trees_root(claims->moves->trees, move->function) == NONE;
    return alone ? SETTLED : move->kind == MOVE_FORCE ? FORCED : VETOED;
}

static bool is_free(const struct claims *claims, const struct move *move)
{
    const struct plan *plan = claims->moves->trees->plan;
    if (move->kind == MOVE_LEVEL)
        return !claims->instances[trees_root(claims->moves->trees, move->function)];
    uint8_t claimed = claims->callees[move->function];
    if (claimed && (claimed == SETTLED || claimed != claim_of(claims, move)))
        return false;
    if (move->kind == MOVE_FORCE &&
        claims->instances[trees_root(claims->moves->trees, move->function)] & CHANGES)
        return false;
    for (uint32_t i = move->sites.first; i < span_end(move->sites); i++) {
        const struct site *site = &plan->sites[claims->moves->sites->at[i]];
        if (claims->instances[site->instance] & GOES ||
            (move->kind == MOVE_VETO && claims->instances[site->inlined]))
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
    if (move->kind == MOVE_LEVEL) {
        claims->instances[trees_root(trees, move->function)] = GOES | CHANGES;
        return;
    }
    claims->callees[move->function] = claim_of(claims, move);
    /* The body that is copied must stay as it was when the move was priced. */
    if (move->kind == MOVE_FORCE)
        claims->instances[trees_root(trees, move->function)] |= GOES;
    for (uint32_t i = move->sites.first; i < span_end(move->sites); i++) {
        const struct site *site = &trees->plan->sites[claims->moves->sites->at[i]];
        if (move->kind == MOVE_VETO)
            claims->instances[site->inlined] |= GOES;
        for (uint32_t instance = site->instance; instance != NONE; instance = above(trees->plan, instance))
            claims->instances[instance] |= CHANGES;
    }
}

struct delta moves_pick(const struct moves *moves, double rate, GHashTable *tried, MoveArray *picked)
{
    const struct plan *plan = moves->trees->plan;
    array_resize(picked, 0);
    for (guint i = 0; i < moves->all->len; i++) {
        const struct move *move = &moves->all->at[i];
        if (loss_of(move, rate) < -LEAST_GAIN_BYTES * MAX(move->sites.count, 1) &&
            !g_hash_table_contains(tried, &move->key))
            array_push(picked, *move);
    }
    array_sort_with_data(picked, best_first, &rate);
    g_autofree uint8_t *instances = g_new0(uint8_t, plan->instance_count + 1);
    g_autofree uint8_t *callees = g_new0(uint8_t, plan->graph->program->function_count + 1);
    struct claims claims = {moves, instances, callees};
    struct delta sum = {0, 0};
    guint kept = 0;
    for (guint i = 0; i < picked->len; i++) {
        const struct move move = picked->at[i];
        if (!is_free(&claims, &move))
            continue;
        claim(&claims, &move);
        sum.bytes += move.change.bytes;
        sum.cost += move.change.cost;
        picked->at[kept++] = move;
    }
    array_resize(picked, kept);
    return sum;
}
