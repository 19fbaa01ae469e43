#include "sim/export/flags.h"

#include <string.h>

/* They steer only the sample loader's choices, which an exported profile replaces. */
static const enum common_param loader_params[] = {
    P_HOT_PERCENTILE, P_COLD_PERCENTILE, P_CONTEXTLESS,      P_GROWTH_LIMIT,     P_LIMIT_MIN,
    P_LIMIT_MAX,      P_HOT_THRESHOLD,   P_COLD_THRESHOLD,   P_PRIORITIZED,      P_INLINE_SIZE,
    P_TOP_DOWN,       P_USE_PREINLINER,  P_RECURSIVE_INLINE, P_DISABLE_INLINING, P_ICP_RELATIVE_SKIP};

/* LLVM has no option for these, but nor do they change the plan in a way that its options cannot say. */
static bool leaves_plan(uint32_t param)
{
    return param == P_SUMMARY || param == P_CLEANUP || param == P_GC_SECTIONS || param == P_ICACHE_KB;
}

bool setting_needs_profile(const struct setting *setting)
{
    const struct policy *policy = setting->policy;
    if (policy != &policy_llvm && policy != &policy_priority && policy != &policy_replay &&
        policy != &policy_none)
        return true;
    for (uint32_t i = 0; i < setting_param_count(setting); i++) {
        const struct param *param = setting_param(setting, i);
        if (!param->llvm && !leaves_plan(i) && !param_is_initial(param, setting->values[i]))
            return true;
    }
    return false;
}

struct setting setting_for_clang(const struct setting *setting, const struct totals *totals, bool forced)
{
    struct setting result = setting_default(&policy_llvm);
    double *values = result.values;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].llvm || i == P_GC_SECTIONS)
            values[i] = setting->values[i];
    if (forced || (int)setting->values[P_SUMMARY] == SUMMARY_RECOMPUTE) {
        values[P_HOT_COUNT] = MIN(totals->hot_count, common_params[P_HOT_COUNT].max);
        values[P_COLD_COUNT] = MIN(totals->cold_count, common_params[P_COLD_COUNT].max);
    }
    if (forced) {
        for (size_t i = 0; i < G_N_ELEMENTS(loader_params); i++)
            values[loader_params[i]] = common_params[loader_params[i]].initial;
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

void flags_append_quoted(GString *out, const char *argument)
{
    for (; *argument; argument++) {
        if (!g_ascii_isalnum(*argument) && !strchr("-_=/.,+:@%", *argument) && !(*argument & 0x80))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *argument);
    }
}

char *flags_text(const struct setting *for_clang, const char *profile_path, enum flags_step step)
{
    GString *out = g_string_new("-fprofile-sample-use=");
    flags_append_quoted(out, profile_path);
    g_string_append_c(out, '\n');
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++) {
        const struct param *param = &common_params[i];
        double value = for_clang->values[i];
        if (!param->llvm || param_is_initial(param, value))
            continue;
        g_autofree char *text = param->llvm_scale > 0
                                    ? g_strdup_printf("%ld", lround(value * param->llvm_scale))
                                    : param_format(param, value);
        g_string_append_printf(out, "%s-%s=%s\n", step == FLAGS_LINK ? "-Wl,-mllvm," : "-mllvm ", param->llvm,
                               text);
    }
    return g_string_free(out, FALSE);
}
