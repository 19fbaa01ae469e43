#include "cli/arguments/inputs.h"

#include "callgraph/elf/context_sizes.h"
#include "cli/load.h"
#include "inliner/policies/plugin.h"
#include "sim/calibration.h"

#include <string.h>

enum {
    OPTION_PROGRAM = 0x1000,
    OPTION_POLICY,
    OPTION_SET,
    OPTION_LLVM,
    OPTION_RAW,
    OPTION_CALIBRATION,
    OPTION_BINARY
};

static const struct argp_option options[] = {
    {"program", OPTION_PROGRAM, "FILE", 0,
     "IR or bitcode, a folder of IR dumps, a facts file or an ELF binary; may be repeated", 0},
    {"policy", OPTION_POLICY, "SPEC", 0,
     "NAME[:KEY=VALUE,...], or a plugin's path for NAME; the default is llvm, and `inlinesim policies` lists "
     "the rest",
     0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "a parameter for every policy that has it", 0},
    {"llvm", OPTION_LLVM, "OPTION", 0, "the same as LLVM spells it; several may be pasted at once", 0},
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

const struct policy *parse_policy(const struct argp_state *state, const char *spec)
{
    struct error err;
    const struct policy *policy = spec_policy(spec, &err);
    g_autofree char *name = spec_name(spec);
    if (!policy && plugin_named(name))
        exit(fail(&err));
    if (!policy)
        argp_error(state, "%s", err.message);
    return policy;
}

/* What a policy's own spec says wins over --set, and that over --llvm. */
static bool make_settings(struct inputs *inputs, const struct argp_state *state, struct error *err)
{
    for (guint i = 0; i < MAX(inputs->specs->len, 1); i++) {
        const struct policy *policy =
            inputs->specs->len ? parse_policy(state, inputs->specs->pdata[i]) : &policy_llvm;
        struct setting setting = setting_default(policy);
        g_array_append_val(inputs->settings, setting);
    }
    bool ok = true;
    for (guint i = 0; ok && i < inputs->llvm_options->len; i++)
        ok = apply_llvm_option(inputs, inputs->llvm_options->pdata[i], err);
    for (guint i = 0; ok && i < inputs->assignments->len; i++)
        ok = apply_assignment(inputs, inputs->assignments->pdata[i], err);
    for (guint i = 0; ok && i < inputs->specs->len; i++)
        ok = setting_apply_spec(inputs_setting(inputs, i), inputs->specs->pdata[i], err);
    return ok;
}

static void finish(struct inputs *inputs, const struct argp_state *state)
{
    struct error err;
    unsigned most = MAX(inputs->most_policies, 1);
    if (!inputs->profile)
        argp_error(state, "which profile?");
    else if (inputs->specs->len > most)
        argp_error(state, "this command takes at most %u --policy; `inlinesim compare` takes more", most);
    else if (!make_settings(inputs, state, &err))
        argp_error(state, "%s", err.message);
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
        inputs->settings = ARRAY_OF(struct setting);
        return 0;
    case OPTION_PROGRAM:
        g_ptr_array_add(inputs->programs, argument);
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
        inputs->calibration = argument;
        return 0;
    case OPTION_BINARY:
        inputs->profiled_binary = argument;
        return 0;
    case OPTION_RAW:
        inputs->raw_names = true;
        return 0;
    case ARGP_KEY_ARG:
        if (inputs->profile)
            argp_error(state,
                       "one profile is enough, and \"%s\" would be a second; give a program with --program",
                       argument);
        inputs->profile = argument;
        return 0;
    case ARGP_KEY_END:
        finish(inputs, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {.options = options, .parser = parse};
const struct argp_child inputs_children[] = {{&parser, 0, "Inputs:", 10}, {0}};

void inputs_clear(struct inputs *inputs)
{
    g_clear_pointer(&inputs->programs, g_ptr_array_unref);
    g_clear_pointer(&inputs->specs, g_ptr_array_unref);
    g_clear_pointer(&inputs->assignments, g_ptr_array_unref);
    g_clear_pointer(&inputs->llvm_options, g_ptr_array_unref);
    g_clear_pointer(&inputs->settings, g_array_unref);
    struct testbed *testbed = inputs->runner ? inputs->runner->testbed : NULL;
    g_clear_pointer(&inputs->runner, runner_free);
    testbed_free(testbed);
}

struct testbed *inputs_load(const struct inputs *inputs, struct error *err)
{
    struct testbed *testbed = load_testbed(inputs->profile, inputs->programs, err);
    if (testbed && inputs->calibration && !calibration_load(testbed, inputs->calibration, err))
        g_clear_pointer(&testbed, testbed_free);
    if (testbed && inputs->profiled_binary &&
        !(testbed->sizes = context_sizes_load(inputs->profiled_binary, testbed->profile, err)))
        g_clear_pointer(&testbed, testbed_free);
    if (testbed)
        warn_of_inputs(testbed, inputs_setting(inputs, 0), inputs->settings->len);
    return testbed;
}

struct runner *inputs_run(struct inputs *inputs, bool record, struct error *err)
{
    struct testbed *testbed = inputs_load(inputs, err);
    if (!testbed)
        return NULL;
    inputs->runner = runner_new(testbed);
    inputs->runner->record = record;
    return runner_run(inputs->runner, inputs_setting(inputs, 0), err) ? inputs->runner : NULL;
}
