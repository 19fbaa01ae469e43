#include "sim/export/flags.h"

#include <string.h>

/* Whether a value that LLVM has no option for gives a plan that only a profile can describe. */
static bool changes_plan(const struct param *param)
{
    return param->phase == PARAM_LOADER || param->phase == PARAM_TRIMMING;
}

bool setting_needs_profile(const struct setting *setting)
{
    const struct policy *policy = setting->policy;
    if (policy != &policy_llvm && policy != &policy_priority && policy != &policy_replay &&
        policy != &policy_none)
        return true;
    for (uint32_t i = 0; i < setting_param_count(setting); i++) {
        const struct param *param = setting_param(setting, i);
        if (!param->llvm && changes_plan(param) && !param_is_initial(param, setting->values[i]))
            return true;
    }
    return false;
}

bool setting_always_needs_profile(const struct setting *setting)
{
    struct setting unlimited = setting_without_limits(setting);
    setting_set(&unlimited, P_MAX_CONTEXT_DEPTH, PARAM_AUTO);
    return setting_needs_profile(&unlimited);
}

struct setting setting_as_listed(const struct setting *from, const DirectiveArray *directives)
{
    struct setting setting = setting_default(&policy_listed);
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (i != P_MAX_BLOAT && !(common_params[i].superseded && common_params[i].phase == PARAM_LOADER))
            setting.values[i] = from->values[i];
    setting.directives = directives;
    return setting;
}

static bool has_text(const struct setting *setting)
{
    for (uint32_t i = 0; i < setting_param_count(setting); i++)
        if (setting_param(setting, i)->kind == PARAM_TEXT && *param_text(setting->values[i]))
            return true;
    return false;
}

bool setting_is_portable(const struct setting *setting)
{
    return !setting_needs_profile(setting) && !has_text(setting) &&
           (int)setting->values[P_SUMMARY] != SUMMARY_RECOMPUTE;
}

struct setting setting_for_list(const struct setting *setting, bool needs_profile, const char *list)
{
    bool stands_alone = !setting->directives && !setting->policy->is_external && !has_text(setting);
    struct setting result = needs_profile && !stands_alone ? setting_as_listed(setting, NULL) : *setting;
    result.directives = NULL;
    result.named = NULL;
    if (!stands_alone) {
        setting_set(&result, P_VETOES, param_from_text(""));
        setting_set(&result, setting_list_param(&result), param_from_text(list));
    }
    return result;
}

struct setting setting_for_clang(const struct setting *setting, const struct totals *totals, bool forced)
{
    struct setting result = setting_default(&policy_llvm);
    double *values = result.values;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].llvm || common_params[i].phase == PARAM_BUILD)
            values[i] = setting->values[i];
    if (forced || (int)setting->values[P_SUMMARY] == SUMMARY_RECOMPUTE) {
        values[P_HOT_COUNT] = MIN(totals->hot_count, common_params[P_HOT_COUNT].max);
        values[P_COLD_COUNT] = MIN(totals->cold_count, common_params[P_COLD_COUNT].max);
    }
    if (forced) {
        for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
            if (common_params[i].superseded)
                values[i] = common_params[i].initial;
        values[P_ICP_RELATIVE_HOTNESS] = 0;
        /* One refused inlinee, once merged, would cancel every mark in its function's own profile. */
        values[P_MERGE_INLINEE] = 0;
    } else if (setting->policy == &policy_none) {
        values[P_DISABLE_INLINING] = 1;
    } else if (setting->policy != &policy_llvm) {
        values[P_PRIORITIZED] = setting->policy == &policy_priority;
    }
    return result;
}

/*
 * Whether a parameter has no effect on a loader that obeys marks. Such a loader reads no threshold or
 * percentile, but still keeps to a function's size limits.
 */
static bool steers_no_marks(uint32_t index)
{
    const struct param *param = &common_params[index];
    return param->superseded && param->kind != PARAM_FLAG && index != P_LIMIT_MIN && index != P_LIMIT_MAX;
}

bool flags_check_against(const struct setting *for_clang, bool forced, char *const *own, struct error *err)
{
    for (; *own; own++) {
        struct setting theirs = *for_clang;
        uint32_t index = setting_find_llvm(for_clang, *own);
        bool modelled = false;
        if (index == NONE || (forced && index < COMMON_PARAM_COUNT && steers_no_marks(index)))
            continue;
        if (!setting_apply_llvm(&theirs, *own, &modelled, err))
            return false;
        if (!param_values_equal(theirs.values[index], for_clang->values[index]))
            return error_set(err,
                             "the build's own commands have %s, which would override this result's %s; take "
                             "the option out of the build, and record it again",
                             *own, setting_param(for_clang, index)->name);
    }
    return true;
}

bool profile_file_suits_clang(const struct profile *profile)
{
    return !profile->warnings->len && !profile->vtable_counts && !g_str_equal(profile->path, "-") &&
           g_file_test(profile->path, G_FILE_TEST_IS_REGULAR);
}

void flags_append_quoted(GString *out, const char *argument)
{
    for (; *argument; argument++) {
        if (!g_ascii_isalnum(*argument) && !strchr("-_=/.,+:@%", *argument) && !(*argument & 0x80))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *argument);
    }
}

GPtrArray *flags_for_llvm(const struct setting *for_clang)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++) {
        const struct param *param = &common_params[i];
        double value = for_clang->values[i];
        if (!param->llvm || param_is_initial(param, value))
            continue;
        g_autofree char *text = param->llvm_scale > 0
                                    ? g_strdup_printf("%ld", lround(value * param->llvm_scale))
                                    : param_format(param, value);
        g_ptr_array_add(options, g_strdup_printf("-%s=%s", param->llvm, text));
    }
    return options;
}

char *flags_text(const struct setting *for_clang, const char *profile_path, enum flags_step step)
{
    GString *out = g_string_new(NULL);
    if (profile_path) {
        flags_append_quoted(g_string_append(out, "-fprofile-sample-use="), profile_path);
        g_string_append_c(out, '\n');
    }
    g_autoptr(GPtrArray) options = flags_for_llvm(for_clang);
    for (guint i = 0; i < options->len; i++)
        g_string_append_printf(out, "%s%s\n", step == FLAGS_LINK ? "-Wl,-mllvm," : "-mllvm ",
                               (const char *)options->pdata[i]);
    return g_string_free(out, FALSE);
}
