/*
 * Each shown node of a sketch is a box, coloured by its share of the samples, and each call an arrow whose
 * line says who inlined it. In the view of calls, a frame holds a function and the bodies inlined into it.
 */
#include "notebooks-export/pictures/sketch.h"

#include "notebooks-export/results/run.h"

/* Okabe and Ito's colours. No two lines differ by colour alone. */
static const struct {
    const char *style, *colour, *head;
    const char *meanings[2]; /* for one run, and for two */
} lines[LINE_COUNT] = {
    [LINE_POLICY] = {"solid", "black", "normal", {"inlined by the policy", "inlined by both"}},
    [LINE_FIRST] = {"dashed", "#0072b2", "normal", {NULL, "inlined only by A"}},
    [LINE_SECOND] = {"solid", "#d55e00", "empty", {NULL, "inlined only by B"}},
    [LINE_CGSCC] = {"dashed", "#0072b2", "normal", {"inlined by the clean-up", NULL}},
    [LINE_CALL] = {"dotted", "#444444", "vee", {"stays a call", "inlined by neither"}},
    [LINE_NO_CALL] = {"solid",
                      "#aaaaaa",
                      "none",
                      {"no such call in the program", "no such call in the program"}},
};

/* The share of all samples, in percent, at which each heat after the first begins. */
static const int heat_starts[PICTURE_HEATS - 1] = {1, 3, 10, 30};

