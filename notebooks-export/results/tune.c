#include "notebooks-export/results/tune.h"

static json_t *changes(double log_size, double log_cost)
{
    return json_pack("{so so}", "size_change", json_figure(expm1(log_size)), "cost_change",
                     json_figure(expm1(log_cost)));
}

static json_t *timing(const struct measurement *measured, struct time_change time)
{
    return time.pairs ? json_pack("{si so so so sb}", "pairs", (int)time.pairs, "median",
                                  json_figure(expm1(time.median)), "low", json_figure(expm1(time.low)),
                                  "high", json_figure(expm1(time.high)), "afresh", measured->timed_afresh)
                      : json_null();
}

static json_t *outcome(const struct tuner *tuner, uint32_t index)
{
    return changes(tuner_outcome(tuner, index, BY_SIZE), tuner_outcome(tuner, index, BY_COST));
}

/* A build's cost, in the unit that builds are judged by: instructions, seconds, or that of --confirm. */
static double cost_of(const struct tuner *tuner, uint32_t index)
{
    const struct measurement *own = &tuner_candidate(tuner, index)->measured;
    if (tuner->judge == JUDGE_INSTRUCTIONS || tuner->judge == JUDGE_SCALED_INSTRUCTIONS)
        return own->instructions;
    return tuner->judge == JUDGE_COMMAND ? own->reported
                                         : tuner_candidate(tuner, TUNE_DEFAULT)->measured.reported *
                                               exp(tuner_outcome(tuner, index, BY_COST));
}

static json_t *measurement(const struct tuner *tuner, uint32_t index)
{
    if (tuner_candidate(tuner, index)->state != CANDIDATE_MEASURED)
        return json_null();
    const struct measurement *own = &tuner_candidate(tuner, index)->measured,
                             *usual = &tuner_candidate(tuner, TUNE_DEFAULT)->measured;
    json_t *object = outcome(tuner, index);
    json_object_update_new(object, json_pack("{so so so so so so}", "size", json_figure(own->size), "cost",
                                             json_figure(cost_of(tuner, index)), "file_bytes",
                                             json_figure(own->file_bytes), "instructions",
                                             json_figure(own->instructions), "instructions_change",
                                             json_figure((own->instructions / usual->instructions) - 1),
                                             "time", timing(own, own->time)));
    return object;
}

char *tune_build_name(const struct tuner *tuner, uint32_t index)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (index == TUNE_DEFAULT)
        return g_strdup("LLVM's default");
    if (candidate->rival == RIVAL_NO_PROFILE)
        return g_strdup("yours, with no profile");
    if (candidate->rival)
        return g_strdup_printf("-%s with the profile", rival_names[candidate->rival]);
    g_autofree char *policy =
        candidate->origin ? spec_name(candidate->origin) : g_strdup(candidate->setting.policy->name);
    const char *kind = candidate->setting.directives ? ", with levels" : "";
    return g_strconcat(policy, candidate->moves ? ", by call" : kind, NULL);
}

struct ending {
    uint32_t winner;
    const char *folder;
    const struct named_workloads *workloads;
};

/* NULL unless the build was measured on several workloads. */
static json_t *measured_workloads(const struct tuner *tuner, uint32_t index,
                                  const struct named_workloads *workloads)
{
    if (!workloads->len || tuner_candidate(tuner, index)->state != CANDIDATE_MEASURED)
        return NULL;
    const struct measurement *own = &tuner_candidate(tuner, index)->measured,
                             *usual = &tuner_candidate(tuner, TUNE_DEFAULT)->measured;
    json_t *list = json_array();
    for (unsigned i = 0; i < workloads->len; i++) {
        const struct workload_measurement *each = &own->workloads[i];
        json_array_append_new(
            list, json_pack("{ss so so so so}", "name", workloads->at[i].name, "weight",
                            json_figure(workloads->at[i].weight), "instructions_change",
                            json_figure((each->instructions / usual->workloads[i].instructions) - 1),
                            "time_change", json_figure(each->time.pairs ? expm1(each->time.median) : NAN),
                            "time", timing(own, each->time)));
    }
    return list;
}

/*
 * The spec of a candidate. One with directives names its list of calls, if that file was written. Otherwise
 * it goes by the setting that it was derived from.
 */
static char *spec_of(const struct tuner *tuner, uint32_t index, struct ending ending)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (candidate->rival == RIVAL_NO_PROFILE)
        return g_strdup("no profile");
    if (!candidate->setting.directives || (index != ending.winner && !candidate->number))
        return candidate->origin ? g_strdup(candidate->origin) : setting_spec(&candidate->setting);
    g_autofree char *path = index == ending.winner ? g_build_filename(ending.folder, CALLS_FILE, NULL)
                                                   : g_strdup_printf("%s/builds/%u/" CALLS_FILE,
                                                                     ending.folder, candidate->number);
    const struct setting setting = setting_for_list(&candidate->setting, candidate->needs_profile, path);
    return setting_spec(&setting);
}

static json_t *search_by_call(const struct candidate_build *candidate)
{
    return candidate->origin ? json_pack("{so sI}", "from", json_text(candidate->origin), "moves",
                                         (json_int_t)candidate->moves)
                             : json_null();
}

