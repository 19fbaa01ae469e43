/* Follows SampleContextTracker and FunctionSamples::merge, LLVM 19. */
#include "inliner/loader/context_tracker.h"

struct node {
    uint64_t location, total, head, checksum;
    uint64_t entry; /* unless `dirty` */
    uint32_t epoch;
    uint32_t name, parent;             /* The parent is NONE once it has been cut off. */
    uint32_t adopted, next, previous;  /* the children that moved in, and its place among such */
    uint32_t next_member, last_member; /* the contexts whose records it holds, itself first */
    uint32_t records;                  /* how many differ among them; NONE if not yet counted */
    uint32_t heir;                     /* the node without samples that took over its own */
    bool present, moved, inlined, merged, dirty;
    bool synthetic, all_synthetic; /* its marks are void; so are those of all under it */
};

struct overlay {
    const struct profile *profile;
    struct node *nodes;
    uint32_t epoch;
    GHashTable *moved; /* the nodes that moved, by parent, location and name */
    GArray *pending, *children, *locations[2];
};

struct merge {
    uint32_t source, destination;
};

static guint hash_node(const void *key)
{
    const struct node *node = key;
    const uint64_t odd = 0x9e3779b97f4a7c15;
    return (guint)(((((node->location * odd) + node->name) * odd) + node->parent) * odd >> 32);
}

static gboolean same_node(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->parent == b->parent && a->name == b->name && a->location == b->location;
}

struct overlay *overlay_new(const struct profile *profile)
{
    struct overlay *overlay = g_new(struct overlay, 1);
    *overlay = (struct overlay){profile,
                                g_new0(struct node, profile->context_count),
                                1,
                                g_hash_table_new(hash_node, same_node),
                                ARRAY_OF(struct merge),
                                ARRAY_OF(uint32_t),
                                {ARRAY_OF(uint64_t), ARRAY_OF(uint64_t)}};
    return overlay;
}

void overlay_free(struct overlay *overlay)
{
    g_free(overlay->nodes);
    g_hash_table_unref(overlay->moved);
    g_array_unref(overlay->pending);
    g_array_unref(overlay->children);
    g_array_unref(overlay->locations[0]);
    g_array_unref(overlay->locations[1]);
    g_free(overlay);
}

void overlay_reset(struct overlay *overlay)
{
    overlay->epoch++;
    g_hash_table_remove_all(overlay->moved);
}

static void load(struct overlay *overlay, uint32_t index)
{
    const struct context *context = &overlay->profile->contexts[index];
    overlay->nodes[index] = (struct node){context->location,
                                          context->total,
                                          context->head,
                                          context->checksum,
                                          .entry = context->entry,
                                          .epoch = overlay->epoch,
                                          .name = context->name,
                                          .parent = context->parent,
                                          .adopted = NONE,
                                          .next_member = NONE,
                                          .last_member = index,
                                          .records = context->records.count,
                                          .heir = NONE,
                                          .present = context->has_samples};
}

static inline struct node *at(struct overlay *overlay, uint32_t index)
{
    if (overlay->nodes[index].epoch != overlay->epoch)
        load(overlay, index);
    return &overlay->nodes[index];
}

static bool still_under(struct overlay *overlay, uint32_t child, uint32_t parent)
{
    const struct node *node = &overlay->nodes[child];
    return node->epoch != overlay->epoch || (node->parent == parent && !node->moved);
}

/* Most contexts have a few children, and looking at each is faster than hashing their names. */
static uint32_t original_child(const struct profile *profile, uint32_t parent, uint64_t location,
                               uint32_t name)
{
    struct span children = profile->contexts[parent].children;
    if (children.count > 8)
        return profile_find_child(profile, parent, location, name);
    for (uint32_t child = children.first; child < span_end(children); child++)
        if (profile->contexts[child].name == name && profile->contexts[child].location == location)
            return child;
    return NONE;
}

static uint32_t find(struct overlay *overlay, uint32_t parent, uint64_t location, uint32_t name)
{
    uint32_t child = original_child(overlay->profile, parent, location, name);
    if (child != NONE && still_under(overlay, child, parent))
        return child;
    if (at(overlay, parent)->adopted == NONE)
        return NONE;
    const struct node key = {.location = location, .name = name, .parent = parent};
    const struct node *moved = g_hash_table_lookup(overlay->moved, &key);
    return moved ? (uint32_t)(moved - overlay->nodes) : NONE;
}

uint32_t overlay_child(struct overlay *overlay, uint32_t parent, uint64_t location, uint32_t name)
{
    uint32_t child = parent == NONE || name == NONE ? NONE : find(overlay, parent, location, name);
    if (child != NONE)
        at(overlay, child)->all_synthetic |= at(overlay, parent)->all_synthetic;
    return child;
}

void overlay_children(struct overlay *overlay, uint32_t parent, GArray *out)
{
    struct span own = overlay->profile->contexts[parent].children;
    for (uint32_t child = own.first; child < span_end(own); child++)
        if (still_under(overlay, child, parent))
            g_array_append_val(out, child);
    for (uint32_t child = at(overlay, parent)->adopted; child != NONE; child = overlay->nodes[child].next)
        g_array_append_val(out, child);
}

