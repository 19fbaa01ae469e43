#include "callgraph/profile/statistics.h"

#include "callgraph/profile/summary_builder.h"

static int hottest_first(const void *a, const void *b)
{
    return COMPARE(((const struct sample_share *)b)->samples, ((const struct sample_share *)a)->samples);
}

/* The hottest of many, without sorting them all. Of equals, the first offered wins. */
struct ranking {
    SampleShareArray *list;
    uint32_t top;
    uint64_t threshold; /* what a newcomer has to beat */
};

static void keep_hottest(struct ranking *ranking)
{
    array_sort(ranking->list, hottest_first);
    if (ranking->list->len > ranking->top) {
        ranking->threshold = ranking->list->at[ranking->top].samples;
        array_resize(ranking->list, ranking->top);
    }
}

static void offer(struct ranking *ranking, struct sample_share share)
{
    if (share.samples > ranking->threshold)
        array_push(ranking->list, share);
    if (ranking->list->len / 2 > ranking->top)
        keep_hottest(ranking);
}

static void add_context(struct sample_share *share, uint32_t id, uint64_t samples)
{
    *share = (struct sample_share){
        .id = id, .contexts = share->contexts + 1, .samples = count_add(share->samples, samples)};
}

static void count_contexts(struct statistics *statistics, const struct profile *profile,
                           struct sample_share *by_name, struct ranking *ranking)
{
    /* Contexts are breadth-first, so the next level ends with the children of the last of this one. */
    struct sample_share level = {.id = 1};
    for (uint32_t i = 1, level_end = span_end(profile->contexts[ROOT_CONTEXT].children);
         i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        profile_prefetch_records(profile, i + PREFETCH_DISTANCE);
        if (context->has_samples) {
            uint64_t samples = profile_own_samples(profile, i);
            statistics->contexts++;
            statistics->samples = count_add(statistics->samples, samples);
            add_context(&by_name[context->name], context->name, samples);
            add_context(&level, level.id, samples);
            offer(ranking, (struct sample_share){.id = i, .contexts = 1, .samples = samples});
        }
        if (i + 1 < level_end)
            continue;
        if (level.contexts)
            array_push(statistics->depths, level);
        level = (struct sample_share){.id = level.id + 1};
        level_end = span_end(context->children);
    }
}

struct statistics statistics_of(const struct profile *profile, uint32_t top)
{
    struct ranking functions = {.list = array_new(SampleShareArray), .top = top};
    struct ranking contexts = {.list = array_new(SampleShareArray), .top = top};
    struct statistics statistics = {.hottest_functions = functions.list,
                                    .hottest_contexts = contexts.list,
                                    .depths = array_new(SampleShareArray)};
    statistics.summaries[0] = summary_compute(profile, false);
    statistics.summaries[1] =
        profile->context_sensitive ? summary_compute(profile, true) : statistics.summaries[0];
    g_autofree struct sample_share *by_name = g_new0(struct sample_share, profile->name_count + 1);
    count_contexts(&statistics, profile, by_name, &contexts);
    for (uint32_t name = 0; name < profile->name_count; name++) {
        statistics.functions += by_name[name].contexts > 0;
        statistics.hashes += profile_name_is_hash(profile, name);
        offer(&functions, by_name[name]);
    }
    keep_hottest(&functions);
    keep_hottest(&contexts);
    return statistics;
}

void statistics_clear(struct statistics *statistics)
{
    g_clear_pointer(&statistics->hottest_functions, array_unref);
    g_clear_pointer(&statistics->hottest_contexts, array_unref);
    g_clear_pointer(&statistics->depths, array_unref);
}
