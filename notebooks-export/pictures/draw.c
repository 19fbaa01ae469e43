/* Has inlinesim-draw turn a picture into a file's bytes. */
#include "callgraph/support/helper.h"
#include "notebooks-export/pictures/picture.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct helper drawer = {
    .name = "inlinesim-draw", .job = "drawing", .remedy = "install libgraphviz-dev and run make again"};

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
 * The helper's input and output are files in memory, as g_spawn_sync() can neither feed a program nor give
 * the length of binary output.
 */
struct streams {
    int input, output;
    pid_t parent;
};

static void attach_streams(void *data)
{
    const struct streams *streams = data;
    helper_die_with(streams->parent);
    dup2(streams->input, STDIN_FILENO);
    dup2(streams->output, STDOUT_FILENO);
}

static bool run_drawer(GString *out, const char *const *argv, struct streams streams, struct error *err)
{
    g_autofree char *messages = NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) drawn = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, (char **)argv, NULL, 0, attach_streams, &streams, NULL, &messages, &status,
                     &failure) &&
        g_spawn_check_exit_status(status, &failure))
        drawn = g_mapped_file_new_from_fd(streams.output, FALSE, &failure);
    if (!drawn)
        return error_at(err, argv[0], 0, "%s",
                        messages && *messages ? g_strchomp(messages) : failure->message);
    g_string_append_len(out, g_mapped_file_get_contents(drawn), (gssize)g_mapped_file_get_length(drawn));
    return true;
}

static bool fill(int file, const json_t *description)
{
    g_autofree char *text = json_dumps(description, JSON_COMPACT);
    return text && pwrite(file, text, strlen(text), 0) == (ssize_t)strlen(text);
}

bool picture_write(GString *out, const struct picture *picture, enum picture_format format, struct error *err)
{
    g_autofree char *path = helper_find(&drawer, err);
    if (!path)
        return false;
    struct streams streams = {.input = memfd_create("description", MFD_CLOEXEC),
                              .output = memfd_create("picture", MFD_CLOEXEC),
                              .parent = getpid()};
    bool ok = streams.output >= 0 && fill(streams.input, picture->description)
                  ? run_drawer(out, (const char *[]){path, format_words[format], NULL}, streams, err)
                  : error_at(err, path, 0, "cannot hand the picture over: %s", g_strerror(errno));
    close(streams.input);
    close(streams.output);
    return ok;
}

bool picture_page_scale(const struct picture *picture, double *scale, struct error *err)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    if (!picture_write(svg, picture, PICTURE_SVG, err))
        return false;
    const char *width = strstr(svg->str, "<svg width=\""),
               *height = width ? strstr(width, "height=\"") : NULL;
    if (!height)
        return error_at(err, drawer.name, 0, "Graphviz gave the picture no size");
    *scale = MIN((double)PAGE_WIDTH / g_ascii_strtod(strchr(width, '"') + 1, NULL),
                 (double)PAGE_HEIGHT / g_ascii_strtod(strchr(height, '"') + 1, NULL));
    return true;
}
