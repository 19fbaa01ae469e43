/*
 * Each function is laid out three times: as it was built, with its clusters alone, and with its clone paths
 * too. The differences between those are what ordering and cloning each cost and save.
 */
#include "sim/layout/account.h"

#include <math.h>

static bool check_work(const struct layout_account *account, const struct map_function *function,
                       const struct sections_entry *entry, struct error *err)
{
    const struct map_block *blocks = map_blocks(account->map, function);
    uint64_t size = (uint64_t)function->blocks.count + entry->ids->len;
    for (uint32_t b = 0; b < function->blocks.count; b++)
        size += blocks[b].edges.count;
    for (uint32_t i = 0; i < entry->ids->len; i++) {
        uint32_t block = map_find_block(account->map, function, sections_id(entry, i).base);
        size += block == NONE ? 0 : blocks[block].edges.count;
    }
    return !entry->paths->len || size <= LAYOUT_WORK_LIMIT / entry->paths->len ||
           error_at(err, account->profile->path, entry->line,
                    "%u paths times %" G_GUINT64_FORMAT
                    " blocks, edges and clones is past the limit of %d for one function",
                    entry->paths->len, size, LAYOUT_WORK_LIMIT);
}

/* Gives the value, or NAN if the map has no counts for the function. */
static double counted(const struct map_function *function, double value)
{
    return function->has_counts ? value : NAN;
}

/* `ordered` has the clusters of `full` without the clones, less any that were left empty. */
static void add_clusters(struct layout_account *account, const struct arrangement *built,
                         const struct arrangement *ordered, const struct arrangement *full)
{
    for (uint32_t c = 0, kept = 0; c < full->entry->clusters->len; c++) {
        const struct sections_row *row = sections_row(full->entry->clusters, c);
        struct layout_cluster cluster = {.bytes = 0, .saves = counted(full->function, 0)};
        for (uint32_t i = row->ids.first; i < span_end(row->ids); i++)
            cluster.bytes += full->members[i] == NONE ? 0 : node_block(full, full->members[i])->bytes;
        const SectionsRowArray *rows = ordered->entry->clusters;
        struct span ids = {0};
        if (kept < rows->len && sections_row(rows, kept)->line == row->line)
            ids = sections_row(rows, kept++)->ids;
        for (uint32_t i = ids.first; i < span_end(ids); i++) {
            uint32_t node = ordered->members[i];
            if (node != NONE)
                cluster.saves +=
                    arrangement_node(built, node)->taken - arrangement_node(ordered, node)->taken;
        }
        array_push(account->clusters, cluster);
    }
}

static void add_paths(struct layout_account *account, const struct arrangement *full,
                      struct layout_cost before, bool *keep)
{
    uint32_t clone = full->function->blocks.count;
    for (uint32_t p = 0; p < full->entry->paths->len; p++) {
        struct layout_path path = {.fault = full->verdicts[p].fault};
        for (; clone < full->nodes->len && arrangement_node(full, clone)->path == p; clone++) {
            path.count = MAX(path.count, arrangement_node(full, clone)->count);
            path.cloned_bytes += node_block(full, clone)->bytes;
        }
        keep[p] = path.fault == PATH_CLONED;
        g_auto(SectionsEntry) so_far = arrangement_subset(full, keep);
        struct layout_cost after = layout_cost_of(full->map, full->function, &so_far);
        path.growth = (double)(after.text_bytes - before.text_bytes);
        path.saves = counted(full->function, before.taken - after.taken);
        path.count = counted(full->function, path.count);
        array_push(account->paths, path);
        before = after;
    }
}

static struct layout_figures figures_of(const struct arrangement *full, struct layout_cost built,
                                        struct layout_cost ordered)
{
    struct layout_figures result = {.bytes = (double)full->function->bytes,
                                    .order_growth = (double)(ordered.text_bytes - built.text_bytes),
                                    .cloning_growth = (double)(full->cost.text_bytes - ordered.text_bytes),
                                    .taken = counted(full->function, built.taken),
                                    .order_saves = counted(full->function, built.taken - ordered.taken),
                                    .cloning_saves =
                                        counted(full->function, ordered.taken - full->cost.taken),
                                    .inlining_growth = NAN};
    for (uint32_t n = 0; n < full->nodes->len; n++) {
        const struct layout_node *node = arrangement_node(full, n);
        double *original = node->listed ? &result.hot_bytes : &result.cold_bytes;
        *(node->clone ? &result.cloned_bytes : original) += node_block(full, n)->bytes;
    }
    return result;
}

