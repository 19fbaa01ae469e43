/* Follows SampleProfileSummaryBuilder, LLVM 19. */
#include "callgraph/summary.h"

#include "callgraph/profile.h"

static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                   800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

struct tally {
    struct summary summary;
    GArray *counts; /* of uint64_t; zeros reach no cutoff, so they are only counted */
};

static void add_count(struct tally *tally, uint64_t count)
{
    tally->summary.total = count_add(tally->summary.total, count);
    tally->summary.max_count = MAX(tally->summary.max_count, count);
    tally->summary.counts++;
    if (count)
        g_array_append_val(tally->counts, count);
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

static void tally_merged_function(struct tally *tally, const struct profile *profile, struct span list)
{
    g_autoptr(GArray) merged = ARRAY_OF(struct record);
    uint64_t head = 0;
    bool sampled = false;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
        sampled |= context->has_samples;
        head = count_add(head, context->head);
        if (context->records.count)
            g_array_append_vals(merged, &profile->records[context->records.first], context->records.count);
    }
    if (sampled)
        add_function(tally, head);

    g_array_sort(merged, by_location);
    const struct record *records = (const struct record *)merged->data;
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
    return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void fill_entries(struct summary *summary, const uint64_t *counts, size_t length)
{
    size_t taken = 0;
    uint64_t sum = 0, last = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cutoffs); i++) {
        uint64_t want = (uint64_t)((__uint128_t)summary->total * cutoffs[i] / CUTOFF_SCALE);
        /* Equal counts are taken together. */
        while (taken < length && (sum < want || counts[taken] == last)) {
            last = counts[taken++];
            sum = count_add(sum, last);
        }
        summary->entries[summary->entry_count++] = (struct summary_entry){cutoffs[i], last, taken};
    }
}

struct summary summary_compute(const struct profile *profile, bool contextless)
{
    g_autoptr(GArray) counts = ARRAY_OF(uint64_t);
    struct tally tally = {.counts = counts};
    if (contextless && profile->context_sensitive) {
        for (uint32_t name = 0; name < profile->name_count; name++)
            tally_merged_function(&tally, profile, profile->names[name].contexts);
    } else {
        tally_each_context(&tally, profile);
    }
    g_array_sort(counts, largest_first);
    fill_entries(&tally.summary, (const uint64_t *)counts->data, counts->len);
    return tally.summary;
}

struct summary_entry summary_at(const struct summary *summary, uint32_t cutoff)
{
    struct summary_entry entry = {.cutoff = cutoff};
    for (uint32_t i = 0; i < summary->entry_count; i++) {
        entry = summary->entries[i];
        if (entry.cutoff >= cutoff)
            break;
    }
    return entry;
}
