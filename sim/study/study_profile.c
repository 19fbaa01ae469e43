#include "sim/study/study_profile.h"

#include "callgraph/profile/copier.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/profile_formats/writer.h"

#include <math.h>
#include <string.h>

#define UNIQUE_SUFFIX ".__uniq."

/* LLVM cuts a branch weight off at 32 bits. This leaves room for rounding up, and for inferred counts. */
#define LARGEST_COUNT INT32_MAX

enum { HUGE_BYTES = 4 << 20, FIRST_DEPTH = 32, LEAST_DEPTH = 8 };

struct profile *profile_without_unique_names(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    bool any = false;
    for (uint32_t i = 0; !profile->hashed_names && i < profile->name_count; i++) {
        const char *text = profile->names[i].text, *suffix = strstr(text, UNIQUE_SUFFIX);
        if (suffix)
            copier.names[i] = builder_name(copier.builder, text, (size_t)(suffix - text));
        any |= suffix != NULL;
    }
    if (any)
        copier_add_in_place(&copier, NULL);
    g_autoptr(Profile) plain = copier_finish(&copier);
    return any ? g_steal_pointer(&plain) : NULL;
}

static double all_samples(const struct profile *profile)
{
    double samples = 0;
    for (uint32_t i = 0; i < profile->record_count; i++)
        samples += (double)profile->records[i].count;
    return samples;
}

/* None is scaled down, which would round its small counts up. */
struct profile *study_profile_blend(const GPtrArray *profiles, const struct named_workloads *workloads,
                                    struct error *err)
{
    double total = 0;
    for (guint i = 0; i < profiles->len; i++)
        total = MAX(total, all_samples(profiles->pdata[i]) / workloads_share(workloads, i));
    g_autoptr(GPtrArray) scaled = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    struct weighted_profile inputs[MOST_WORKLOADS];
    for (guint i = 0; i < profiles->len; i++) {
        double own = MAX(all_samples(profiles->pdata[i]), 1),
               wanted = round(total * workloads_share(workloads, i));
        g_ptr_array_add(scaled, profile_scale(profiles->pdata[i], wanted / own));
        inputs[i] = (struct weighted_profile){scaled->pdata[i], 1};
    }
    return profile_merge(inputs, profiles->len, err);
}

/* The loader adds up the contexts that it does not inline, so their sum must fit. */
struct profile *study_profile_within_range(const struct profile *profile)
{
    g_autoptr(Profile) flat = profile_flatten(profile);
    uint64_t most = 0;
    for (uint32_t i = 0; i < flat->record_count; i++)
        most = MAX(most, flat->records[i].count);
    return most > LARGEST_COUNT ? profile_scale(profile, LARGEST_COUNT / (double)most) : NULL;
}

GString *study_profile_bytes(const struct profile *profile, uint32_t *depth)
{
    GString *bytes = profile_write_extbinary(profile, 0);
    *depth = NONE;
    for (uint32_t next = FIRST_DEPTH; bytes->len > HUGE_BYTES && next >= LEAST_DEPTH; next /= 2) {
        g_autoptr(Profile) cut =
            profile_trim(profile, &(struct trimming){.max_depth = next, .cold_cutoff = NONE});
        if (!cut)
            continue;
        g_string_free(bytes, TRUE);
        bytes = profile_write_extbinary(cut, 0);
        *depth = next;
    }
    return bytes;
}
