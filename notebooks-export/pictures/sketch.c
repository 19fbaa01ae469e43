/*
 * Each shown node of a sketch is a box, coloured by its share of the samples, and each call an arrow whose
 * line says who inlined it. In the view of calls, a frame holds a function and the bodies inlined into it.
 */
#include "notebooks-export/pictures/sketch.h"

#include "notebooks-export/table.h"
#include "sim/analysis/reading.h"

/*
 * The colours are from Okabe and Ito's palette for colour-blind readers. No two lines differ by colour alone.
 */
static const struct {
    const char *style, *colour, *head;
    const char *sample, *meaning; /* for the legend */
} lines[LINE_COUNT] = {
    [LINE_POLICY] = {"solid", "black", "normal", "&#8212;&#8212;", "inlined by the policy"},
    [LINE_CGSCC] = {"dashed", "#0072b2", "normal", "- - - -", "inlined by the clean-up"},
    [LINE_CALL] = {"dotted", "#444444", "vee", "&#183;&#183;&#183;&#183;&#183;&#183;", "stays a call"},
    [LINE_FIRST] = {"dashed", "#0072b2", "normal", "- - - -", "inlined only by A"},
    [LINE_SECOND] = {"solid", "#d55e00", "empty", "====", "inlined only by B"},
    [LINE_BOTH] = {"solid", "black", "normal", "&#8212;&#8212;", "inlined by both"},
    [LINE_NEITHER] = {"dotted", "#444444", "vee", "&#183;&#183;&#183;&#183;&#183;&#183;",
                      "inlined by neither"},
    [LINE_KNOCK_ON] = {"solid", "#777777", "odot", "&#8212;o", "differs with a call on the way"},
    [LINE_NO_CALL] = {"solid", "#aaaaaa", "none", "&#8212;&#8212;", "no such call in the program"},
};

/* The most that a picture may shrink: its smallest text has 10 points, and 7 can still be read in print. */
#define LEAST_SCALE 0.7

/* The share of all samples, in percent, at which each heat after the first begins. */
static const int heat_starts[PICTURE_HEATS - 1] = {1, 3, 10, 30};

/* STACKED is like ACROSS, but once the columns are full, a callee goes beside its caller, not after it. */
enum arrangement { ACROSS, DOWN, STACKED, ARRANGEMENTS };
enum { STACKED_COLUMNS = 3 };

struct drawing {
    const struct sketch *sketch;
    struct picture *picture;
    struct picture_item **nodes;
    struct picture_item **clusters; /* of the roots that have one */
    const struct picture_style *style;
    bool used[LINE_COUNT];
};

static void set_line(struct picture_item *edge, enum line line, double width)
{
    picture_set(edge, "style", "%s", lines[line].style);
    picture_set(edge, "color", "%s", lines[line].colour);
    picture_set(edge, "fontcolor", "%s", line == LINE_NO_CALL ? "black" : lines[line].colour);
    picture_set(edge, "arrowhead", "%s", lines[line].head);
    picture_set(edge, "penwidth", "%.1f", line == LINE_SECOND ? 1.2 : width);
    if (line == LINE_SECOND) /* a double line */
        picture_set(edge, "color", "%s:invis:%s", lines[line].colour, lines[line].colour);
}

static void append_size(GString *label, const struct sketch *sketch, uint32_t function)
{
    for (unsigned r = 0; r < sketch->run_count; r++) {
        const struct runner *runner = sketch->runs[r]->runner;
        g_autofree char *bytes = grouped_number(runner_function_bytes(runner, function));
        g_string_append(label, r ? "\nB " : sketch->run_count > 1 ? "\nA " : "\n");
        if (runner_function(runner, function).linked)
            g_string_append_printf(label, "~%s bytes", bytes);
        else
            g_string_append(label, "body dropped");
    }
}

