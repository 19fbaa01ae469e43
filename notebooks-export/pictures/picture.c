#include "notebooks-export/pictures/picture.h"

#include "callgraph/support/demangle.h"

#include <math.h>
#include <string.h>

/* Graphviz refuses a quoted string of over 16,384 bytes, and an escaped character can take 5. */
enum { LONGEST_TEXT = 1500, NAME_LINE = 32, NAME_LINES = 8 };

struct picture_item {
    struct picture *picture;
    json_t *record;     /* in the description's list of items; NULL for every_node and every_edge */
    json_t *attributes; /* within the description */
    json_int_t index;   /* in that list */
};

static struct picture_item *keep_item(struct picture_item item)
{
    struct picture_item *kept = g_memdup2(&item, sizeof item);
    g_ptr_array_add(item.picture->items, kept);
    return kept;
}

static struct picture_item *add_item(struct picture *picture, const char *kind)
{
    json_t *list = json_object_get(picture->description, "items");
    json_t *record = json_pack("{s:s, s:{}}", "kind", kind, "attributes");
    json_array_append_new(list, record);
    return keep_item((struct picture_item){.picture = picture,
                                           .record = record,
                                           .attributes = json_object_get(record, "attributes"),
                                           .index = (json_int_t)json_array_size(list) - 1});
}

static struct picture_item *add_defaults(struct picture *picture, const char *key)
{
    json_t *attributes = json_object();
    json_object_set_new(picture->description, key, attributes);
    return keep_item((struct picture_item){.picture = picture, .attributes = attributes});
}

static void set_font(struct picture_item *item, int points)
{
    picture_set(item, "fontname", "Helvetica");
    picture_set(item, "fontsize", "%d", points);
}

struct picture *picture_new(const char *name)
{
    struct picture *picture = g_new(struct picture, 1);
    picture->items = g_ptr_array_new_with_free_func(g_free);
    picture->description = json_pack("{s:s, s:[]}", "name", name, "items");
    picture->graph = add_item(picture, "graph");
    picture->every_node = add_defaults(picture, "every_node");
    picture->every_edge = add_defaults(picture, "every_edge");
    set_font(picture->graph, 12);
    set_font(picture->every_node, 12);
    set_font(picture->every_edge, 10);
    picture_set(picture->every_node, "shape", "box");
    return picture;
}

void picture_fit_page(struct picture *picture)
{
    const double inch = 72;
    picture_set(picture->graph, "size", "%g,%g", (double)PAGE_WIDTH / inch, (double)PAGE_HEIGHT / inch);
}

void picture_free(struct picture *picture)
{
    json_decref(picture->description);
    g_ptr_array_unref(picture->items);
    g_free(picture);
}

static void refer(struct picture_item *item, const char *key, const struct picture_item *other)
{
    json_object_set_new(item->record, key, json_integer(other->index));
}

void picture_move_into(struct picture_item *node, const struct picture_item *cluster)
{
    refer(node, "cluster", cluster);
}

struct picture_item *picture_cluster(struct picture *picture)
{
    return add_item(picture, "cluster");
}

struct picture_item *picture_node(struct picture_item *holder)
{
    struct picture_item *node = add_item(holder->picture, "node");
    refer(node, "cluster", holder);
    return node;
}

struct picture_item *picture_edge(struct picture_item *holder, const struct picture_item *from,
                                  const struct picture_item *to)
{
    struct picture_item *edge = add_item(holder->picture, "edge");
    refer(edge, "cluster", holder);
    refer(edge, "from", from);
    refer(edge, "to", to);
    return edge;
}

void picture_html_label(struct picture_item *item, const char *html)
{
    json_object_set_new(item->attributes, "label", json_pack("{s:s}", "html", html));
}

GString *picture_html_text(GString *html, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at && at - valid < LONGEST_TEXT; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        /* Graphviz expands backslash sequences here too, and its parser takes "]]" for the end of data. */
        if (c == '\\')
            g_string_append(html, "\\\\");
        else if (c < 0x80 && strchr("&<>\"]", (int)c))
            g_string_append_printf(html, "&#%u;", c);
        else
            g_string_append_unichar(html, g_unichar_isprint(c) ? c : '?');
    }
    return html;
}

void picture_set(struct picture_item *item, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(item->attributes, key, json_string(value));
}

/* Graphviz expands HTML entities and backslash sequences. In a tooltip, it expands backslashes twice. */
G_GNUC_PRINTF(3, 0)
static void set_text(struct picture_item *item, const char *key, const char *format, va_list arguments)
{
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    g_autoptr(GString) value = g_string_new(NULL);
    bool twice = !strcmp(key, "tooltip");
    const char *at = text;
    for (int count = 0; *at && count < LONGEST_TEXT; at = g_utf8_next_char(at), count++) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n')
            g_string_append(value, "\\n");
        else if (c == '\\')
            g_string_append(value, twice ? "\\\\\\\\" : "\\\\");
        else if (c == '&')
            g_string_append(value, "&amp;");
        else
            g_string_append_unichar(value, g_unichar_isprint(c) ? c : '?');
    }
    picture_set(item, key, "%s%s", value->str, *at ? "..." : "");
}

void picture_label(struct picture_item *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(item, "label", format, arguments);
    va_end(arguments);
}

void picture_tooltip(struct picture_item *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(item, "tooltip", format, arguments);
    va_end(arguments);
}

/* Each is darker than the last, so the order survives colour-blindness and a grey printer. */
const char *const picture_fills[PICTURE_HEATS] = {"#ffffe0", "#fee391", "#feb04a", "#ee7a2e", "#8f2408"};

void picture_heat(struct picture_item *node, double heat)
{
    int last = PICTURE_HEATS - 1, step = heat > 0 ? (int)lround(MIN(heat, 1) * last) : 0;
    picture_set(node, "style", "filled");
    picture_set(node, "fillcolor", "%s", picture_fills[step]);
    picture_set(node, "fontcolor", step == last ? "white" : "black");
}

/* A line ends after a scope, or else after the last separator in its second half. */
static const char *line_end(const char *line)
{
    if (g_utf8_strlen(line, 4L * (NAME_LINE + 1)) <= NAME_LINE)
        return line + strlen(line);
    const char *full = g_utf8_offset_to_pointer(line, NAME_LINE);
    const char *scope = g_strrstr_len(line, full - line, "::");
    if (scope && scope > line)
        return scope + 2;
    for (const char *at = full; at > line + (NAME_LINE / 2); at--)
        if (strchr(":_. ", at[-1]) && *at != at[-1])
            return at;
    return full;
}

char *picture_name(const char *name, bool raw)
{
    g_autofree char *text = short_name(name, raw);
    GString *lines = g_string_new(NULL);
    const char *at = text;
    for (int count = 0; *at && count < NAME_LINES; count++) {
        const char *end = line_end(at);
        g_string_append_len(g_string_append(lines, count ? "\n" : ""), at, end - at);
        at = end;
    }
    return g_string_free(g_string_append(lines, *at ? "..." : ""), FALSE);
}
