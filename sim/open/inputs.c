#include "sim/open/inputs.h"

#include "sim/open/program_file.h"
#include "sim/study/result_setting.h"

struct inputs inputs_new(void)
{
    return (struct inputs){.programs = g_ptr_array_new(),
                           .specs = g_ptr_array_new(),
                           .assignments = g_ptr_array_new(),
                           .llvm_options = g_ptr_array_new_with_free_func(g_free),
                           .import = program_from_facts,
                           .owned = g_ptr_array_new_with_free_func(g_free),
                           .settings = array_new(SettingArray)};
}

void inputs_clear(struct inputs *inputs)
{
    struct testbed *testbed = inputs->runner ? inputs->runner->testbed : NULL;
    g_clear_pointer(&inputs->runner, runner_free);
    testbed_free(testbed);
    g_clear_pointer(&inputs->programs, g_ptr_array_unref);
    g_clear_pointer(&inputs->specs, g_ptr_array_unref);
    g_clear_pointer(&inputs->assignments, g_ptr_array_unref);
    g_clear_pointer(&inputs->llvm_options, g_ptr_array_unref);
    g_clear_pointer(&inputs->suite, g_ptr_array_unref);
    g_clear_pointer(&inputs->study, study_free);
    g_clear_pointer(&inputs->owned, g_ptr_array_unref);
    g_clear_pointer(&inputs->settings, array_unref);
}

/* Build flags reach LLVM through the compiler's -mllvm or the linker's -Wl, so those words are dropped. */
void inputs_add_llvm(struct inputs *inputs, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n,", -1);
    for (char **word = words; *word; word++) {
        const char *option = g_str_has_prefix(*word, "-mllvm=") ? *word + strlen("-mllvm=") : *word;
        if (!strcmp(option, "-fprofile-sample-accurate"))
            option = "-profile-sample-accurate";
        if (*option && strcmp(option, "-mllvm") != 0 && strcmp(option, "-Wl") != 0)
            g_ptr_array_add(inputs->llvm_options, g_strdup(option));
    }
}

enum input_fault spec_default(const char *spec, struct setting *setting, GPtrArray *owned, struct error *err)
{
    g_autofree char *name = spec_name(spec);
    if (result_folder_named(name)) {
        struct named_setting *result = result_setting_open(name, err);
        if (!result)
            return FAULT_IN_FILE;
        g_ptr_array_add(owned, result);
        *setting = setting_default(result->setting.policy);
        setting->named = result;
        return NO_FAULT;
    }
    const struct policy *policy = spec_policy(spec, err);
    if (!policy)
        return plugin_named(name) ? FAULT_IN_FILE : FAULT_IN_OPTION;
    *setting = setting_default(policy);
    return NO_FAULT;
}

/* A study's options describe its own facts, so other facts get none. */
static char *const *study_options(const struct inputs *inputs)
{
    static char *const none[] = {NULL};
    return inputs->own_facts ? inputs->study->options : none;
}

bool inputs_apply_study(const struct inputs *inputs, struct setting *setting, struct error *err)
{
    struct error cause;
    bool modelled = false;
    if (inputs->release)
        setting->values[P_LLVM_VERSION] = inputs->release;
    for (char *const *option = study_options(inputs); *option; option++) {
        if (setting_apply_llvm(setting, *option, &modelled, &cause))
            continue;
        g_autofree char *path = study_path(inputs->study, STUDY_FILE);
        return error_at(err, path, 0, "%s", cause.message);
    }
    return true;
}

static bool has_key(const struct setting *setting, const char *assignment, struct error *err)
{
    g_autofree char *key = g_strndup(assignment, strcspn(assignment, "="));
    return setting_find(setting, key, err) != NONE;
}

enum input_fault inputs_apply(const struct inputs *inputs, struct setting *setting, struct error *err)
{
    if (!inputs_apply_study(inputs, setting, err))
        return FAULT_IN_FILE;
    bool modelled = false;
    for (guint i = 0; i < inputs->llvm_options->len; i++)
        if (!setting_apply_llvm(setting, inputs->llvm_options->pdata[i], &modelled, err))
            return FAULT_IN_OPTION;
    for (guint i = 0; i < inputs->assignments->len; i++) {
        const char *assignment = inputs->assignments->pdata[i];
        if (has_key(setting, assignment, err) && !setting_assign(setting, assignment, err))
            return FAULT_IN_OPTION;
    }
    return NO_FAULT;
}

/* What a policy's own spec says wins over --set, and that over --llvm. */
enum input_fault inputs_make_setting(const struct inputs *inputs, const char *spec, struct setting *setting,
                                     GPtrArray *owned, struct error *err)
{
    enum input_fault fault = spec_default(spec, setting, owned, err);
    if (!fault)
        fault = inputs_apply(inputs, setting, err);
    if (fault)
        return fault;
    if (setting->named)
        *setting = named_setting_apply(setting->named, *setting);
    return setting_apply_spec(setting, spec, err) ? NO_FAULT : FAULT_IN_OPTION;
}

