/* Follows SampleContextTracker and FunctionSamples::merge, LLVM 19. */
#include "inliner/loader/context_tracker.h"

#include "callgraph/containers/hash.h"
#include "inliner/loader/tracker_parts.h"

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

struct context_tracker *tracker_new(const struct profile *profile)
{
    struct context_tracker *tracker = g_new(struct context_tracker, 1);
    *tracker = (struct context_tracker){.profile = profile,
                                        .nodes = g_new0(struct node, profile->context_count),
                                        .epoch = 1,
                                        .moved = g_hash_table_new(hash_node, same_node),
                                        .pending = array_new(MergeArray),
                                        .children = array_new(Uint32Array),
                                        .locations = {array_new(Uint64Array), array_new(Uint64Array)},
                                        .noted = g_new0(struct noted, profile->name_count + 1),
                                        .pooled.element_size = sizeof(struct pooled_node),
                                        .runs = array_new(SpanArray),
                                        .pieces = array_new(Uint32Array),
                                        .held = array_new(SpanArray)};
    return tracker;
}

void tracker_free(struct context_tracker *tracker)
{
    g_free(tracker->nodes);
    g_hash_table_unref(tracker->moved);
    void *arrays[] = {tracker->pending, tracker->children, tracker->locations[0], tracker->locations[1],
                      tracker->runs,    tracker->pieces,   tracker->held};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_unref(arrays[i]);
    array_clear(&tracker->members);
    g_free(tracker->noted);
    pile_clear(&tracker->pooled);
    g_free(tracker);
}

void tracker_reset(struct context_tracker *tracker, const struct pools *pools)
{
    tracker->pools = pools;
    tracker->pooled.count = 0;
    array_resize(tracker->runs, 0);
    array_resize(tracker->pieces, 0);
    tracker->epoch++;
    g_hash_table_remove_all(tracker->moved);
}

static bool has_pool(const struct context_tracker *tracker, uint32_t name)
{
    return tracker->pools && tracker->pools->of_name[name].exists;
}

void load_node(struct context_tracker *tracker, uint32_t index)
{
    const struct context *context = &tracker->profile->contexts[index];
    tracker->nodes[index] = (struct node){context->location,
                                          context->total,
                                          context->head,
                                          context->checksum,
                                          .entry = context->entry,
                                          .epoch = tracker->epoch,
                                          .name = context->name,
                                          .parent = context->parent,
                                          .adopted = NONE,
                                          .next_member = NONE,
                                          .last_member = index,
                                          .records = context->records.count,
                                          .heir = NONE,
                                          .present = context->has_samples,
                                          .marked = context->attributes & CONTEXT_SHOULD_INLINE};
    if (index != ROOT_CONTEXT && has_pool(tracker, context->name))
        note_node(tracker, index, &tracker->nodes[index]);
}

static bool still_under(struct context_tracker *tracker, uint32_t child, uint32_t parent)
{
    const struct node *node = &tracker->nodes[child];
    return node->epoch != tracker->epoch || (node->parent == parent && !node->moved);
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

static uint32_t find(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name)
{
    const struct node *above = tracker_node(tracker, parent);
    uint32_t child = parent == ROOT_CONTEXT ? tracker->profile->names[name].outermost
                                            : original_child(tracker->profile, parent, location, name);
    if (child != NONE && still_under(tracker, child, parent))
        return child;
    if (above->adopted == NONE)
        return NONE;
    const struct node key = {.location = location, .name = name, .parent = parent};
    const struct node *moved = g_hash_table_lookup(tracker->moved, &key);
    return moved ? (uint32_t)(moved - tracker->nodes) : NONE;
}

uint32_t tracker_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name)
{
    if (parent == NONE || name == NONE)
        return NONE;
    if (is_pooled(tracker, parent))
        return pooled_child(tracker, parent, location, name);
    uint32_t child = find(tracker, parent, location, name);
    if (child != NONE)
        tracker_node(tracker, child)->all_synthetic |= tracker_node(tracker, parent)->all_synthetic;
    return child;
}

