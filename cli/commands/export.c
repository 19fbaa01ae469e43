#include "notebooks-export/results/export.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "folder/export_files.h"

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    const char *folder;
    struct export_options options;
};

enum { OPTION_OUT = 0x100, OPTION_FORCE_PROFILE, OPTION_REPLAY };

static const struct argp_option options[] = {
    {"out", OPTION_OUT, "DIR", 0,
     "the folder for clang.flags and the rest: a new one, or an earlier result, which is replaced", 0},
    {"force-profile", OPTION_FORCE_PROFILE, NULL, 0, "write the plan as a profile even where flags would do",
     0},
    {"replay", OPTION_REPLAY, NULL, 0,
     "also write a replay file that forces, as a cross-check; it is unsafe to build with", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_OUT)
        arguments->folder = argument;
    else if (key == OPTION_FORCE_PROFILE)
        arguments->options.force_profile = true;
    else if (key == OPTION_REPLAY)
        arguments->options.replay = true;
    else if (key == ARGP_KEY_END && !arguments->folder)
        argp_error(state, "give a folder with --out");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE --out DIR",
    .doc = "Writes the flags, and if need be the profile, that make stock clang or rustc follow a policy's "
           "plan.\v"
           "Example:\n"
           "  inlinesim export app.afdo --program dumps/ --policy hottest --out plan\n"
           "  clang @plan/clang.flags -O2 -fpseudo-probe-for-profiling ..."};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {.inputs = &inputs, .common = {.no_output = true}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    if (!export_allows(inputs_setting(&inputs, 0), &err))
        return fail_usage(&err);
    g_autoptr(OutFolder) folder = export_open_folder(arguments.folder, guard_list(), &err);
    struct runner *runner = folder ? inputs_run(&inputs, false, &err) : NULL;
    g_autoptr(GTree) files = out_files_new();
    g_autoptr(Export) export =
        runner ? export_run(files, folder, runner, inputs.study, arguments.options, &err) : NULL;
    if (!export)
        return fail(&err);
    interruption_watch();
    if (!out_folder_replace(folder, files, &err))
        return fail(&err);
    interruption_obey();

    if (arguments.options.replay)
        warn("replay.flags forces inlinings with no check that they are legal, so it can make wrong code "
             "once a callee changes, and LLVM 19 crashes on some; build with clang.flags");
    g_autoptr(GString) out = g_string_new(NULL);
    export_describe_run(out, runner);
    export_describe(out, export, inputs.study, arguments.folder);
    return emit(out, NULL);
}

const struct command command_export = {
    .name = "export", .summary = "write the flags that make clang follow a plan", .rank = 41, .run = run};
