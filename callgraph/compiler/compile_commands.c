#include "callgraph/compiler/compile_commands.h"

#include "callgraph/support/json_fields.h"

#include <string.h>

#define COMPILER "(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+|icp?x)(-[0-9.]+)?(-posix|-win32)?$"

static void clear_command(void *data)
{
    struct compile_command *command = data;
    g_free(command->directory);
    g_free(command->file);
    g_strfreev(command->environment);
    g_free(command->compiler);
    g_free(command->target);
    clang_command_free(command->arguments);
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

/*
 * Any launcher may come first. A compiler of an unusual name is taken to be the last word before an option.
 */
static char **find_compiler(char **words, const char *file)
{
    for (char **word = words; *word; word++)
        if (matches("^([^-=][^=]*[-/]|/)?" COMPILER, *word) && strcmp(*word, file) != 0)
            return word;
    while (words[1] && !strchr("-@", *words[1]) && strcmp(words[1], file) != 0)
        words++;
    return words;
}

/* As in "aarch64-linux-gnu-gcc-12". A wrapper such as "afl-clang" or "musl-gcc" has only one word there. */
static char *target_in_name(const char *compiler)
{
    g_autofree char *name = g_path_get_basename(compiler);
    g_autoptr(GRegex) regex = g_regex_new("^(\\w+(-[\\w.]+){1,3})-" COMPILER, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Reads the arguments up to the first shell operator or redirection. */
static struct clang_command *read_arguments(char **words, const char *directory)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words && !word_in(*words, "&& || | ; >* 1>* 2>*"); words++)
        g_strv_builder_add(builder, *words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return clang_command_read(arguments, directory);
}

/* False if it compiles no code. */
static bool take_words(struct compile_command *command, char **words, const char *file)
{
    char **compiler = find_compiler(words, file);
    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (; words < compiler; words++)
        if (matches("^[A-Za-z_]\\w*=", *words))
            g_strv_builder_add(environment, *words);
    g_autofree char *name = g_path_get_basename(*compiler);
    command->arguments = read_arguments(compiler + 1, command->directory);
    command->environment = g_strv_builder_end(environment);
    command->compiler = g_strdup(*compiler);
    command->target = target_in_name(name);
    command->cxx = strstr(name, "++") || !strcmp(name, "icpx");
    command->options = clang_command_harmless(command->arguments);
    return !command->arguments->precompiles;
}

static void read_entry(struct fields *in, const json_t *entry, CompileCommandArray *commands,
                       GHashTable *seen)
{
    const char *directory = field_text(in, entry, "directory"), *file = field_text(in, entry, "file");
    if (!directory || !file) {
        fields_fail(in, "expected a \"directory\" and a \"file\", as in compile_commands.json");
        return;
    }
    g_auto(GStrv) words = read_words(in, entry);
    if (in->failed || !clang_is_source(file))
        return;
    g_autofree char *beside = g_path_get_dirname(in->path), *base = g_canonicalize_filename(beside, NULL);
    struct compile_command command = {.directory = g_canonicalize_filename(directory, base)};
    command.file = g_canonicalize_filename(file, command.directory);
    if (take_words(&command, words, file) && g_hash_table_add(seen, g_strdup(command.file)))
        array_push(commands, command);
    else
        clear_command(&command);
}

CompileCommandArray *compile_commands_parse(const char *path, const char *text, size_t size,
                                            struct error *err)
{
    struct fields in = {.path = path, .err = err};
    json_auto_t *root = fields_parse(&in, text, size);
    g_autoptr(CompileCommandArray) commands = array_new_owning(CompileCommandArray, clear_command);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(root) && !in.failed; i++) {
        g_snprintf(in.where, sizeof in.where, "entry %zu", i);
        read_entry(&in, json_array_get(root, i), commands, seen);
    }
    in.where[0] = '\0';
    if (!commands->len)
        fields_fail(&in, "no command here compiles C or C++");
    return in.failed ? NULL : g_steal_pointer(&commands);
}
