#include "cli/arguments/inputs.h"
#include "cli/export_files.h"
#include "notebooks-export/results/run.h"

struct arguments {
    struct inputs *inputs;
    const char *folder;
    bool force_profile, replay;
};

enum { OPTION_OUT = 0x100, OPTION_FORCE_PROFILE, OPTION_REPLAY };

static const struct argp_option options[] = {
    {"out", OPTION_OUT, "DIR", 0, "the folder for clang.flags and the rest", 0},
    {"force-profile", OPTION_FORCE_PROFILE, NULL, 0, "write the plan as a profile even where flags would do",
     0},
    {"replay", OPTION_REPLAY, NULL, 0, "also write a replay file, as a cross-check; LLVM 19 can crash on one",
     0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_OUT)
        arguments->folder = argument;
    else if (key == OPTION_FORCE_PROFILE)
        arguments->force_profile = true;
    else if (key == OPTION_REPLAY)
        arguments->replay = true;
    else if (key == ARGP_KEY_END && !arguments->folder)
        argp_error(state, "give a folder with --out");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE --out DIR",
    "Writes the flags, and if need be the profile, that make stock clang 19 follow a policy's plan.\v"
    "Example:\n"
    "  inlinesim export app.afdo --program dumps/ --policy hottest --out plan\n"
    "  clang @plan/clang.flags -O2 -fpseudo-probe-for-profiling ...",
    .children = inputs_children};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {.inputs = &inputs};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    struct runner *runner = inputs_run(&inputs, false, &err);
    if (!runner)
        return fail(&err);
    g_autoptr(Export) export = export_new(runner, arguments.force_profile);
    g_autofree char *folder = folder_prepare(arguments.folder, &err);
    if (!folder || !export_write(export, runner, folder, arguments.replay, &err))
        return fail(&err);

    if (!rules_flag(&runner->plan->rules, P_CLEANUP))
        warn("cleanup=0 cannot be exported: a real build runs LLVM's bottom-up inliner");
    if (arguments.replay)
        warn("LLVM 19 crashes when it replays a function that holds an unsampled indirect call or inline "
             "assembly, "
             "or a call that has no context in a context-sensitive profile; build with clang.flags, not "
             "replay.flags");
    g_autoptr(GString) out = g_string_new(NULL);
    result_describe_inputs(out, runner->testbed);
    g_string_append_printf(out, "Estimated against LLVM's default: .text %+.1f%%, speed-up %.3f.\n",
                           runner->totals.bloat_vs_default * 100, runner->totals.speedup_vs_default);
    export_describe(out, export, arguments.folder);
    return emit(out, NULL);
}

const struct command command_export = {"export", "write the flags that make clang follow a plan", 41, run};
