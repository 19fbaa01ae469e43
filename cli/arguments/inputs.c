#include "cli/arguments/inputs.h"

#include "cli/guard.h"
#include "cli/progress.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/release.h"
#include "inliner/policies/plugin.h"
#include "notebooks-export/stack/stack.h"
#include "sim/study/result_setting.h"

#include <string.h>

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
     "plugin's path, or a folder from tune or export",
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

/* Build flags reach LLVM through the compiler or the linker; both wrappings are taken off. */
static void add_llvm_options(GPtrArray *list, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n,", -1);
    for (char **word = words; *word; word++) {
        const char *option = g_str_has_prefix(*word, "-mllvm=") ? *word + strlen("-mllvm=") : *word;
        if (!strcmp(option, "-fprofile-sample-accurate"))
            option = "-profile-sample-accurate";
        if (*option && strcmp(option, "-mllvm") != 0 && strcmp(option, "-Wl") != 0)
            g_ptr_array_add(list, g_strdup(option));
    }
}

static bool apply_llvm_option(struct inputs *inputs, const char *option, struct error *err)
{
    bool known = false;
    for (guint i = 0; i < inputs->settings->len; i++) {
        bool modelled = false;
        if (!setting_apply_llvm(inputs_setting(inputs, i), option, &modelled, err))
            return false;
        known |= modelled;
    }
    if (!known)
        warn("the LLVM option %s is not modelled, and has no effect here", option);
    return true;
}

static bool apply_assignment(struct inputs *inputs, const char *assignment, struct error *err)
{
    g_autofree char *key = g_strndup(assignment, strcspn(assignment, "="));
    bool known = false;
    for (guint i = 0; i < inputs->settings->len; i++) {
        if (setting_find(inputs_setting(inputs, i), key, err) == NONE)
            continue;
        known = true;
        if (!setting_assign(inputs_setting(inputs, i), assignment, err))
            return false;
    }
    return known;
}

struct setting parse_policy(const struct argp_state *state, const char *spec)
{
    struct error err;
    g_autofree char *name = spec_name(spec);
    if (result_folder_named(name)) {
        /* Like a plugin, it lasts until the program ends. */
        static GSList *opened;
        struct named_setting *result = result_setting_open(name, &err);
        if (!result)
            exit(fail(&err));
        opened = g_slist_prepend(opened, result);
        return named_setting_apply(result, setting_default(result->setting.policy));
    }
    const struct policy *policy = spec_policy(spec, &err);
    if (plugin_named(name))
        guard_input(name);
    if (!policy && plugin_named(name))
        exit(fail(&err));
    if (!policy)
        argp_error(state, "%s", err.message);
    return setting_default(policy);
}

/* A folder's own values are applied later, with the rest of its spec. */
static void add_setting(struct inputs *inputs, struct setting parsed)
{
    struct setting setting = setting_default(parsed.policy);
    setting.named = parsed.named;
    if (release_chosen())
        setting.values[P_LLVM_VERSION] = release_chosen();
    g_array_append_val(inputs->settings, setting);
}

/* A text may well name a file that the policy reads. */
static void guard_texts(const struct setting *setting)
{
    for (uint32_t i = 0; i < setting_param_count(setting); i++)
        if (setting_param(setting, i)->kind == PARAM_TEXT &&
            g_file_test(param_text(setting->values[i]), G_FILE_TEST_IS_REGULAR))
            guard_input(param_text(setting->values[i]));
}

/* What a policy's own spec says wins over --set, and that over --llvm. */
static bool apply_options(struct inputs *inputs, struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < inputs->llvm_options->len; i++)
        ok = apply_llvm_option(inputs, inputs->llvm_options->pdata[i], err);
    for (guint i = 0; ok && i < inputs->assignments->len; i++)
        ok = apply_assignment(inputs, inputs->assignments->pdata[i], err);
    for (guint i = 0; ok && i < inputs->specs->len; i++) {
        struct setting *setting = inputs_setting(inputs, i);
        if (setting->named)
            *setting = named_setting_apply(setting->named, *setting);
        ok = setting_apply_spec(setting, inputs->specs->pdata[i], err);
        guard_texts(setting);
    }
    return ok;
}

static char *own_path(struct inputs *inputs, const char *name)
{
    char *path = study_path(inputs->study, name);
    g_ptr_array_add(inputs->own_paths, path);
    return path;
}

/* Its options and its calibration describe its own facts, so other facts get neither. */
static bool use_study(struct inputs *inputs, struct error *err)
{
    inputs->study = study_open(inputs->profile, err);
    if (!inputs->study)
        return false;
    inputs->profile = own_path(inputs, inputs->study->profile);
    if (inputs->programs->len)
        return true;
    g_ptr_array_add(inputs->programs, own_path(inputs, inputs->study->facts));
    if (!import_check_runs_nothing(inputs->programs->pdata[0], err))
        return false;
    inputs->study_calibration = own_path(inputs, inputs->study->calibration);
    struct error cause;
    for (char **option = inputs->study->options; *option; option++)
        if (!apply_llvm_option(inputs, *option, &cause))
            return error_at(err, own_path(inputs, STUDY_FILE), 0, "%s", cause.message);
    return true;
}