void overlay_children_at(struct overlay *overlay, uint32_t parent, uint64_t location, GArray *out)
{
    g_array_set_size(overlay->children, 0);
    overlay_children(overlay, parent, overlay->children);
    for (guint i = 0; i < overlay->children->len; i++) {
        uint32_t child = ELEMENTS(overlay->children, uint32_t)[i];
        if (overlay->profile->contexts[child].location != location || !at(overlay, child)->present)
            continue;
        at(overlay, child)->all_synthetic |= at(overlay, parent)->all_synthetic;
        g_array_append_val(out, child);
    }
}

static void cut_off(struct overlay *overlay, uint32_t index)
{
    struct node *node = at(overlay, index);
    if (node->moved) {
        g_hash_table_remove(overlay->moved, node);
        *(node->previous == NONE ? &overlay->nodes[node->parent].adopted
                                 : &overlay->nodes[node->previous].next) = node->next;
        if (node->next != NONE)
            overlay->nodes[node->next].previous = node->previous;
    }
    node->moved = false;
    node->parent = NONE;
}

static void move_under(struct overlay *overlay, uint32_t index, uint32_t parent, uint64_t location,
                       uint32_t name)
{
    cut_off(overlay, index);
    struct node *node = at(overlay, index);
    node->parent = parent;
    node->location = location;
    node->name = name;
    node->moved = node->all_synthetic = true;
    node->previous = NONE;
    node->next = at(overlay, parent)->adopted;
    if (node->next != NONE)
        overlay->nodes[node->next].previous = index;
    overlay->nodes[parent].adopted = index;
    g_hash_table_add(overlay->moved, node);
}

/* False if the two are of different versions of the function, which LLVM does not add up. */
static bool add_samples(struct overlay *overlay, struct merge merge)
{
    struct node *from = at(overlay, merge.source), *to = at(overlay, merge.destination);
    if (!from->present)
        return true;
    from->merged = to->synthetic = true;
    if (to->checksum && to->checksum != from->checksum)
        return false;
    /* A context that repeats its own frames may merge into one that has just gone. LLVM loses it. */
    if (to->merged)
        return true;
    from->heir = to->present ? NONE : merge.destination;
    to->present = to->dirty = true;
    to->checksum = from->checksum;
    to->total = count_add(to->total, from->total);
    to->head = count_add(to->head, from->head);
    overlay->nodes[to->last_member].next_member = merge.source;
    to->last_member = from->last_member;
    to->records = NONE;
    return true;
}

/* Puts a node under a new parent: whole if the place is free, or else by merging with what is there. */
static void place(struct overlay *overlay, uint32_t source, uint32_t parent, uint64_t location, uint32_t name)
{
    struct merge merge = {source, find(overlay, parent, location, name)};
    if (merge.destination == NONE)
        move_under(overlay, source, parent, location, name);
    else if (merge.destination != source)
        g_array_append_val(overlay->pending, merge);
}

static void promote(struct overlay *overlay, uint32_t source, uint32_t name)
{
    place(overlay, source, ROOT_CONTEXT, 0, name);
    bool merges = overlay->pending->len;
    /* Level by level, so that a node has merged before anything deeper merges into it. */
    for (guint i = 0; i < overlay->pending->len; i++) {
        struct merge merge = ELEMENTS(overlay->pending, struct merge)[i];
        if (!add_samples(overlay, merge) && !overlay->profile->context_sensitive)
            continue;
        g_array_set_size(overlay->children, 0);
        overlay_children(overlay, merge.source, overlay->children);
        for (guint c = 0; c < overlay->children->len; c++) {
            uint32_t child = ELEMENTS(overlay->children, uint32_t)[c];
            if (!at(overlay, child)->merged)
                place(overlay, child, merge.destination, overlay->nodes[child].location,
                      overlay->nodes[child].name);
        }
    }
    g_array_set_size(overlay->pending, 0);
    if (merges)
        cut_off(overlay, source);
}

uint32_t overlay_base(struct overlay *overlay, uint32_t name)
{
    const struct profile *profile = overlay->profile;
    struct span list = profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list) && profile->context_sensitive; i++) {
        uint32_t index = profile->contexts_by_name[i];
        if (!profile->contexts[index].has_samples)
            continue;
        while (at(overlay, index)->heir != NONE)
            index = overlay->nodes[index].heir;
        const struct node *node = &overlay->nodes[index];
        if (!node->inlined && !node->merged && node->parent != ROOT_CONTEXT)
            promote(overlay, index, name);
    }
    uint32_t base = find(overlay, ROOT_CONTEXT, 0, name);
    return base != NONE && at(overlay, base)->present ? base : NONE;
}

