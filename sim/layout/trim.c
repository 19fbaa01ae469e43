/*
 * Trims paths to a budget, by a lazy greedy algorithm. What a path costs and saves depends on the paths
 * already kept in its function. So each is weighed again when it reaches the head of the queue, and goes back
 * in if it is no longer the best.
 */
#include "sim/layout/account.h"

/* This keeps the number of layouts in proportion to the number of paths. */
enum { MOST_WAITS = 3 };

/*
 * An entry, with all the functions that it applies to. The first of those functions says which path makes
 * which clone.
 */
struct group {
    struct span functions;    /* in the account */
    struct arrangement *full; /* the first function, with every path */
    bool *keep;               /* for each path */
    struct layout_cost cost;  /* with the paths kept so far */
};

struct candidate {
    struct group *group;
    uint32_t path, line;
    uint32_t waits; /* how often it has gone back into the queue */
    double worth;   /* taken branches saved for each byte */
};

static struct layout_cost group_cost(const struct layout_account *account, const struct group *group)
{
    g_auto(SectionsEntry) subset = arrangement_subset(group->full, group->keep);
    struct layout_cost sum = {0};
    for (uint32_t f = group->functions.first; f < span_end(group->functions); f++) {
        const struct map_function *function =
            map_function(account->map, layout_function(account, f)->function);
        struct layout_cost cost = layout_cost_of(account->map, function, &subset);
        sum.code_bytes += cost.code_bytes;
        sum.text_bytes += cost.text_bytes;
        sum.taken += cost.taken;
    }
    return sum;
}

/*
 * Sets a path's worth, and gives its group's cost with it. Padding changes by chance, so the worth leaves it
 * out.
 */
static struct layout_cost weigh(const struct layout_account *account, struct candidate *candidate)
{
    struct group *group = candidate->group;
    group->keep[candidate->path] = true;
    struct layout_cost cost = group_cost(account, group);
    group->keep[candidate->path] = false;
    candidate->worth =
        (group->cost.taken - cost.taken) / (double)MAX(cost.code_bytes - group->cost.code_bytes, 1);
    return cost;
}

static int best_first(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct candidate *a = left, *b = right;
    return a->worth != b->worth ? COMPARE(b->worth, a->worth) : COMPARE(a->line, b->line);
}

static struct group *group_new(const struct layout_account *account, uint32_t first, GSequence *queue)
{
    const struct layout_function *row = layout_function(account, first);
    struct group *group = g_new0(struct group, 1);
    group->functions.first = first;
    while (span_end(group->functions) < account->functions->len &&
           layout_function(account, span_end(group->functions))->entry == row->entry)
        group->functions.count++;
    group->full = arrangement_new(account->map, map_function(account->map, row->function), row->entry);
    group->keep = g_new0(bool, row->paths.count + 1);
    group->cost = group_cost(account, group);
    for (uint32_t p = 0; p < row->paths.count; p++) {
        struct candidate candidate = {
            .group = group, .path = p, .line = sections_row(row->entry->paths, p)->line};
        if (group->full->verdicts[p].fault != PATH_CLONED)
            continue;
        weigh(account, &candidate);
        g_sequence_insert_sorted(queue, g_memdup2(&candidate, sizeof candidate), best_first, NULL);
    }
    return group;
}

static void group_free(void *data)
{
    struct group *group = data;
    arrangement_free(group->full);
    g_free(group->keep);
    g_free(group);
}

/* The budget holds with padding and without, so that no path gets in free by filling a gap. */
static void choose(const struct layout_account *account, GSequence *queue, double budget)
{
    struct layout_cost spent = {0};
    while (!g_sequence_is_empty(queue)) {
        GSequenceIter *head = g_sequence_get_begin_iter(queue);
        struct candidate *candidate = g_sequence_get(head);
        struct group *group = candidate->group;
        struct layout_cost cost = weigh(account, candidate);
        g_sequence_sort_changed(head, best_first, NULL);
        if (!g_sequence_iter_is_begin(head) && candidate->waits++ < MOST_WAITS)
            continue;
        int64_t code = spent.code_bytes + MAX(cost.code_bytes - group->cost.code_bytes, 1);
        int64_t text = spent.text_bytes + cost.text_bytes - group->cost.text_bytes;
        if ((double)MAX(code, text) <= budget) {
            group->keep[candidate->path] = true;
            group->cost = cost;
            spent = (struct layout_cost){.code_bytes = code, .text_bytes = text};
        }
        g_sequence_remove(head);
    }
}

static void rewrite(struct sections_profile *profile, const struct group *group)
{
    struct sections_entry *entry =
        sections_entry(profile, (uint32_t)(group->full->entry - sections_entry(profile, 0)));
    struct sections_entry subset = arrangement_subset(group->full, group->keep);
    subset.module = entry->module;
    subset.names = g_steal_pointer(&entry->names);
    sections_entry_clear(entry);
    *entry = subset;
}

bool layout_trim(const struct layout_account *account, struct sections_profile *profile, double budget,
                 struct error *err)
{
    for (uint32_t f = 0; f < account->functions->len; f++) {
        const struct map_function *function =
            map_function(account->map, layout_function(account, f)->function);
        if (layout_function(account, f)->paths.count && !function->has_counts)
            return error_at(err, account->map->path, 0,
                            "paths cannot be ranked without the block frequencies of %.500s; build with "
                            "-mllvm -pgo-analysis-map=func-entry-count,bb-freq,br-prob",
                            function->name);
    }
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GSequence) queue = g_sequence_new(g_free);
    for (uint32_t f = 0; f < account->functions->len;) {
        struct group *group = group_new(account, f, queue);
        g_ptr_array_add(groups, group);
        f = span_end(group->functions);
    }
    choose(account, queue, budget);
    for (guint g = 0; g < groups->len; g++)
        if (((struct group *)groups->pdata[g])->full->entry->paths->len)
            rewrite(profile, groups->pdata[g]);
    return true;
}
