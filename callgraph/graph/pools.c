/* Builds the pools: chooses the names, sorts their contexts into places, and sums the blocks. */
#include "callgraph/graph/pools.h"

/*
 * Whether merging a name's contexts is plain addition. `adds_up` has the answer for the names that are later
 * in the top-down order, and is false for the rest, which rules out recursion.
 */
static bool merges_plainly(const struct profile *profile, uint32_t name, const bool *adds_up)
{
    struct span list = profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
        if (!context->has_samples ||
            context->checksum != profile->contexts[profile->contexts_by_name[list.first]].checksum)
            return false;
        for (uint32_t c = context->children.first; c < span_end(context->children); c++)
            if (!adds_up[profile->contexts[c].name])
                return false;
    }
    return true;
}

static bool choose_names(const struct graph *graph, struct pool *of_name, uint32_t least_contexts)
{
    const struct profile *profile = graph->profile;
    const uint32_t *order = graph->name_order->at;
    g_autofree bool *adds_up = g_new0(bool, profile->name_count + 1);
    bool any = false;
    for (uint32_t i = profile->name_count; i-- > 0;)
        adds_up[order[i]] = merges_plainly(profile, order[i], adds_up);
    for (uint32_t i = 0; i < profile->name_count; i++) {
        struct span list = profile->names[order[i]].contexts;
        bool *exists = &of_name[order[i]].exists;
        *exists = adds_up[order[i]] && list.count >= least_contexts;
        for (uint32_t c = list.first; c < span_end(list) && adds_up[order[i]] && !*exists; c++) {
            uint32_t parent = profile->contexts[profile->contexts_by_name[c]].parent;
            *exists = parent != ROOT_CONTEXT && of_name[profile->contexts[parent].name].exists;
        }
        any |= *exists;
    }
    return any;
}

/* A context, and the call that enters it. */
struct entrance {
    uint64_t location;
    uint32_t caller, parent; /* a name and a place; NONE for an outermost context */
    uint32_t context;
};

static int entrance_order(const void *left, const void *right)
{
    const struct entrance *a = left, *b = right;
    if (a->caller != b->caller)
        return COMPARE(a->caller, b->caller);
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->parent, b->parent);
}

struct found_call {
    struct pool_call call;
    uint32_t caller;
};
DEFINE_ARRAY(FoundCallArray, struct found_call);

static int call_order(const void *left, const void *right)
{
    const struct found_call *a = left, *b = right;
    if (a->caller != b->caller)
        return COMPARE(a->caller, b->caller);
    return a->call.location != b->call.location ? COMPARE(a->call.location, b->call.location)
                                                : COMPARE(a->call.name, b->call.name);
}

/* Sorts a name's contexts into places. Its callers' contexts must have theirs already. */
static void place_contexts(struct pools *pools, uint32_t name, FoundCallArray *calls)
{
    const struct profile *profile = pools->profile;
    struct span list = profile->names[name].contexts;
    g_autofree struct entrance *all = g_new(struct entrance, list.count + 1);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t index = profile->contexts_by_name[list.first + i], parent = profile->contexts[index].parent;
        all[i] = (struct entrance){profile->contexts[index].location,
                                   parent == ROOT_CONTEXT ? NONE : profile->contexts[parent].name,
                                   pools->places[parent], index};
    }
    qsort(all, list.count, sizeof *all, entrance_order);
    for (uint32_t i = 0, place = list.first; i < list.count; i++, place++) {
        pools->contexts[place] = all[i].context;
        pools->parents[place] = all[i].parent;
        pools->places[all[i].context] = place;
        if (all[i].caller == NONE || !pools->of_name[all[i].caller].exists)
            continue;
        if (!i || all[i].caller != all[i - 1].caller || all[i].location != all[i - 1].location)
            array_push(calls, (struct found_call){{all[i].location, name, {place, 0}}, all[i].caller});
        calls->at[calls->len - 1].call.places.count++;
    }
}