struct drawing {
    const struct sketch *sketch;
    struct picture *picture;
    struct picture_item **nodes;
    struct picture_item **clusters; /* of the roots that have one */
    bool raw_names;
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
        g_string_append(label, r ? ", B " : sketch->run_count > 1 ? "\nA " : "\n");
        if (runner->pipeline->functions[function].linked)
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
        picture_label(cluster, "bodies inlined: %s", bodies);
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
    g_autofree char *name = picture_name(node->name, drawing->raw_names);
    g_autofree char *whole = readable_name(node->name, drawing->raw_names);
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

static void append_final_outcome(GString *label, const struct sketch_edge *edge)
{
    if (edge->line == LINE_CALL)
        g_string_append_printf(label, "\n%s", reason_name(edge->reason));
    if (edge->line != LINE_NO_CALL && edge->step == AT_LINK)
        g_string_append(label, "\nat the link");
}

/* Why the one policy that left the call did so, and what came of it then. */
static void append_refusal(GString *label, const struct sketch_edge *edge)
{
    for (unsigned r = 0; r < 2 && edge->line != LINE_CALL; r++) {
        const struct outcome *outcome = edge->outcomes[r];
        if (!outcome || outcome->planned)
            continue;
        g_string_append_printf(label, "\n%s: %s", r ? "B" : "A", reason_name(outcome->reason));
        if (outcome->inliner != BY_NEITHER)
            g_string_append_printf(label, "\n(%s takes it%s)",
                                   outcome->inliner == BY_CGSCC ? "clean-up" : "loader",
                                   outcome->step == AT_LINK ? " at the link" : "");
    }
}

static void draw_edge(struct drawing *drawing, const struct sketch_edge *edge, double heaviest)
{
    struct picture_item *arrow =
        picture_edge(drawing->picture->graph, drawing->nodes[edge->from], drawing->nodes[edge->to]);
    g_autofree char *calls = grouped_number(edge->calls);
    g_autoptr(GString) label = g_string_new(calls);
    if (edge->skipped)
        g_string_append_printf(label, "\nvia %u more", edge->skipped);
    if (drawing->sketch->run_count == 1)
        append_final_outcome(label, edge);
    else
        append_refusal(label, edge);
    picture_label(arrow, "%s", label->str);
    picture_tooltip(arrow, "%s", lines[edge->line].meanings[drawing->sketch->run_count - 1]);
    set_line(arrow, edge->line, 1.2 + (1.8 * sqrt(edge->calls / heaviest)));
    drawing->used[edge->line] = true;
}

static void draw_edges(struct drawing *drawing)
{
    const struct sketch *sketch = drawing->sketch;
    g_autoptr(GArray) edges = ARRAY_OF(struct sketch_edge);
    for (uint32_t n = 0; n < sketch->nodes->len; n++)
        if (sketch_node(sketch, n)->shown && sketch_node(sketch, n)->entry.from != NONE)
            g_array_append_val(edges, sketch_node(sketch, n)->entry);
    g_array_append_vals(edges, sketch->edges->data, sketch->edges->len);
    double heaviest = 1;
    for (guint i = 0; i < edges->len; i++)
        heaviest = MAX(heaviest, ELEMENTS(edges, struct sketch_edge)[i].calls);
    for (guint i = 0; i < edges->len; i++)
        draw_edge(drawing, &ELEMENTS(edges, struct sketch_edge)[i], heaviest);
}

static struct picture_item *legend_node(struct picture_item *legend)
{
    struct picture_item *node = picture_node(legend);
    picture_set(node, "shape", "plaintext");
    picture_set(node, "fontsize", "11");
    return node;
}

static void draw_heat_key(struct picture_item *legend)
{
    g_autoptr(GString) table = g_string_new("<table border=\"0\" cellspacing=\"0\" cellborder=\"1\"><tr>");
    for (int step = 0; step < PICTURE_HEATS; step++)
        g_string_append_printf(table, "<td bgcolor=\"%s\"><font color=\"%s\">%s%d%%</font></td>",
                               picture_fills[step], step == PICTURE_HEATS - 1 ? "white" : "black",
                               step ? "" : "&lt;", heat_starts[step ? step - 1 : 0]);
    g_string_append(table, "</tr></table>");
    struct picture_item *scale = legend_node(legend), *text = legend_node(legend);
    picture_html_label(scale, table->str);
    picture_label(text, "%s", "share of all samples; \"1% of 5%\" is\n1% in the body, 5% with its subtree");
    picture_set(picture_edge(legend, scale, text), "style", "invis");
}

static void draw_legend(const struct drawing *drawing)
{
    struct picture_item *legend = picture_cluster(drawing->picture);
    picture_label(legend, "Legend");
    picture_set(legend, "color", "#aaaaaa");
    for (int line = LINE_COUNT; line-- > 0;) {
        const char *meaning = lines[line].meanings[drawing->sketch->run_count - 1];
        if (!meaning || (line == LINE_NO_CALL && !drawing->used[line]))
            continue;
        struct picture_item *from = legend_node(legend), *to = legend_node(legend);
        picture_label(from, "%s", meaning);
        picture_label(to, " ");
        set_line(picture_edge(legend, from, to), (enum line)line, 2);
    }
    draw_heat_key(legend);
}

static void set_title(const struct drawing *drawing)
{
    const struct sketch *sketch = drawing->sketch;
    const struct testbed *testbed = sketch->runs[0]->runner->testbed;
    g_autoptr(GString) title = g_string_new(
        sketch->view == VIEW_CALLS ? "Functions and what is inlined into them" : "Calling contexts");
    for (unsigned r = 0; r < sketch->run_count; r++) {
        g_autofree char *spec = setting_spec(&sketch->runs[r]->runner->setting);
        g_string_append_printf(title, "%s %s",
                               sketch->run_count == 1 ? ", under"
                               : r                    ? "; B is"
                                                      : ": A is",
                               spec);
    }
    g_string_append_c(title, '\n');
    result_describe_inputs(title, testbed);
    g_string_append(title, sketch->run_count == 1
                               ? "An arrow has its calls, in samples, and why they stay calls."
                               : "An arrow has its calls, in samples, and why a policy left them.");
    g_string_append(title, sketch->view == VIEW_CALLS ? " Bytes are estimates.\n" : "\n");
    if (sketch->shown_nodes == sketch->nodes->len)
        g_string_append(title, "No node is left out");
    else
        g_string_append_printf(title, "Left out: %u of %u nodes, with %.1f%% of the samples",
                               sketch->nodes->len - sketch->shown_nodes, sketch->nodes->len,
                               100 * (sketch->samples - sketch->shown_samples) / MAX(sketch->samples, 1));
    if (sketch->hidden_edges)
        g_string_append_printf(title, "; light arrows not drawn: %u", sketch->hidden_edges);
    picture_label(drawing->picture->graph, "%s.\n ", title->str);
}

struct picture *sketch_picture(const struct sketch *sketch, bool raw_names)
{
    g_autofree struct picture_item **nodes = g_new0(struct picture_item *, sketch->nodes->len + 1);
    g_autofree struct picture_item **clusters = g_new0(struct picture_item *, sketch->nodes->len + 1);
    struct picture *picture = picture_new("inlinesim");
    struct drawing drawing = {
        .sketch = sketch, .picture = picture, .nodes = nodes, .clusters = clusters, .raw_names = raw_names};
    picture_set(picture->graph, "rankdir", "LR");
    /* The older ranking can lay a labelled edge between clusters flat, which crashes Graphviz 2.42. */
    picture_set(picture->graph, "newrank", "true");
    picture_set(picture->graph, "ranksep", "0.25");
    picture_set(picture->graph, "nodesep", "0.12");
    picture_set(picture->graph, "labelloc", "t");
    picture_set(picture->every_node, "height", "0.2");
    picture_set(picture->every_edge, "arrowsize", "0.8");
    for (uint32_t n = 0; n < sketch->nodes->len; n++)
        if (sketch_node(sketch, n)->shown)
            draw_node(&drawing, n);
    draw_edges(&drawing);
    draw_legend(&drawing);
    set_title(&drawing);
    return picture;
}
