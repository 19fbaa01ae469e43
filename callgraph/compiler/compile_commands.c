#include "callgraph/compiler/compile_commands.h"

#include "callgraph/support/json_fields.h"

#include <string.h>

static void clear_command(void *data)
{
    struct compile_command *command = data;
    g_free(command->directory);
    g_free(command->file);
    g_strfreev(command->options);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static GStrv read_words(struct fields *in, const json_t *entry)
{
    const json_t *arguments = field_array(in, entry, "arguments");
    const char *line = field_text(in, entry, "command");
    GStrv words = NULL;
    if (json_array_size(arguments)) {
        words = g_new0(char *, json_array_size(arguments) + 1);
        for (size_t i = 0; i < json_array_size(arguments) && !in->failed; i++)
            words[i] = g_strdup(value_text(in, json_array_get(arguments, i), "arguments"));
    } else if (!line || !g_shell_parse_argv(line, NULL, &words, NULL)) {
        fields_fail(in, "expected \"arguments\", or a \"command\" that a shell could read");
    }
    return words;
}

/* Running it again must leave the build's own files as they are. */
static void take_options(struct compile_command *command, char **words)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    while (*words && words[1] && matches("(^|/)(s?ccache|distcc|icecc)$", *words))
        words++;
    command->cxx = *words && strstr(*words, "++");
    for (words += *words != NULL; *words; words++) {
        if (matches("^-(o|M[FTQJ]|-serialize-diagnostics)$", *words) && words[1])
            words++;
        else if (!matches(
                     "^-(o.|M|Wp,-M|-?save-temps|ftime-trace|fsave-optimization-record|foptimization-record)",
                     *words))
            g_strv_builder_add(options, *words);
    }
    command->options = g_strv_builder_end(options);
}

static void read_entry(struct fields *in, const json_t *entry, GArray *commands, GHashTable *seen)
{
    const char *directory = field_text(in, entry, "directory"), *file = field_text(in, entry, "file");
    if (!directory || !file) {
        fields_fail(in, "expected a \"directory\" and a \"file\", as in compile_commands.json");
        return;
    }
    g_auto(GStrv) words = read_words(in, entry);
    if (in->failed || !matches("\\.(c|C|cc|cp|cpp|CPP|cxx|c\\+\\+|m|mm)$", file))
        return;
    g_autofree char *beside = g_path_get_dirname(in->path), *base = g_canonicalize_filename(beside, NULL);
    struct compile_command command = {.directory = g_canonicalize_filename(directory, base)};
    command.file = g_canonicalize_filename(file, command.directory);
    take_options(&command, words);
    if (g_hash_table_add(seen, g_strdup(command.file)))
        g_array_append_val(commands, command);
    else
        clear_command(&command);
}

GArray *compile_commands_parse(const char *path, const char *text, size_t size, struct error *err)
{
    struct fields in = {.path = path, .err = err};
    json_auto_t *root = fields_parse(&in, text, size);
    g_autoptr(GArray) commands = ARRAY_OF(struct compile_command);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_array_set_clear_func(commands, clear_command);
    for (size_t i = 0; i < json_array_size(root) && !in.failed; i++) {
        g_snprintf(in.where, sizeof in.where, "entry %zu", i);
        read_entry(&in, json_array_get(root, i), commands, seen);
    }
    in.where[0] = '\0';
    if (!commands->len)
        fields_fail(&in, "no command here compiles C or C++");
    return in.failed ? NULL : g_steal_pointer(&commands);
}