void overlay_merge_inlinee(struct overlay *overlay, uint32_t index, uint32_t name)
{
    struct node *node = at(overlay, index);
    uint64_t entry = overlay_entry(overlay, index);
    bool duplicated = overlay->profile->contexts[index].attributes & CONTEXT_DUPLICATED;
    if (node->head || node->merged || duplicated || !entry)
        return;
    node->head = entry;
    promote(overlay, index, name);
    at(overlay, find(overlay, ROOT_CONTEXT, 0, name))->all_synthetic = true;
}

void overlay_mark_inlined(struct overlay *overlay, uint32_t node)
{
    at(overlay, node)->inlined = true;
}

struct samples overlay_samples(struct overlay *overlay, uint32_t index)
{
    const struct node *node = at(overlay, index);
    bool marked = overlay->profile->contexts[index].attributes & CONTEXT_SHOULD_INLINE;
    return (struct samples){node->total, node->head, node->name, node->present,
                            marked && !node->synthetic && !node->all_synthetic};
}

/* The sum of its members' records at their lowest location. */
static struct record first_record(struct overlay *overlay, uint32_t index)
{
    struct record first = {.location = UINT64_MAX};
    for (uint32_t member = index; member != NONE; member = overlay->nodes[member].next_member) {
        struct span records = overlay->profile->contexts[member].records;
        const struct record *record = &overlay->profile->records[records.first];
        if (records.count && record->location <= first.location)
            first = (struct record){
                record->location,
                count_add(record->count, record->location == first.location ? first.count : 0),
                {0, 0}};
    }
    return first;
}

/* Works out a merged inlinee's entry count, or else pushes the inlinees whose counts it needs first. */
static void settle_entry(struct overlay *overlay, uint32_t index, GArray *stack)
{
    struct node *node = &overlay->nodes[index];
    g_array_set_size(overlay->children, 0);
    overlay_children(overlay, index, overlay->children);
    const uint32_t *children = ELEMENTS(overlay->children, uint32_t);
    struct record first = first_record(overlay, index);
    uint64_t lowest = first.location, sum = 0;
    for (guint i = 0; i < overlay->children->len; i++)
        lowest = MIN(lowest, at(overlay, children[i])->location);
    guint depth = stack->len, inlinees = 0;
    for (guint i = 0; i < overlay->children->len; i++) {
        const struct node *child = &overlay->nodes[children[i]];
        if (child->location != lowest)
            continue;
        inlinees++;
        sum = count_add(sum, child->entry);
        if (child->dirty)
            g_array_append_val(stack, children[i]);
    }
    if (stack->len > depth)
        return;
    sum = inlinees ? sum : first.count;
    node->entry = sum ? sum : node->total > 0;
    node->dirty = false;
    stack->len--;
}

uint64_t overlay_entry(struct overlay *overlay, uint32_t index)
{
    struct node *node = at(overlay, index);
    if (!node->dirty)
        return node->entry;
    if (overlay->profile->context_sensitive) {
        uint64_t entry = node->head ? node->head : first_record(overlay, index).count;
        node->dirty = false;
        return node->entry = entry ? entry : node->total > 0;
    }
    g_autoptr(GArray) stack = ARRAY_OF(uint32_t);
    g_array_append_val(stack, index);
    while (stack->len)
        settle_entry(overlay, ELEMENTS(stack, uint32_t)[stack->len - 1], stack);
    return node->entry;
}

/* The sorted union of `known` and a context's locations. */
static void unite(GArray *out, const GArray *known, const struct record *records, uint32_t count)
{
    const uint64_t *old = ELEMENTS(known, uint64_t);
    uint64_t *all = ELEMENTS(g_array_set_size(out, known->len + count), uint64_t);
    guint i = 0, j = 0, length = 0;
    while (i < known->len || j < count) {
        bool from_old = j == count || (i < known->len && old[i] <= records[j].location);
        all[length] = from_old ? old[i++] : records[j].location;
        j += j < count && records[j].location == all[length];
        length++;
    }
    g_array_set_size(out, length);
}

uint32_t overlay_record_count(struct overlay *overlay, uint32_t index)
{
    struct node *node = at(overlay, index);
    if (node->records != NONE)
        return node->records;
    unsigned turn = 0;
    g_array_set_size(overlay->locations[0], 0);
    for (uint32_t member = index; member != NONE; member = overlay->nodes[member].next_member, turn ^= 1) {
        struct span records = overlay->profile->contexts[member].records;
        unite(overlay->locations[turn ^ 1], overlay->locations[turn],
              &overlay->profile->records[records.first], records.count);
    }
    return node->records = overlay->locations[turn]->len;
}

uint64_t overlay_target_count(struct overlay *overlay, uint32_t index, uint64_t location, uint32_t name)
{
    const struct profile *profile = overlay->profile;
    uint64_t sum = 0;
    for (uint32_t member = index; member != NONE; member = at(overlay, member)->next_member) {
        const struct record *record = profile_find_record(profile, member, location);
        if (name != NONE)
            sum = count_add(sum, profile_target_count(profile, record, name));
        for (uint32_t t = 0; record && name == NONE && t < record->targets.count; t++)
            sum = count_add(sum, profile->targets[record->targets.first + t].count);
    }
    return sum;
}
