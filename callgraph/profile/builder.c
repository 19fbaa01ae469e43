/*
 * A reader names contexts in whatever order its file has, so they first go into a draft trie, in which a
 * child is cheap to find or add. builder_finish() then sorts the names, lays the trie out breadth-first in
 * one array, and renumbers all that refers to either. That makes a profile the same whatever the order of its
 * file.
 */
#include "callgraph/profile/builder.h"

#include "callgraph/containers/pile.h"
#include "callgraph/profile/counts.h"
#include "callgraph/support/name_sort.h"
#include "callgraph/support/names.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* How many siblings are searched one by one before they go into the hash table. */
enum { LONGEST_SEARCH = 8 };

struct draft_name {
    const char *text;
    uint64_t guid;
    uint32_t length, id;
    uint32_t outermost; /* its context under the root, or NONE */
};

/*
 * Until the trie is laid out, a context's children are a linked list: `children.first` is the newest, and
 * `older` leads on. Files list children by location, so one look at the newest mostly shows that a child is
 * new.
 */
struct draft_context {
    struct context context;
    uint32_t older; /* the sibling that was added before it, or NONE */
    uint32_t id : 30;
    bool unordered : 1; /* Its children did not come in the order of their locations. */
    bool indexed : 1;   /* They are in the hash table. */
};

