#include "cli/toolchain/tools.h"

#include "callgraph/compiler/compiler_path.h"
#include "callgraph/compiler/ir_file.h"
#include "cli/cli.h"
#include "cli/toolchain/release.h"

#include <string.h>
#include <sys/utsname.h>

char *tool_find(const char *name, const char *package, struct error *err)
{
    char *path = compiler_path(name);
    if (!path)
        error_format(err, NULL, 0, "%s is not installed; on Debian or Ubuntu, its package is %s", name,
                     package);
    return path;
}

char *compiler_ask(const struct compiler *compiler, char *const *others, const char *option,
                   struct error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = compiler->command; *word; word++)
        g_strv_builder_add(words, *word);
    for (; others && *others; others++)
        g_strv_builder_add(words, *others);
    g_strv_builder_add(words, option);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(GBytes) output = run_program((const char *const *)argv, err);
    return output ? g_strstrip(g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output))) : NULL;
}

char *regex_capture(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/*
 * The compiler is the last word before the first option. Prefixes such as distcc are kept, but caches such as
 * ccache are dropped, as a cache hit would leave no dumps or remarks.
 */
static bool resolve_command(struct compiler *compiler, char **words, struct error *err)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (; words[1] && *words[1] != '-'; words++) {
        if (compiler_is_cache(*words))
            continue;
        g_strv_builder_add(command, *words);
        compiler->prefix_words++;
    }
    compiler->name = g_strdup(*words);
    g_autofree char *suffix = regex_capture(compiler->name, "(-\\d+)$");
    g_autofree char *package = g_strconcat("clang", suffix ? suffix : "-19", NULL);
    if (!(compiler->path = tool_find(compiler->name, package, err)))
        return false;
    g_strv_builder_add(command, compiler->path);
    while (*++words)
        g_strv_builder_add(command, *words);
    compiler->command = g_strv_builder_end(command);
    return true;
}

static bool read_version(struct compiler *compiler, const char *variable, const char *text, struct error *err)
{
    g_autofree char *release = regex_capture(text, "clang version (\\d+)");
    compiler->version = g_strndup(text, strcspn(text, "\n"));
    compiler->target = regex_capture(text, "^Target: (\\S+)");
    compiler->folder = regex_capture(text, "^InstalledDir: (.+)");
    if (compiler->folder)
        release_look_beside(compiler->folder);
    compiler->release = release ? (unsigned)g_ascii_strtoull(release, NULL, 10) : 0;
    return (compiler->target && compiler->release >= OLDEST_LLVM) ||
           error_set(err, "$%s is %s, and it must be clang %d or later; set CC=clang-19 CXX=clang++-19",
                     variable, compiler->version, OLDEST_LLVM);
}

struct compiler *compiler_find(const char *variable, const char *command, struct error *err)
{
    g_auto(GStrv) words = NULL;
    if (g_file_test(command, G_FILE_TEST_IS_REGULAR)) /* a path, which may hold spaces */
        words = g_strdupv((char *[]){(char *)command, NULL});
    else if (!g_shell_parse_argv(command, NULL, &words, NULL)) {
        error_format(err, NULL, 0, "$%s is no command: %s", variable, command);
        return NULL;
    }
    g_autoptr(Compiler) compiler = g_new0(struct compiler, 1);
    g_autofree char *text =
        resolve_command(compiler, words, err) ? compiler_ask(compiler, NULL, "--version", err) : NULL;
    return text && read_version(compiler, variable, text, err) ? g_steal_pointer(&compiler) : NULL;
}

void compiler_free(struct compiler *compiler)
{
    if (!compiler)
        return;
    g_strfreev(compiler->command);
    g_free(compiler->name);
    g_free(compiler->path);
    g_free(compiler->folder);
    g_free(compiler->version);
    g_free(compiler->target);
    g_free(compiler);
}

bool target_runs_here(const char *target)
{
    struct utsname host;
    return !uname(&host) && g_str_has_prefix(target, host.machine);
}

char *compiler_tool(const struct compiler *compiler, const char *name, const char *package, struct error *err)
{
    g_autofree char *beside = compiler->folder ? g_build_filename(compiler->folder, name, NULL) : NULL;
    if (beside && g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer(&beside);
    g_autofree char *numbered = compiler->lacks_llvm_tools
                                    ? release_tool(name, compiler->release)
                                    : g_strdup_printf("%s-%u", name, compiler->release);
    g_autofree char *its_package = g_strdup_printf("%s-%u", package, compiler->release);
    return tool_find(numbered, its_package, err);
}

char *compiler_linker(const struct compiler *compiler, char *const *options, const char *name)
{
    struct error ignored;
    g_autofree char *option = g_strconcat("-print-prog-name=", name, NULL),
                    *path = compiler_ask(compiler, options, option, &ignored);
    return path && g_path_is_absolute(path) ? g_steal_pointer(&path) : NULL;
}
