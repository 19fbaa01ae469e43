/* A function's blocks and clones, boxed by section. Bold edges fall through; thin ones are taken branches. */
#include "notebooks-export/layout/layout.h"

#include <math.h>

#define CLONE_COLOUR "#1f5fbf"

/*
 * Past this many nodes, Graphviz gets fewer iterations, as its best layout takes minutes for a few hundred.
 */
enum { CAREFUL_LIMIT = 120 };

static struct picture_item *draw_section(struct picture *picture, const struct arrangement *arrangement,
                                         uint32_t section)
{
    struct picture_item *box = picture_cluster(picture);
    const SectionsRowArray *clusters = arrangement->entry ? arrangement->entry->clusters : NULL;
    if (section == SECTION_COLD)
        picture_label(box, "cold");
    else if (section == SECTION_EXCEPTIONS)
        picture_label(box, "landing pads");
    else if (clusters && clusters->len)
        picture_label(box, "cluster %u (line %u)", section, sections_row(clusters, section)->line);
    else
        picture_label(box, "section %u", section);
    picture_set(box, "style", "rounded,filled");
    picture_set(box, "color", "#9aa4b0");
    picture_set(box, "fillcolor", section >= SECTION_EXCEPTIONS ? "#e6eef7" : "#fbfaf5");
    picture_set(box, "labeljust", "l");
    return box;
}

static char *count_text(double count)
{
    return g_strdup_printf(count < 10 ? "%.2g" : "%.0f", count < 0.005 ? 0 : count);
}

static struct picture_item *draw_node(struct picture_item *box, const struct arrangement *arrangement,
                                      uint32_t index, double hottest)
{
    const struct layout_node *node = arrangement_node(arrangement, index);
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, node->clone ? "%u.%u" : "%u", node_block(arrangement, index)->id, node->clone);
    g_string_append_printf(label, "\n%u bytes", node_block(arrangement, index)->bytes);
    if (arrangement->function->has_counts) {
        g_autofree char *count = count_text(node->count);
        g_string_append_printf(label, ", runs %s", count);
    }
    struct picture_item *drawn = picture_node(box);
    picture_label(drawn, "%s", label->str);
    picture_heat(drawn, hottest > 0 ? sqrt(node->count / hottest) : 0);
    if (node->clone) {
        picture_set(drawn, "color", CLONE_COLOUR);
        picture_set(drawn, "peripheries", "2");
        picture_tooltip(drawn, "cloned by the path on line %u",
                        sections_row(arrangement->entry->paths, node->path)->line);
    }
    return drawn;
}

static void draw_edges(struct picture_item *graph, const struct arrangement *arrangement, uint32_t place,
                       struct picture_item **drawn)
{
    uint32_t node = arrangement->order[place], next = arrangement_next(arrangement, place);
    for (uint32_t e = 0; e < node_block(arrangement, node)->edges.count; e++) {
        const struct map_edge *edge = node_edge(arrangement, node, e);
        uint32_t target = *node_target(arrangement, node, e);
        struct picture_item *line = picture_edge(graph, drawn[node], drawn[target]);
        if (edge->kind == MAP_UNWIND) {
            picture_set(line, "style", "dotted");
        } else if (!arrangement_takes(arrangement, node, e, next)) {
            picture_set(line, "penwidth", "2.5");
            picture_set(line, "weight", "10");
        }
        if (arrangement_node(arrangement, target)->clone)
            picture_set(line, "color", CLONE_COLOUR);
        g_autofree char *count = count_text(arrangement_node(arrangement, node)->count * edge->probability);
        if (!g_str_equal(count, "0"))
            picture_label(line, " %s", count);
    }
}

struct picture *layout_picture(const struct arrangement *arrangement, bool raw_names)
{
    struct picture *picture = picture_new("layout");
    struct picture_item *graph = picture->graph, *box = NULL;
    g_autofree char *name = picture_name(arrangement->function->name, raw_names);
    picture_label(graph, "%s\nbold edges fall through; double borders are clones%s", name,
                  arrangement->function->has_counts ? "; counts are estimates" : "");
    picture_set(graph, "labelloc", "t");
    picture_set(graph, "rankdir", "TB");

    uint32_t count = arrangement->nodes->len;
    if (count > CAREFUL_LIMIT) {
        picture_set(graph, "nslimit", "1");
        picture_set(graph, "mclimit", "0.1");
        picture_set(graph, "splines", "line");
    }
    double hottest = 0;
    for (uint32_t n = 0; n < count; n++)
        hottest = MAX(hottest, arrangement_node(arrangement, n)->count);
    g_autofree struct picture_item **drawn = g_new0(struct picture_item *, count);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t node = arrangement->order[place];
        if (!place || arrangement_next(arrangement, place - 1) == NONE)
            box = draw_section(picture, arrangement, arrangement_node(arrangement, node)->section);
        drawn[node] = draw_node(box, arrangement, node, hottest);
    }
    for (uint32_t place = 0; place < count; place++)
        draw_edges(graph, arrangement, place, drawn);
    return picture;
}
