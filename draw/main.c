/*
 * inlinesim-draw FORMAT turns the description of a picture on standard input into DOT, SVG, PNG or PDF. It is
 * apart from inlinesim because Graphviz's licence does not mix with GSL's, and so that Graphviz is optional.
 */
#include "draw/graph.h"

#include <errno.h>
#include <glib.h>
#include <gvc.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/*
 * Graphviz 2.42 puts the date in a PDF, which would make the output differ between runs. It is overwritten
 * with spaces, so that the file's offsets stay right.
 */
static void blank_date(char *pdf, size_t size)
{
    const char *key = "/CreationDate (";
    char *date = memmem(pdf, size, key, strlen(key));
    char *end = date ? memchr(date, ')', size - (size_t)(date - pdf)) : NULL;
    if (end)
        memset(date, ' ', (size_t)(end + 1 - date));
}

static bool render(Agraph_t *graph, const char *format, FILE *file)
{
    if (g_str_equal(format, "dot"))
        return agwrite(graph, file) == 0;
    /* The size is in inches, and keeps the bitmap of any graph small enough for viewers to open. */
    const char *page = agget(graph, "size");
    if (g_str_equal(format, "png") && !(page && *page))
        agsafeset(graph, "size", "80,80", "");
    /* A picture that is fitted to a page is small, so it can have a higher resolution. */
    else if (g_str_equal(format, "png"))
        agsafeset(graph, "dpi", "140", "");
    /*
     * Later releases compress the date, so blank_date() cannot find it, but they take it from this variable.
     */
    g_setenv("SOURCE_DATE_EPOCH", "0", TRUE);
    GVC_t *context = gvContext();
    return gvLayout(context, graph, "dot") == 0 && gvRender(context, graph, format, file) == 0;
}

static int fail(const char *format, const char *cause)
{
    fprintf(stderr, "Graphviz could not draw the %s: %s\n", format, cause ? cause : "it gave no cause");
    return EXIT_BAD_INPUT;
}

static int draw(const char *format)
{
    json_auto_t *description = json_loadf(stdin, 0, NULL);
    Agraph_t *graph = graph_from_description(description);
    if (!graph)
        return fail(format, "standard input is no description of a picture from this release of inlinesim");
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    if (!file || !render(graph, format, file) || fflush(file))
        return fail(format, aglasterr());
    if (g_str_equal(format, "pdf"))
        blank_date(bytes, size);
    return fwrite(bytes, 1, size, stdout) == size && !fflush(stdout) ? 0 : fail(format, g_strerror(errno));
}

int main(int argc, char **argv)
{
    if (argc != 2 || !g_strv_contains((const char *const[]){"dot", "svg", "png", "pdf", NULL}, argv[1])) {
        fputs("usage: inlinesim-draw dot|svg|png|pdf <DESCRIPTION\n`inlinesim dot` runs this for you.\n",
              stderr);
        return EXIT_BAD_USAGE;
    }
    /* Graphviz then keeps its messages instead of printing them. */
    agseterr(AGMAX);
    /* Graphviz's layout always leaks memory, so this exits without LeakSanitizer's check. */
    _exit(draw(argv[1]));
}
