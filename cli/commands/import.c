#include "cli/toolchain/import.h"
#include "callgraph/program/facts.h"
#include "cli/arguments/options.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/toolchain/release.h"

struct arguments {
    struct common_options common;
    struct import_options import;
    GPtrArray *paths;
};

enum { OPTION_RELEASE = 0x100, OPTION_AS_IS, OPTION_MEMORY };

static const struct argp_option options[] = {
    {"llvm-version", OPTION_RELEASE, "N", 0, RELEASE_OPTION_HELP, 0},
    {"as-is", OPTION_AS_IS, NULL, 0,
     "take IR that does not look like the loader's input, as from a pipeline of your own", 0},
    {"memory", OPTION_MEMORY, "MB", 0,
     "run no more jobs at once than fit in this, but at least one (half of the machine's)", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_ARG)
        g_ptr_array_add(arguments->paths, guard_input(argument));
    else if (key == OPTION_RELEASE)
        release_choose(state, argument);
    else if (key == OPTION_AS_IS)
        arguments->import.as_is = true;
    else if (key == OPTION_MEMORY)
        arguments->import.megabytes = parse_count(state, "--memory", argument, 1, UINT32_MAX);
    else if (key == ARGP_KEY_END && (!arguments->paths->len || !arguments->common.output))
        argp_error(state, "give the IR, and a file to write with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "IR... -o FACTS",
    .doc = "Has LLVM price every call, and saves that as a facts file, which loads far faster and needs no "
           "LLVM. "
           "IR is a .ll or .bc file as the sample loader receives it, a folder of such dumps, or a "
           "compile_commands.json. Given a facts file, it converts or upgrades that. Modules that FACTS has "
           "already, unchanged, are not compiled again.\v"
           "Examples:\n"
           "  clang-19 -O2 -gline-tables-only -fprofile-sample-use=app.afdo -c *.c \\\n"
           "      -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=dumps\n"
           "  inlinesim import dumps -o app.facts\n"
           "  inlinesim import build/compile_commands.json -o app.facts\n"
           "  inlinesim import app.facts -o app.json"};

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    struct arguments arguments = {
        .paths = paths,
        .common = {
            .has_jobs = true,
            .output_help =
                "the facts file: JSON if its name ends in .json or .json.gz, or is - for standard output; "
                "otherwise the compact form, which loads fastest"}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    if (g_file_test(arguments.common.output, G_FILE_TEST_IS_REGULAR))
        g_strlcpy(arguments.import.earlier, arguments.common.output, sizeof arguments.import.earlier);
    import_set_options(&arguments.import);
    progress_watch();
    struct error err;
    struct program *program = import_program(paths, &err);
    if (!program)
        return fail(&err);
    g_autoptr(GString) text = facts_for_file(program, arguments.common.output);
    program_free(program);
    return emit(text, arguments.common.output);
}

const struct command command_import = {"import", "turn IR into a facts file", 40, run};
