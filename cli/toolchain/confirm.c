#include "cli/toolchain/confirm.h"

#include "callgraph/support/file.h"
#include "cli/toolchain/shell.h"

#include <math.h>
#include <string.h>

static bool read_figures(GString *tail, double figures[2], struct error *err)
{
    while (tail->len && g_ascii_isspace(tail->str[tail->len - 1]))
        g_string_truncate(tail, tail->len - 1);
    char *line = tail->str + tail->len;
    while (line > tail->str && line[-1] != '\n' && line[-1] != '\r')
        line--;
    char *at = line + file_mark_length(line, strlen(line));
    bool ok = true;
    for (int i = 0; ok && i < 2; i++) {
        figures[i] = g_ascii_strtod(at, &at);
        ok = isfinite(figures[i]) && figures[i] >= 1e-100 && figures[i] <= 1e100 &&
             (i ? !*at : g_ascii_isspace(*at));
    }
    return ok ||
           error_set(err, "its last line must be two numbers above 0, size and cost, not \"%.200s\"", line);
}

bool confirm_run(const char *command, const char *launcher, const char *flags_path, double timeout_seconds,
                 double figures[2], bool *lacked_input, struct error *err)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "INLINESIM_FLAGS", flags_path, TRUE);
    const struct shell_job job = {.command = command,
                                  .environment = environment,
                                  .timeout = timeout_seconds,
                                  .launcher = launcher,
                                  .gets_input = true};
    g_auto(ShellResult) result = {0};
    bool ok = shell_run(&job, &result, err);
    *lacked_input = result.lacked_input;
    return ok && read_figures(result.tail, figures, err);
}
