#include "library/result.h"

#include "folder/export_files.h"
#include "folder/guarded.h"
#include "library/call.h"
#include "library/table.h"
#include "notebooks-export/results/export.h"
#include "notebooks-export/stack/stack.h"
#include "sim/stepping/episode.h"

struct inlinesim_result *result_new(struct inlinesim_study *study, const struct runner *runner,
                                    GPtrArray *owned, LoggedStepArray *steps)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    warn_of_limits(warnings, runner);
    stack_warn(warnings, runner);
    struct inlinesim_result *result = g_new(struct inlinesim_result, 1);
    *result = (struct inlinesim_result){.study = study_hold(study),
                                        .setting = runner->setting,
                                        .owned = g_ptr_array_ref(owned),
                                        .steps = steps ? array_ref(steps) : NULL,
                                        .totals = runner->totals,
                                        .policy = setting_spec(&runner->setting),
                                        .warnings = library_lines(warnings)};
    suite_widen_errors(result->errors, runner);
    return result;
}

struct inlinesim_result *inlinesim_simulate(struct inlinesim_study *study, const char *policy)
{
    LIBRARY_CALL;
    if (!study || !policy)
        return LIBRARY_FAIL("a study and a policy are needed");
    struct setting setting;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    if (inputs_make_setting(&study->inputs, policy, &setting, owned, library_error()) != NO_FAULT)
        return NULL;
    struct runner *runner = study_take_runner(study);
    struct inlinesim_result *result =
        runner_run(runner, &setting, library_error()) ? result_new(study, runner, owned, NULL) : NULL;
    study_give_back(study, runner);
    return result;
}

void inlinesim_result_free(struct inlinesim_result *result)
{
    LIBRARY_CALL;
    if (!result)
        return;
    inlinesim_close(result->study);
    g_ptr_array_unref(result->owned);
    g_clear_pointer(&result->steps, array_unref);
    g_free(result->policy);
    g_free(result->warnings);
    g_free(result);
}

double inlinesim_figure(const struct inlinesim_result *result, const char *key)
{
    const struct figure *figure = result && key ? figure_named(key) : NULL;
    if (figure)
        return figure_value(figure, &result->totals);
    error_format(library_error(), NULL, 0, "there is no result, or it has no figure \"%s\"", key ? key : "");
    return NAN;
}

const char *inlinesim_result_policy(const struct inlinesim_result *result)
{
    return result ? result->policy : "";
}

const char *inlinesim_result_warnings(const struct inlinesim_result *result)
{
    return result ? result->warnings : "";
}

static bool replay(struct runner *runner, const struct inlinesim_result *result, struct error *err)
{
    g_auto(Episode) episode = {0};
    episode_start(&episode, runner, &result->setting);
    stepper_replay(episode.run, result->steps);
    return episode_finish(&episode, err);
}

struct runner *result_run_again(const struct inlinesim_result *result)
{
    if (!result)
        return LIBRARY_FAIL("a result is needed");
    g_autoptr(Runner) runner = runner_new(result->study->testbed);
    runner->detail = DETAIL_ALL;
    if (!(result->steps ? replay(runner, result, library_error())
                        : runner_run(runner, &result->setting, library_error())))
        return NULL;
    const struct totals *now = &runner->totals, *before = &result->totals;
    if (now->inlined != before->inlined || now->cleanup_inlined != before->cleanup_inlined ||
        now->ir_size != before->ir_size)
        return LIBRARY_FAIL(
            "%s now makes another plan than it did for this result: a file that it reads has changed, "
            "or it is random",
            result->policy);
    return g_steal_pointer(&runner);
}

struct inlinesim_table *inlinesim_read(const struct inlinesim_result *result, const char *field)
{
    LIBRARY_CALL;
    if (!result || !field)
        return LIBRARY_FAIL("a result and a field are needed");
    if (g_str_equal(field, "summary"))
        return table_of(result_summary(&result->totals));
    if (g_str_equal(field, "inputs"))
        return table_of(result_inputs(result->study->testbed));
    g_autoptr(Runner) runner = result_run_again(result);
    return runner ? table_of(result_field(runner, field, library_error())) : NULL;
}

struct inlinesim_table *inlinesim_export(const struct inlinesim_result *result, const char *folder)
{
    LIBRARY_CALL;
    if (!result || !folder)
        return LIBRARY_FAIL("a result and a folder are needed");
    struct error *err = library_error();
    const struct study *study = result->study->inputs.study;
    g_autoptr(GPtrArray) inputs =
        g_ptr_array_copy(result->study->files, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    guarded_add_setting(inputs, &result->setting);
    g_autoptr(OutFolder) out =
        export_allows(&result->setting, err) ? export_open_folder(folder, inputs, err) : NULL;
    g_autoptr(Runner) runner = out ? result_run_again(result) : NULL;
    g_autoptr(GTree) files = out_files_new();
    g_autoptr(Export) export =
        runner ? export_run(files, out, runner, study, (struct export_options){0}, err) : NULL;
    if (!export || !out_folder_replace(out, files, err))
        return NULL;
    g_autoptr(GString) advice = g_string_new(NULL);
    export_describe(advice, export, study, folder);
    return table_of(json_pack("{sI sI sI so}", "planned", (json_int_t) export->planned, "missed",
                              (json_int_t) export->missed, "extra", (json_int_t) export->extra, "advice",
                              json_text(advice->str)));
}
