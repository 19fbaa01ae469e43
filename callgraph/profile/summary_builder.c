/* Follows SampleProfileSummaryBuilder, LLVM 19. */
#include "callgraph/profile/summary_builder.h"

static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                   800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

/* A bucket of the histogram: how many records have one count. */
struct bucket {
    uint64_t count, records;
};

struct tally {
    struct summary summary;
    GHashTable *buckets; /* Zeros reach no cutoff, so they are only counted. */
};

static guint hash_bucket(const void *bucket)
{
    uint64_t count = ((const struct bucket *)bucket)->count;
    return (guint)(count ^ count >> 32);
}

static gboolean same_bucket(const void *a, const void *b)
{
    return ((const struct bucket *)a)->count == ((const struct bucket *)b)->count;
}

static void add_count(struct tally *tally, uint64_t count)
{
    tally->summary.counts++;
    if (!count)
        return;
    tally->summary.total += count; /* It wraps, as it does in LLVM. */
    tally->summary.max_count = MAX(tally->summary.max_count, count);
    struct bucket key = {.count = count, .records = 0}, *bucket = g_hash_table_lookup(tally->buckets, &key);
    if (!bucket) {
        bucket = g_memdup2(&key, sizeof key);
        g_hash_table_add(tally->buckets, bucket);
    }
    bucket->records++;
}

static void add_function(struct tally *tally, uint64_t head)
{
    tally->summary.functions++;
    tally->summary.max_function_count = MAX(tally->summary.max_function_count, head);
}

static void tally_each_context(struct tally *tally, const struct profile *profile)
{
    g_autofree bool *skipped = g_new0(bool, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        profile_prefetch_records(profile, i + PREFETCH_DISTANCE);
        bool top_level = profile->context_sensitive || context->parent == ROOT_CONTEXT;
        skipped[i] = !top_level && (skipped[context->parent] || context->attributes & CONTEXT_DUPLICATED);
        if (skipped[i] || !context->has_samples)
            continue;
        if (top_level)
            add_function(tally, context->head);
        for (uint32_t r = context->records.first; r < span_end(context->records); r++)
            add_count(tally, profile->records[r].count);
    }
}

static int by_location(const void *a, const void *b)
{
    return COMPARE(((const struct record *)a)->location, ((const struct record *)b)->location);
}

/* Contexts of one function mostly list the same locations, so most records are added without a sort. */
static void gather_records(RecordArray *merged, const struct record *records, uint32_t count)
{
    guint known = merged->len, at = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct record *sums = merged->at;
        while (at < MIN(known, 4 * count) && sums[at].location < records[i].location)
            at++;
        if (at < known && sums[at].location == records[i].location)
            sums[at].count = count_add(sums[at].count, records[i].count);
        else
            array_push(merged, records[i]);
    }
}

static void tally_merged_function(struct tally *tally, const struct profile *profile, struct span list)
{
    g_autoptr(RecordArray) merged = array_new(RecordArray);
    uint64_t head = 0;
    bool sampled = false;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
        sampled |= context->has_samples;
        head = count_add(head, context->head);
        gather_records(merged, &profile->records[context->records.first], context->records.count);
    }
    if (sampled)
        add_function(tally, head);

    array_sort(merged, by_location);
    const struct record *records = merged->at;
    uint64_t sum = 0;
    for (guint i = 0; i < merged->len; i++) {
        sum = count_add(sum, records[i].count);
        if (i + 1 == merged->len || records[i + 1].location != records[i].location) {
            add_count(tally, sum);
            sum = 0;
        }
    }
}

static int largest_first(const void *a, const void *b)
{
    return COMPARE(((const struct bucket *)b)->count, ((const struct bucket *)a)->count);
}

static void fill_entries(struct summary *summary, GHashTable *buckets)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(buckets), largest_first);
    const GList *next = sorted;
    struct summary_entry entry = {0};
    uint64_t sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cutoffs); i++) {
        for (; next && sum < (__uint128_t)summary->total * cutoffs[i] / CUTOFF_SCALE; next = next->next) {
            const struct bucket *bucket = next->data;
            sum += bucket->count * bucket->records;
            entry.min_count = bucket->count;
            entry.counts += bucket->records;
        }
        entry.cutoff = cutoffs[i];
        summary->entries[summary->entry_count++] = entry;
    }
}

struct summary summary_compute(const struct profile *profile, bool contextless)
{
    g_autoptr(GHashTable) buckets = g_hash_table_new_full(hash_bucket, same_bucket, g_free, NULL);
    struct tally tally = {.buckets = buckets};
    if (contextless && profile->context_sensitive) {
        for (uint32_t name = 0; name < profile->name_count; name++)
            tally_merged_function(&tally, profile, profile->names[name].contexts);
    } else {
        tally_each_context(&tally, profile);
    }
    fill_entries(&tally.summary, buckets);
    return tally.summary;
}
