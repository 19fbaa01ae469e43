#include "callgraph/profile/copier.h"

#include <math.h>
#include <string.h>

static void copy_symbol(void *symbol, void *value G_GNUC_UNUSED, void *builder)
{
    builder_symbol(builder, symbol);
}

struct copier copier_start(const struct profile *from)
{
    struct copier copier = {
        .builder = builder_new(from->path), .weight = 1, .scale = 1, .location_mask = UINT64_MAX};
    struct profile *profile = builder_profile(copier.builder);
    profile->format = from->format;
    profile->context_sensitive = from->context_sensitive;
    profile->probe_based = from->probe_based;
    profile->unique_names = from->unique_names;
    copier_switch(&copier, from);
    return copier;
}

void copier_switch(struct copier *copier, const struct profile *from)
{
    struct profile *profile = builder_profile(copier->builder);
    profile->preinlined |= from->preinlined;
    profile->partial |= from->partial;
    profile->fs_discriminators |= from->fs_discriminators;
    profile->hashed_names |= from->hashed_names;
    profile->unique_names |= from->unique_names;
    if (from->symbols)
        g_hash_table_foreach(from->symbols, copy_symbol, copier->builder);
    copier->from = from;
    copier->names = g_renew(uint32_t, copier->names, from->name_count + 1);
    memset(copier->names, 0xff, from->name_count * sizeof *copier->names);
}

static void restore_names(struct profile *profile, const struct profile *from)
{
    for (uint32_t i = 0; profile->hashed_names && i < from->name_count; i++)
        if (!profile_name_is_hash(from, i))
            profile_restore_name(profile, from->names[i].text);
}

struct profile *copier_finish(struct copier *copier)
{
    g_free(copier->names);
    struct error never; /* Only counts that come with a line can fail. */
    struct profile *profile = builder_finish(copier->builder, &never);
    restore_names(profile, copier->from);
    return profile;
}

uint32_t copier_name(struct copier *copier, uint32_t name)
{
    const struct name *source = &copier->from->names[name];
    if (copier->names[name] == NONE)
        copier->names[name] = builder_profile(copier->builder)->hashed_names
                                  ? builder_hashed_name(copier->builder, source->guid)
                                  : builder_name(copier->builder, source->text, strlen(source->text));
    return copier->names[name];
}

uint32_t copier_child(struct copier *copier, uint32_t parent, const struct context *source)
{
    uint64_t location = parent == ROOT_CONTEXT ? 0 : source->location & copier->location_mask;
    return builder_child(copier->builder, parent, location, copier_name(copier, source->name));
}

uint32_t copier_outermost(struct copier *copier, const struct context *source)
{
    return copier_child(copier, ROOT_CONTEXT, source);
}

static uint64_t weighted(const struct copier *copier, uint64_t count)
{
    count = copier->scale == 1 ? count : count_from_real(ceil((double)count * copier->scale));
    return __builtin_mul_overflow(count, copier->weight, &count) ? UINT64_MAX : count;
}

bool copier_add_header(struct copier *copier, uint32_t to, const struct context *source)
{
    struct context *context = builder_context(copier->builder, to);
    if (context->checksum && context->checksum != source->checksum) {
        copier->checksum_clashes++;
        return false;
    }
    if (!context->has_samples)
        context->attributes = source->attributes;
    context->has_samples = true;
    context->checksum = source->checksum;
    context->total = count_add(context->total, weighted(copier, source->total));
    context->head = count_add(context->head, weighted(copier, source->head));
    return true;
}

void copier_add_records(struct copier *copier, uint32_t to, const struct context *source)
{
    const struct profile *from = copier->from;
    for (uint32_t r = source->records.first; r < span_end(source->records); r++) {
        const struct record *record = &from->records[r];
        uint64_t location = record->location & copier->location_mask;
        builder_count(copier->builder, to, location, NONE, weighted(copier, record->count), 0);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++)
            builder_count(copier->builder, to, location, copier_name(copier, from->targets[t].name),
                          weighted(copier, from->targets[t].count), 0);
    }
}

void copier_add_in_place(struct copier *copier, const bool *kept)
{
    const struct profile *from = copier->from;
    /* A frame is needed only if something at or below it is kept. */
    g_autofree bool *needed = g_new0(bool, from->context_count);
    for (uint32_t i = from->context_count - 1; i > ROOT_CONTEXT; i--) {
        needed[i] |= from->contexts[i].has_samples && (!kept || kept[i]);
        needed[from->contexts[i].parent] |= needed[i];
    }
    g_autofree uint32_t *place = g_new0(uint32_t, from->context_count);
    for (uint32_t i = 1; i < from->context_count; i++) {
        const struct context *source = &from->contexts[i];
        uint32_t parent = place[source->parent];
        place[i] = needed[i] && parent != NONE ? copier_child(copier, parent, source) : NONE;
        if (place[i] == NONE || !source->has_samples || (kept && !kept[i]))
            continue;
        if (copier_add_header(copier, place[i], source))
            copier_add_records(copier, place[i], source);
        else if (!from->context_sensitive)
            place[i] = NONE; /* Its inlinees go with it. */
    }
}