void tracker_children(struct context_tracker *tracker, uint32_t parent, Uint32Array *out)
{
    if (is_pooled(tracker, parent)) {
        pooled_children(tracker, parent, NULL, out);
        return;
    }
    struct span own = tracker->profile->contexts[parent].children;
    for (uint32_t child = own.first; child < span_end(own); child++)
        if (still_under(tracker, child, parent))
            array_push(out, child);
    for (uint32_t child = tracker_node(tracker, parent)->adopted; child != NONE;
         child = tracker->nodes[child].next)
        array_push(out, child);
}

void tracker_children_at(struct context_tracker *tracker, uint32_t parent, uint64_t location,
                         Uint32Array *out)
{
    if (is_pooled(tracker, parent)) {
        pooled_children(tracker, parent, &location, out);
        return;
    }
    array_resize(tracker->children, 0);
    tracker_children(tracker, parent, tracker->children);
    for (guint i = 0; i < tracker->children->len; i++) {
        uint32_t child = tracker->children->at[i];
        if (tracker->profile->contexts[child].location != location || !tracker_node(tracker, child)->present)
            continue;
        tracker_node(tracker, child)->all_synthetic |= tracker_node(tracker, parent)->all_synthetic;
        array_push(out, child);
    }
}

enum node_change { CHILD_LEFT, CHILD_CAME, MEMBERS_CAME };

static void note_change(struct node *node, enum node_change change, uint32_t other, uint64_t others_history)
{
    node->history = HASH_OF(node->history ^ change, others_history ^ other);
}

static void cut_off(struct context_tracker *tracker, uint32_t index)
{
    struct node *node = tracker_node(tracker, index);
    if (node->parent != NONE)
        note_change(tracker_node(tracker, node->parent), CHILD_LEFT, index, 0);
    if (node->moved) {
        g_hash_table_remove(tracker->moved, node);
        *(node->previous == NONE ? &tracker->nodes[node->parent].adopted
                                 : &tracker->nodes[node->previous].next) = node->next;
        if (node->next != NONE)
            tracker->nodes[node->next].previous = node->previous;
    }
    node->moved = false;
    node->parent = NONE;
}

static void move_under(struct context_tracker *tracker, uint32_t index, uint32_t parent, uint64_t location,
                       uint32_t name)
{
    cut_off(tracker, index);
    struct node *node = tracker_node(tracker, index);
    node->parent = parent;
    node->location = location;
    node->name = name;
    node->moved = node->all_synthetic = true;
    node->previous = NONE;
    node->next = tracker_node(tracker, parent)->adopted;
    if (node->next != NONE)
        tracker->nodes[node->next].previous = index;
    tracker->nodes[parent].adopted = index;
    note_change(&tracker->nodes[parent], CHILD_CAME, index, 0);
    g_hash_table_add(tracker->moved, node);
}

/*
 * Adds one node's samples to another's. Returns false if their checksums differ, because LLVM does not merge
 * samples from different versions of a function.
 */
static bool add_samples(struct context_tracker *tracker, struct merge merge)
{
    struct node *from = tracker_node(tracker, merge.source), *to = tracker_node(tracker, merge.destination);
    if (!from->present)
        return true;
    from->merged = to->synthetic = true;
    note_change(to, MEMBERS_CAME, merge.source, from->history);
    if (to->checksum && to->checksum != from->checksum)
        return false;
    /*
     * A recursive context may merge into a node that has itself just been merged away. LLVM loses those
     * samples, so we do too.
     */
    if (to->merged)
        return true;
    from->heir = to->present ? NONE : merge.destination;
    to->present = to->dirty = true;
    to->checksum = from->checksum;
    to->total = count_add(to->total, from->total);
    to->head = count_add(to->head, from->head);
    tracker->nodes[to->last_member].next_member = merge.source;
    to->last_member = from->last_member;
    to->records = NONE;
    return true;
}

/* Moves a node under a new parent. If the parent already has such a child, queues a merge with it instead. */
static void place(struct context_tracker *tracker, uint32_t source, uint32_t parent, uint64_t location,
                  uint32_t name)
{
    struct merge merge = {source, find(tracker, parent, location, name)};
    if (merge.destination == NONE)
        move_under(tracker, source, parent, location, name);
    else if (merge.destination != source)
        array_push(tracker->pending, merge);
}

