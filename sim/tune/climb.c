#include "sim/tune/climb.h"

#include "inliner/plan/orders.h"
#include "sim/export/flags.h"
#include "sim/tune/edits.h"

/* The range of the price, as the share of the bytes that the same share of the instructions is worth. */
#define LEAST_RATE 0.02
#define MOST_RATE 2000.0
/* From this share of the samples on, a function is busy. */
#define BUSY_SHARE 0.01

enum {
    PRICE_HALVINGS = 9,
    FIRST_BATCH = 12,
    BLAMED_BATCH = 3, /* If one this small fails, none of its moves is tried again. */
};

struct setting setting_with_orders(const struct setting *from, const GArray *orders, bool vetoes_only)
{
    struct setting setting = vetoes_only ? *from : setting_default(&policy_listed);
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (i != P_MAX_BLOAT && !(common_params[i].superseded && common_params[i].phase == PARAM_LOADER))
            setting.values[i] = from->values[i];
    setting.orders = orders;
    return setting;
}

static bool simulate(struct climb *climb, const struct setting *setting, struct estimate *figures)
{
    struct error ignored; /* What fails in the simulator is no step. */
    bool ok = runner_run(climb->runner, setting, &ignored);
    climb->runs_left -= MIN(climb->runs_left, 1);
    if (climb->on_run && !climb->on_run(climb->data))
        climb->runs_left = 0;
    const struct runner *runner = climb->runner;
    *figures = (struct estimate){runner->totals.text_bytes,
                                 model_cost(&runner->testbed->model, COST_INSTRUCTIONS, &runner->terms)};
    return ok;
}

bool climb_restore(struct climb *climb)
{
    climb->current = climb->current || simulate(climb, &climb->setting, &climb->figures);
    return climb->current;
}

static bool *busy_functions(const struct runner *runner)
{
    uint32_t count = runner->testbed->program->function_count;
    bool *busy = g_new0(bool, count + 1);
    for (uint32_t f = 0; f < count; f++)
        busy[f] =
            runner->pipeline->functions[f].linked &&
            runner->pipeline->functions[f].samples >= BUSY_SHARE * (double)runner->testbed->graph->samples;
    return busy;
}

static uint64_t spared_form(const struct climb *climb)
{
    const struct pipeline *pipeline = climb->runner->pipeline;
    uint64_t form = 0;
    for (uint32_t f = 0; climb->restraint.spared && f < climb->runner->testbed->program->function_count; f++)
        if (climb->restraint.spared[f])
            form = (form * 31) +
                   (pipeline->functions[f].linked
                        ? (uint64_t)pipeline_body(pipeline, pipeline->functions[f].body)->state.size
                        : 0);
    return form;
}

bool climb_start(struct climb *climb, const struct setting *from)
{
    bool vetoes_only = climb->restraint.vetoes_only = climb->gentle && !setting_always_needs_profile(from);
    bool goes_on = vetoes_only || (from->orders && from->policy == &policy_listed);
    climb->tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    climb->orders = goes_on && from->orders ? g_array_ref((GArray *)from->orders) : ARRAY_OF(struct order);
    climb->setting = setting_with_orders(from, climb->orders, vetoes_only);
    if (!simulate(climb, from, &climb->first))
        return false;
    climb->figures = climb->first;
    climb->current = goes_on;
    if (!goes_on) {
        g_auto(Trees) trees = trees_of(climb->runner);
        edit_from_run(&trees, climb->orders);
    }
    if (!climb_restore(climb))
        return false;
    climb->restraint.spared = climb->gentle ? busy_functions(climb->runner) : NULL;
    climb->spared_form = spared_form(climb);
    return true;
}

void climb_clear(struct climb *climb)
{
    g_hash_table_unref(climb->tried);
    g_array_unref(climb->orders);
    g_free((bool *)climb->restraint.spared);
}

