#include "notebooks-export/results/compare.h"
#include "cli/arguments/score_on.h"
#include "cli/arguments/suite.h"
#include "notebooks-export/suite/text.h"
#include "notebooks-export/workloads.h"
#include "sim/batch.h"

static error_t parse(int key, char *argument, struct argp_state *state)
{
    const struct scoring_arguments *arguments = state->input;
    bool suite = arguments->inputs->suite;
    if (key == ARGP_KEY_END && arguments->inputs->specs->len < (suite ? 1 : 2))
        argp_error(state, "give at least %s --policy to compare, or --policy all", suite ? "one" : "two");
    if (key == ARGP_KEY_END && suite && arguments->score_on)
        argp_error(state,
                   "--score-on takes a profile of one program, so it does not go with several studies");
    return score_on_parse(key, argument, state);
}

static const struct argp parser = {
    .options = score_on_options,
    .parser = parse,
    .args_doc = "PROFILE --policy SPEC --policy SPEC...\nSTUDY... --policy SPEC...",
    .doc =
        "Sets several policies side by side. Given several studies, or a folder of them, it also sums each "
        "policy up against the first.\v"
        "Examples:\n"
        "  inlinesim compare app.afdo --program app.json --policy llvm \\\n"
        "      --policy llvm:hot-percentile=90 --policy hottest:max-bloat=20\n"
        "  inlinesim compare datasets --policy all"};

struct comparison {
    struct suite *suite;
    json_t **rows; /* Each study's rows, with their bounds; NULL for text, which shows no bounds. */
};

static bool compare_study(void *data, const struct visit *visit, struct error *err)
{
    const struct comparison *comparison = data;
    const struct setting *settings = inputs_setting(visit->inputs, 0);
    if (!visit_run(visit, comparison->suite, settings, err))
        return false;
    if (comparison->rows)
        comparison->rows[visit->study] =
            compare_rows(visit->testbed, settings, suite_totals(comparison->suite, visit->study, 0),
                         visit->inputs->settings->len, NULL);
    return true;
}

static json_t *suite_result(const struct comparison *comparison)
{
    json_t *result = suite_header(comparison->suite, "compare"), *rows = suite_rows(comparison->suite);
    size_t settings = comparison->suite->settings->len;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_update_missing(json_array_get(rows, i),
                                   json_array_get(comparison->rows[i / settings], i % settings));
    json_object_update_new(result,
                           json_pack("{so so}", "results", rows, "means", suite_means(comparison->suite)));
    return result;
}

static int compare_suite(const struct inputs *inputs, const struct common_options *common)
{
    struct error err;
    g_auto(Members) members = {0};
    if (!suite_arguments_open(&members, inputs, common, &err))
        return fail(&err);
    guint count = inputs->settings->len;
    g_autoptr(Suite) suite =
        suite_new(members.paths, suite_names_of(inputs_setting(inputs, 0), count), count > 1);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_ptr_array_set_size(rows, (gint)members.paths->len);
    struct comparison comparison = {suite, common->format == FORMAT_TEXT ? NULL : (json_t **)rows->pdata};
    if (!members_visit(&members, &(struct visitor){count, compare_study, .data = &comparison}, &err))
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    if (common->format == FORMAT_TEXT) {
        suite_rows_text(out, suite, NULL, display_for_output(true));
        suite_means_text(out, suite, NULL, display_for_output(true));
    } else {
        json_auto_t *result = suite_result(&comparison);
        suite_arguments_print(out, result, common);
    }
    return emit(out, common->output);
}

/* What is kept of each policy's run on one study. */
struct policy_runs {
    const struct workload_scorer *scorer; /* NULL unless the study has named workloads. */
    struct totals *totals;
    json_t **workloads;
};

static bool keep_run(void *data, size_t index, const struct runner *runner)
{
    const struct policy_runs *runs = data;
    runs->totals[index] = runner->totals;
    if (runs->scorer)
        runs->workloads[index] = workload_estimates_json(runs->scorer, runner, true);
    return true;
}

/* Simulates each policy once, and gives its row. */
static json_t *policy_rows(struct testbed *testbed, const struct inputs *inputs, const json_t *scores,
                           struct error *err)
{
    const struct setting *settings = inputs_setting(inputs, 0);
    guint count = inputs->settings->len;
    bool has_workloads = inputs->study && inputs->study->workloads.len;
    g_auto(WorkloadScorer) scorer = {0};
    if (has_workloads && !workload_scorer_open(&scorer, testbed, inputs->study, err))
        return NULL;
    g_autofree struct totals *totals = g_new(struct totals, count);
    g_autoptr(GPtrArray) workloads = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_ptr_array_set_size(workloads, (gint)count);
    struct policy_runs runs = {has_workloads ? &scorer : NULL, totals, (json_t **)workloads->pdata};
    const struct batch batch = {.count = count, .data = &runs, .settings = settings, .done = keep_run};
    if (!batch_each(testbed, &batch, err))
        return NULL;
    json_t *rows = compare_rows(testbed, settings, totals, count, scores);
    for (guint i = 0; has_workloads && i < count; i++)
        json_object_set(json_array_get(rows, i), "workloads", runs.workloads[i]);
    return rows;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct scoring_arguments arguments = {.inputs = &inputs,
                                          .common = {.most_policies = UINT32_MAX,
                                                     .takes_suite = true,
                                                     .has_means = true,
                                                     .formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    if (inputs.suite)
        return compare_suite(&inputs, &arguments.common);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);

    json_auto_t *scores =
        arguments.score_on ? score_on_rows(testbed, &inputs, arguments.score_on, &err) : NULL;
    if (arguments.score_on && !scores)
        return fail(&err);

    json_auto_t *rows = policy_rows(testbed, &inputs, scores, &err);
    if (!rows)
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, result_with_rows(testbed, "compare", "results", rows));
    else if (arguments.common.format == FORMAT_CSV)
        compare_csv(out, rows, scores, inputs.study ? inputs.study->folder : NULL);
    else
        compare_text(out, testbed, rows, display_for_output(false));
    if (scores && arguments.common.format == FORMAT_TEXT)
        scores_text(out, scores, display_for_output(false));
    return emit(out, arguments.common.output);
}

const struct command command_compare = {
    .name = "compare", .summary = "set several policies side by side", .rank = 20, .run = run};
