#include "cli/confirm/hand_over.h"

#include "cli/arguments/inputs.h"
#include "cli/confirm/finished.h"
#include "cli/progress.h"
#include "folder/portable_paths.h"
#include "notebooks-export/results/export.h"
#include "notebooks-export/results/tune.h"
#include "notebooks-export/results/tune_text.h"
#include "notebooks-export/review/review.h"
#include "notebooks-export/workloads.h"
#include "sim/batch.h"
#include "sim/report/saved_tuning.h"

static json_t *symbols_of(const struct builds *builds, const struct candidate_build *candidate)
{
    json_auto_t *record = candidate->number ? finished_read(builds->out->logs, candidate->number) : NULL;
    json_t *symbols = json_object_get(record, "symbols");
    return json_is_object(symbols) ? json_incref(symbols) : NULL;
}

/* --pick does no search, so these fields are copied from the tune that it picks from. */
static void keep_earlier_fields(json_t *result, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, TUNING_FILE, NULL);
    json_auto_t *earlier = json_load_file(path, 0, NULL);
    json_object_update_new(result,
                           json_pack("{sO* sO* sb}", "simulated", json_object_get(earlier, "simulated"),
                                     "interrupted", json_object_get(earlier, "interrupted"), "picked", true));
}

static json_t *describe(const struct hand_over *ending, struct tuner *tuner, uint32_t winner,
                        struct error *err)
{
    const struct candidate_build *chosen = tuner_candidate(tuner, winner);
    /*
     * profile-sample-accurate is not suggested if unsampled code is `minsize` already, as it would gain
     * nothing.
     */
    bool offer = !tuner->options.allow_accurate && chosen->setting.values[P_SAMPLE_ACCURATE] == 0 &&
                 !chosen->rival && chosen->setting.values[P_OPTIMIZE_FOR] != (double)OPTIMIZE_FOR_MINSIZE;
    struct setting with_accurate = chosen->setting;
    with_accurate.values[P_SAMPLE_ACCURATE] = 1;
    struct totals accurate;
    json_auto_t *before = symbols_of(ending->builds, tuner_candidate(tuner, TUNE_DEFAULT));
    json_auto_t *after = symbols_of(ending->builds, chosen);
    g_auto(Review) review = {0};
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if ((offer && !batch_run(tuner->testbed, &with_accurate, &accurate, 1, 1, err)) ||
        !candidate_run(chosen, runner, err) ||
        !review_make(&review, tuner, winner, (json_t *[]){before, after}, err))
        return NULL;
    warn_of_run(runner);
    const struct study *study = ending->builds->study;
    g_auto(WorkloadScorer) scorer = {0};
    if (study && study->workloads.len && !workload_scorer_open(&scorer, tuner->testbed, study, err))
        return NULL;
    g_autofree char *named = portable_path(ending->shown_folder);
    json_t *result = tune_json(tuner, winner, offer ? &accurate : NULL, named, ending->workloads);
    if (scorer.workloads)
        json_object_set_new(result, "study_workloads",
                            workload_estimates_json(&scorer, runner, chosen->rival != RIVAL_NO_PROFILE));
    json_object_set_new(result, "review", review_json(&review, tuner->testbed->program));
    json_object_set_new(result, "interrupted", json_boolean(interrupted()));
    if (ending->plan)
        keep_earlier_fields(result, ending->builds->folder);
    portable_tuning(result);
    return result;
}

static bool is_as_measured(const struct hand_over *ending, GTree *files, struct error *err)
{
    g_autofree char *plan = builds_plan_digest(files);
    return !ending->plan || g_str_equal(plan, ending->plan) ||
           error_at(err, ending->shown_folder, 0,
                    "that build would not come out as it was measured; give the study, the --set options and "
                    "the variables such as CC that the tune had");
}

int hand_over(const struct hand_over *ending, struct tuner *tuner, uint32_t winner)
{
    struct error err;
    const struct builds *builds = ending->builds;
    json_auto_t *result = describe(ending, tuner, winner, &err);
    if (!result)
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    json_append(out, json_incref(result));
    g_autoptr(GTree) files = out_files_new();
    out_files_add_text(files, TUNING_FILE, out->str);
    g_autoptr(Export) export = builds_export(builds, tuner_candidate(tuner, winner), builds->folder,
                                             ending->shown_folder, files, &err);
    if (!export || !is_as_measured(ending, files, &err))
        return fail(&err);
    interruption_watch();
    if (!out_folder_replace(builds->out, files, &err))
        return fail(&err);
    if (!ending->as_json) {
        result_describe_inputs(g_string_truncate(out, 0), tuner->testbed);
        tune_text(out, result, ending->shown_folder, display_for_output(true));
        review_text(out, json_object_get(result, "review"), display_for_output(ending->raw_names));
        export_describe(out, export, builds->study, ending->shown_folder);
    }
    return emit(out, NULL);
}