static struct picture_item *cluster_of(struct drawing *drawing, uint32_t root)
{
    if (!drawing->clusters[root]) {
        struct picture_item *cluster = drawing->clusters[root] = picture_cluster(drawing->picture);
        picture_set(cluster, "style", "rounded,filled");
        picture_set(cluster, "fillcolor", "#eef2f6");
        picture_set(cluster, "color", "#8a97a5");
        picture_set(cluster, "fontsize", "10");
        g_autofree char *bodies = grouped_number(sketch_node(drawing->sketch, root)->bodies);
        picture_set(cluster, "margin", "4");
        picture_label(cluster, "bodies inlined%s: %s", drawing->sketch->diff ? " by both" : "", bodies);
        picture_move_into(drawing->nodes[root], cluster);
    }
    return drawing->clusters[root];
}

static void draw_node(struct drawing *drawing, uint32_t index)
{
    const struct sketch *sketch = drawing->sketch;
    const struct sketch_node *node = sketch_node(sketch, index);
    bool inside = sketch->view == VIEW_CALLS && node->root != index;
    struct picture_item *box = drawing->nodes[index] =
        picture_node(inside ? cluster_of(drawing, node->root) : drawing->picture->graph);
    g_autofree char *name = picture_name(node->name, drawing->style->raw_names);
    g_autofree char *whole = readable_name(node->name, drawing->style->raw_names);
    g_autoptr(GString) label = g_string_new(name);
    double own = 100 * sketch_share(sketch, node->own), total = 100 * sketch_share(sketch, node->total);
    g_string_append_printf(label, "\n%.1f%%", own);
    if (total - own >= 0.05)
        g_string_append_printf(label, " of %.1f%%", total);
    if (node->copies > 1)
        g_string_append_printf(label, ", %u copies", node->copies);
    if (node->function != NONE)
        append_size(label, sketch, node->function);
    picture_label(box, "%s", label->str);
    picture_tooltip(box, "%s", whole);
    int step = 0;
    while (step < PICTURE_HEATS - 1 && total >= heat_starts[step])
        step++;
    picture_heat(box, (double)step / (PICTURE_HEATS - 1));
    if (node->in_focus)
        picture_set(box, "peripheries", "2");
}

static void append_change(GString *label, const struct sketch_edge *edge)
{
    g_autofree char *bytes = grouped_number(edge->bytes);
    g_string_printf(label, "%s: +%s bytes", edge->line == LINE_FIRST ? "A" : "B", bytes);
    if (edge->time >= 0.00005)
        g_string_append_printf(label, "\n-%.2f%% time", 100 * edge->time);
}

static struct picture_item *draw_edge(struct drawing *drawing, const struct sketch_edge *edge,
                                      double heaviest)
{
    struct picture_item *arrow =
        picture_edge(drawing->picture->graph, drawing->nodes[edge->from], drawing->nodes[edge->to]);
    g_autofree char *calls = grouped_number(edge->calls);
    g_autoptr(GString) label = g_string_new(calls);
    /*
     * An arrow that skips hidden boxes stands for a chain of calls, so it is not drawn as a single
     * difference.
     */
    enum line line = line_differs(edge->line) && edge->skipped ? LINE_KNOCK_ON : edge->line;
    if (line_differs(line) && drawing->sketch->view == VIEW_CALLS)
        append_change(label, edge);
    if (edge->skipped)
        g_string_append_printf(label, "\nvia %u more", edge->skipped);
    if (line_differs(line))
        g_string_append_printf(label, "\n%s: %s", line == LINE_FIRST ? "B" : "A", reason_name(edge->reason));
    if (line == LINE_CALL)
        g_string_append_printf(label, "\n%s", reason_name(edge->reason));
    if (line <= LINE_CALL && edge->step == AT_LINK)
        g_string_append(label, "\nat the link");
    picture_label(arrow, "%s", label->str);
    picture_tooltip(arrow, "%s", lines[line].meaning);
    set_line(arrow, line, 1.2 + (1.8 * sqrt(edge->calls / heaviest)));
    drawing->used[line] = true;
    return arrow;
}

