#include "cli/toolchain/dump_ir.h"

#include "callgraph/compiler/compile_commands.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"

#include <string.h>

static bool has_option(const struct compile_command *command, const char *pattern)
{
    for (char **option = command->options; *option; option++)
        if (g_regex_match_simple(pattern, *option, G_REGEX_RAW, 0))
            return true;
    return false;
}

static bool compile(const struct compile_command *command, const char *profile, const char *folder,
                    struct error *err)
{
    g_autofree char *use = g_strconcat("-fprofile-sample-use=", profile, NULL);
    g_autofree char *dump = g_strconcat("-ir-dump-directory=", folder, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    /* The source's path must stay as it was typed: the names of statics hold a hash of it. */
    g_strv_builder_add_many(words, "env", "-C", command->directory, command->cxx ? "clang++-19" : "clang-19",
                            "-O2", NULL);
    if (!has_option(command, "^-g([1-3]|line-tables-only|dwarf.*|gdb.?)?$"))
        g_strv_builder_add(words, "-gline-tables-only");
    g_strv_builder_addv(words, (const char **)command->options);
    g_strv_builder_add_many(words, use, "-mllvm", "-print-before=sample-profile", "-mllvm", dump, "-w", "-c",
                            "-emit-llvm", "-o", "/dev/null", NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    struct error cause;
    g_autoptr(GBytes) output = run_program((const char *const *)argv, &cause);
    if (!output)
        return error_at(err, command->file, 0, "clang 19 could not compile it:\n%s", cause.message);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           error_at(err, command->file, 0,
                    "clang ran no sample loader on it; configure a build with optimisation, such as Release");
}

bool dump_ir(const char *path, GBytes *database, const char *scratch, GPtrArray *folders, struct error *err)
{
    static const char stub[] = "f:1:1\n 1: 1\n"; /* The loader's input is the same for any profile. */
    g_autoptr(GArray) commands =
        compile_commands_parse(path, g_bytes_get_data(database, NULL), g_bytes_get_size(database), err);
    g_autofree char *profile = g_build_filename(scratch, "stub.prof", NULL);
    if (!commands || !file_write(profile, stub, strlen(stub), err))
        return false;
    guint first = folders->len, first_failure = NONE;
    for (guint i = 0; i < commands->len; i++)
        g_ptr_array_add(folders, g_strdup_printf("%s/%u-%u", scratch, g_str_hash(path), i));
#pragma omp parallel for schedule(dynamic)
    for (guint i = 0; i < commands->len; i++) {
        struct error failure;
        bool wanted = false;
#pragma omp critical
        wanted = i < first_failure;
        if (!wanted || compile(&ELEMENTS(commands, struct compile_command)[i], profile,
                               folders->pdata[first + i], &failure))
            continue;
#pragma omp critical
        if (i < first_failure) {
            first_failure = i;
            *err = failure;
        }
    }
    return first_failure == NONE;
}
