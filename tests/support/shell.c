#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <sys/wait.h>

static GPtrArray *kept;
static const char *folder;

const char *keep(char *text)
{
    kept = kept ? kept : g_ptr_array_new();
    g_ptr_array_add(kept, text);
    return text;
}

static void remove_folder(void)
{
    g_spawn_sync(NULL, (char *[]){"rm", "-rf", (char *)folder, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 NULL, NULL, NULL, NULL);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        folder = keep(g_dir_make_tmp("inlinesim-test-XXXXXX", NULL));
        cr_assert(folder && !atexit(remove_folder));
    }
    return keep(g_build_filename(folder, name, NULL));
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
    return path;
}

static struct output run(const char *line)
{
    const char *program = g_getenv("INLINESIM");
    cr_assert(program, "INLINESIM must name the executable; use `make test`");
    const char *path = keep(g_strconcat(keep(g_path_get_dirname(program)), ":", g_getenv("PATH"), NULL));
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "T", scratch_path(""), TRUE);
    environment = g_environ_setenv(environment, "PATH", path, TRUE);
    /* A sanitizer's report must not pass for the status of bad input. */
    environment = g_environ_setenv(environment, "ASAN_OPTIONS", "exitcode=99", FALSE);
    environment = g_environ_setenv(environment, "UBSAN_OPTIONS", "exitcode=99", FALSE);
    environment = g_environ_unsetenv(environment, "BXFI_MAP"); /* Criterion's, for this process alone */
    char *out = NULL, *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(NULL, (char *[]){"/bin/bash", "-o", "pipefail", "-c", (char *)line, NULL},
                           environment, 0, NULL, NULL, &out, &err, &status, NULL));
    return (struct output){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), keep(out),
                           keep(err)};
}

static const char *run_ok(const char *line)
{
    struct output output = run(line);
    cr_assert_eq(output.status, 0, "`%s` gave status %d:\n%.3000s\n%.3000s", line, output.status, output.err,
                 output.out);
    return output.out;
}

#define FORMAT_LINE(line, format)                                                                            \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *(line) = keep(g_strdup_vprintf(format, arguments));                                          \
    va_end(arguments)

struct output shell(const char *format, ...)
{
    FORMAT_LINE(line, format);
    return run(line);
}

const char *shell_ok(const char *format, ...)
{
    FORMAT_LINE(line, format);
    return run_ok(line);
}

json_t *shell_json(const char *format, ...)
{
    FORMAT_LINE(line, format);
    json_error_t failure;
    json_t *value = json_loads(run_ok(line), JSON_REJECT_DUPLICATES, &failure);
    cr_assert(value, "`%s` printed no valid JSON: %s", line, failure.text);
    keep((char *)value);
    return value;
}

void skip_if_sanitized(void)
{
    if (!shell("grep -q __asan_init $INLINESIM").status)
        cr_skip_test("it runs in the plain build");
}

bool qemu_has_plugins(void)
{
    return strstr(shell("qemu-x86_64 -h").out, "-plugin");
}

void skip_without_qemu_plugins(void)
{
    if (!qemu_has_plugins())
        cr_skip_test("this qemu loads no plugins");
}

void skip_without_rustc(void)
{
    if (shell("rustc -vV | grep -E '^LLVM version: (19|2[0-2])'").status)
        cr_skip_test("there is no rustc here whose LLVM is 19 to 22");
}

void skip_without_cargo(void)
{
    skip_without_rustc();
    if (shell("cargo -V").status)
        cr_skip_test("there is no Cargo here");
}

void build_branch_plugin(void)
{
    shell_ok("cc -shared -fPIC datasets/softlbr.c -o $T/softlbr.so");
    if (shell("qemu-x86_64 -plugin $T/softlbr.so,out=/dev/null /bin/true").status)
        cr_skip_test("this qemu cannot load softlbr.c");
}
