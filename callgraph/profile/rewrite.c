/* Merging and reshaping. Follows llvm-profdata merge and ProfileConverter, LLVM 19. */
#include "callgraph/profile/rewrite.h"

#include "callgraph/profile/copier.h"

enum { BASE_DISCRIMINATOR_MASK = 0xff };

static bool same_kind(const struct profile *first, const struct profile *other, struct error *err)
{
    if (first->context_sensitive != other->context_sensitive)
        return error_at(err, other->path, 0,
                        "cannot be merged with %s: only one of them is context-sensitive", first->path);
    return first->probe_based == other->probe_based ||
           error_at(err, other->path, 0, "cannot be merged with %s: only one of them has pseudo probes",
                    first->path);
}

struct profile *profile_scale(const struct profile *profile, double factor)
{
    struct copier copier = copier_start(profile);
    copier.scale = factor;
    copier_add_in_place(&copier, NULL);
    return copier_finish(&copier);
}

struct profile *profile_merge(const struct weighted_profile *inputs, size_t count, struct error *err)
{
    bool hashed = false;
    for (size_t i = 0; i < count; i++) {
        if (!same_kind(inputs[0].profile, inputs[i].profile, err))
            return NULL;
        hashed |= inputs[i].profile->hashed_names;
    }
    struct copier copier = copier_start(inputs[0].profile);
    builder_profile(copier.builder)->hashed_names = hashed;
    for (size_t i = 0; i < count; i++) {
        const struct profile *profile = inputs[i].profile;
        copier_switch(&copier, profile);
        copier.weight = inputs[i].weight;
        copier.checksum_clashes = 0;
        copier_add_in_place(&copier, NULL);
        if (copier.checksum_clashes)
            g_ptr_array_add(
                builder_profile(copier.builder)->warnings,
                g_strdup_printf(
                    "%s: left out %u of its profiles, whose checksums differ from an earlier input's",
                    profile->path, copier.checksum_clashes));
    }
    struct profile *merged = copier_finish(&copier);
    for (size_t i = 0; hashed && i + 1 < count; i++)
        for (uint32_t name = 0; name < inputs[i].profile->name_count; name++)
            profile_restore_name(merged, inputs[i].profile->names[name].text);
    return merged;
}

static uint64_t count_subtract(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static bool becomes_inlinee(const struct profile *profile, uint32_t parent, uint64_t location, uint32_t name)
{
    uint32_t child = profile_find_child(profile, parent, location, name);
    return child != NONE && profile->contexts[child].has_samples;
}

/* The calls that a record no longer makes once its callees have become inlinees. */
static uint64_t nested_calls(const struct profile *profile, uint32_t context, const struct record *record)
{
    uint64_t calls = 0;
    for (uint32_t t = record->targets.first; t < span_end(record->targets); t++)
        if (becomes_inlinee(profile, context, record->location, profile->targets[t].name))
            calls = count_add(calls, profile->targets[t].count);
    return MIN(calls, record->count);
}

/* Gives each context's total with its inlinees, and marks the records that have one. */
static uint64_t *nested_totals(const struct profile *profile, bool *has_inlinee)
{
    uint64_t *totals = g_new0(uint64_t, profile->context_count);
    for (uint32_t i = profile->context_count - 1; i > ROOT_CONTEXT; i--) {
        const struct context *context = &profile->contexts[i];
        if (!context->has_samples)
            continue;
        totals[i] = count_add(totals[i], context->total);
        for (uint32_t r = context->records.first; r < span_end(context->records); r++)
            totals[i] = count_subtract(totals[i],
                                       has_inlinee[r] ? nested_calls(profile, i, &profile->records[r]) : 0);
        totals[context->parent] = count_add(totals[context->parent], totals[i]);
        const struct record *call = profile_find_record(profile, context->parent, context->location);
        if (call)
            has_inlinee[call - profile->records] = true;
    }
    return totals;
}

static void nest_records(struct copier *copier, uint32_t to, uint32_t source, const bool *has_inlinee)
{
    const struct profile *profile = copier->from;
    struct span records = profile->contexts[source].records;
    for (uint32_t r = records.first; r < span_end(records); r++) {
        const struct record *record = &profile->records[r];
        uint64_t count = record->count - (has_inlinee[r] ? nested_calls(profile, source, record) : 0);
        if (has_inlinee[r] && !count)
            continue;
        builder_count(copier->builder, to, record->location, NONE, count, 0);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++) {
            const struct target *target = &profile->targets[t];
            if (!becomes_inlinee(profile, source, record->location, target->name))
                builder_count(copier->builder, to, record->location, copier_name(copier, target->name),
                              target->count, 0);
        }
    }
}

