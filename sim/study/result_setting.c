#include "sim/study/result_setting.h"

#include "inliner/policies/plugin.h"
#include "sim/export/export.h"
#include "sim/study/origin.h"

bool result_folder_named(const char *name)
{
    struct error unknown;
    return g_file_test(name, G_FILE_TEST_IS_DIR) && (plugin_named(name) || !policy_find(name, &unknown));
}

/* A folder may come from anyone, so it names no plugin, and no file but its own list. */
static bool read_setting(struct setting *setting, const char *spec, const char *folder, struct error *err)
{
    g_autofree char *name = spec_name(spec), *list = g_build_filename(folder, CALLS_FILE, NULL);
    if (plugin_named(name))
        return error_set(err, "it must be a built-in policy");
    const struct policy *policy = policy_find(name, err);
    if (!policy)
        return false;
    *setting = setting_default(policy);
    if (!setting_apply_spec(setting, spec, err))
        return false;
    for (uint32_t i = 0; i < setting_param_count(setting); i++)
        if (setting_param(setting, i)->kind == PARAM_TEXT && *param_text(setting->values[i]))
            setting_set(setting, i, param_from_text(list));
    return true;
}

struct named_setting *result_setting_open(const char *folder, struct error *err)
{
    g_auto(Origin) origin = {0};
    if (!origin_open(&origin, folder, err))
        return NULL;
    struct named_setting named = {.name = g_intern_string(folder)};
    struct error cause;
    if (!origin.policy) {
        error_format(err, folder, 0,
                     "this result names no policy: it is the build without a profile, or an earlier release "
                     "wrote it. For the second, give the policy that it was made with");
        return NULL;
    }
    if (!read_setting(&named.setting, origin.policy, folder, &cause)) {
        error_format(err, folder, 0, "the \"policy\" in its " ORIGIN_FILE " is wrong: %s", cause.message);
        return NULL;
    }
    return g_memdup2(&named, sizeof named);
}
