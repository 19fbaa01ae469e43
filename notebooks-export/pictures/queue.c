#include "notebooks-export/pictures/queue.h"

#include "notebooks-export/table.h"

enum { PAGE_ROWS = 36, BAR_WIDTH = 150, BAR_HEIGHT = 10, LONGEST_NAME = 34, MOST_INDENT = 6 };
#define ACROSS "<tr><td colspan=\"7\" align=\"left\""

struct drawing {
    GString *html;
    const struct picture_style *style;
    const struct pick *picks;
    double whole; /* the instructions that a full bar stands for */
};

static void add_number(GString *html, double value, bool known)
{
    g_autofree char *text = known ? grouped_number(value) : g_strdup("-");
    g_string_append_printf(html, "<td align=\"right\">%s</td>", text);
}

/* Lengths are rounded where they end, so that every bar of a step has its limit in the same place. */
static void add_segment(const struct drawing *drawing, long *drawn, int64_t to, const char *colour)
{
    long end = lround((double)(BAR_WIDTH * to) / drawing->whole);
    if (end > *drawn)
        g_string_append_printf(drawing->html,
                               "<td fixedsize=\"true\" width=\"%ld\" height=\"%d\" bgcolor=\"%s\"></td>",
                               end - *drawn, BAR_HEIGHT, colour);
    *drawn = MAX(*drawn, end);
}

static void add_bar(const struct drawing *drawing, const struct pick *pick)
{
    int64_t limit = pick->decision->limit == NO_FIGURE ? INT64_MAX : pick->decision->limit;
    long drawn = 0;
    g_string_append(drawing->html,
                    "<td align=\"left\"><table border=\"0\" cellspacing=\"0\" cellpadding=\"0\"><tr>");
    add_segment(drawing, &drawn, MIN(MIN(pick->decision->size, pick->size_after), limit), "#9aa3af");
    add_segment(drawing, &drawn, MIN(pick->size_after, limit), "#0072b2");
    add_segment(drawing, &drawn, limit == INT64_MAX ? 0 : limit, "#e8ebef");
    add_segment(drawing, &drawn, pick->size_after, "#d55e00");
    add_segment(drawing, &drawn, (int64_t)drawing->whole, "white");
    g_string_append(drawing->html, "</tr></table></td>");
}

static void add_pick(const struct drawing *drawing, guint index)
{
    const struct pick *pick = &drawing->picks[index];
    GString *html = drawing->html;
    g_autofree char *name = short_name(pick->callee, drawing->style->raw_names),
                    *cut = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), LONGEST_NAME));
    g_string_append_printf(html, "<tr><td align=\"right\">%u</td><td align=\"left\">", index + 1);
    for (uint32_t level = 1; level < MIN(pick->depth, MOST_INDENT); level++)
        g_string_append(html, "&#183; ");
    g_string_append(picture_html_text(html, cut), strlen(cut) < strlen(name) ? "...</td>" : "</td>");
    add_number(html, (double)pick->decision->count, true);
    add_number(html, (double)pick->decision->cost, pick->decision->cost != NO_FIGURE);
    const char *colour = pick->decision->inlined ? "#0072b2" : pick_is_stopped(pick) ? "#d55e00" : "#444444";
    g_string_append_printf(html, "<td align=\"left\"><font color=\"%s\">%s: %s</font></td>", colour,
                           pick->decision->inlined ? "inlined" : "left", reason_name(pick->decision->reason));
    add_number(html, (double)pick->size_after, true);
    add_bar(drawing, pick);
    g_string_append(html, "</tr>");
}

static void add_gap(const struct drawing *drawing, guint first, guint end)
{
    unsigned inlined = 0;
    for (guint i = first; i < end; i++)
        inlined += drawing->picks[i].decision->inlined;
    if (end > first)
        g_string_append_printf(drawing->html, ACROSS "><i>... %u more, of which %u inlined</i></td></tr>",
                               end - first, inlined);
}

