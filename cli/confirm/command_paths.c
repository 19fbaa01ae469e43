#include "cli/confirm/command_paths.h"

#include <stdio.h>
#include <string.h>

enum { SCRIPT_BYTES = 1 << 16 };

void argument_add_paths(GPtrArray *paths, const char *argument, const char *folder)
{
    const char *equals = strchr(argument, '=');
    const char *parts[] = {argument, equals ? equals + 1 : "",
                           *argument == '-' && argument[1] ? argument + 2 : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (*parts[i])
            g_ptr_array_add(paths, g_build_filename(*parts[i] == '/' ? "" : folder, parts[i], NULL));
}

/* Adds the value of the $NAME or ${NAME} at `dollar`, and gives the place of its last character. */
static const char *expand(GString *word, const char *dollar, char **environment)
{
    const char *start = dollar + 1 + (dollar[1] == '{'), *end = start;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    g_autofree char *name = g_strndup(start, (size_t)(end - start));
    const char *value = g_environ_getenv(environment, name);
    g_string_append(word, value ? value : "");
    return dollar[1] == '{' && *end == '}' ? end : end - 1;
}

static void add_words(GPtrArray *paths, const char *command, const char *folder, char **environment)
{
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = 0;
    for (const char *at = command; *at; at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (quote != '\'' && *at == '\\' && at[1])
            g_string_append_c(word, *++at);
        else if (quote != '\'' && *at == '$')
            at = expand(word, at, environment);
        else if (!quote && *at == '~' && !word->len)
            expand(word, "$HOME", environment);
        else if (quote || !strchr(" \t\n<>|&;()`", *at))
            g_string_append_c(word, *at);
        else {
            argument_add_paths(paths, word->str, folder);
            g_string_truncate(word, 0);
        }
    }
    argument_add_paths(paths, word->str, folder);
}

/* The start of a script, to be freed; NULL for any other file. */
static char *read_script(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    g_autofree char *text = g_malloc0(SCRIPT_BYTES + 1);
    bool is_script =
        fread(text, 1, SCRIPT_BYTES, file) && (g_str_has_prefix(text, "#!") || g_str_has_suffix(path, ".sh"));
    fclose(file);
    /* An apostrophe in a comment would open a quotation. */
    g_autoptr(GRegex) comment = g_regex_new("(^|\\s)#.*", G_REGEX_RAW, 0, NULL);
    return is_script ? g_regex_replace_literal(comment, text, -1, 0, "", 0, NULL) : NULL;
}

void command_add_paths(GPtrArray *paths, const char *command, const char *folder, char **environment)
{
    guint first = paths->len;
    add_words(paths, command, folder, environment);
    for (guint i = first, end = paths->len; i < end; i++) {
        g_autofree char *script = read_script(paths->pdata[i]);
        if (script)
            add_words(paths, script, folder, environment);
    }
}
