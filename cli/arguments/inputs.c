#include "cli/arguments/inputs.h"

#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/release.h"
#include "folder/guarded.h"
#include "notebooks-export/stack/stack.h"
#include "sim/suite/paths.h"

enum {
    OPTION_PROGRAM = 0x1000,
    OPTION_POLICY,
    OPTION_SET,
    OPTION_LLVM,
    OPTION_RELEASE,
    OPTION_RAW,
    OPTION_CALIBRATION,
    OPTION_BINARY
};

static const struct argp_option options[] = {
    {"program", OPTION_PROGRAM, "FILE", 0,
     "IR or bitcode, a folder of IR dumps, a facts file or an ELF binary; may be repeated. A study, in the "
     "profile's place, has its own",
     0},
    {"policy", OPTION_POLICY, "SPEC", 0,
     "NAME[:KEY=VALUE,...]. The default is llvm, and `inlinesim policies` lists the rest. NAME may also be a "
     "plugin's path, a folder from tune or export, or `all` where several are taken",
     0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "a parameter for every policy that has it", 0},
    {"llvm", OPTION_LLVM, "OPTION", 0, "the same as LLVM spells it; several may be pasted at once", 0},
    {"llvm-version", OPTION_RELEASE, "N", 0, RELEASE_OPTION_HELP, 0},
    {"calibration", OPTION_CALIBRATION, "FILE", 0,
     "anchor the estimates with what `inlinesim calibrate` wrote", 0},
    {"profiled-binary", OPTION_BINARY, "ELF", 0,
     "the binary that was recorded, for the preinliner's sizes in each context", 0},
    {"raw-names", OPTION_RAW, NULL, 0, "do not demangle names", 0},
    {0},
};

static void stop_on(enum input_fault fault, const struct argp_state *state, const struct error *err)
{
    if (fault == FAULT_IN_FILE)
        exit(fail(err));
    if (fault)
        argp_error(state, "%s", err->message);
}

struct setting parse_policy(const struct argp_state *state, const char *spec)
{
    /* Like a plugin, a folder's setting lasts until the program ends. */
    static GPtrArray *folders;
    folders = folders ? folders : g_ptr_array_new();
    struct error err;
    struct setting setting;
    stop_on(spec_default(spec, &setting, folders, &err), state, &err);
    guarded_add_setting(guard_list(), &setting);
    return setting.named ? named_setting_apply(setting.named, setting) : setting;
}

/* `listed` is left out, as it does nothing without a file. */
static void add_spec(GPtrArray *specs, char *spec)
{
    if (g_ascii_strcasecmp(spec, "all")) {
        g_ptr_array_add(specs, spec);
        return;
    }
    for (size_t i = 0; policies[i]; i++)
        if (policies[i] != &policy_listed)
            g_ptr_array_add(specs, (char *)policies[i]->name);
}

static void add_path(const struct input_arguments *arguments, const struct argp_state *state, char *path)
{
    struct inputs *inputs = arguments->inputs;
    struct error err;
    bool suite = arguments->takes_suite && (inputs->profile || inputs->suite || suite_recognise(path));
    const char *first = suite ? g_steal_pointer(&inputs->profile) : NULL;
    if (!suite && !inputs->profile) {
        inputs->profile = guard_input(path);
    } else if (!suite || (first && !suite_takes(first) && !suite_takes(path))) {
        argp_error(state,
                   "one profile is enough, and \"%s\" would be a second; give a program with --program",
                   path);
    } else {
        inputs->suite = inputs->suite ? inputs->suite : g_ptr_array_new_with_free_func(g_free);
        if ((first && !suite_add_path(inputs->suite, first, &err)) ||
            !suite_add_path(inputs->suite, path, &err))
            exit(fail(&err));
    }
}

static void finish(const struct input_arguments *arguments, const struct argp_state *state)
{
    struct inputs *inputs = arguments->inputs;
    const GPtrArray *suite = inputs->suite;
    unsigned most = MAX(arguments->most_policies, 1);
    if (!inputs->profile && !suite)
        argp_error(state, "which profile or study?");
    if (suite && (inputs->programs->len || inputs->calibration || inputs->profiled_binary))
        argp_error(state, "--program, --calibration and --profiled-binary describe one program, so they do "
                          "not go with several studies");
    if (inputs->specs->len > most)
        argp_error(state, "this command takes at most %u --policy; `inlinesim compare` takes more", most);
    struct error err;
    if (suite && !suite_check_distinct(suite, &err))
        argp_error(state, "%s", err.message);
    inputs->release = release_chosen();
    g_autoptr(GPtrArray) warnings = warnings_new();
    enum input_fault fault = inputs_resolve(inputs, warnings, &err);
    warn_all(warnings);
    stop_on(fault, state, &err);
    for (guint i = 0; i < inputs->settings->len; i++)
        guarded_add_setting(guard_list(), inputs_setting(inputs, i));
    for (guint i = 0; suite && i < suite->len; i++)
        guard_input(suite->pdata[i]);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    const struct input_arguments *arguments = state->input;
    struct inputs *inputs = arguments->inputs;
    switch (key) {
    case ARGP_KEY_INIT:
        *inputs = inputs_new();
        inputs->import = import_program;
        return 0;
    case OPTION_PROGRAM:
        g_ptr_array_add(inputs->programs, guard_input(argument));
        return 0;
    case OPTION_POLICY:
        add_spec(inputs->specs, argument);
        return 0;
    case OPTION_SET:
        g_ptr_array_add(inputs->assignments, argument);
        return 0;
    case OPTION_LLVM:
        inputs_add_llvm(inputs, argument);
        return 0;
    case OPTION_CALIBRATION:
        inputs->calibration = guard_input(argument);
        return 0;
    case OPTION_BINARY:
        inputs->profiled_binary = guard_input(argument);
        return 0;
    case OPTION_RELEASE:
        release_choose(state, argument);
        return 0;
    case OPTION_RAW:
        inputs->raw_names = true;
        return 0;
    case ARGP_KEY_ARG:
        add_path(arguments, state, argument);
        return 0;
    case ARGP_KEY_END:
        finish(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp inputs_parser = {.options = options, .parser = parse};

struct testbed *inputs_load(const struct inputs *inputs, struct error *err)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    struct meter *meter = progress_watch();
    struct testbed *testbed = inputs_open(inputs, warnings, err);
    meter_start(meter, METER_RUNS, 0);
    if (testbed)
        testbed->meter = meter;
    warn_all(warnings);
    return testbed;
}

void warn_of_run(const struct runner *runner)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    warn_of_limits(warnings, runner);
    stack_warn(warnings, runner);
    warn_all(warnings);
}

struct runner *inputs_run(struct inputs *inputs, bool record, struct error *err)
{
    struct testbed *testbed = inputs_load(inputs, err);
    if (!testbed)
        return NULL;
    inputs->runner = runner_new(testbed);
    inputs->runner->detail = record ? DETAIL_ALL : DETAIL_LOADER;
    if (!runner_run(inputs->runner, inputs_setting(inputs, 0), err))
        return NULL;
    warn_of_run(inputs->runner);
    return inputs->runner;
}
