#include "callgraph/profile/counts.h"

struct count_store counts_new(void)
{
    return (struct count_store){.records = array_new(RecordArray),
                                .targets = array_new(TargetArray),
                                .loose = array_new(LooseCountArray)};
}

void counts_clear(struct count_store *store)
{
    g_clear_pointer(&store->records, array_unref);
    g_clear_pointer(&store->targets, array_unref);
    g_clear_pointer(&store->loose, array_unref);
}

static struct record *last_record(const struct count_store *store)
{
    return &store->records->at[store->records->len - 1];
}

static void append_record(struct count_store *store, struct span *records, uint64_t location, uint64_t count)
{
    if (!records->count++)
        records->first = store->records->len;
    struct record record = {.location = location, .count = count, .targets = {store->targets->len, 0}};
    array_push(store->records, record);
}

static void append_target(struct count_store *store, uint32_t name, uint64_t count)
{
    struct target target = {.name = name, .count = count};
    array_push(store->targets, target);
    last_record(store)->targets.count++;
}

void counts_add(struct count_store *store, struct span *records, const struct loose_count *count)
{
    store->added++;
    store->sum = count_add(store->sum, count->count);
    bool newest = records->count && span_end(*records) == store->records->len;
    bool safe = store->sum < UINT64_MAX;
    if (safe && count->target == NONE &&
        (!records->count || (newest && count->location > last_record(store)->location)))
        append_record(store, records, count->location, count->count);
    else if (safe && count->target != NONE && newest && count->location == last_record(store)->location)
        append_target(store, count->target, count->count);
    else
        array_push(store->loose, *count);
}

static int target_order(const void *a, const void *b)
{
    return COMPARE(((const struct target *)a)->name, ((const struct target *)b)->name);
}

/* Sorts each record's targets by their final names. False if a record has one twice. */
static bool sort_targets(struct count_store *store, const uint32_t *final_name)
{
    struct target *targets = store->targets->at;
    for (guint i = 0; i < store->targets->len; i++)
        targets[i].name = final_name[targets[i].name];
    bool distinct = true;
    for (guint r = 0; r < store->records->len; r++) {
        struct span list = store->records->at[r].targets;
        if (list.count > 1)
            qsort(&targets[list.first], list.count, sizeof *targets, target_order);
        for (uint32_t i = list.first + 1; i < span_end(list); i++)
            distinct &= targets[i].name != targets[i - 1].name;
    }
    return distinct;
}

/* A record's own count comes after its targets, since NONE is the largest name. */
static int place_order(const struct loose_count *a, const struct loose_count *b)
{
    if (a->context != b->context)
        return COMPARE(a->context, b->context);
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->target, b->target);
}

static int loose_order(const void *a, const void *b)
{
    return place_order(a, b);
}

/* Merges two sorted runs of counts into a new store. */
struct merger {
    struct count_store merged;
    struct profile *profile;
    const struct loose_count *next, *end; /* the loose counts that are still to be merged */
    uint32_t overflow_line;               /* the first at which a sum overflowed, or NONE */
};

/* Counts come sorted, so each adds to the last of its kind or starts a new one. */
static void merge_count(struct merger *merger, const struct loose_count *count)
{
    struct count_store *store = &merger->merged;
    struct span *records = &merger->profile->contexts[count->context].records;
    if (!records->count || last_record(store)->location != count->location)
        append_record(store, records, count->location, 0);
    uint64_t *sum = &last_record(store)->count;
    if (count->target != NONE) {
        if (!last_record(store)->targets.count ||
            store->targets->at[store->targets->len - 1].name != count->target)
            append_target(store, count->target, 0);
        sum = &store->targets->at[store->targets->len - 1].count;
    }
    if (count->line && *sum + count->count < *sum)
        merger->overflow_line = MIN(merger->overflow_line, count->line);
    *sum = count_add(*sum, count->count);
}

static void merge_up_to(struct merger *merger, struct loose_count placed)
{
    for (; merger->next != merger->end && place_order(merger->next, &placed) < 0; merger->next++)
        merge_count(merger, merger->next);
    if (placed.context != NONE)
        merge_count(merger, &placed);
}

static void merge_context(struct merger *merger, const struct count_store *store, uint32_t context,
                          struct span records)
{
    for (uint32_t r = records.first; r < span_end(records); r++) {
        const struct record *record = &store->records->at[r];
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++) {
            const struct target *target = &store->targets->at[t];
            merge_up_to(merger, (struct loose_count){.location = record->location,
                                                     .count = target->count,
                                                     .context = context,
                                                     .target = target->name,
                                                     .line = 0});
        }
        merge_up_to(merger, (struct loose_count){.location = record->location,
                                                 .count = record->count,
                                                 .context = context,
                                                 .target = NONE,
                                                 .line = 0});
    }
}

static bool merge_loose(struct count_store *store, struct profile *profile, struct error *err)
{
    array_sort(store->loose, loose_order); /* stable, so an overflow is blamed on the right line */
    const struct loose_count *loose = store->loose->at;
    struct merger merger = {.merged = counts_new(),
                            .profile = profile,
                            .next = loose,
                            .end = loose ? loose + store->loose->len : NULL,
                            .overflow_line = NONE};
    for (uint32_t c = 0; c < profile->context_count; c++) {
        struct span records = profile->contexts[c].records;
        profile->contexts[c].records = (struct span){0, 0};
        merge_context(&merger, store, c, records);
    }
    merge_up_to(&merger, (struct loose_count){.context = NONE});
    counts_clear(store);
    *store = merger.merged;
    return merger.overflow_line == NONE ||
           error_at(err, profile->path, merger.overflow_line, "the count overflows 64 bits");
}

bool counts_finish(struct count_store *store, struct profile *profile, const uint32_t *final_name,
                   const uint32_t *final_context, struct error *err)
{
    for (guint i = 0; i < store->loose->len; i++) {
        struct loose_count *count = &store->loose->at[i];
        count->context = final_context[count->context];
        count->target = count->target == NONE ? NONE : final_name[count->target];
    }
    if ((!sort_targets(store, final_name) || store->loose->len) && !merge_loose(store, profile, err))
        return false;
    profile->record_count = store->records->len;
    profile->target_count = store->targets->len;
    profile->records = array_steal(g_steal_pointer(&store->records));
    profile->targets = array_steal(g_steal_pointer(&store->targets));
    return true;
}