static void add_stop(GString *html, const struct decision *decision)
{
    g_autofree char *limit = grouped_number((double)decision->limit);
    g_string_append(html, ACROSS " bgcolor=\"#fde3d0\"><b>");
    if (decision->reason == REASON_BUDGET || decision->limit == NO_FIGURE)
        g_string_append(html, "The program's limit of size stops it here.");
    else
        g_string_append_printf(html, "The limit of %s instructions stops it here.", limit);
    g_string_append(html, "</b></td></tr>");
}

/*
 * A queue with more picks than `rows` shows its start, and then the picks around the first that a limit
 * stopped, or else its end.
 */
static void add_step(struct drawing drawing, const PickArray *picks, unsigned rows)
{
    drawing.picks = picks->at;
    guint stop = picks->len;
    for (guint i = picks->len; i-- > 0;) {
        const struct pick *pick = &drawing.picks[i];
        stop = pick_is_stopped(pick) ? i : stop;
        drawing.whole = MAX(drawing.whole,
                            (double)MAX(MAX(pick->size_after, pick->decision->size), pick->decision->limit));
    }
    guint last = picks->len;
    while (last > stop && pick_is_stopped(&drawing.picks[last - 1]))
        last--;
    guint past_stop = stop + MAX(rows / 8, 1), end = MIN(picks->len, MAX(past_stop, MIN(rows, last))),
          head = end > rows ? rows / 2 : 0, resume = end > rows ? end - (rows - head) : 0;
    for (guint i = 0; i < head; i++)
        add_pick(&drawing, i);
    add_gap(&drawing, head, resume);
    for (guint i = resume; i < end; i++) {
        if (i == stop)
            add_stop(drawing.html, drawing.picks[i].decision);
        add_pick(&drawing, i);
    }
    add_gap(&drawing, end, picks->len);
    if (stop == picks->len)
        g_string_append(drawing.html, ACROSS "><i>The queue ran empty before any limit.</i></td></tr>");
}

static void set_caption(struct picture *picture, const struct queue_trace *trace,
                        const struct setting *setting, const struct picture_style *style)
{
    g_autofree char *name = short_name(trace->function, style->raw_names), *spec = caption_spec(setting),
                    *text = g_strdup_printf("The queue of %s in %s, under %s.", name, style->program, spec);
    g_autoptr(GString) title = g_string_new(NULL), legend = g_string_new(NULL);
    caption_append(title, text);
    caption_append(legend, "Legend: candidates in the order that they were picked. A dot marks each inlined "
                           "body around the call. "
                           "Size is in IR instructions: grey before the pick, blue added by it, pale the "
                           "room that is left, and orange over the limit.");
    caption_set(picture, style, title->str, legend->str);
}

struct picture *queue_picture(const struct queue_trace *trace, const struct setting *setting, unsigned rows,
                              const struct picture_style *style)
{
    struct picture *picture = picture_new("inlinesim");
    bool both = trace->picks[AT_COMPILE]->len && trace->picks[AT_LINK]->len;
    if (!rows)
        picture_fit_page(picture);
    rows = rows ? rows : PAGE_ROWS;
    g_autoptr(GString) html = g_string_new("<table border=\"0\" cellspacing=\"3\" cellpadding=\"1\"><tr>");
    static const char *const headings[] = {"pick",     "callee", "count",    "cost",
                                           "decision", "size",   "size used"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        g_string_append_printf(html, "<td align=\"%s\"><b>%s</b></td>",
                               i == 1 || i == 4 || i == 6 ? "left" : "right", headings[i]);
    g_string_append(html, "</tr>");
    for (enum lto_step step = AT_COMPILE; step <= AT_LINK; step++) {
        if (!trace->picks[step]->len)
            continue;
        if (both || step == AT_LINK)
            g_string_append_printf(html, ACROSS " bgcolor=\"#eef2f6\">At the %s step</td></tr>",
                                   lto_step_word(step));
        unsigned share = both ? MAX(rows / 2, rows - MIN(rows, trace->picks[!step]->len)) : rows;
        add_step((struct drawing){html, style, .whole = 1}, trace->picks[step], MAX(share, 1));
    }
    struct picture_item *node = picture_node(picture->graph);
    picture_set(node, "shape", "plain");
    picture_set(node, "fontsize", "10");
    picture_html_label(node, g_string_append(html, "</table>")->str);
    set_caption(picture, trace, setting, style);
    return picture;
}
