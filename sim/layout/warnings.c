/* What LLVM ignores in a function's lines, most of it in silence. */
#include "sim/layout/account.h"

static bool had_edge(const struct arrangement *arrangement, uint32_t from_id, uint32_t to_id)
{
    uint32_t from = map_find_block(arrangement->map, arrangement->function, from_id);
    for (uint32_t e = 0; e < node_block(arrangement, from)->edges.count; e++)
        if (node_block(arrangement, node_edge(arrangement, from, e)->target)->id == to_id)
            return true;
    return false;
}

static void warn_of_path(struct sections_profile *profile, const struct arrangement *arrangement,
                         uint32_t path)
{
    struct path_verdict verdict = arrangement->verdicts[path];
    if (verdict.fault == PATH_CLONED)
        return;
    uint32_t line = sections_row(arrangement->entry->paths, path)->line;
    uint32_t id = sections_id(arrangement->entry, verdict.at).base;
    const char *name = arrangement->function->name;
    if (verdict.fault == PATH_UNKNOWN_BLOCK) {
        sections_warn(profile, line, "unknown-block", "LLVM drops the path: unknown block %u in %s", id,
                      name);
    } else if (verdict.fault == PATH_NO_EDGE) {
        uint32_t from = sections_id(arrangement->entry, verdict.at - 1).base;
        sections_warn(
            profile, line, "no-edge", "LLVM drops the path: no edge from block %u to block %u%s in %s", from,
            id, had_edge(arrangement, from, id) ? ", since an earlier path sends it to a clone," : "", name);
    } else {
        sections_warn(profile, line, "not-clonable", "LLVM drops the path: block %u %s, in %s", id,
                      verdict.fault == PATH_INDIRECT ? "ends in an indirect branch and is not the last"
                                                     : "is a landing pad or has a call that unwinds to one",
                      name);
    }
}

static void warn_of_cluster(struct sections_profile *profile, const struct arrangement *arrangement,
                            const struct sections_row *row)
{
    const char *name = arrangement->function->name;
    for (uint32_t i = row->ids.first; i < span_end(row->ids); i++) {
        struct block_id id = sections_id(arrangement->entry, i);
        if (arrangement->members[i] != NONE)
            continue;
        if (id.clone)
            sections_warn(profile, row->line, "unknown-block",
                          "LLVM ignores unknown block %u.%u: no path makes that clone in %s", id.base,
                          id.clone, name);
        else
            sections_warn(profile, row->line, "unknown-block", "LLVM ignores unknown block %u in %s", id.base,
                          name);
    }
}

void layout_warn(struct sections_profile *profile, const struct arrangement *arrangement)
{
    const struct sections_entry *entry = arrangement->entry;
    const char *name = arrangement->function->name;
    for (uint32_t p = 0; p < entry->paths->len; p++)
        warn_of_path(profile, arrangement, p);
    for (uint32_t c = 0; c < entry->clusters->len; c++)
        warn_of_cluster(profile, arrangement, sections_row(entry->clusters, c));
    if (!arrangement_node(arrangement, 0)->listed)
        sections_warn(profile, entry->line, "cold-entry",
                      "no cluster has the entry block, so the cold blocks stay with it in %s", name);
    for (uint32_t n = arrangement->function->blocks.count; n < arrangement->nodes->len; n++) {
        const struct layout_node *node = arrangement_node(arrangement, n);
        if (!node->listed)
            sections_warn(profile, sections_row(entry->paths, node->path)->line, "cold-clone",
                          "no cluster has the clone %u.%u, so it goes to the cold section of %s",
                          node_block(arrangement, n)->id, node->clone, name);
    }
}