static char *own_path(struct inputs *inputs, const char *name)
{
    char *path = study_path(inputs->study, name);
    g_ptr_array_add(inputs->owned, path);
    return path;
}

static bool use_study(struct inputs *inputs, struct error *err)
{
    inputs->study = study_open(inputs->profile, err);
    if (!inputs->study)
        return false;
    inputs->profile = own_path(inputs, inputs->study->profile);
    inputs->own_facts = !inputs->programs->len;
    if (!inputs->own_facts)
        return true;
    g_ptr_array_add(inputs->programs, own_path(inputs, inputs->study->facts));
    return program_file_runs_nothing(inputs->programs->pdata[0], err);
}

static void warn_if_not_modelled(const struct inputs *inputs, const char *option, GPtrArray *warnings)
{
    struct error ignored; /* Making the settings has reported it. */
    bool modelled = false;
    for (guint i = 0; i < inputs->settings->len && !modelled; i++) {
        struct setting trial = *inputs_setting(inputs, i);
        setting_apply_llvm(&trial, option, &modelled, &ignored);
    }
    if (!modelled)
        warning_add(warnings, "the LLVM option %s is not modelled, and has no effect here", option);
}

/* Each of the user's options must mean something to one of the policies. */
static bool check_options(const struct inputs *inputs, GPtrArray *warnings, struct error *err)
{
    for (guint i = 0; i < inputs->llvm_options->len; i++)
        warn_if_not_modelled(inputs, inputs->llvm_options->pdata[i], warnings);
    bool known = true;
    for (guint i = 0; known && i < inputs->assignments->len; i++) {
        known = false;
        for (guint s = 0; !known && s < inputs->settings->len; s++)
            known = has_key(inputs_setting(inputs, s), inputs->assignments->pdata[i], err);
    }
    return known;
}

/* A study's calibration holds the size of one kind of build, and would mislead about any other. */
static void take_calibration(struct inputs *inputs)
{
    struct error ignored; /* Making the settings has reported it. */
    struct setting recorded = setting_default(&policy_llvm);
    if (inputs->own_facts && inputs_apply_study(inputs, &recorded, &ignored) &&
        setting_same_build(&recorded, inputs_setting(inputs, 0)))
        inputs->study_calibration = own_path(inputs, inputs->study->calibration);
}

static enum input_fault make_settings(struct inputs *inputs, GPtrArray *warnings, struct error *err)
{
    const char *path = inputs->profile;
    if (path && (study_recognise(path) || g_file_test(path, G_FILE_TEST_IS_DIR)) && !use_study(inputs, err))
        return FAULT_IN_FILE;
    for (guint i = 0; i < MAX(inputs->specs->len, 1); i++) {
        struct setting setting;
        const char *spec = inputs->specs->len ? inputs->specs->pdata[i] : policy_llvm.name;
        enum input_fault fault = inputs_make_setting(inputs, spec, &setting, inputs->owned, err);
        if (fault)
            return fault;
        array_push(inputs->settings, setting);
    }
    take_calibration(inputs);
    for (char *const *option = study_options(inputs); *option; option++)
        warn_if_not_modelled(inputs, *option, warnings);
    return NO_FAULT;
}

enum input_fault inputs_resolve(struct inputs *inputs, GPtrArray *warnings, struct error *err)
{
    enum input_fault fault = make_settings(inputs, warnings, err);
    return fault || check_options(inputs, warnings, err) ? fault : FAULT_IN_OPTION;
}

bool inputs_for_study(struct inputs *other, const struct inputs *inputs, const char *path,
                      GPtrArray *warnings, struct error *err)
{
    *other = (struct inputs){.profile = path,
                             .calibration = inputs->calibration,
                             .profiled_binary = inputs->profiled_binary,
                             .programs = g_ptr_array_new(),
                             .specs = g_ptr_array_ref(inputs->specs),
                             .assignments = g_ptr_array_ref(inputs->assignments),
                             .llvm_options = g_ptr_array_ref(inputs->llvm_options),
                             .release = inputs->release,
                             .import = inputs->import,
                             .owned = g_ptr_array_new_with_free_func(g_free),
                             .settings = array_new(SettingArray)};
    return make_settings(other, warnings, err) == NO_FAULT;
}

struct input_files inputs_files(const struct inputs *inputs)
{
    return (struct input_files){.profile = inputs->profile,
                                .study = inputs->study,
                                .programs = inputs->programs,
                                .calibration =
                                    inputs->calibration ? inputs->calibration : inputs->study_calibration,
                                .profiled_binary = inputs->profiled_binary,
                                .import = inputs->import};
}

struct testbed *inputs_open(const struct inputs *inputs, GPtrArray *warnings, struct error *err)
{
    const struct input_files files = inputs_files(inputs);
    if (inputs->study)
        study_warn_of_changes(inputs->study, warnings);
    return testbed_open(&files, inputs_setting(inputs, 0), inputs->settings->len, warnings, err);
}
