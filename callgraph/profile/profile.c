/* Look-ups in a loaded profile. */
#include "callgraph/profile/profile.h"

#include "callgraph/support/names.h"

#include <string.h>

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    g_free(profile->path);
    g_free(profile->names);
    g_free(profile->contexts);
    g_free(profile->records);
    g_free(profile->targets);
    g_free(profile->contexts_by_name);
    g_free(profile->names_by_guid);
    g_clear_pointer(&profile->symbols, g_hash_table_unref);
    array_unref(profile->sections);
    g_ptr_array_unref(profile->warnings);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}

/* The key of a ContextTrieNode's children (FunctionSamples::getCallSiteHash, LLVM 19). */
static uint64_t call_site_hash(const struct profile *profile, uint64_t location, uint32_t name)
{
    uint64_t swapped = location_make(location_discriminator(location), location_offset(location));
    return profile->names[name].guid + (33 * swapped);
}

int profile_child_order(const struct profile *profile, uint64_t location_a, uint32_t name_a,
                        uint64_t location_b, uint32_t name_b)
{
    if (profile->context_sensitive) {
        uint64_t a = call_site_hash(profile, location_a, name_a);
        uint64_t b = call_site_hash(profile, location_b, name_b);
        if (a != b)
            return COMPARE(a, b);
    }
    return location_a != location_b ? COMPARE(location_a, location_b) : COMPARE(name_a, name_b);
}

/* What bsearch() looks for; each comparison below reads the fields it needs. */
struct key {
    const struct profile *profile;
    uint64_t number; /* a GUID or a location */
    uint32_t name;
};

static int guid_order(const void *wanted, const void *name)
{
    const struct key *key = wanted;
    return COMPARE(key->number, key->profile->names[*(const uint32_t *)name].guid);
}

static int child_order(const void *wanted, const void *element)
{
    const struct key *key = wanted;
    const struct context *child = element;
    return profile_child_order(key->profile, key->number, key->name, child->location, child->name);
}

static int target_order(const void *wanted, const void *target)
{
    return COMPARE(((const struct key *)wanted)->name, ((const struct target *)target)->name);
}

static const void *search(struct key key, const void *array, struct span span, size_t size,
                          int (*order)(const void *, const void *))
{
    return span.count ? bsearch(&key, (const char *)array + (span.first * size), span.count, size, order)
                      : NULL;
}

uint32_t profile_find_guid(const struct profile *profile, uint64_t guid)
{
    const uint32_t *name =
        search((struct key){.profile = profile, .number = guid, .name = NONE}, profile->names_by_guid,
               (struct span){0, profile->name_count}, sizeof *name, guid_order);
    return name ? *name : NONE;
}

uint32_t profile_find_name(const struct profile *profile, const char *text, size_t length)
{
    return profile_find_guid(profile, name_guid(text, length));
}

bool profile_name_is_hash(const struct profile *profile, uint32_t name)
{
    return profile->hashed_names && name_as_guid(profile->names[name].text) == profile->names[name].guid;
}

void profile_restore_name(struct profile *profile, const char *symbol)
{
    if (!profile->hashed_names)
        return;
    const size_t lengths[] = {strlen(symbol), name_canonical_length(symbol, ELIDE_SELECTED, true),
                              name_canonical_length(symbol, ELIDE_SELECTED, false),
                              name_canonical_length(symbol, ELIDE_ALL, false)};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        uint32_t name =
            i && lengths[i] == lengths[i - 1] ? NONE : profile_find_name(profile, symbol, lengths[i]);
        if (name != NONE && profile_name_is_hash(profile, name))
            profile->names[name].text =
                g_string_chunk_insert_len(profile->strings, symbol, (gssize)lengths[i]);
    }
}

uint32_t profile_find_child(const struct profile *profile, uint32_t parent, uint64_t location, uint32_t name)
{
    if (parent == NONE || name == NONE)
        return NONE;
    const struct context *child =
        search((struct key){.profile = profile, .number = location, .name = name}, profile->contexts,
               profile->contexts[parent].children, sizeof *child, child_order);
    return child ? (uint32_t)(child - profile->contexts) : NONE;
}

/* Loading spends much of its time here, so this search takes no branch that depends on the data. */
const struct record *profile_find_record(const struct profile *profile, uint32_t context, uint64_t location)
{
    const struct span records = profile->contexts[context].records;
    if (!records.count)
        return NULL;
    const struct record *low = &profile->records[records.first];
    for (uint32_t left = records.count; left > 1; left -= left / 2)
        low = low[left / 2].location <= location ? low + (left / 2) : low;
    return low->location == location ? low : NULL;
}

uint64_t profile_target_count(const struct profile *profile, const struct record *record, uint32_t name)
{
    if (!record)
        return 0;
    const struct target *target = search((struct key){.profile = profile, .number = 0, .name = name},
                                         profile->targets, record->targets, sizeof *target, target_order);
    return target ? target->count : 0;
}

uint64_t profile_checksum(const struct profile *profile, uint32_t name)
{
    struct span list = profile->names[name].contexts;
    uint64_t checksum = 0;
    for (uint32_t i = list.first; i < span_end(list) && !checksum; i++)
        checksum = profile->contexts[profile->contexts_by_name[i]].checksum;
    return checksum;
}

uint64_t profile_own_samples(const struct profile *profile, uint32_t context)
{
    struct span records = profile->contexts[context].records;
    uint64_t sum = 0;
    for (uint32_t r = records.first; r < span_end(records); r++)
        sum = count_add(sum, profile->records[r].count);
    return sum;
}
