#include "folder/guarded.h"

#include "callgraph/compiler/dump_folder.h"
#include "callgraph/support/file.h"
#include "sim/study/study.h"

static void add_study(GPtrArray *inputs, const struct study *study)
{
    const char *names[] = {STUDY_FILE, study->profile, study->facts, study->calibration};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++)
        g_ptr_array_add(inputs, study_path(study, names[i]));
    for (unsigned i = 0; i < study->workloads.len; i++) {
        g_autofree char *name = workload_profile_name(&study->workloads.at[i]);
        g_ptr_array_add(inputs, study_path(study, name));
    }
}

void guarded_add(GPtrArray *inputs, const char *path)
{
    struct error ignored; /* Whoever reads the folder reports its faults. */
    g_autoptr(Study) study = study_open(path, &ignored);
    if (study)
        add_study(inputs, study);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        dump_folder_list(inputs, path, &ignored);
    else
        g_ptr_array_add(inputs, g_strdup(strcmp(path, "-") ? path : "/dev/stdin"));
}

void guarded_add_setting(GPtrArray *inputs, const struct setting *setting)
{
    if (setting->policy->plugin)
        guarded_add(inputs, setting->policy->name);
    for (uint32_t i = 0; i < setting_param_count(setting); i++)
        if (setting_param(setting, i)->kind == PARAM_TEXT &&
            g_file_test(param_text(setting->values[i]), G_FILE_TEST_IS_REGULAR))
            guarded_add(inputs, param_text(setting->values[i]));
}

bool guarded_check(const GPtrArray *inputs, const char *path, struct error *err)
{
    /* A terminal or /dev/null can be read and written at once. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    for (guint i = 0; i < inputs->len; i++)
        if (file_same(path, inputs->pdata[i]))
            return error_at(err, path, 0, "this is the input %s, and would be replaced; write somewhere else",
                            (const char *)inputs->pdata[i]);
    return true;
}

bool guarded_has(const GPtrArray *inputs, const char *path)
{
    struct error ignored;
    return !guarded_check(inputs, path, &ignored);
}
