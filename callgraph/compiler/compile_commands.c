#include "callgraph/compiler/compile_commands.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_fields.h"

#include <string.h>

/* For one command; a file may name itself. */
enum { MOST_RESPONSE_FILES = 100 };

#define COMPILER "(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+|icp?x)(-[0-9.]+)?(-posix|-win32)?$"

/*
 * Options that write where they say, and those of another kind of profiling. All other output goes beside the
 * object file, which we name. The first list takes the next word with it.
 */
static const char with_value[] =
    "^-(o|-output|M[FTQJ]|-?serialize-diagnostics|dumpdir|dumpbase(-ext)?|aux-info|"
    "dependency-(file|dot)|index-store-path|gen-cdb-fragment-path)$";
static const char alone[] =
    "^-(o.|-output=|M|Wp,-M|-write-(user-)?dependencies|-?save-(temps|stats)|ftime-trace|fproc-stat-report|"
    "f(save-)?optimization-record|fmodule-output|fthin-link-bitcode|fcrash-diagnostics|-?coverage$|"
    "ftest-coverage|fcoverage-mapping|f(cs-)?profile-(arcs|(instr-)?(generate|use))|fauto-profile)";
static const char llvm_output[] = "^--?(ir-dump-directory|print-|info-output-file|pass-remarks-output)";

static void clear_command(void *data)
{
    struct compile_command *command = data;
    g_free(command->directory);
    g_free(command->file);
    g_strfreev(command->environment);
    g_free(command->compiler);
    g_free(command->target);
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

/* Any launcher may come first. A compiler of an unusual name is taken to be the last word before an option.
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

/* NULL if it cannot be read; the compiler then says why. */
static GStrv read_response_file(const char *directory, const char *name)
{
    struct error ignored;
    g_autofree char *path = g_canonicalize_filename(name, directory);
    g_autoptr(GBytes) bytes = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, &ignored) : NULL;
    if (!bytes)
        return NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_strdelimit(g_strndup(size ? data : "", size), "\r", ' ');
    GStrv words = NULL;
    if (!*g_strstrip(text))
        return g_new0(char *, 1);
    return g_shell_parse_argv(text + file_mark_length(text, strlen(text)), NULL, &words, NULL) ? words : NULL;
}

/* The compiler's arguments, up to where a shell would end the command. */
static GStrv expand_arguments(char **words, const char *directory)
{
    GPtrArray *all = g_ptr_array_new();
    for (; *words && !matches("^(&&|\\|\\|?|;|\\d?>.*)$", *words); words++)
        g_ptr_array_add(all, g_strdup(*words));
    for (guint i = 0, files = 0; i < all->len && files < MOST_RESPONSE_FILES;) {
        const char *word = all->pdata[i];
        g_auto(GStrv) inner = *word == '@' ? read_response_file(directory, word + 1) : NULL;
        if (!inner) {
            i++;
            continue;
        }
        g_free(g_ptr_array_steal_index(all, i));
        for (guint k = 0; inner[k]; k++)
            g_ptr_array_insert(all, (gint)(i + k), g_strdup(inner[k]));
        files++;
    }
    g_ptr_array_add(all, NULL);
    return (GStrv)g_ptr_array_free(all, FALSE);
}

static bool builds_header(char **words)
{
    for (; *words; words++)
        if (matches("^(-emit-pch|(-x)?(objective-)?c(\\+\\+)?-header)$", *words))
            return true;
    return false;
}

/* How many words from here on are left out. */
static guint dropped_words(char **words, bool header_as_text)
{
    bool passed_on = words[1] && matches("^-(Xclang|Xpreprocessor)$", *words);
    const char *option = words[passed_on];
    if (!strcmp(option, "-mllvm"))
        return words[1] && matches(llvm_output, words[1]) ? 2 : 0;
    bool pair = matches(with_value, option) || (header_as_text && !strcmp(option, "-include-pch")) ||
                (passed_on && matches("^-MM?D$", option));
    if (!pair && !matches(alone, option))
        return 0;
    guint count = (passed_on ? 2U : 1U) * (pair ? 2U : 1U), left = 0;
    while (left < count && words[left])
        left++;
    return left;
}

/* Running it again must leave the build's own files as they are. */
static GStrv keep_options(char **words)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    bool header_as_text = g_strv_contains((const char *const *)words, "-include");
    while (*words) {
        guint dropped = dropped_words(words, header_as_text);
        if (dropped) {
            words += dropped;
            continue;
        }
        /* The driver would look beside the header for one that another compiler has precompiled. */
        bool header = words[1] && !strcmp(*words, "-include");
        bool pair = header || (words[1] && matches("^-(mllvm|X\\w+)$", *words));
        for (int i = 0; i <= pair; i++) {
            if (header)
                g_strv_builder_add(options, "-Xclang");
            g_strv_builder_add(options, *words++);
        }
    }
    return g_strv_builder_end(options);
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
    g_auto(GStrv) arguments = expand_arguments(compiler + 1, command->directory);
    command->environment = g_strv_builder_end(environment);
    command->compiler = g_strdup(*compiler);
    command->target = target_in_name(name);
    command->cxx = strstr(name, "++") || !strcmp(name, "icpx");
    command->options = keep_options(arguments);
    return !builds_header(arguments);
}

static void read_entry(struct fields *in, const json_t *entry, GArray *commands, GHashTable *seen)
{
    const char *directory = field_text(in, entry, "directory"), *file = field_text(in, entry, "file");
    if (!directory || !file) {
        fields_fail(in, "expected a \"directory\" and a \"file\", as in compile_commands.json");
        return;
    }
    g_auto(GStrv) words = read_words(in, entry);
    if (in->failed || !matches("\\.(c|C|cc|cp|cpp|CPP|cxx|c\\+\\+|m|mm|ccm|cppm|cxxm|ixx)$", file))
        return;
    g_autofree char *beside = g_path_get_dirname(in->path), *base = g_canonicalize_filename(beside, NULL);
    struct compile_command command = {.directory = g_canonicalize_filename(directory, base)};
    command.file = g_canonicalize_filename(file, command.directory);
    if (take_words(&command, words, file) && g_hash_table_add(seen, g_strdup(command.file)))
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
