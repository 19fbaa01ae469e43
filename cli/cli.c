#include "cli/cli.h"

#include "callgraph/support/helper.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "inliner/setting.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Messages may quote an input file, so control characters are replaced before they reach the terminal. */
static void print_message(const char *label, const char *message)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = '?';
    flockfile(stderr);
    progress_erase();
    fprintf(stderr, "%s%s\n", label, text);
    funlockfile(stderr);
}

void print_note(const char *text)
{
    print_message("", text);
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_message("inlinesim: warning: ", message);
}

void warn_all(GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        warn("%s", (const char *)warnings->pdata[i]);
    g_ptr_array_set_size(warnings, 0);
}

int fail(const struct error *err)
{
    print_message("inlinesim: ", err->message);
    return EXIT_BAD_INPUT;
}

int fail_usage(const struct error *err)
{
    print_message("inlinesim: ", err->message);
    return EXIT_BAD_USAGE;
}

bool is_standard_output(const char *path)
{
    return !path || !strcmp(path, "-");
}

void emit_start(GString *text)
{
    progress_unwatch();
    if (!ferror(stdout))
        fwrite(text->str, 1, text->len, stdout);
    g_string_truncate(text, 0);
}

int emit(const GString *text, const char *path)
{
    progress_unwatch();
    struct error err;
    if (!is_standard_output(path))
        return guard_write(path, text->str, text->len, &err) ? EXIT_DONE : fail(&err);
    if (fwrite(text->str, 1, text->len, stdout) == text->len && !fflush(stdout) && !ferror(stdout))
        return EXIT_DONE;
    error_format(&err, "standard output", 0, "%s", g_strerror(errno));
    return fail(&err);
}

const char *const format_names[] = {"text", "json", "csv", "remarks", NULL};

enum format parse_format(const struct argp_state *state, const char *word, unsigned allowed)
{

    g_autofree char *typed = g_strstrip(g_strdup(word));
    char choices[64] = "";
    for (unsigned i = 0; format_names[i]; i++) {
        if (!(allowed & 1U << i))
            continue;
        if (!g_ascii_strcasecmp(typed, format_names[i]))
            return 1U << i;
        g_strlcat(choices, *choices ? ", " : "", sizeof choices);
        g_strlcat(choices, format_names[i], sizeof choices);
    }
    argp_error(state, "--format is one of %s, not \"%s\"", choices, word);
    return FORMAT_TEXT;
}

unsigned parse_count(const struct argp_state *state, const char *option, const char *text, unsigned low,
                     unsigned high)
{
    g_autofree char *typed = g_strstrip(g_strdup(text));
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(typed, 10, low, high, &value, NULL))
        argp_error(state, "%s takes a whole number from %u to %u, not \"%s\"", option, low, high, text);
    return (unsigned)value;
}

static double parse_value(const struct argp_state *state, const struct param *param, const char *text)
{
    double value = 0;
    struct error err;
    if (!param_parse(param, text, &value, &err))
        argp_error(state, "%s", err.message);
    return value;
}

unsigned parse_word(const struct argp_state *state, const char *option, const char *const *words,
                    const char *text)
{
    return (unsigned)parse_value(state, &(struct param){option, PARAM_WORD, .words = words}, text);
}

double parse_percent(const struct argp_state *state, const char *option, const char *text, double low,
                     double high)
{
    return parse_value(state, &(struct param){option, PARAM_REAL, 0, low, high, .percent = true}, text);
}

struct display display_for_output(bool raw_names)
{
    struct winsize size = {0};
    bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    const char *no_colour = g_getenv("NO_COLOR");
    bool colour = terminal && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct display){.width = size.ws_col, .raw_names = raw_names, .colour = colour};
}

static void die_with_parent(void *parent)
{
    helper_die_with(*(const pid_t *)parent);
}

static GBytes *run(const char *const *argv, bool warns, struct error *err)
{
    g_autofree char *output = NULL, *messages = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, die_with_parent, &(pid_t){getpid()},
                     &output, &messages, &status, &failure) &&
        g_spawn_check_exit_status(status, &failure)) {
        g_auto(GStrv) lines = g_strsplit(warns ? g_strchomp(messages) : "", "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_str_has_prefix(*line, HELPER_WARNING))
                warn("%s", *line + strlen(HELPER_WARNING));
        size_t length = strlen(output);
        return g_bytes_new_take(g_steal_pointer(&output), length);
    }
    if (failure->domain == G_SPAWN_EXIT_ERROR && messages && *messages)
        error_format(err, NULL, 0, "%s", g_strchomp(messages));
    else
        error_format(err, argv[0], 0, "%s\n%s", failure->message, messages ? g_strchomp(messages) : "");
    g_strchomp(err->message);
    return NULL;
}

GBytes *run_program(const char *const *argv, struct error *err)
{
    return run(argv, false, err);
}

GBytes *run_program_with_warnings(const char *const *argv, struct error *err)
{
    return run(argv, true, err);
}