struct profile_builder {
    struct profile *profile;
    struct pile names, contexts;        /* of drafts, which never move, so the sets can point to them */
    GHashTable *name_set, *context_set; /* `context_set` has only the children of indexed parents. */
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

static struct draft_name *draft_name(const struct profile_builder *builder, uint32_t id)
{
    return pile_at(&builder->names, id);
}

static struct draft_context *draft_context(const struct profile_builder *builder, uint32_t id)
{
    return pile_at(&builder->contexts, id);
}

struct profile_builder *builder_new(const char *path)
{
    struct profile_builder *builder = g_new0(struct profile_builder, 1);
    builder->profile = g_new0(struct profile, 1);
    builder->profile->path = g_strdup(path);
    builder->profile->strings = g_string_chunk_new(1 << 16);
    builder->profile->unique_names = true;
    builder->profile->sections = array_new(ProfileSectionArray);
    builder->profile->warnings = g_ptr_array_new_with_free_func(g_free);
    builder->names.element_size = sizeof(struct draft_name);
    builder->contexts.element_size = sizeof(struct draft_context);
    builder->name_set = g_hash_table_new(hash_name, same_name);
    builder->context_set = g_hash_table_new(hash_context, same_context);
    builder->counts = counts_new();
    *(struct draft_context *)pile_add(&builder->contexts) = (struct draft_context){
        .context = {.name = NONE, .parent = NONE, .children.first = NONE}, .older = NONE};
    return builder;
}

static void free_drafts(struct profile_builder *builder)
{
    pile_clear(&builder->names);
    pile_clear(&builder->contexts);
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
    struct draft_name key = {
        .text = text, .guid = 0, .length = (uint32_t)length, .id = builder->names.count, .outermost = NONE};
    struct draft_name *name = g_hash_table_lookup(builder->name_set, &key);
    if (!name) {
        key.text = g_string_chunk_insert_len(builder->profile->strings, text, (gssize)length);
        key.guid = guid ? *guid : name_guid(text, length);
        name = memcpy(pile_add(&builder->names), &key, sizeof key);
        g_hash_table_add(builder->name_set, name);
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

static uint32_t find_child(struct profile_builder *builder, struct draft_context *parent,
                           const struct context *key)
{
    uint32_t id = parent->context.children.first;
    for (int steps = 0; !parent->indexed && steps < LONGEST_SEARCH; steps++) {
        const struct draft_context *child = id == NONE ? NULL : draft_context(builder, id);
        if (!child || (!parent->unordered && child->context.location < key->location))
            return NONE;
        if (same_context(child, key))
            return id;
        id = child->older;
    }
    for (id = parent->context.children.first; !parent->indexed && id != NONE;
         id = draft_context(builder, id)->older)
        g_hash_table_add(builder->context_set, draft_context(builder, id));
    parent->indexed = true;
    const struct draft_context *found = g_hash_table_lookup(builder->context_set, key);
    return found ? found->id : NONE;
}

static uint32_t add_child(struct profile_builder *builder, struct draft_context *parent,
                          const struct context *key)
{
    struct span *children = &parent->context.children;
    uint32_t id = builder->contexts.count;
    struct draft_context *child = pile_add(&builder->contexts);
    *child = (struct draft_context){.context = *key, .older = children->first, .id = id & 0x3fffffff};
    if (children->count && draft_context(builder, children->first)->context.location > key->location)
        parent->unordered = true;
    *children = (struct span){id, children->count + 1};
    if (parent->indexed)
        g_hash_table_add(builder->context_set, child);
    return id;
}

uint32_t builder_child(struct profile_builder *builder, uint32_t parent, uint64_t location, uint32_t name)
{
    const struct context key = {.name = name, .parent = parent, .location = location, .children.first = NONE};
    struct draft_context *above = draft_context(builder, parent);
    if (parent == ROOT_CONTEXT && !location && name != NONE) {
        uint32_t *outermost = &draft_name(builder, name)->outermost;
        if (*outermost == NONE)
            *outermost = add_child(builder, above, &key);
        return *outermost;
    }
    uint32_t id = find_child(builder, above, &key);
    return id == NONE ? add_child(builder, above, &key) : id;
}

struct context *builder_context(struct profile_builder *builder, uint32_t context)
{
    return &draft_context(builder, context)->context;
}

void builder_count(struct profile_builder *builder, uint32_t context, uint64_t location, uint32_t target,
                   uint64_t count, uint32_t line)
{
    counts_add(&builder->counts, &builder_context(builder, context)->records,
               &(struct loose_count){
                   .location = location, .count = count, .context = context, .target = target, .line = line});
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
    if (builder->names.count > PROFILE_NAME_LIMIT)
        return "more names than the limit of 20 million";
    if (builder->contexts.count > PROFILE_CONTEXT_LIMIT)
        return "more contexts than the limit of 50 million";
    return builder->counts.added > PROFILE_COUNT_LIMIT ? "more counts than the limit of 200 million" : NULL;
}

/* Gives the final index of each draft name. */
static uint32_t *sort_names(struct profile_builder *builder)
{
    struct profile *profile = builder->profile;
    uint32_t count = profile->name_count = builder->names.count;
    g_autofree struct sort_key *keys = g_new0(struct sort_key, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct draft_name *draft = draft_name(builder, i);
        keys[i] = (struct sort_key){draft->guid, draft->text, draft->length, i};
    }
    if (profile->hashed_names)
        sort_by_number(keys, count);
    else
        sort_by_text(keys, count);

    profile->names = g_new0(struct name, count + 1);
    uint32_t *final = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        profile->names[i] =
            (struct name){.text = keys[i].text, .guid = draft_name(builder, keys[i].id)->guid};
        final[keys[i].id] = i;
        keys[i] = (struct sort_key){.number = profile->names[i].guid, .id = i};
    }
    sort_by_number(keys, count);
    profile->names_by_guid = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        profile->names_by_guid[i] = keys[i].id;
    return final;
}

/* The root has by far the most children, and those are put in name order here without a comparison. */
static void relink_outermost(struct profile_builder *builder, const uint32_t *final_name)
{
    struct draft_context *root = draft_context(builder, ROOT_CONTEXT);
    g_autofree uint32_t *by_name = g_new0(uint32_t, builder->names.count + 1);
    uint32_t found = 0, newest = NONE;
    for (uint32_t i = 0; i < builder->names.count; i++) {
        by_name[final_name[i]] = draft_name(builder, i)->outermost;
        found += by_name[final_name[i]] != NONE;
    }
    if (found != root->context.children.count)
        return;
    for (uint32_t i = 0; i < builder->names.count; i++) {
        if (by_name[i] != NONE) {
            draft_context(builder, by_name[i])->older = newest;
            newest = by_name[i];
        }
    }
    root->context.children.first = newest;
}

static int sibling_order(const void *left, const void *right, void *data)
{
    const struct profile_builder *builder = data;
    const struct context *a = &draft_context(builder, *(const uint32_t *)left)->context;
    const struct context *b = &draft_context(builder, *(const uint32_t *)right)->context;
    return profile_child_order(builder->profile, a->location, a->name, b->location, b->name);
}

/* Fills `list` with a draft's children, sorted and with their final names. */
static void list_children(struct profile_builder *builder, struct span children, const uint32_t *final_name,
                          uint32_t *list)
{
    bool sorted = true;
    for (uint32_t i = children.count, id = children.first; i-- > 0;) {
        struct draft_context *draft = draft_context(builder, id);
        list[i] = id;
        draft->context.name = final_name[draft->context.name];
        sorted = sorted && (i + 1 == children.count || sibling_order(&list[i], &list[i + 1], builder) < 0);
        id = draft->older;
    }
    if (!sorted)
        qsort_r(list, children.count, sizeof *list, sibling_order, builder);
}

/*
 * Lists the drafts breadth-first. Their children are sorted in a pass over the drafts as they were added,
 * since related ones are then close in memory.
 */
static uint32_t *order_drafts(struct profile_builder *builder, const uint32_t *final_name)
{
    uint32_t count = builder->contexts.count;
    g_autofree uint32_t *lists = g_new0(uint32_t, count), *starts = g_new0(uint32_t, count + 1);
    for (uint32_t id = 0; id < count; id++) {
        struct span children = builder_context(builder, id)->children;
        list_children(builder, children, final_name, &lists[starts[id]]);
        starts[id + 1] = starts[id] + children.count;
    }
    uint32_t *order = g_new0(uint32_t, count);
    for (uint32_t at = 0, end = 1; at < end; at++) {
        __builtin_prefetch(&starts[order[MIN(at + (2 * PREFETCH_DISTANCE), end - 1)]]);
        __builtin_prefetch(&lists[starts[order[MIN(at + PREFETCH_DISTANCE, end - 1)]]]);
        for (uint32_t i = starts[order[at]]; i < starts[order[at] + 1]; i++)
            order[end++] = lists[i];
    }
    return order;
}

/* Lays the trie out, and gives the final index of each draft context if a count needs it. */
static uint32_t *sort_contexts(struct profile_builder *builder, const uint32_t *final_name)
{
    relink_outermost(builder, final_name);
    g_autofree uint32_t *order = order_drafts(builder, final_name);
    uint32_t count = builder->profile->context_count = builder->contexts.count;
    struct context *contexts = builder->profile->contexts = g_new(struct context, count);
    for (uint32_t id = 0, next = 1, parent = 0; id < count; id++) {
        const struct draft_context *soon =
            draft_context(builder, order[MIN(id + PREFETCH_DISTANCE, count - 1)]);
        __builtin_prefetch(soon);
        __builtin_prefetch(&soon->context.has_samples);
        contexts[id] = *builder_context(builder, order[id]);
        contexts[id].children.first = next;
        next += contexts[id].children.count;
        while (id >= span_end(contexts[parent].children))
            parent++;
        contexts[id].parent = id == ROOT_CONTEXT ? NONE : parent;
    }
    uint32_t *final = builder->counts.loose->len ? g_new(uint32_t, count) : NULL;
    for (uint32_t id = 0; final && id < count; id++)
        final[order[id]] = id;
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

/* Each name's contexts must have been counted. */
static void index_by_name(struct profile *profile)
{
    for (uint32_t name = 0, next = 0; name < profile->name_count; name++) {
        uint32_t count = profile->names[name].contexts.count;
        profile->names[name].contexts = (struct span){next, 0};
        profile->names[name].outermost = NONE;
        next += count;
    }
    profile->contexts_by_name = g_new(uint32_t, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        struct span *list = &profile->names[profile->contexts[i].name].contexts;
        profile->contexts_by_name[list->first + list->count++] = i;
        if (profile->contexts[i].parent == ROOT_CONTEXT)
            profile->names[profile->contexts[i].name].outermost = i;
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
        for (uint32_t i = profile->context_count - 1; i > 0; i--) {
            profile_prefetch_records(profile, i - PREFETCH_DISTANCE);
            profile->contexts[i].entry = estimate_entry(profile, &profile->contexts[i]);
            profile->names[profile->contexts[i].name].contexts.count++;
        }
        index_by_name(profile);
        if (profile->symbols && profile->hashed_names)
            g_hash_table_foreach(profile->symbols, restore_name, profile);
    }
    builder_free(builder);
    return profile;
}
