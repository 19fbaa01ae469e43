#include "cli/suite/tune.h"

#include "cli/guard.h"
#include "cli/progress.h"
#include "folder/out_folder.h"
#include "notebooks-export/suite/tuning.h"
#include "sim/study/result_setting.h"

static bool check(const struct inputs *inputs, struct error *err)
{
    if (inputs->suite->len < 2)
        return error_set(err,
                         "a suite of one study leaves none to score the flags on; give the study itself");
    for (guint i = 0; i < inputs->settings->len; i++) {
        g_autofree char *spec = setting_spec(inputs_setting(inputs, i));
        if (!setting_is_portable(inputs_setting(inputs, i)))
            return error_set(
                err,
                "%s needs files or counts of its own for each program, and a suite gets one set of flags",
                spec);
    }
    return true;
}

static bool write_folder(struct out_folder *folder, const struct suite_tuning *tuning, const char *json,
                         struct error *err)
{
    const struct setting *chosen = &tuning->candidates->at[tuning->chosen];
    g_autofree char *compile = export_portable_flags(chosen, AT_COMPILE),
                    *link = export_portable_flags(chosen, AT_LINK);
    g_autoptr(GTree) files = out_files_new();
    out_files_add_text(files, "clang.flags", compile);
    out_files_add_text(files, "link.flags", link);
    out_files_add_text(files, SUITE_TUNING_FILE, json);
    interruption_watch();
    bool ok = out_folder_replace(folder, files, err);
    interruption_obey();
    return ok;
}

int tune_suite(const struct inputs *inputs, const struct common_options *common,
               const struct tune_options *options, size_t points, const char *folder)
{
    struct error err;
    if (!check(inputs, &err))
        return fail_usage(&err);
    g_auto(Members) members = {0};
    g_autoptr(OutFolder) out = suite_arguments_open(&members, inputs, common, &err)
                                   ? out_folder_open(folder, FOLDER_SUITE, guard_list(), &err)
                                   : NULL;
    g_autoptr(SuiteTuning) tuning = out ? suite_tune(&members, inputs, options, points, &err) : NULL;
    if (!tuning)
        return fail(&err);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, suite_tuning_json(tuning, options));
    if (!write_folder(out, tuning, text->str, &err))
        return fail(&err);
    if (common->format == FORMAT_TEXT)
        suite_tuning_text(g_string_truncate(text, 0), tuning, options, folder, display_for_output(true));
    return emit(text, NULL);
}
