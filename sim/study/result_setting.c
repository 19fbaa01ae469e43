#include "sim/study/result_setting.h"

#include "callgraph/compiler/words.h"
#include "callgraph/support/file.h"
#include "callgraph/support/json_text.h"
#include "sim/export/export.h"
#include "sim/study/origin.h"

bool result_folder_named(const char *name)
{
    struct error unknown;
    return g_file_test(name, G_FILE_TEST_IS_DIR) && (plugin_named(name) || !policy_find(name, &unknown));
}

/*
 * A folder may come from anyone, so its spec may not load a plugin, or any file but the folder's own list of
 * calls.
 */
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

/* Version 1 of origin.json names no policy, so the folder's flags and list of calls stand in for one. */
static bool read_flags(struct setting *setting, const struct origin *origin, const char *folder,
                       struct error *err)
{
    g_autofree char *path = g_build_filename(folder, "clang.flags", NULL),
                    *list = g_build_filename(folder, CALLS_FILE, NULL);
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    g_auto(GStrv) words = words_of_response(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    *setting = setting_default(&policy_llvm);
    struct error cause;
    bool modelled = false;
    for (char **word = words; *word && word[1]; word++)
        if (g_str_equal(*word, "-mllvm") && !setting_apply_llvm(setting, word[1], &modelled, &cause))
            return error_at(err, path, 0, "%s", cause.message);
    bool marked = g_str_has_suffix(origin->profile, "/" PLAN_PROFILE);
    if (marked)
        *setting = setting_as_listed(setting, NULL);
    if (marked || g_file_test(list, G_FILE_TEST_EXISTS))
        setting_set(setting, setting_list_param(setting), param_from_text(list));
    return true;
}

static bool read_result(struct setting *setting, const char *folder, struct error *err)
{
    g_auto(Origin) origin = {0};
    struct error cause;
    if (!origin_open(&origin, folder, err))
        return false;
    if (origin.without_profile)
        return error_at(
            err, folder, 0,
            "this result is your build without a profile, which has no policy; it is the baseline "
            "that `run` measures bloat and speedup from");
    if (!origin.policy)
        return read_flags(setting, &origin, folder, err);
    return read_setting(setting, origin.policy, folder, &cause) ||
           error_at(err, folder, 0, "the \"policy\" in its " ORIGIN_FILE " is wrong: %s", cause.message);
}

static bool read_suite(struct setting *setting, const char *folder, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    struct fields in = {.path = path, .err = err};
    json_auto_t *root = bytes ? fields_open(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                            SUITE_TUNING_FORMAT, SUITE_TUNING_VERSION)
                              : NULL;
    if (!root)
        return false;
    const char *spec = text_in(root, "policy");
    struct error cause = {"it is missing, or is no text"};
    return (spec && read_setting(setting, spec, folder, &cause)) ||
           error_at(err, path, 0, "its \"policy\" is wrong: %s", cause.message);
}

struct named_setting *result_setting_open(const char *folder, struct error *err)
{
    struct named_setting named = {.name = g_intern_string(folder)};
    g_autofree char *suite = g_build_filename(folder, SUITE_TUNING_FILE, NULL),
                    *origin = g_build_filename(folder, ORIGIN_FILE, NULL);
    bool of_suite = g_file_test(suite, G_FILE_TEST_EXISTS) && !g_file_test(origin, G_FILE_TEST_EXISTS);
    if (!(of_suite ? read_suite(&named.setting, folder, suite, err)
                   : read_result(&named.setting, folder, err)))
        return NULL;
    return g_memdup2(&named, sizeof named);
}