static void place_all(struct pools *pools, const Uint32Array *name_order)
{
    const struct profile *profile = pools->profile;
    g_autoptr(FoundCallArray) found = array_new(FoundCallArray);
    pools->contexts = g_new(uint32_t, profile->context_count);
    pools->parents = g_new(uint32_t, profile->context_count);
    pools->places = g_new(uint32_t, profile->context_count);
    pools->places[ROOT_CONTEXT] = NONE;
    for (uint32_t place = 0; place + 1 < profile->context_count; place++)
        pools->places[profile->contexts_by_name[place]] = place;
    for (guint i = 0; i < name_order->len; i++)
        if (pools->of_name[name_order->at[i]].exists)
            place_contexts(pools, name_order->at[i], found);
    array_sort(found, call_order);
    pools->calls = g_new(struct pool_call, found->len + 1);
    for (guint i = found->len; i-- > 0;) {
        const struct found_call *call = &found->at[i];
        struct span *calls = &pools->of_name[call->caller].calls;
        *calls = (struct span){i, calls->count + 1};
        pools->calls[i] = call->call;
    }
}

/* A record, a flow or a call's count, on its way into a block. */
struct term {
    uint64_t location, count;
    uint32_t name;
    uint64_t recorded; /* of a flow */
};
DEFINE_ARRAY(TermArray, struct term);

struct adder {
    struct graph *graph;
    struct pools *pools;
    RecordArray records;
    FlowArray flows;
    /* This and `flows` grow the graph's own arrays, and `records` that of the pools. */
    CallCountArray call_counts;
    TermArray terms;
    uint32_t blocks;
};

static int term_order(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->name, b->name);
}

static void absorb(struct term *sum, const struct term *term)
{
    sum->count = count_add(sum->count, term->count);
    sum->recorded = count_add(sum->recorded, term->recorded);
}

/*
 * Pieces mostly have the same terms in the same order. So this tries the term at `*next`, and otherwise
 * leaves the adding to take_terms().
 */
static void add_term(struct adder *adder, struct term term, uint32_t *next)
{
    struct term *all = adder->terms.at;
    if (*next < adder->terms.len && !term_order(&all[*next], &term)) {
        absorb(&all[*next], &term);
        ++*next;
    } else {
        array_push(&adder->terms, (struct term){term.location, term.count, term.name, term.recorded});
    }
}

/* Sorts the terms and adds up the equal ones. Gives how many are left, and starts afresh. */
static uint32_t take_terms(struct adder *adder)
{
    struct term *all = adder->terms.at;
    uint32_t count = 0;
    if (adder->terms.len > 1)
        qsort(all, adder->terms.len, sizeof *all, term_order);
    for (uint32_t i = 0; i < adder->terms.len; i++) {
        if (count && !term_order(&all[count - 1], &all[i]))
            absorb(&all[count - 1], &all[i]);
        else
            all[count++] = all[i];
    }
    adder->terms.len = 0;
    return count;
}

static void sum_records(struct adder *adder, const uint32_t *pieces, struct pool_block *block)
{
    struct pools *pools = adder->pools;
    for (uint32_t p = 0; p < BLOCK_PIECES; p++) {
        struct piece piece = piece_of(pools->profile, pools, pieces[p]);
        block->total = count_add(block->total, piece.total);
        block->head = count_add(block->head, piece.head);
        for (uint32_t i = 0, next = 0; i < piece.record_count; i++)
            add_term(adder, (struct term){piece.records[i].location, .count = piece.records[i].count}, &next);
    }
    block->records = (struct span){adder->records.len, take_terms(adder)};
    pools->records = array_resize(&adder->records, span_end(block->records))->at;
    const struct term *terms = adder->terms.at;
    for (uint32_t i = 0; i < block->records.count; i++)
        pools->records[block->records.first + i] = (struct record){terms[i].location, terms[i].count, {0, 0}};
}

static struct span sum_flows(struct adder *adder, const uint32_t *pieces)
{
    struct graph *graph = adder->graph;
    for (uint32_t p = 0; p < BLOCK_PIECES; p++) {
        struct span own = graph->context_flows[pieces[p]];
        for (uint32_t f = own.first, next = 0; f < span_end(own); f++) {
            const struct flow *flow = &graph->flows[f];
            if (flow->name != NONE)
                add_term(
                    adder,
                    (struct term){flow->location, count_from_real(flow->weight), flow->name, flow->recorded},
                    &next);
        }
    }
    struct span sums = {adder->flows.len, take_terms(adder)};
    graph->flows = array_resize(&adder->flows, span_end(sums))->at;
    const struct term *terms = adder->terms.at;
    for (uint32_t i = 0; i < sums.count; i++)
        graph->flows[sums.first + i] = (struct flow){
            terms[i].location, terms[i].name, NONE, NONE, NONE, (double)terms[i].count, terms[i].recorded};
    return sums;
}

