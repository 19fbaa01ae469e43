#include "callgraph/profile_builder.h"

#include "callgraph/names.h"
#include "callgraph/profile_counts.h"

#include <inttypes.h>
#include <obstack.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define obstack_chunk_alloc g_malloc
#define obstack_chunk_free g_free

struct draft_name {
    const char *text;
    uint64_t guid;
    uint32_t length, id;
};

/* Until the trie is laid out, `children.first` holds a draft's own index. */
#define DRAFT_ID(context) ((context)->children.first)

struct profile_builder {
    struct profile *profile;
    struct obstack drafts;
    GHashTable *name_set, *context_set;
    GPtrArray *names, *contexts;
    struct count_store counts;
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
    builder->profile->sections = ARRAY_OF(struct profile_section);
    builder->profile->warnings = g_ptr_array_new_with_free_func(g_free);
    obstack_begin(&builder->drafts, 1 << 16);
    builder->name_set = g_hash_table_new(hash_name, same_name);
    builder->context_set = g_hash_table_new(hash_context, same_context);
    builder->names = g_ptr_array_new();
    builder->contexts = g_ptr_array_new();
    builder->counts = counts_new();
    builder_child(builder, NONE, 0, NONE);
    return builder;
}

static void free_drafts(struct profile_builder *builder)
{
    if (builder->contexts)
        obstack_free(&builder->drafts, NULL);
    g_clear_pointer(&builder->names, g_ptr_array_unref);
    g_clear_pointer(&builder->contexts, g_ptr_array_unref);
}

static void free_sets(struct profile_builder *builder)
{
    g_clear_pointer(&builder->name_set, g_hash_table_unref);
    g_clear_pointer(&builder->context_set, g_hash_table_unref);
}

void builder_free(struct profile_builder *builder)
{
    profile_free(builder->profile);
    free_sets(builder);
    free_drafts(builder);
    counts_clear(&builder->counts);
    g_free(builder);
}

struct profile *builder_profile(struct profile_builder *builder)
{
    return builder->profile;
}

static uint32_t intern(struct profile_builder *builder, const char *text, size_t length, const uint64_t *guid)
{
    struct draft_name key = {text, 0, (uint32_t)length, builder->names->len};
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
    struct context key = {.name = name, .parent = parent, .location = location};
    struct context *draft = g_hash_table_lookup(builder->context_set, &key);
    if (!draft) {
        DRAFT_ID(&key) = builder->contexts->len;
        draft = memcpy(obstack_alloc(&builder->drafts, sizeof key), &key, sizeof key);
        g_hash_table_add(builder->context_set, draft);
        g_ptr_array_add(builder->contexts, draft);
    }
    return DRAFT_ID(draft);
}

struct context *builder_context(struct profile_builder *builder, uint32_t context)
{
    return builder->contexts->pdata[context];
}

void builder_count(struct profile_builder *builder, uint32_t context, uint64_t location, uint32_t target,
                   uint64_t count, uint32_t line)
{
    counts_add(&builder->counts, &builder_context(builder, context)->records,
               &(struct loose_count){location, count, context, target, line});
}

void builder_symbol(struct profile_builder *builder, const char *name)
{
    struct profile *profile = builder->profile;
    if (!profile->symbols)
        profile->symbols = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(profile->symbols, name))
        g_hash_table_add(profile->symbols, g_string_chunk_insert(profile->strings, name));
}

const char *builder_excess(const struct profile_builder *builder)
{
    if (builder->names->len > PROFILE_NAME_LIMIT)
        return "more names than the limit of 20 million";
    if (builder->contexts->len > PROFILE_CONTEXT_LIMIT)
        return "more contexts than the limit of 50 million";
    return builder->counts.added > PROFILE_COUNT_LIMIT ? "more counts than the limit of 200 million" : NULL;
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
    return profile_child_order(profile, a->location, a->name, b->location, b->name);
}

/* Lists the drafts with siblings together. Those of parent i end at ends[i]. */
static struct context **group_siblings(struct profile_builder *builder, const uint32_t *final_name,
                                       uint32_t *ends)
{
    uint32_t count = builder->contexts->len;
    for (uint32_t i = 1; i < count; i++)
        builder_context(builder, builder_context(builder, i)->parent)->children.count++;
    struct context **grouped = g_new0(struct context *, count);
    /* A parent is always older than its children. */
    for (uint32_t i = 0, next = 0; i < count; i++) {
        struct context *draft = builder_context(builder, i);
        ends[i] = next;
        next += draft->children.count;
        if (i != ROOT_CONTEXT) {
            draft->name = final_name[draft->name];
            grouped[ends[draft->parent]++] = draft;
        }
    }
    return grouped;
}

/* Lays the trie out breadth-first, and gives the final index of each draft context. */
static uint32_t *sort_contexts(struct profile_builder *builder, const uint32_t *final_name)
{
    struct profile *profile = builder->profile;
    g_autofree uint32_t *ends = g_new0(uint32_t, builder->contexts->len);
    g_autofree struct context **grouped = group_siblings(builder, final_name, ends);
    uint32_t *final = g_new0(uint32_t, builder->contexts->len);
    profile->contexts = g_new(struct context, builder->contexts->len);
    profile->contexts[profile->context_count++] = *builder_context(builder, ROOT_CONTEXT);
    for (uint32_t id = 0; id < profile->context_count; id++) {
        struct context *parent = &profile->contexts[id];
        struct context **children = &grouped[ends[DRAFT_ID(parent)] - parent->children.count];
        qsort_r((void *)children, parent->children.count, sizeof(void *), sibling_order, profile);
        parent->children.first = profile->context_count;
        for (uint32_t i = 0; i < parent->children.count; i++) {
            final[DRAFT_ID(children[i])] = profile->context_count;
            profile->contexts[profile->context_count] = *children[i];
            profile->contexts[profile->context_count++].parent = id;
        }
    }
    return final;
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

static void restore_name(void *symbol, void *value G_GNUC_UNUSED, void *profile)
{
    profile_restore_name(profile, symbol);
}

struct profile *builder_finish(struct profile_builder *builder, struct error *err)
{
    /* Each part is freed as soon as it has served, since this is where memory peaks. */
    free_sets(builder);
    g_autofree uint32_t *final_name = sort_names(builder);
    g_autofree uint32_t *final_context = sort_contexts(builder, final_name);
    free_drafts(builder);
    struct profile *profile = NULL;
    if (counts_finish(&builder->counts, builder->profile, final_name, final_context, err)) {
        profile = g_steal_pointer(&builder->profile);
        for (uint32_t i = profile->context_count - 1; i > 0; i--)
            profile->contexts[i].entry = estimate_entry(profile, &profile->contexts[i]);
        index_by_name(profile);
        if (profile->symbols && profile->hashed_names)
            g_hash_table_foreach(profile->symbols, restore_name, profile);
    }
    builder_free(builder);
    return profile;
}