/* Whether no path along these edges has more nodes than a page has columns. False if they form a cycle. */
static bool has_room(const SketchEdgeArray *edges)
{
    g_autoptr(GHashTable) ends = NULL;
    for (int length = 1; length <= STACKED_COLUMNS; length++) {
        GHashTable *next = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < edges->len; i++) {
            const struct sketch_edge *edge = &edges->at[i];
            if (!ends || g_hash_table_contains(ends, GUINT_TO_POINTER(edge->from)))
                g_hash_table_add(next, GUINT_TO_POINTER(edge->to));
        }
        g_clear_pointer(&ends, g_hash_table_unref);
        ends = next;
    }
    return !g_hash_table_size(ends);
}

static void draw_edges(struct drawing *drawing, enum arrangement arrangement)
{
    const struct sketch *sketch = drawing->sketch;
    g_autoptr(SketchEdgeArray) edges = array_new(SketchEdgeArray);
    for (uint32_t n = 0; n < sketch->nodes->len; n++)
        if (sketch_node(sketch, n)->shown && sketch_node(sketch, n)->entry.from != NONE)
            array_push(edges, sketch_node(sketch, n)->entry);
    array_append(edges, sketch->edges->at, sketch->edges->len);
    double heaviest = 1;
    for (guint i = 0; i < edges->len; i++)
        heaviest = MAX(heaviest, edges->at[i].calls);
    g_autoptr(SketchEdgeArray) ranking = array_new(SketchEdgeArray);
    for (guint i = 0; i < edges->len; i++) {
        const struct sketch_edge *edge = &edges->at[i];
        struct picture_item *arrow = draw_edge(drawing, edge, heaviest);
        if (arrangement == STACKED && !has_room(array_push(ranking, *edge))) {
            picture_set(arrow, "constraint", "false");
            ranking->len--;
        }
    }
}

static char *legend_of(const struct drawing *drawing)
{
    const struct sketch *sketch = drawing->sketch;
    GString *html = g_string_new("Legend:");
    for (int line = 0, listed = 0; line < LINE_COUNT; line++)
        if (drawing->used[line])
            g_string_append_printf(html, "%s  <font color=\"%s\"><b>%s</b></font>  %s",
                                   listed++ == 3 ? CAPTION_BREAK : " ", lines[line].colour,
                                   lines[line].sample, lines[line].meaning);
    g_string_append(html, CAPTION_BREAK);
    caption_append(html,
                   "A box has its share of the samples, alone and with all under it; darker is hotter.");
    if (sketch->diff && sketch->view == VIEW_CALLS)
        caption_append(html,
                       "An arrow has the effect of inlining the call, and why the other build leaves it.");
    else
        caption_append(html, "An arrow has its calls, in samples, and why they stay calls.");
    return g_string_free(html, FALSE);
}

static char *title_of(const struct drawing *drawing)
{
    const struct sketch *sketch = drawing->sketch;
    g_autofree char *first = caption_spec(&sketch->runs[0]->runner->setting),
                    *second = sketch->diff ? caption_spec(&sketch->runs[1]->runner->setting) : NULL;
    g_autoptr(GString) text = g_string_new(sketch->view == VIEW_CONTEXTS ? "Calling contexts of"
                                           : second                      ? "What differs in"
                                                                         : "Functions of");
    if (second)
        g_string_append_printf(text, " %s: A is %s; B is %s.", drawing->style->program, first, second);
    else
        g_string_append_printf(text, " %s, under %s.", drawing->style->program, first);
    bool guessed = program_is_guessed(sketch->runs[0]->runner->testbed->program);
    g_string_append(text, guessed                      ? " Without the program's IR, all this is a guess.\n"
                          : sketch->view == VIEW_CALLS ? " Bytes and time are estimates.\n"
                                                       : "\n");
    if (second && sketch->view == VIEW_CALLS)
        g_string_append_printf(text, "Left out: %u smaller differences.", sketch->hidden_edges);
    else if (sketch->shown_nodes == sketch->nodes->len)
        g_string_append(text, "No node is left out.");
    else
        g_string_append_printf(text, "Left out: %u of %u nodes, %s %.1f%% of the samples.",
                               sketch->nodes->len - sketch->shown_nodes, sketch->nodes->len,
                               sketch->view == VIEW_CALLS ? "and functions with" : "with",
                               100 * (sketch->samples - sketch->shown_samples) / MAX(sketch->samples, 1));
    if (sketch->hidden_edges && !(second && sketch->view == VIEW_CALLS))
        g_string_append_printf(text, " Light arrows not drawn: %u.", sketch->hidden_edges);
    GString *html = g_string_new(NULL);
    caption_append(html, text->str);
    return g_string_free(html, FALSE);
}