static void promote(struct context_tracker *tracker, uint32_t source, uint32_t name)
{
    place(tracker, source, ROOT_CONTEXT, 0, name);
    bool merges = tracker->pending->len;
    /* Merge breadth-first, so that each node has merged before a deeper one merges into it. */
    for (guint i = 0; i < tracker->pending->len; i++) {
        struct merge merge = tracker->pending->at[i];
        if (!add_samples(tracker, merge) && !tracker->profile->context_sensitive)
            continue;
        array_resize(tracker->children, 0);
        tracker_children(tracker, merge.source, tracker->children);
        for (guint c = 0; c < tracker->children->len; c++) {
            uint32_t child = tracker->children->at[c];
            if (!tracker_node(tracker, child)->merged)
                place(tracker, child, merge.destination, tracker->nodes[child].location,
                      tracker->nodes[child].name);
        }
    }
    array_resize(tracker->pending, 0);
    if (merges)
        cut_off(tracker, source);
}

uint32_t tracker_base(struct context_tracker *tracker, uint32_t name)
{
    if (has_pool(tracker, name))
        return pooled_base(tracker, name);
    const struct profile *profile = tracker->profile;
    struct span list = profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list) && profile->context_sensitive; i++) {
        uint32_t index = profile->contexts_by_name[i];
        if (!profile->contexts[index].has_samples)
            continue;
        while (tracker_node(tracker, index)->heir != NONE)
            index = tracker->nodes[index].heir;
        const struct node *node = &tracker->nodes[index];
        if (!node->inlined && !node->merged && node->parent != ROOT_CONTEXT)
            promote(tracker, index, name);
    }
    uint32_t base = find(tracker, ROOT_CONTEXT, 0, name);
    return base != NONE && tracker_node(tracker, base)->present ? base : NONE;
}

static void merge_inlinee(struct context_tracker *tracker, uint32_t index, uint32_t name)
{
    struct node *node = tracker_node(tracker, index);
    uint64_t entry = tracker_entry(tracker, index);
    bool duplicated = tracker->profile->contexts[index].attributes & CONTEXT_DUPLICATED;
    if (node->head || node->merged || duplicated || !entry)
        return;
    node->head = entry;
    note_change(node, MEMBERS_CAME, index, entry);
    promote(tracker, index, name);
    tracker_node(tracker, find(tracker, ROOT_CONTEXT, 0, name))->all_synthetic = true;
}

/* A replay makes the merge itself, so what it reads stays out of the log. */
void tracker_merge_inlinee(struct context_tracker *tracker, uint32_t index, uint32_t name)
{
    if (tracker->log)
        log_merge(tracker, index, name);
    struct tracker_log *log = g_steal_pointer(&tracker->log);
    merge_inlinee(tracker, index, name);
    tracker->log = log;
}

const uint32_t *tracker_members(struct context_tracker *tracker, uint32_t node)
{
    Uint32Array *members = &tracker->members;
    struct span runs = is_pooled(tracker, node) ? pooled_at(tracker, node)->runs : (struct span){0, 0};
    members->len = 0;
    tracker_node(tracker, node); /* Its other members were loaded when they were merged. */
    for (uint32_t member = node; !runs.count && member != NONE; member = tracker->nodes[member].next_member)
        array_push(members, member);
    for (uint32_t i = runs.first; i < span_end(runs); i++) {
        struct span run = tracker->runs->at[i];
        for (uint32_t place = run.first; place < span_end(run); place++)
            array_push(members, tracker->pools->contexts[place]);
    }
    array_push(members, NONE);
    return members->at;
}

const uint32_t *tracker_pieces(struct context_tracker *tracker, uint32_t node)
{
    return is_pooled(tracker, node) ? &tracker->pieces->at[pooled_at(tracker, node)->pieces.first]
                                    : tracker_members(tracker, node);
}

void tracker_mark_inlined(struct context_tracker *tracker, uint32_t index)
{
    struct node *node = tracker_node(tracker, index);
    if (is_pooled(tracker, index) && !node->inlined)
        note_node(tracker, index, node);
    if (tracker->log)
        log_inlined(tracker, index);
    node->inlined = true;
}

struct samples tracker_samples(struct context_tracker *tracker, uint32_t index)
{
    const struct node *node = tracker_node(tracker, index);
    return (struct samples){node->total, node->head, node->name, node->present,
                            node->marked && !node->synthetic && !node->all_synthetic};
}

