/*
 * A parametric bootstrap of the profile. One branch sample counts a whole run of blocks, the call at its end,
 * and the callee's entry. So equal counts in a context share one draw, and a callee's entry follows the count
 * of the call that leads to it. Separate draws would pull apart counts that are equal in any real recording.
 */
#include "callgraph/profile/resample.h"

#include "callgraph/profile/builder.h"
#include "callgraph/profile/summary_builder.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* GSL's Poisson variate has 32 bits. Past this mean, the normal distribution is as good. */
#define LARGEST_POISSON 1e9

/* A count of one context, and what it has become. */
struct draw {
    uint64_t count, drawn;
    uint32_t context;
};

struct resampler {
    const struct profile *profile;
    struct profile_builder *builder;
    gsl_rng *random;
    double clump;               /* how many samples come and go together */
    GHashTable *draws;          /* of struct draw, by context and count */
    uint32_t *names, *contexts; /* the builder's index for each */
};

static guint hash_draw(const void *key)
{
    const struct draw *draw = key;
    const uint64_t words[] = {draw->count, draw->context};
    return (guint)XXH3_64bits(words, sizeof words);
}

static gboolean same_draw(const void *left, const void *right)
{
    const struct draw *a = left, *b = right;
    return a->context == b->context && a->count == b->count;
}

static uint64_t remember(struct resampler *resampler, struct draw draw)
{
    g_hash_table_add(resampler->draws, g_memdup2(&draw, sizeof draw));
    return draw.drawn;
}

static uint64_t draw_count(struct resampler *resampler, uint32_t context, uint64_t count)
{
    if (!count)
        return 0;
    const struct draw *known =
        g_hash_table_lookup(resampler->draws, &(struct draw){.count = count, .context = context});
    if (known)
        return known->drawn;
    double mean = (double)count / resampler->clump;
    double clumps = mean < LARGEST_POISSON ? gsl_ran_poisson(resampler->random, mean)
                                           : mean + gsl_ran_gaussian(resampler->random, sqrt(mean));
    return remember(resampler, (struct draw){.count = count,
                                             .drawn = count_from_real(round(clumps * resampler->clump)),
                                             .context = context});
}

static void inherit_draws(struct resampler *resampler, uint32_t index)
{
    const struct profile *profile = resampler->profile;
    const struct context *context = &profile->contexts[index];
    const struct record *call = profile_find_record(profile, context->parent, context->location);
    const uint64_t counts[] = {context->entry, call ? call->count : 0,
                               profile_target_count(profile, call, context->name)};
    for (size_t i = 0; i < G_N_ELEMENTS(counts) && context->parent != ROOT_CONTEXT; i++)
        remember(resampler, (struct draw){.count = counts[i],
                                          .drawn = draw_count(resampler, context->parent, counts[i]),
                                          .context = index});
}

static void add_context(struct resampler *resampler, uint32_t index)
{
    const struct profile *profile = resampler->profile;
    const struct context *context = &profile->contexts[index];
    uint32_t copy = resampler->contexts[index] =
        builder_child(resampler->builder, resampler->contexts[context->parent], context->location,
                      resampler->names[context->name]);
    inherit_draws(resampler, index);
    double before = 0, after = 0;
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        uint64_t count = draw_count(resampler, index, record->count);
        before += (double)record->count;
        after += (double)count;
        builder_count(resampler->builder, copy, record->location, NONE, count, 0);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++)
            builder_count(resampler->builder, copy, record->location,
                          resampler->names[profile->targets[t].name],
                          draw_count(resampler, index, profile->targets[t].count), 0);
    }
    struct context *drawn = builder_context(resampler->builder, copy);
    drawn->has_samples = context->has_samples;
    drawn->checksum = context->checksum;
    drawn->attributes = context->attributes;
    drawn->head = draw_count(resampler, index, context->head);
    /* A nested profile's total holds its inlinees too, which have draws of their own. */
    bool whole = profile->context_sensitive || !context->children.count;
    double total = (double)context->total;
    drawn->total =
        count_from_real(round(whole && before > 0 ? total * after / before : total + after - before));
}

/*
 * A stored summary may describe the profile before it was nested, so it cannot be computed again. Each of its
 * counts is scaled by as much as the resampling changed the computed one.
 */
static void move_summary(const struct profile *profile, struct profile *drawn)
{
    struct summary before = summary_compute(profile, profile->context_sensitive);
    struct summary after = summary_compute(drawn, drawn->context_sensitive);
    drawn->has_stored_summary = true;
    drawn->stored_summary = profile->stored_summary;
    for (uint32_t i = 0; i < drawn->stored_summary.entry_count; i++) {
        struct summary_entry *entry = &drawn->stored_summary.entries[i];
        double from = (double)summary_at(&before, entry->cutoff).min_count;
        double to = (double)summary_at(&after, entry->cutoff).min_count;
        if (from > 0)
            entry->min_count = count_from_real(round((double)entry->min_count * to / from));
    }
}

struct profile *profile_resample(const struct profile *profile, uint32_t seed, double clump,
                                 struct error *err)
{
    g_autofree uint32_t *names = g_new0(uint32_t, profile->name_count + 1);
    g_autofree uint32_t *contexts = g_new0(uint32_t, profile->context_count);
    g_autoptr(GHashTable) draws = g_hash_table_new_full(hash_draw, same_draw, g_free, NULL);
    struct resampler resampler = {.profile = profile,
                                  .builder = builder_new(profile->path),
                                  .random = gsl_rng_alloc(gsl_rng_mt19937),
                                  .clump = clump,
                                  .draws = draws,
                                  .names = names,
                                  .contexts = contexts};
    gsl_rng_set(resampler.random, seed);
    struct profile *drawn = builder_profile(resampler.builder);
    drawn->format = profile->format;
    drawn->context_sensitive = profile->context_sensitive;
    drawn->probe_based = profile->probe_based;
    drawn->preinlined = profile->preinlined;
    drawn->hashed_names = profile->hashed_names;
    drawn->unique_names = profile->unique_names;
    drawn->symbols = profile->symbols ? g_hash_table_ref(profile->symbols) : NULL;
    for (uint32_t n = 0; n < profile->name_count; n++) {
        const struct name *name = &profile->names[n];
        names[n] = profile->hashed_names ? builder_hashed_name(resampler.builder, name->guid)
                                         : builder_name(resampler.builder, name->text, strlen(name->text));
    }
    for (uint32_t c = 1; c < profile->context_count; c++)
        add_context(&resampler, c);
    gsl_rng_free(resampler.random);
    drawn = builder_finish(resampler.builder, err);
    if (drawn && profile->has_stored_summary)
        move_summary(profile, drawn);
    return drawn;
}