static struct picture *draw(const struct sketch *sketch, const struct picture_style *style,
                            enum arrangement arrangement)
{
    g_autofree struct picture_item **nodes = g_new0(struct picture_item *, sketch->nodes->len + 1);
    g_autofree struct picture_item **clusters = g_new0(struct picture_item *, sketch->nodes->len + 1);
    struct picture *picture = picture_new("inlinesim");
    struct drawing drawing = {
        .sketch = sketch, .picture = picture, .nodes = nodes, .clusters = clusters, .style = style};
    picture_set(picture->graph, "rankdir", arrangement == DOWN ? "TB" : "LR");
    /* The older ranking can lay a labelled edge between clusters flat, which crashes Graphviz 2.42. */
    picture_set(picture->graph, "newrank", "true");
    picture_set(picture->graph, "ranksep", "0.2");
    picture_set(picture->graph, "nodesep", "0.12");
    picture_set(picture->every_node, "fontsize", "11");
    picture_set(picture->every_node, "margin", "0.06,0.03");
    picture_set(picture->every_node, "height", "0.2");
    picture_set(picture->every_edge, "arrowsize", "0.8");
    for (uint32_t n = 0; n < sketch->nodes->len; n++)
        if (sketch_node(sketch, n)->shown)
            draw_node(&drawing, n);
    draw_edges(&drawing, arrangement);
    g_autofree char *title = title_of(&drawing), *legend = legend_of(&drawing);
    caption_set(picture, style, title, legend);
    return picture;
}

/* How large a graph comes out is known only once it is laid out, so this tries fewer and fewer nodes. */
static struct picture *draw_for_page(const struct sketch *whole, struct sketch_limits limits,
                                     const struct picture_style *style, uint32_t *shown, struct error *err)
{
    static const unsigned counts[] = {24, 20, 16, 13, 10};
    g_autoptr(Picture) best = NULL;
    double best_scale = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(counts) && best_scale < LEAST_SCALE; i++) {
        g_autoptr(Sketch) sketch = sketch_copy(whole);
        limits.nodes = counts[i];
        /* When two runs' calls are compared, the last column is kept for the callees. */
        limits.levels = whole->view == VIEW_CALLS ? STACKED_COLUMNS - (whole->diff ? 1 : 0) : 0;
        sketch_prune(sketch, limits);
        for (enum arrangement d = 0; d < ARRANGEMENTS && best_scale < LEAST_SCALE; d++) {
            g_autoptr(Picture) picture = draw(sketch, style, d);
            double scale = 0;
            if (!picture_page_scale(picture, &scale, err))
                return NULL;
            if (best && scale <= best_scale)
                continue;
            g_clear_pointer(&best, picture_free);
            best = g_steal_pointer(&picture);
            best_scale = scale;
            *shown = sketch->shown_nodes;
        }
    }
    picture_fit_page(best);
    return g_steal_pointer(&best);
}

struct picture *sketch_picture(const struct sketch *sketch, struct sketch_limits limits,
                               const struct picture_style *style, uint32_t *shown, struct error *err)
{
    if (!limits.nodes)
        return draw_for_page(sketch, limits, style, shown, err);
    g_autoptr(Sketch) pruned = sketch_copy(sketch);
    sketch_prune(pruned, limits);
    *shown = pruned->shown_nodes;
    return draw(pruned, style, ACROSS);
}
