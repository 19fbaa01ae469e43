#include "cli/sampling/tool_check.h"

#include "cli/toolchain/shell.h"

enum { CHECK_SECONDS = 60, SHOWN_BYTES = 1200 };

bool tool_check(const char *command, const char *folder, const char *failure, struct error *err)
{
    g_autofree char *joined = g_strconcat("exec 2>&1; ", command, NULL);
    g_auto(ShellResult) result = {0};
    struct error cause;
    if (shell_run(&(struct shell_job){.command = joined, .folder = folder, .timeout = CHECK_SECONDS}, &result,
                  &cause))
        return true;
    g_autofree char *said =
        g_strchomp(g_utf8_make_valid(result.tail->str, (gssize)MIN(result.tail->len, SHOWN_BYTES)));
    if (!*said)
        return error_set(err, "%s: %s", failure, cause.message);
    g_auto(GStrv) lines = g_strsplit(said, "\n", -1);
    g_autofree char *quoted = g_strjoinv("\n  | ", lines);
    return error_set(err, "%s. It says:\n  | %s", failure, quoted);
}

bool tool_check_profgen(const char *profgen, struct error *err)
{
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append(command, profgen);
    shell_append(command, "--version");
    g_autofree char *failure = g_strconcat(profgen, " does not run, so install its LLVM again", NULL);
    return tool_check(command->str, NULL, failure, err);
}