/* The sum of its members' records at their lowest location. */
static struct record first_record(struct context_tracker *tracker, uint32_t index)
{
    struct record first = {.location = UINT64_MAX};
    for (const uint32_t *member = tracker_pieces(tracker, index); *member != NONE; member++) {
        struct piece piece = piece_of(tracker->profile, tracker->pools, *member);
        const struct record *record = piece.records;
        if (piece.record_count && record->location <= first.location)
            first = (struct record){
                record->location,
                count_add(record->count, record->location == first.location ? first.count : 0),
                {0, 0}};
    }
    return first;
}

/*
 * Computes the entry count of a merged inlinee. If that needs counts of its children that are out of date,
 * pushes those children instead.
 */
static void settle_entry(struct context_tracker *tracker, uint32_t index, Uint32Array *stack)
{
    struct node *node = &tracker->nodes[index];
    array_resize(tracker->children, 0);
    tracker_children(tracker, index, tracker->children);
    const uint32_t *children = tracker->children->at;
    struct record first = first_record(tracker, index);
    uint64_t lowest = first.location, sum = 0;
    for (guint i = 0; i < tracker->children->len; i++)
        lowest = MIN(lowest, tracker_node(tracker, children[i])->location);
    guint depth = stack->len, inlinees = 0;
    for (guint i = 0; i < tracker->children->len; i++) {
        const struct node *child = &tracker->nodes[children[i]];
        if (child->location != lowest)
            continue;
        inlinees++;
        sum = count_add(sum, child->entry);
        if (child->dirty)
            array_push(stack, children[i]);
    }
    if (stack->len > depth)
        return;
    sum = inlinees ? sum : first.count;
    node->entry = sum ? sum : node->total > 0;
    node->dirty = false;
    stack->len--;
}

uint64_t tracker_entry(struct context_tracker *tracker, uint32_t index)
{
    struct node *node = tracker_node(tracker, index);
    if (!node->dirty)
        return node->entry;
    if (tracker->profile->context_sensitive) {
        uint64_t entry = node->head ? node->head : first_record(tracker, index).count;
        node->dirty = false;
        return node->entry = entry ? entry : node->total > 0;
    }
    g_autoptr(Uint32Array) stack = array_new(Uint32Array);
    array_push(stack, index);
    while (stack->len)
        settle_entry(tracker, stack->at[stack->len - 1], stack);
    return node->entry;
}

/* The sorted union of `known` and a context's locations. */
static void unite(Uint64Array *out, const Uint64Array *known, const struct record *records, uint32_t count)
{
    const uint64_t *old = known->at;
    uint64_t *all = array_resize(out, known->len + count)->at;
    guint i = 0, j = 0, length = 0;
    while (i < known->len || j < count) {
        bool from_old = j == count || (i < known->len && old[i] <= records[j].location);
        all[length] = from_old ? old[i++] : records[j].location;
        j += j < count && records[j].location == all[length];
        length++;
    }
    array_resize(out, length);
}

uint32_t tracker_record_count(struct context_tracker *tracker, uint32_t index)
{
    struct node *node = tracker_node(tracker, index);
    if (node->records != NONE)
        return node->records;
    unsigned turn = 0;
    array_resize(tracker->locations[0], 0);
    for (const uint32_t *member = tracker_pieces(tracker, index); *member != NONE; member++, turn ^= 1) {
        struct piece piece = piece_of(tracker->profile, tracker->pools, *member);
        unite(tracker->locations[turn ^ 1], tracker->locations[turn], piece.records, piece.record_count);
    }
    return node->records = tracker->locations[turn]->len;
}

uint64_t tracker_target_count(struct context_tracker *tracker, uint32_t index, uint64_t location,
                              uint32_t name)
{
    const struct profile *profile = tracker->profile;
    uint64_t sum = 0;
    for (const uint32_t *member = tracker_members(tracker, index); *member != NONE; member++) {
        const struct record *record = profile_find_record(profile, *member, location);
        if (name != NONE)
            sum = count_add(sum, profile_target_count(profile, record, name));
        for (uint32_t t = 0; record && name == NONE && t < record->targets.count; t++)
            sum = count_add(sum, profile->targets[record->targets.first + t].count);
    }
    return sum;
}
