#include "callgraph/profile/statistics.h"

static int hottest_first(const void *a, const void *b)
{
    return COMPARE(((const struct sample_share *)b)->samples, ((const struct sample_share *)a)->samples);
}

/* The hottest of many, without sorting them all. Of equals, the first offered wins. */
struct ranking {
    GArray *list;
    uint32_t top;
    uint64_t bar; /* what a newcomer has to beat */
};

static void settle(struct ranking *ranking)
{
    g_array_sort(ranking->list, hottest_first);
    if (ranking->list->len > ranking->top) {
        ranking->bar = ELEMENTS(ranking->list, struct sample_share)[ranking->top].samples;
        g_array_set_size(ranking->list, ranking->top);
    }
}

static void offer(struct ranking *ranking, struct sample_share share)
{
    if (share.samples > ranking->bar)
        g_array_append_val(ranking->list, share);
    if (ranking->list->len / 2 > ranking->top)
        settle(ranking);
}

static void add_context(struct sample_share *share, uint32_t id, uint64_t samples)
{
    *share = (struct sample_share){id, share->contexts + 1, count_add(share->samples, samples)};
}

static void survey_contexts(struct survey *survey, const struct profile *profile,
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
            survey->contexts++;
            survey->samples = count_add(survey->samples, samples);
            add_context(&by_name[context->name], context->name, samples);
            add_context(&level, level.id, samples);
            offer(ranking, (struct sample_share){i, 1, samples});
        }
        if (i + 1 < level_end)
            continue;
        if (level.contexts)
            g_array_append_val(survey->depths, level);
        level = (struct sample_share){.id = level.id + 1};
        level_end = span_end(context->children);
    }
}

struct survey survey_profile(const struct profile *profile, uint32_t top)
{
    struct ranking functions = {ARRAY_OF(struct sample_share), top, 0},
                   contexts = {ARRAY_OF(struct sample_share), top, 0};
    struct survey survey = {.hottest_functions = functions.list,
                            .hottest_contexts = contexts.list,
                            .depths = ARRAY_OF(struct sample_share)};
    survey.summaries[0] = summary_compute(profile, false);
    survey.summaries[1] = profile->context_sensitive ? summary_compute(profile, true) : survey.summaries[0];
    g_autofree struct sample_share *by_name = g_new0(struct sample_share, profile->name_count + 1);
    survey_contexts(&survey, profile, by_name, &contexts);
    for (uint32_t name = 0; name < profile->name_count; name++) {
        survey.functions += by_name[name].contexts > 0;
        survey.hashes += profile_name_is_hash(profile, name);
        offer(&functions, by_name[name]);
    }
    settle(&functions);
    settle(&contexts);
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_clear_pointer(&survey->hottest_functions, g_array_unref);
    g_clear_pointer(&survey->hottest_contexts, g_array_unref);
    g_clear_pointer(&survey->depths, g_array_unref);
}