/* A study's calibration holds the size of one kind of build, and would mislead about any other. */
static bool apply_options_over_study(struct inputs *inputs, struct error *err)
{
    const struct setting recorded = *inputs_setting(inputs, 0);
    bool ok = apply_options(inputs, err);
    if (!setting_same_build(&recorded, inputs_setting(inputs, 0)))
        inputs->study_calibration = NULL;
    return ok;
}

static void finish(struct inputs *inputs, const struct argp_state *state)
{
    struct error err;
    unsigned most = MAX(inputs->most_policies, 1);
    if (!inputs->profile) {
        argp_error(state, "which profile or study?");
        return;
    }
    if (inputs->specs->len > most)
        argp_error(state, "this command takes at most %u --policy; `inlinesim compare` takes more", most);
    for (guint i = 0; i < MAX(inputs->specs->len, 1); i++)
        add_setting(inputs, inputs->specs->len ? parse_policy(state, inputs->specs->pdata[i])
                                               : setting_default(&policy_llvm));
    bool is_study = study_recognise(inputs->profile) || g_file_test(inputs->profile, G_FILE_TEST_IS_DIR);
    if (is_study && !use_study(inputs, &err))
        exit(fail(&err));
    if (!apply_options_over_study(inputs, &err))
        argp_error(state, "%s", err.message);
}

bool inputs_for_study(struct inputs *other, const struct inputs *inputs, const char *path, struct error *err)
{
    *other = (struct inputs){.profile = path,
                             .calibration = inputs->calibration,
                             .profiled_binary = inputs->profiled_binary,
                             .programs = g_ptr_array_new(),
                             .specs = g_ptr_array_ref(inputs->specs),
                             .assignments = g_ptr_array_ref(inputs->assignments),
                             .llvm_options = g_ptr_array_ref(inputs->llvm_options),
                             .own_paths = g_ptr_array_new_with_free_func(g_free),
                             .settings = ARRAY_OF(struct setting)};
    for (guint i = 0; i < inputs->settings->len; i++)
        add_setting(other, *inputs_setting(inputs, i));
    return use_study(other, err) && apply_options_over_study(other, err);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct inputs *inputs = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        inputs->programs = g_ptr_array_new();
        inputs->specs = g_ptr_array_new();
        inputs->assignments = g_ptr_array_new();
        inputs->llvm_options = g_ptr_array_new_with_free_func(g_free);
        inputs->own_paths = g_ptr_array_new_with_free_func(g_free);
        inputs->settings = ARRAY_OF(struct setting);
        return 0;
    case OPTION_PROGRAM:
        g_ptr_array_add(inputs->programs, guard_input(argument));
        return 0;
    case OPTION_POLICY:
        g_ptr_array_add(inputs->specs, argument);
        return 0;
    case OPTION_SET:
        g_ptr_array_add(inputs->assignments, argument);
        return 0;
    case OPTION_LLVM:
        add_llvm_options(inputs->llvm_options, argument);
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
        if (inputs->profile)
            argp_error(state,
                       "one profile is enough, and \"%s\" would be a second; give a program with --program",
                       argument);
        inputs->profile = guard_input(argument);
        return 0;
    case ARGP_KEY_END:
        finish(inputs, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp inputs_parser = {.options = options, .parser = parse};

void inputs_clear(struct inputs *inputs)
{
    g_clear_pointer(&inputs->programs, g_ptr_array_unref);
    g_clear_pointer(&inputs->specs, g_ptr_array_unref);
    g_clear_pointer(&inputs->assignments, g_ptr_array_unref);
    g_clear_pointer(&inputs->llvm_options, g_ptr_array_unref);
    g_clear_pointer(&inputs->study, study_free);
    g_clear_pointer(&inputs->own_paths, g_ptr_array_unref);
    g_clear_pointer(&inputs->settings, g_array_unref);
    struct testbed *testbed = inputs->runner ? inputs->runner->testbed : NULL;
    g_clear_pointer(&inputs->runner, runner_free);
    testbed_free(testbed);
}

struct input_files inputs_files(const struct inputs *inputs)
{
    return (struct input_files){.profile = inputs->profile,
                                .study = inputs->study,
                                .programs = inputs->programs,
                                .calibration =
                                    inputs->calibration ? inputs->calibration : inputs->study_calibration,
                                .profiled_binary = inputs->profiled_binary,
                                .import = import_program};
}

struct testbed *inputs_load(const struct inputs *inputs, struct error *err)
{
    const struct input_files files = inputs_files(inputs);
    g_autoptr(GPtrArray) warnings = warnings_new();
    if (inputs->study)
        study_warn_of_changes(inputs->study, warnings);
    struct meter *meter = progress_watch();
    struct testbed *testbed =
        testbed_open(&files, inputs_setting(inputs, 0), inputs->settings->len, warnings, err);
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
    inputs->runner->record = record;
    if (!runner_run(inputs->runner, inputs_setting(inputs, 0), err))
        return NULL;
    warn_of_run(inputs->runner);
    return inputs->runner;
}