/* Counts are summed over the functions that have them. */
static double known_sum(double sum, double value)
{
    return isnan(sum) || isnan(value) ? fmax(sum, value) : sum + value;
}

static void add_to_total(struct layout_figures *total, const struct layout_figures *part)
{
    total->bytes += part->bytes;
    total->hot_bytes += part->hot_bytes;
    total->cold_bytes += part->cold_bytes;
    total->cloned_bytes += part->cloned_bytes;
    total->order_growth += part->order_growth;
    total->cloning_growth += part->cloning_growth;
    total->taken = known_sum(total->taken, part->taken);
    total->order_saves = known_sum(total->order_saves, part->order_saves);
    total->cloning_saves = known_sum(total->cloning_saves, part->cloning_saves);
}

static void add_function(struct layout_account *account, struct sections_profile *profile, uint32_t index,
                         const struct sections_entry *entry)
{
    const struct map_function *function = map_function(account->map, index);
    g_autoptr(Arrangement) built = arrangement_new(account->map, function, NULL);
    g_autoptr(Arrangement) full = arrangement_new(account->map, function, entry);
    g_autofree bool *keep = g_new0(bool, entry->paths->len + 1);
    g_auto(SectionsEntry) pathless = arrangement_subset(full, keep);
    g_autoptr(Arrangement) ordered = arrangement_new(account->map, function, &pathless);

    struct layout_function row = {.function = index,
                                  .entry = entry,
                                  .clusters = {account->clusters->len, entry->clusters->len},
                                  .paths = {account->paths->len, entry->paths->len},
                                  .figures = figures_of(full, built->cost, ordered->cost)};
    array_push(account->functions, row);
    add_to_total(&account->total, &row.figures);
    add_clusters(account, built, ordered, full);
    add_paths(account, full, ordered->cost, keep);
    layout_warn(profile, full);
}

static int compare_warnings(const void *a, const void *b)
{
    return COMPARE(((const struct sections_warning *)a)->line, ((const struct sections_warning *)b)->line);
}

static int compare_functions(const void *a, const void *b)
{
    return COMPARE(((const struct layout_function *)a)->entry->line,
                   ((const struct layout_function *)b)->entry->line);
}

struct layout_account *layout_account_new(const struct block_map *map, struct sections_profile *profile,
                                          struct error *err)
{
    g_autoptr(LayoutAccount) account = g_new(struct layout_account, 1);
    *account = (struct layout_account){
        .map = map,
        .profile = profile,
        .functions = array_new(LayoutFunctionArray),
        .clusters = array_new(LayoutClusterArray),
        .paths = array_new(LayoutPathArray),
        .total = {.taken = NAN, .order_saves = NAN, .cloning_saves = NAN, .inlining_growth = NAN},
        .baseline_bytes = NAN};
    for (uint32_t f = 0; map && f < map->functions->len; f++) {
        uint32_t index = profile->entry_of->at[f];
        if (index == NONE)
            continue;
        const struct sections_entry *entry = sections_entry(profile, index);
        if (map_function(map, f)->has_clones) {
            error_format(err, map->path, 0,
                         "%.500s already has cloned blocks; give the binary that was built without "
                         "-fbasic-block-sections",
                         map_function(map, f)->name);
            return NULL;
        }
        if (!check_work(account, map_function(map, f), entry, err))
            return NULL;
        add_function(account, profile, f, entry);
    }
    array_sort(account->functions, compare_functions);
    array_sort(profile->warnings, compare_warnings);
    return g_steal_pointer(&account);
}

void layout_account_free(struct layout_account *account)
{
    if (!account)
        return;
    array_unref(account->functions);
    array_unref(account->clusters);
    array_unref(account->paths);
    g_free(account);
}