struct profile *profile_nest(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    builder_profile(copier.builder)->context_sensitive = false;
    g_autofree bool *has_inlinee = g_new0(bool, profile->record_count + 1);
    g_autofree uint64_t *totals = nested_totals(profile, has_inlinee);
    /* A frame without samples can hold no inlinee, so its children become outermost. */
    g_autofree uint32_t *place = g_new0(uint32_t, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        struct context source = profile->contexts[i];
        if (!source.has_samples)
            continue;
        source.total = totals[i];
        source.head = place[source.parent] == ROOT_CONTEXT ? source.head : 0;
        place[i] = copier_child(&copier, place[source.parent], &source);
        if (copier_add_header(&copier, place[i], &source))
            nest_records(&copier, place[i], i, has_inlinee);
    }
    return copier_finish(&copier);
}

/* An inlinee leaves a call behind, made as often as it was entered. */
static void add_calls_of_inlinees(struct copier *copier, uint32_t to, const struct context *source)
{
    uint64_t total = source->total;
    for (uint32_t i = source->children.first; i < span_end(source->children); i++) {
        const struct context *inlinee = &copier->from->contexts[i];
        builder_count(copier->builder, to, inlinee->location, NONE, inlinee->entry, 0);
        builder_count(copier->builder, to, inlinee->location, copier_name(copier, inlinee->name),
                      inlinee->entry, 0);
        total = count_add(count_subtract(total, inlinee->total), inlinee->entry);
    }
    struct context *context = builder_context(copier->builder, to);
    context->total = count_add(context->total, total);
}

struct profile *profile_unnest(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    builder_profile(copier.builder)->context_sensitive = true;
    g_autofree uint32_t *place = g_new0(uint32_t, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        struct context source = profile->contexts[i];
        source.total = 0;
        source.head = source.parent == ROOT_CONTEXT ? source.head : source.entry;
        place[i] = copier_child(&copier, place[source.parent], &source);
        copier_add_header(&copier, place[i], &source);
        copier_add_records(&copier, place[i], &source);
        add_calls_of_inlinees(&copier, place[i], &profile->contexts[i]);
    }
    return copier_finish(&copier);
}

struct profile *profile_flatten(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    builder_profile(copier.builder)->context_sensitive = false;
    builder_profile(copier.builder)->preinlined &= !profile->context_sensitive;
    for (uint32_t i = 1; i < profile->context_count; i++) {
        struct context source = profile->contexts[i];
        if (!source.has_samples)
            continue;
        /* The attributes held only under its old callers. */
        if (profile->context_sensitive)
            source.attributes = 0;
        else
            source.total = 0; /* It is added below, without the inlinees. */
        uint32_t to = copier_outermost(&copier, &source);
        if (!copier_add_header(&copier, to, &source))
            continue;
        copier_add_records(&copier, to, &source);
        if (!profile->context_sensitive)
            add_calls_of_inlinees(&copier, to, &profile->contexts[i]);
    }
    struct profile *flat = copier_finish(&copier);
    /* Inlinees have no head count to add up, so it is estimated. */
    for (uint32_t i = 1; i < flat->context_count && !profile->context_sensitive; i++)
        flat->contexts[i].head = flat->contexts[i].entry;
    return flat;
}

struct profile *profile_base_discriminators(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    copier.location_mask = location_make(UINT32_MAX, BASE_DISCRIMINATOR_MASK);
    copier_add_in_place(&copier, NULL);
    struct profile *based = copier_finish(&copier);
    based->fs_discriminators = true;
    based->has_stored_summary = profile->has_stored_summary;
    based->stored_summary = profile->stored_summary;
    return based;
}