bool climb_try(struct climb *climb, const struct order *orders, size_t count, double credit)
{
    g_autoptr(GArray) next = g_array_append_vals(g_array_copy(climb->orders), orders, (guint)count);
    orders_settle(next);
    struct setting setting = setting_with_orders(&climb->setting, next, climb->restraint.vetoes_only);
    struct estimate figures, before = climb->figures;
    climb->current =
        simulate(climb, &setting, &figures) && spared_form(climb) == climb->spared_form &&
        figures.bytes - before.bytes + (climb->price * (figures.instructions - before.instructions)) < credit;
    if (!climb->current)
        return false;
    g_array_unref(climb->orders);
    climb->orders = g_steal_pointer(&next);
    climb->setting = setting;
    climb->figures = figures;
    return true;
}

/* A higher price gives fewer instructions and more bytes. This finds the one at which the moves just meet the
 * target. */
static void set_price(struct climb *climb, const struct moves *moves, struct estimate target, GArray *picked)
{
    double unit = climb->figures.bytes / MAX(climb->figures.instructions, 1);
    double low = LEAST_RATE * unit, high = MOST_RATE * unit;
    for (int i = 0; i < PRICE_HALVINGS; i++) {
        double middle = sqrt(low * high);
        struct estimate change = moves_pick(moves, middle, climb->tried, picked);
        bool too_low = isinf(target.bytes)
                           ? climb->figures.instructions + change.instructions > target.instructions
                           : climb->figures.bytes + change.bytes <= target.bytes;
        *(too_low ? &low : &high) = middle;
    }
    climb->price = isinf(target.bytes) ? high : low;
    moves_pick(moves, climb->price, climb->tried, picked);
}

/* The moves that pay now, with their orders, which outlast the run that they were read from. */
struct offers {
    GArray *moves, *orders;
    GArray *ends; /* of uint32_t: where each move's orders end */
};

static void list_offers(struct climb *climb, struct estimate target, guint most, struct offers *offers)
{
    g_auto(Trees) trees = trees_of(climb->runner);
    g_auto(Moves) moves = moves_list(&trees, climb->restraint);
    set_price(climb, &moves, target, offers->moves);
    g_array_set_size(offers->moves, MIN(offers->moves->len, most));
    g_array_set_size(offers->orders, 0);
    g_array_set_size(offers->ends, 0);
    for (guint i = 0; i < offers->moves->len; i++) {
        edit_for_move(&moves, &ELEMENTS(offers->moves, struct move)[i], climb->orders, offers->orders);
        g_array_append_val(offers->ends, offers->orders->len);
    }
}

static bool try_offers(struct climb *climb, const struct offers *offers, struct span batch)
{
    const uint32_t *ends = ELEMENTS(offers->ends, uint32_t);
    uint32_t first = batch.first ? ends[batch.first - 1] : 0;
    bool kept = climb_try(climb, &ELEMENTS(offers->orders, struct order)[first],
                          ends[span_end(batch) - 1] - first, 0);
    for (uint32_t i = batch.first; i < span_end(batch) && (kept || batch.count <= BLAMED_BATCH); i++)
        g_hash_table_add(climb->tried,
                         g_memdup2(&ELEMENTS(offers->moves, struct move)[i].key, sizeof(uint64_t)));
    climb->moves += kept ? batch.count : 0;
    return kept;
}

void climb_to(struct climb *climb, struct estimate target, size_t runs)
{
    g_autoptr(GArray) moves = ARRAY_OF(struct move);
    g_autoptr(GArray) orders = ARRAY_OF(struct order);
    g_autoptr(GArray) ends = ARRAY_OF(uint32_t);
    struct offers offers = {moves, orders, ends};
    size_t reserve = climb->runs_left - MIN(climb->runs_left, runs);
    /* A batch doubles when it pays, and halves when it does not. */
    for (uint32_t size = FIRST_BATCH; climb->runs_left > reserve && climb_restore(climb); size *= 2) {
        list_offers(climb, target, 2 * size, &offers);
        if (!moves->len)
            return;
        for (uint32_t first = 0; first < moves->len && climb->runs_left > reserve;) {
            size = MIN(size, moves->len - first);
            if (try_offers(climb, &offers, (struct span){first, size}))
                break;
            first += size <= BLAMED_BATCH ? size : 0;
            size = MAX(size / 2, BLAMED_BATCH);
        }
    }
}