static json_t *describe(const struct tuner *tuner, uint32_t index, struct ending ending)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    g_autofree char *spec = spec_of(tuner, index, ending), *name = tune_build_name(tuner, index);
    return json_pack(
        "{so so so ss? sb sb sb sb so so so so so so*}", "number",
        json_figure(candidate->number ? (double)candidate->number : NAN), "name", json_text(name), "policy",
        json_text(spec), "rival", candidate->rival ? rival_names[candidate->rival] : NULL, "default",
        index == TUNE_DEFAULT, "chosen", index == ending.winner, "failed",
        candidate->state == CANDIDATE_FAILED, "flags_only", !candidate->needs_profile, "predicted",
        changes(candidate->estimated[BY_SIZE], candidate->estimated[BY_COST]), "corrected",
        changes(candidate->forecast[BY_SIZE], candidate->forecast[BY_COST]), "measured",
        measurement(tuner, index), "summary", result_summary(&candidate->totals), "by_call",
        search_by_call(candidate), "workloads", measured_workloads(tuner, index, ending.workloads));
}

/* The --tolerance under which a change would keep to the limits. */
static double tolerance_for(const struct tuner *tuner, const double change[JUDGED])
{
    double excess = MAX(change[BY_SIZE] - tuner->limits[BY_SIZE], change[BY_COST] - tuner->limits[BY_COST]);
    return expm1(excess + log1p(tuner->options.tolerance));
}

struct near_miss {
    uint32_t index;
    double change[JUDGED], tolerance;
};
DEFINE_ARRAY(NearMissArray, struct near_miss);

static int least_tolerance_first(const void *a, const void *b)
{
    return COMPARE(((const struct near_miss *)a)->tolerance, ((const struct near_miss *)b)->tolerance);
}

/*
 * Sets a candidate's changes: measured if the tune made builds, and else predicted. Gives whether it could be
 * chosen.
 */
static bool change_of(const struct tuner *tuner, uint32_t index, double change[JUDGED])
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    for (int by = 0; by < JUDGED; by++)
        change[by] = tuner->builds->len ? tuner_outcome(tuner, index, by) : candidate->estimated[by];
    return !candidate->barred && (!tuner->builds->len || candidate->state == CANDIDATE_MEASURED);
}

/* The candidates that would win with a larger --tolerance, the nearest first. */
static json_t *near_misses(const struct tuner *tuner, struct ending ending)
{
    enum { MOST_SHOWN = 3 };
    g_autoptr(NearMissArray) misses = array_new(NearMissArray);
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        struct near_miss miss = {.index = i};
        if (change_of(tuner, i, miss.change) &&
            (miss.tolerance = tolerance_for(tuner, miss.change)) > tuner->options.tolerance)
            array_push(misses, miss);
    }
    array_sort(misses, least_tolerance_first);
    double best[JUDGED];
    change_of(tuner, ending.winner, best);
    int goal = (int)tuner->options.goal;
    json_t *rows = json_array();
    for (guint i = 0; i < misses->len && json_array_size(rows) < MOST_SHOWN; i++) {
        const struct near_miss *miss = &misses->at[i];
        if (miss->change[goal] >= best[goal])
            continue;
        best[goal] = miss->change[goal];
        g_autofree char *spec = spec_of(tuner, miss->index, ending);
        g_autofree char *option = g_strdup_printf("--tolerance %g", ceil(miss->tolerance * 1000) / 10);
        json_t *row = changes(miss->change[BY_SIZE], miss->change[BY_COST]);
        json_object_update_new(row,
                               json_pack("{so ss so}", "policy", json_text(spec), "option", option, "by_call",
                                         search_by_call(tuner_candidate(tuner, miss->index))));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *frontier(const struct tuner *tuner)
{
    static const double tolerances[] = {0, 0.01, 0.02, 0.05};
    json_t *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(tolerances) && tuner->builds->len; i++) {
        uint32_t index = tuner_smallest_within(tuner, tolerances[i]);
        if (index == NONE)
            continue;
        json_t *row = json_pack("{so si}", "within", json_figure(tolerances[i]), "build",
                                (int)tuner_candidate(tuner, index)->number);
        json_object_update_new(row, outcome(tuner, index));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *tune_json(const struct tuner *tuner, uint32_t winner, const struct totals *accurate,
                  const char *folder, const struct named_workloads *workloads)
{
    const struct ending ending = {winner, folder, workloads};
    json_t *builds = json_array(), *timings = json_array();
    for (guint place = 0; place < tuner->builds->len; place++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, tuner_build(tuner, place));
        json_array_append_new(builds, describe(tuner, tuner_build(tuner, place), ending));
        if (candidate->state != CANDIDATE_MEASURED || !candidate->measured.time.pairs)
            continue;
        json_t *time = timing(&candidate->measured, candidate->measured.time);
        json_object_set_new(time, "build", json_integer(candidate->number));
        json_array_append_new(timings, time);
    }
    double bytes = tuner_candidate(tuner, winner)->totals.text_bytes;
    json_t *object = result_header(tuner->testbed, "tune");
    json_object_update_new(object, json_pack("{ss ss ss? so sI so so so so so so}", "goal",
                                             tuner->options.goal == GOAL_SIZE ? "size" : "speed", "cost",
                                             tuner_goes_by_instructions(tuner) ? "instructions" : "time",
                                             "judge", tuner->builds->len ? judge_names[tuner->judge] : NULL,
                                             "tolerance", json_figure(tuner->options.tolerance), "simulated",
                                             (json_int_t)tuner->candidates->len, "result",
                                             describe(tuner, winner, ending), "accurate_size_change",
                                             json_figure(accurate ? (accurate->text_bytes / bytes) - 1 : NAN),
                                             "builds", builds, "timings", timings, "frontier",
                                             frontier(tuner), "near_misses", near_misses(tuner, ending)));
    return object;
}
