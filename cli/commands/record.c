#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/study/recording.h"
#include "inliner/setting.h"
#include "recorder/native/counts.h"

enum {
    USUAL_SAMPLES = 100000,
    LEAST_SAMPLES = 100,
    MOST_SAMPLES = 10000000,
    MOST_MEGABYTES = TREE_BYTES >> 20
};

enum {
    OPTION_BUILD = 0x100,
    OPTION_BINARY,
    OPTION_RUN,
    OPTION_WORKLOAD,
    OPTION_PROFILE,
    OPTION_OUT,
    OPTION_RECORDER,
    OPTION_MEMORY,
    OPTION_SAMPLES,
    OPTION_TIMEOUT,
    OPTION_RESTART,
};

static const struct argp_option options[] = {
    {"build", OPTION_BUILD, "COMMAND", 0,
     "builds your project in the empty folder $INLINESIM_BUILD, with $CC, $CFLAGS and the like", 0},
    {"binary", OPTION_BINARY, "PATH", 0, "the program or the library, from that folder", 0},
    {"run", OPTION_RUN, "COMMAND", 0,
     "a workload, which starts the program as $INLINESIM_RUN; may be repeated", 0},
    {"workload", OPTION_WORKLOAD, "NAME[:WEIGHT]", 0, WORKLOAD_OPTION_HELP, 0},
    {"profile", OPTION_PROFILE, "FILE", 0, "a profile from production, in place of --run", 0},
    {"out", OPTION_OUT, "STUDY", 0, "the folder to write", 0},
    {"recorder", OPTION_RECORDER, "NAME", 0, "perf, native or qemu (the first of those that works)", 0},
    {"memory", OPTION_MEMORY, "MB", 0,
     "the most that the native recorder takes for each running thread (124)", 0},
    {"samples", OPTION_SAMPLES, "N", 0, "the most samples that qemu keeps (100000)", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0, "for each build and each workload (none)", 0},
    {"restart", OPTION_RESTART, NULL, 0, "do not reuse the training build of a run that stopped", 0},
    {0},
};

static void check_arguments(const struct argp_state *state, const struct record_request *request)
{
    commands_parse_end(&request->runs, state);
    if (!request->build || !*request->build || !request->binary || !*request->binary || !request->folder)
        argp_error(state, "give --build, --binary and --out");
    else if (g_path_is_absolute(request->binary))
        argp_error(state, "--binary is a path from $INLINESIM_BUILD, such as app or bin/app");
    else if (!request->profile == !request->runs.all->len)
        argp_error(state, "give either a workload with --run, or a --profile");
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct record_request *request = state->input;
    if (key == OPTION_BUILD)
        request->build = argument;
    else if (key == OPTION_BINARY)
        request->binary = argument;
    else if (key == OPTION_RUN)
        commands_parse_run(&request->runs, argument);
    else if (key == OPTION_WORKLOAD)
        commands_parse_workload(&request->runs, state, argument);
    else if (key == OPTION_PROFILE)
        request->profile = guard_input(argument);
    else if (key == OPTION_OUT)
        request->folder = argument;
    else if (key == OPTION_RECORDER)
        request->recorder = recorder_names[parse_word(state, "--recorder", recorder_names, argument)];
    else if (key == OPTION_MEMORY)
        request->megabytes = parse_count(state, "--memory", argument, 1, MOST_MEGABYTES);
    else if (key == OPTION_SAMPLES)
        request->samples = parse_count(state, "--samples", argument, LEAST_SAMPLES, MOST_SAMPLES);
    else if (key == OPTION_TIMEOUT)
        request->timeout = parse_count(state, "--timeout", argument, 1, INT32_MAX);
    else if (key == OPTION_RESTART)
        request->restart = true;
    else if (key == ARGP_KEY_END)
        check_arguments(state, request);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "--build COMMAND --binary PATH --run COMMAND --out STUDY",
                                   .doc = "Builds your project, records a profile, builds with it, and "
                                          "writes a study, which every other command "
                                          "takes. Commands run under sh, so put them in single quotes.\v"
                                          "Example:\n"
                                          "  inlinesim record --binary app --out study \\\n"
                                          "      --build 'cmake -B \"$INLINESIM_BUILD\" &&\n"
                                          "               cmake --build \"$INLINESIM_BUILD\"' \\\n"
                                          "      --run '$INLINESIM_RUN train.txt'"};

static void append_next_command(GString *out, const struct record_request *request)
{
    g_autoptr(GString) next = g_string_new("inlinesim tune");
    shell_append(next, request->folder);
    g_string_append(next, " --goal size --tolerance 1");
    commands_append(next, &request->runs);
    if (request->profile)
        g_string_append(next, " --run '$INLINESIM_RUN ARGUMENTS'");
    g_string_append_printf(out, "\nNext, best with another input:\n  %s --out tuned\n", next->str);
}

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    struct record_request request = {.runs.all = runs, .samples = USUAL_SAMPLES, .megabytes = MOST_MEGABYTES};
    parse_command(&parser, argc, argv, &request, &(struct common_options){.no_output = true}, NULL);
    interruption_watch();
    struct error err;
    g_autoptr(GString) out = g_string_new(NULL);
    bool ok = recording_run(&request, out, &err);
    append_next_command(out, &request);
    int status = ok ? emit(out, NULL) : fail(&err);
    interruption_obey();
    return status;
}

const struct command command_record = {
    .name = "record", .summary = "build and profile your project, and write a study", .rank = 1, .run = run};