static struct context_counts sum_counts(struct adder *adder, const uint32_t *pieces)
{
    struct graph *graph = adder->graph;
    struct context_counts sums = {0};
    for (uint32_t p = 0; p < BLOCK_PIECES; p++) {
        const struct context_counts *own = &graph->context_counts[pieces[p]];
        sums.entry_block = count_add(sums.entry_block, own->entry_block);
        sums.samples = count_add(sums.samples, own->samples);
        for (uint32_t i = own->calls.first, next = 0; i < span_end(own->calls); i++)
            add_term(adder, (struct term){graph->call_counts[i].slot, .count = graph->call_counts[i].count},
                     &next);
    }
    sums.calls = (struct span){adder->call_counts.len, take_terms(adder)};
    graph->call_counts = array_resize(&adder->call_counts, span_end(sums.calls))->at;
    const struct term *terms = adder->terms.at;
    for (uint32_t i = 0; i < sums.calls.count; i++)
        graph->call_counts[sums.calls.first + i] =
            (struct call_count){(uint32_t)terms[i].location, (uint32_t)MIN(terms[i].count, UINT32_MAX)};
    return sums;
}

static void add_block(struct adder *adder, const uint32_t *pieces)
{
    uint32_t piece = adder->pools->profile->context_count + adder->blocks;
    sum_records(adder, pieces, &adder->pools->blocks[adder->blocks++]);
    adder->graph->context_flows[piece] = sum_flows(adder, pieces);
    adder->graph->context_counts[piece] = sum_counts(adder, pieces);
}

/* A name's blocks lie level by level, the smallest first. */
static void add_blocks(struct adder *adder, uint32_t name)
{
    struct pools *pools = adder->pools;
    struct span places = pools->profile->names[name].contexts;
    pools->of_name[name].first_block = adder->blocks;
    uint32_t below = pools->profile->context_count + adder->blocks;
    for (uint32_t b = 0; b < places.count >> BLOCK_BITS; b++)
        add_block(adder, &pools->contexts[places.first + (b * BLOCK_PIECES)]);
    for (uint32_t count = places.count >> BLOCK_BITS; count; below += count, count >>= BLOCK_BITS) {
        for (uint32_t b = 0; b < count >> BLOCK_BITS; b++) {
            uint32_t pieces[BLOCK_PIECES];
            for (uint32_t p = 0; p < BLOCK_PIECES; p++)
                pieces[p] = below + (b * BLOCK_PIECES) + p;
            add_block(adder, pieces);
        }
    }
}

static void sum_blocks(struct graph *graph, struct pools *pools)
{
    const struct profile *profile = graph->profile;
    uint32_t most = (profile->context_count / (BLOCK_PIECES - 1)) + 1;
    uint32_t call_counts = span_end(graph->context_counts[profile->context_count - 1].calls);
    struct adder adder = {.graph = graph,
                          .pools = pools,
                          .flows.any = {graph->flows, graph->flow_count, graph->flow_count},
                          .call_counts.any = {graph->call_counts, call_counts, call_counts}};
    pools->blocks = g_new0(struct pool_block, most);
    graph->context_flows = g_renew(struct span, graph->context_flows, profile->context_count + most);
    graph->context_counts =
        g_renew(struct context_counts, graph->context_counts, profile->context_count + most);
    for (uint32_t name = 0; name < profile->name_count; name++)
        if (pools->of_name[name].exists)
            add_blocks(&adder, name);
    array_clear(&adder.terms);
}

struct pools *pools_new(struct graph *graph, uint32_t least_contexts)
{
    const struct profile *profile = graph->profile;
    g_autofree struct pool *of_name = g_new0(struct pool, profile->name_count + 1);
    if (!profile->context_sensitive || !choose_names(graph, of_name, least_contexts))
        return NULL;
    struct pools *pools = g_new(struct pools, 1);
    *pools = (struct pools){.profile = profile, .of_name = g_steal_pointer(&of_name)};
    place_all(pools, graph->name_order);
    sum_blocks(graph, pools);
    return pools;
}

void pools_free(struct pools *pools)
{
    if (!pools)
        return;
    void *parts[] = {pools->of_name, pools->contexts, pools->parents, pools->places,
                     pools->calls,   pools->blocks,   pools->records, pools};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(parts[i]);
}
