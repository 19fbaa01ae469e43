#include "launcher/note.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_CANNOT_RUN = 127, SHELL_SIGNALLED = 128 };

static G_NORETURN void give_up(const char *what, const char *cause)
{
    fprintf(stderr, "inlinesim-launcher: %s: %s\n", what, cause);
    _exit(SHELL_CANNOT_RUN);
}

void add_word(struct launch *launch, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(launch->command, g_strdup_vprintf(format, values));
    va_end(values);
}

void add_words(struct launch *launch, char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(launch->command, g_strdup(*words));
}

char **command_words(struct launch *launch)
{
    g_ptr_array_add(launch->command, NULL);
    g_ptr_array_set_size(launch->command, (int)launch->command->len - 1);
    return (char **)launch->command->pdata;
}

/* Expanded, the arguments may be too long for a command line. */
void keep_response_file(struct launch *launch, guint first, char *const *expanded)
{
    if (g_strv_equal((const char *const *)expanded, (const char *const *)launch->arguments))
        return;
    g_autofree char *text = words_to_response(command_words(launch) + first);
    note_write(launch, "response", text);
    g_ptr_array_set_size(launch->command, (int)first);
    add_word(launch, "@%s/response", launch->note);
}

/*
 * inlinesim needs the symbols, so a link must not strip. A training build must not fold identical functions
 * either, or the samples of one would be counted for the other.
 */
unsigned unwanted_link_effects(const struct launch *launch)
{
    return LINK_STRIPS | (workspace_has(launch, WORK_WANTS_NO_FOLDING) ? LINK_FOLDS : 0);
}

bool workspace_has(const struct launch *launch, const char *name)
{
    g_autofree char *path = g_build_filename(launch->workspace, name, NULL);
    return !access(path, F_OK);
}

char *note_path(const struct launch *launch, const char *name)
{
    return g_build_filename(launch->note, name, NULL);
}

static void write_bytes(const struct launch *launch, const char *name, const char *bytes, size_t size)
{
    g_autofree char *path = note_path(launch, name);
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, &failure))
        give_up(path, failure->message);
}

void note_write(const struct launch *launch, const char *name, const char *text)
{
    write_bytes(launch, name, text, strlen(text));
}

static void write_words(const struct launch *launch, const char *name, GString *text, char *const *words)
{
    for (; *words; words++)
        g_string_append_c(g_string_append(text, *words), '\0');
    write_bytes(launch, name, text->str, text->len);
}

/* The linker's own response files may be gone when the build ends, so its words are kept as they are now. */
void note_link(const struct launch *launch, const struct link_command *command)
{
    g_autoptr(GString) text = g_string_new(NULL);
    write_words(launch, NOTE_LINKER, text, command->words);
    g_autofree char *kept = note_path(launch, NOTE_OUTPUT);
    /* This fails across file systems, and the binary is then matched to its link by name. */
    G_GNUC_UNUSED int failed = link(command->output, kept);
}

void note_start(struct launch *launch, const char *kind, char *const *arguments)
{
    launch->note = g_strdup_printf("%s/" WORK_NOTES "/%s.XXXXXX", launch->workspace, kind);
    g_autofree char *directory = realpath(".", NULL);
    if (!directory || !g_mkdtemp(launch->note))
        give_up(directory ? launch->note : "the working folder", g_strerror(errno));
    g_autoptr(GString) text = g_string_append_c(g_string_new(directory), '\0');
    write_words(launch, NOTE_ARGUMENTS, text, arguments);
}

/* Remarks would swamp the log, and a configure script takes any message for a failure. */
static void print_without_remarks(char *text, FILE *stream)
{
    for (char *line = NULL; (line = strsep(&text, "\n")) && (*line || text);)
        if (!word_after(line, "remark:") && !strstr(line, ": remark: ") &&
            !strstr(line, "' inlined into '") && !g_str_has_prefix(line, "In file included from "))
            fprintf(stream, "%s\n", line);
}

static int open_stream(bool kept)
{
    int stream = kept ? memfd_create("messages", MFD_CLOEXEC) : -1;
    if (kept && stream < 0)
        give_up("a file for the compiler's messages", g_strerror(errno));
    return stream;
}

/* To be freed. A message that quotes a source may hold a NUL, which would end the text early. */
static char *read_stream(int stream)
{
    g_autoptr(GMappedFile) file = stream < 0 ? NULL : g_mapped_file_new_from_fd(stream, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    char *text = g_malloc0(size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(bytes[i] ? bytes[i] : ' ');
    return text;
}

/* A stream of -1 is inherited. Other descriptors stay open too, as make's job server uses them. */
static int run(struct launch *launch, int output, int errors)
{
    g_autoptr(GError) failure = NULL;
    GPid child = 0;
    int status = 0;
    if (!g_spawn_async_with_fds(NULL, command_words(launch), NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                                    G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD,
                                NULL, NULL, &child, -1, output, errors, &failure))
        give_up(launch->command->pdata[0], failure->message);
    if (waitpid(child, &status, 0) < 0)
        give_up(launch->command->pdata[0], g_strerror(errno));
    return WIFEXITED(status) ? WEXITSTATUS(status) : SHELL_SIGNALLED + WTERMSIG(status);
}

int run_command(struct launch *launch, enum kept_streams kept)
{
    int output = open_stream(kept == KEEP_BOTH), errors = open_stream(kept != KEEP_NOTHING);
    int status = run(launch, output, errors);
    g_autofree char *printed = read_stream(output), *said = read_stream(errors),
                    *all = g_strconcat(said, printed, NULL);
    if (kept != KEEP_NOTHING)
        note_write(launch, NOTE_MESSAGES, all);
    print_without_remarks(printed, stdout);
    print_without_remarks(said, stderr);
    return status;
}

char *ask_command(struct launch *launch, guint place, const char *option)
{
    g_ptr_array_insert(launch->command, (int)place, g_strdup(option));
    int errors = open_stream(true);
    int status = run(launch, errors, errors);
    g_ptr_array_remove_index(launch->command, place);
    return status ? NULL : read_stream(errors);
}
