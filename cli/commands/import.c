#include "cli/toolchain/import.h"
#include "callgraph/facts.h"
#include "cli/cli.h"

struct arguments {
    GPtrArray *paths;
    const char *output;
};

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "the facts file; compressed if its name ends in .gz, and - is standard output",
     0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_ARG)
        g_ptr_array_add(arguments->paths, argument);
    else if (key == 'o')
        arguments->output = argument;
    else if (key == ARGP_KEY_END && (!arguments->paths->len || !arguments->output))
        argp_error(state, "give the IR, and a file to write with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "IR... -o FACTS.json",
    .doc = "Has LLVM price every call, and saves that as a facts file, which loads far faster and needs no "
           "LLVM. "
           "IR is a .ll or .bc file as the sample loader receives it, a folder of such dumps, or a "
           "compile_commands.json.\v"
           "Examples:\n"
           "  clang-19 -O2 -gline-tables-only -fprofile-sample-use=app.afdo -c *.c \\\n"
           "      -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=dumps\n"
           "  inlinesim import dumps -o app.json.gz\n"
           "  inlinesim import build/compile_commands.json -o app.json.gz"};

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    struct arguments arguments = {paths, NULL};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    struct program *program = import_program(paths, &err);
    if (!program)
        return fail(&err);
    g_autoptr(GString) text = facts_print(program);
    program_free(program);
    return emit(text, arguments.output);
}

const struct command command_import = {"import", "turn IR into a facts file", 40, run};
