#include "callgraph/profile_builder.h"

#include "callgraph/names.h"

#include <inttypes.h>
#include <obstack.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define obstack_chunk_alloc g_malloc
#define obstack_chunk_free g_free

struct draft_name {
    const char *text;
    size_t length;
    uint64_t guid;
    uint32_t id;
};

struct draft_context {
    struct context context;
    uint32_t id;
};

struct draft_count {
    uint64_t location, count;
    uint32_t context, target, line;
};

struct profile_builder {
    struct profile *profile;
    struct obstack drafts;
    GHashTable *name_set, *context_set;
    GPtrArray *names, *contexts;
    GArray *counts;
};

static guint hash_name(const void *key)
{
    const struct draft_name *name = key;
    return (guint)XXH3_64bits(name->text, name->length);
}

static gboolean same_name(const void *left, const void *right)
{
    const struct draft_name *a = left, *b = right;
    return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

static guint hash_context(const void *key)
{
    const struct context *context = key;
    const uint64_t words[] = {context->location, (uint64_t)context->parent << 32 | context->name};
    return (guint)XXH3_64bits(words, sizeof words);
}

static gboolean same_context(const void *left, const void *right)
{
    const struct context *a = left, *b = right;
    return a->parent == b->parent && a->name == b->name && a->location == b->location;
}

struct profile_builder *builder_new(const char *path)
{
    struct profile_builder *builder = g_new0(struct profile_builder, 1);
    builder->profile = g_new0(struct profile, 1);
    builder->profile->path = g_strdup(path);
    builder->profile->strings = g_string_chunk_new(1 << 16);
    builder->profile->unique_names = true;
    obstack_begin(&builder->drafts, 1 << 16);
    builder->name_set = g_hash_table_new(hash_name, same_name);
    builder->context_set = g_hash_table_new(hash_context, same_context);
    builder->names = g_ptr_array_new();
    builder->contexts = g_ptr_array_new();
    builder->counts = ARRAY_OF(struct draft_count);
    builder_child(builder, NONE, 0, NONE);
    return builder;
}

void builder_free(struct profile_builder *builder)
{
    profile_free(builder->profile);
    obstack_free(&builder->drafts, NULL);
    g_hash_table_unref(builder->name_set);
    g_hash_table_unref(builder->context_set);
    g_ptr_array_unref(builder->names);
    g_ptr_array_unref(builder->contexts);
    g_array_unref(builder->counts);
    g_free(builder);
}

struct profile *builder_profile(struct profile_builder *builder)
{
    return builder->profile;
}

static uint32_t intern(struct profile_builder *builder, const char *text, size_t length, const uint64_t *guid)
{
    struct draft_name key = {text, length, 0, builder->names->len};
    struct draft_name *name = g_hash_table_lookup(builder->name_set, &key);
    if (!name) {
        key.text = g_string_chunk_insert_len(builder->profile->strings, text, (gssize)length);
        key.guid = guid ? *guid : name_guid(text, length);
        name = memcpy(obstack_alloc(&builder->drafts, sizeof key), &key, sizeof key);
        g_hash_table_add(builder->name_set, name);
        g_ptr_array_add(builder->names, name);
    }
    return name->id;
}

uint32_t builder_name(struct profile_builder *builder, const char *text, size_t length)
{
    return intern(builder, text, length, NULL);
}

uint32_t builder_hashed_name(struct profile_builder *builder, uint64_t guid)
{
    char text[24];
    builder->profile->hashed_names = true;
    return intern(builder, text, (size_t)g_snprintf(text, sizeof text, "%" PRIu64, guid), &guid);
}

uint32_t builder_child(struct profile_builder *builder, uint32_t parent, uint64_t location, uint32_t name)
{
    struct draft_context key = {{.name = name, .parent = parent, .location = location},
                                builder->contexts->len};
    struct draft_context *draft = g_hash_table_lookup(builder->context_set, &key);
    if (!draft) {
        draft = memcpy(obstack_alloc(&builder->drafts, sizeof key), &key, sizeof key);
        g_hash_table_add(builder->context_set, draft);
        g_ptr_array_add(builder->contexts, draft);
    }
    return draft->id;
}

struct context *builder_context(struct profile_builder *builder, uint32_t context)
{
    return builder->contexts->pdata[context];
}

void builder_count(struct profile_builder *builder, uint32_t context, uint64_t location, uint32_t target,
                   uint64_t count, uint32_t line)
{
    struct draft_count draft = {location, count, context, target, line};
    g_array_append_val(builder->counts, draft);
}

static int name_order(const void *left, const void *right, void *data)
{
    const struct draft_name *a = *(void *const *)left, *b = *(void *const *)right;
    const struct profile *profile = data;
    if (profile->hashed_names)
        return COMPARE(a->guid, b->guid);
    int order = memcmp(a->text, b->text, MIN(a->length, b->length));
    return order ? order : COMPARE(a->length, b->length);
}

static int guid_order(const void *a, const void *b, void *data)
{
    const struct name *names = data;
    return COMPARE(names[*(const uint32_t *)a].guid, names[*(const uint32_t *)b].guid);
}

/* Gives the final index of each draft name. */
static uint32_t *sort_names(struct profile_builder *builder)
{
    struct profile *profile = builder->profile;
    g_ptr_array_sort_with_data(builder->names, name_order, profile);
    profile->name_count = builder->names->len;
    profile->names = g_new0(struct name, profile->name_count + 1);
    profile->names_by_guid = g_new(uint32_t, profile->name_count + 1);
    uint32_t *final = g_new(uint32_t, profile->name_count + 1);
    for (uint32_t i = 0; i < profile->name_count; i++) {
        const struct draft_name *draft = builder->names->pdata[i];
        profile->names[i] = (struct name){.text = draft->text, .guid = draft->guid};
        profile->names_by_guid[i] = i;
        final[draft->id] = i;
    }
    qsort_r(profile->names_by_guid, profile->name_count, sizeof(uint32_t), guid_order, profile->names);
    return final;
}

static int sibling_order(const void *left, const void *right, void *profile)
{
    const struct context *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return profile_child_order(profile, a->location, a->name, b->location, b->name);
}

/* Lays the trie out breadth-first, and gives the final index of each draft context. */
static uint32_t *sort_contexts(struct profile_builder *builder, const uint32_t *final_name)
{
    struct profile *profile = builder->profile;
    uint32_t count = builder->contexts->len;
    g_autofree struct draft_context **sorted = g_memdup2(builder->contexts->pdata, count * sizeof(void *));
    for (uint32_t i = 1; i < count; i++)
        sorted[i]->context.name = final_name[sorted[i]->context.name];
    qsort_r(sorted + 1, count - 1, sizeof(void *), sibling_order, profile);
    for (uint32_t i = count - 1; i > 0; i--) {
        struct span *siblings = &builder_context(builder, sorted[i]->context.parent)->children;
        *siblings = (struct span){i, siblings->count + 1};
    }

    uint32_t *final = g_new0(uint32_t, count);
    profile->contexts = g_new(struct context, count);
    profile->contexts[profile->context_count++] = sorted[ROOT_CONTEXT]->context;
    for (uint32_t parent = 0; parent < profile->context_count; parent++) {
        struct span children = profile->contexts[parent].children;
        profile->contexts[parent].children.first = profile->context_count;
        for (uint32_t i = children.first; i < span_end(children); i++) {
            final[sorted[i]->id] = profile->context_count;
            profile->contexts[profile->context_count] = sorted[i]->context;
            profile->contexts[profile->context_count++].parent = parent;
        }
    }
    return final;
}

static int count_order(const void *left, const void *right)
{
    const struct draft_count *a = left, *b = right;
    if (a->context != b->context)
        return COMPARE(a->context, b->context);
    if (a->location != b->location)
        return COMPARE(a->location, b->location);
    return COMPARE(a->target, b->target);
}

/* The sum that a draft adds to. Drafts come sorted, so it is the last of its kind or a new one. */
static uint64_t *sum_for(struct profile *profile, const struct draft_count *draft)
{
    struct span *records = &profile->contexts[draft->context].records;
    if (!records->count)
        records->first = profile->record_count;
    if (!records->count || profile->records[profile->record_count - 1].location != draft->location) {
        profile->records[profile->record_count++] =
            (struct record){.location = draft->location, .targets.first = profile->target_count};
        records->count++;
    }
    struct record *record = &profile->records[profile->record_count - 1];
    if (draft->target == NONE)
        return &record->count;
    if (!record->targets.count || profile->targets[profile->target_count - 1].name != draft->target) {
        profile->targets[profile->target_count++] = (struct target){.name = draft->target};
        record->targets.count++;
    }
    return &profile->targets[profile->target_count - 1].count;
}

static bool sort_counts(struct profile_builder *builder, const uint32_t *final_name,
                        const uint32_t *final_context, struct error *err)
{
    struct profile *profile = builder->profile;
    struct draft_count *drafts = (struct draft_count *)builder->counts->data;
    for (guint i = 0; i < builder->counts->len; i++) {
        drafts[i].context = final_context[drafts[i].context];
        if (drafts[i].target != NONE)
            drafts[i].target = final_name[drafts[i].target];
    }
    g_array_sort(builder->counts, count_order);

    profile->records = g_new0(struct record, builder->counts->len + 1);
    profile->targets = g_new0(struct target, builder->counts->len + 1);
    for (guint i = 0; i < builder->counts->len; i++) {
        uint64_t *sum = sum_for(profile, &drafts[i]);
        if (drafts[i].line && *sum + drafts[i].count < *sum)
            return error_at(err, profile->path, drafts[i].line, "the count overflows 64 bits");
        *sum = count_add(*sum, drafts[i].count);
    }
    profile->records = g_renew(struct record, profile->records, profile->record_count + 1);
    profile->targets = g_renew(struct target, profile->targets, profile->target_count + 1);
    return true;
}

/* FunctionSamples::getHeadSamplesEstimate, LLVM 19. The children's estimates must be known. */
static uint64_t estimate_entry(const struct profile *profile, const struct context *context)
{
    if (profile->context_sensitive && context->head)
        return context->head;
    const struct record *record = context->records.count ? &profile->records[context->records.first] : NULL;
    const struct context *child = &profile->contexts[context->children.first];
    uint32_t inlinees = profile->context_sensitive ? 0 : context->children.count;

    uint64_t entry = 0;
    if (record && (!inlinees || record->location < child->location))
        entry = record->count;
    else
        for (uint32_t i = 0; i < inlinees && child[i].location == child->location; i++)
            entry = count_add(entry, child[i].entry);
    return entry ? entry : context->total > 0;
}

static void index_by_name(struct profile *profile)
{
    for (uint32_t i = 1; i < profile->context_count; i++)
        profile->names[profile->contexts[i].name].contexts.count++;
    for (uint32_t name = 0, next = 0; name < profile->name_count; name++) {
        uint32_t count = profile->names[name].contexts.count;
        profile->names[name].contexts = (struct span){next, 0};
        next += count;
    }
    profile->contexts_by_name = g_new(uint32_t, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        struct span *list = &profile->names[profile->contexts[i].name].contexts;
        profile->contexts_by_name[list->first + list->count++] = i;
    }
}

struct profile *builder_finish(struct profile_builder *builder, struct error *err)
{
    g_autofree uint32_t *final_name = sort_names(builder);
    g_autofree uint32_t *final_context = sort_contexts(builder, final_name);
    struct profile *profile = NULL;
    if (sort_counts(builder, final_name, final_context, err)) {
        profile = g_steal_pointer(&builder->profile);
        for (uint32_t i = profile->context_count - 1; i > 0; i--)
            profile->contexts[i].entry = estimate_entry(profile, &profile->contexts[i]);
        index_by_name(profile);
    }
    builder_free(builder);
    return profile;
}
