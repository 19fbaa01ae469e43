#include "notebooks-export/pictures/picture.h"

#include "notebooks-export/short_name.h"

#include <gvc.h>
#include <math.h>
#include <string.h>

/* Graphviz's layout leaks, which LeakSanitizer should not lay at this project's door. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#define WATCH_LEAKS(action) __lsan_##action()

/* Fonts are loaded on a thread of their own, which that does not reach. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#else
#define WATCH_LEAKS(action) (void)0
#endif

/* Graphviz refuses a quoted string of over 16,384 bytes, and escaping can make a character 5. */
enum { LONGEST_TEXT = 1500, NAME_LINE = 32, NAME_LINES = 8 };

static const char *const format_words[] = {
    [PICTURE_DOT] = "dot", [PICTURE_SVG] = "svg", [PICTURE_PNG] = "png", [PICTURE_PDF] = "pdf"};

bool picture_format_named(const char *word, enum picture_format *format)
{
    g_autofree char *typed = g_strstrip(g_strdup(word));
    for (unsigned i = 0; i < G_N_ELEMENTS(format_words); i++) {
        if (!g_ascii_strcasecmp(typed, format_words[i])) {
            *format = i;
            return true;
        }
    }
    return false;
}

bool picture_format_of_path(const char *path, enum picture_format *format)
{
    const char *dot = strrchr(path, '.');
    return dot && picture_format_named(dot + 1, format);
}

/*
 * cgraph orders subgraphs by their ids, which are the addresses of their names and so differ by run. These
 * number the names in the order of their first use instead. Odd ids are cgraph's, for objects without a name.
 */
static long id_of_name(void *state, int kind, char *name, IDTYPE *id, int create)
{
    if (!name)
        return AgIdDisc.map(state, kind, NULL, id, create);
    *id = 2 * (IDTYPE)g_quark_from_string(name);
    return TRUE;
}

static char *name_of_id(void *state G_GNUC_UNUSED, int kind G_GNUC_UNUSED, IDTYPE id)
{
    return id % 2 ? NULL : (char *)g_quark_to_string((GQuark)(id / 2));
}

static void keep_id(void *state G_GNUC_UNUSED, int kind G_GNUC_UNUSED, IDTYPE id G_GNUC_UNUSED)
{
}

Agraph_t *picture_new(const char *name)
{
    static Agiddisc_t ids; /* the same for every graph, and must outlive them */
    ids = AgIdDisc;
    ids.map = id_of_name;
    ids.print = name_of_id;
    ids.free = keep_id;
    Agraph_t *graph = agopen((char *)name, Agdirected, &(Agdisc_t){.id = &ids});
    for (int kind = AGRAPH; kind <= AGEDGE; kind++) {
        agattr(graph, kind, "fontname", "Helvetica");
        agattr(graph, kind, "fontsize", kind == AGEDGE ? "10" : "12");
    }
    agattr(graph, AGRAPH, "label", "");
    agattr(graph, AGNODE, "shape", "box");
    return graph;
}

Agnode_t *picture_node(Agraph_t *graph)
{
    g_autofree char *name = g_strdup_printf("n%d", agnnodes(agroot(graph)));
    return agnode(graph, name, TRUE);
}

Agedge_t *picture_edge(Agraph_t *graph, Agnode_t *from, Agnode_t *to)
{
    return agedge(graph, from, to, NULL, TRUE);
}

Agraph_t *picture_cluster(Agraph_t *graph)
{
    g_autofree char *name =
        g_strdup_printf("cluster_%s_%d", graph == agroot(graph) ? "g" : agnameof(graph), agnsubg(graph));
    return agsubg(graph, name, TRUE);
}

void picture_set(void *object, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    agsafeset(object, (char *)key, value, "");
}

/* Graphviz expands HTML entities and backslash sequences; in a tooltip, the latter twice. */
G_GNUC_PRINTF(3, 0)
static void set_text(void *object, const char *key, const char *format, va_list arguments)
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
    picture_set(object, key, "%s%s", value->str, *at ? "..." : "");
}

void picture_label(void *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(object, "label", format, arguments);
    va_end(arguments);
}

void picture_tooltip(void *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(object, "tooltip", format, arguments);
    va_end(arguments);
}

/* Each is darker than the last, so the order survives colour-blindness and a grey printer. */
const char *const picture_fills[PICTURE_HEATS] = {"#ffffe0", "#fee391", "#feb04a", "#ee7a2e", "#8f2408"};

void picture_heat(Agnode_t *node, double heat)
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

static bool write_dot(GString *out, Agraph_t *graph)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    bool ok = agwrite(graph, file) == 0;
    fclose(file);
    g_string_append_len(out, bytes, ok ? (gssize)size : 0);
    free(bytes);
    return ok;
}

/* The same input must give the same bytes. Blanks keep the file's offsets right. */
static void blank_date(char *pdf, size_t size)
{
    const char *key = "/CreationDate (";
    char *date = memmem(pdf, size, key, strlen(key));
    char *end = date ? memchr(date, ')', size - (size_t)(date - pdf)) : NULL;
    if (end)
        memset(date, ' ', (size_t)(end + 1 - date));
}

static bool render(GString *out, Agraph_t *graph, enum picture_format format)
{
    /* In inches: a bitmap of any graph stays within what viewers open. */
    if (format == PICTURE_PNG)
        picture_set(graph, "size", "80,80");
    char *bytes = NULL;
    unsigned size = 0;
    /* Never freed: the font plugin keeps pointers into it for the next picture. */
    static GVC_t *context;
    WATCH_LEAKS(disable);
    context = context ? context : gvContext();
    bool ok = gvLayout(context, graph, "dot") == 0 &&
              gvRenderData(context, graph, format_words[format], &bytes, &size) == 0;
    if (ok && format == PICTURE_PDF)
        blank_date(bytes, size);
    if (ok)
        g_string_append_len(out, bytes, size);
    gvFreeRenderData(bytes);
    gvFreeLayout(context, graph);
    WATCH_LEAKS(enable);
    return ok;
}

bool picture_write(GString *out, Agraph_t *graph, enum picture_format format, struct error *err)
{
    /* Graphviz then keeps its messages instead of printing them. */
    agseterr(AGMAX);
    if (format == PICTURE_DOT ? write_dot(out, graph) : render(out, graph, format))
        return true;
    char *cause = aglasterr();
    error_format(err, NULL, 0, "Graphviz could not draw the %s: %s", format_words[format],
                 cause ? g_strstrip(cause) : "it gave no cause");
    free(cause);
    return false;
}
