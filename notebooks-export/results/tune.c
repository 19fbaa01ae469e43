#include "notebooks-export/results/tune.h"

#include "sim/export/export.h"

static json_t *changes(double log_size, double log_cost)
{
    return json_pack("{so so}", "size_change", json_figure(expm1(log_size)), "cost_change",
                     json_figure(expm1(log_cost)));
}

static json_t *measurement(const struct candidate_build *candidate, const struct candidate_build *usual)
{
    if (candidate->state != TRIAL_MEASURED)
        return json_null();
    const double *own = candidate->measured, *unit = usual->measured;
    json_t *object = changes(log(own[BY_SIZE] / unit[BY_SIZE]), log(own[BY_COST] / unit[BY_COST]));
    json_object_update_new(
        object, json_pack("{so so}", "size", json_figure(own[BY_SIZE]), "cost", json_figure(own[BY_COST])));
    return object;
}

struct ending {
    uint32_t winner;
    const char *folder;
};

/* A candidate that was tuned by call is named by its list, if that was written; else by where it started. */
static char *spec_of(const struct tuner *tuner, uint32_t index, struct ending ending)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    struct setting setting = candidate->setting;
    if (setting.orders && index != ending.winner && !candidate->number)
        return setting_spec(&tuner_candidate(tuner, candidate->origin)->setting);
    g_autofree char *path = index == ending.winner ? g_build_filename(ending.folder, CALLS_FILE, NULL)
                                                   : g_strdup_printf("%s/builds/%u/" CALLS_FILE,
                                                                     ending.folder, candidate->number);
    if (setting.orders)
        setting.values[setting_list_param(&setting)] = param_from_text(path);
    return setting_spec(&setting);
}

static json_t *search_by_call(const struct tuner *tuner, const struct candidate_build *candidate)
{
    if (candidate->origin == NONE)
        return json_null();
    g_autofree char *spec = setting_spec(&tuner_candidate(tuner, candidate->origin)->setting);
    return json_pack("{so sI}", "from", json_text(spec), "moves", (json_int_t)candidate->moves);
}

static json_t *describe(const struct tuner *tuner, uint32_t index, struct ending ending)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    g_autofree char *spec = spec_of(tuner, index, ending);
    return json_pack("{so sb sb sb sb so so so so so}", "policy", json_text(spec), "default",
                     index == TUNE_DEFAULT, "chosen", index == ending.winner, "failed",
                     candidate->state == TRIAL_FAILED, "flags_only", !candidate->needs_profile, "predicted",
                     changes(candidate->estimated[BY_SIZE], candidate->estimated[BY_COST]), "corrected",
                     changes(candidate->beliefs[BY_SIZE].mean, candidate->beliefs[BY_COST].mean), "measured",
                     measurement(candidate, tuner_candidate(tuner, TUNE_DEFAULT)), "summary",
                     result_summary(&candidate->totals), "by_call", search_by_call(tuner, candidate));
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

static int least_tolerance_first(const void *a, const void *b)
{
    return COMPARE(((const struct near_miss *)a)->tolerance, ((const struct near_miss *)b)->tolerance);
}

/* Measured if anything was built, and else predicted. */
static bool change_of(const struct tuner *tuner, uint32_t index, double change[JUDGED])
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    for (int by = 0; by < JUDGED; by++)
        change[by] = tuner->builds->len
                         ? log(candidate->measured[by] / tuner_candidate(tuner, TUNE_DEFAULT)->measured[by])
                         : candidate->estimated[by];
    return !tuner->builds->len || candidate->state == TRIAL_MEASURED;
}

/* Those that a larger --tolerance would make the winner, the nearest first. */
static json_t *near_misses(const struct tuner *tuner, struct ending ending)
{
    enum { MOST_SHOWN = 3 };
    g_autoptr(GArray) misses = ARRAY_OF(struct near_miss);
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        struct near_miss miss = {.index = i};
        if (change_of(tuner, i, miss.change) &&
            (miss.tolerance = tolerance_for(tuner, miss.change)) > tuner->options.tolerance)
            g_array_append_val(misses, miss);
    }
    g_array_sort(misses, least_tolerance_first);
    double best[JUDGED];
    change_of(tuner, ending.winner, best);
    int goal = (int)tuner->options.goal;
    json_t *rows = json_array();
    for (guint i = 0; i < misses->len && json_array_size(rows) < MOST_SHOWN; i++) {
        const struct near_miss *miss = &ELEMENTS(misses, struct near_miss)[i];
        if (miss->change[goal] >= best[goal])
            continue;
        best[goal] = miss->change[goal];
        g_autofree char *spec = spec_of(tuner, miss->index, ending);
        g_autofree char *option = g_strdup_printf("--tolerance %g", ceil(miss->tolerance * 1000) / 10);
        json_t *row = changes(miss->change[BY_SIZE], miss->change[BY_COST]);
        json_object_update_new(row,
                               json_pack("{so ss so}", "policy", json_text(spec), "option", option, "by_call",
                                         search_by_call(tuner, tuner_candidate(tuner, miss->index))));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *tune_json(const struct tuner *tuner, uint32_t winner, const struct totals *accurate,
                  const char *folder)
{
    const struct ending ending = {winner, folder};
    json_t *builds = json_array();
    for (guint i = 0; i < tuner->builds->len; i++)
        json_array_append_new(builds, describe(tuner, ELEMENTS(tuner->builds, uint32_t)[i], ending));
    double bytes = tuner_candidate(tuner, winner)->totals.text_bytes;
    json_t *object = result_header(tuner->testbed, "tune");
    json_object_update_new(object, json_pack("{ss sI so so so}", "goal",
                                             tuner->options.goal == GOAL_SIZE ? "size" : "speed", "simulated",
                                             (json_int_t)tuner->candidates->len, "result",
                                             describe(tuner, winner, ending), "accurate_size_change",
                                             json_figure(accurate ? (accurate->text_bytes / bytes) - 1 : NAN),
                                             "builds", builds));
    json_object_set_new(object, "near_misses", near_misses(tuner, ending));
    return object;
}

static json_t *text_row(const json_t *build)
{
    static const char *const kinds[] = {"predicted", "measured"};
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *size = g_strconcat(kinds[i], "_size", NULL),
                        *cost = g_strconcat(kinds[i], "_cost", NULL);
        json_object_set(row, size, json_object_get(json_object_get(build, kinds[i]), "size_change"));
        json_object_set(row, cost, json_object_get(json_object_get(build, kinds[i]), "cost_change"));
    }
    const char *spec = json_string_value(json_object_get(build, "policy"));
    const char *from = json_string_value(json_object_get(json_object_get(build, "by_call"), "from"));
    g_autofree char *policy = spec_name(from ? from : spec),
                    *name = g_strconcat(policy, from ? ", by call" : "", NULL);
    const char *note = json_is_true(json_object_get(build, "failed")) ? "failed" : "";
    json_object_set_new(
        row, "policy",
        json_string(json_is_true(json_object_get(build, "default")) ? "LLVM's default" : name));
    json_object_set_new(row, "note",
                        json_string(json_is_true(json_object_get(build, "chosen")) ? "chosen" : note));
    return row;
}

static void write_builds(GString *out, const json_t *builds, struct display display)
{
    static const struct column columns[] = {{"policy", "build", CELL_TEXT},
                                            {"predicted_size", "size: predicted", CELL_CHANGE},
                                            {"measured_size", "measured", CELL_CHANGE},
                                            {"predicted_cost", "cost: predicted", CELL_CHANGE},
                                            {"measured_cost", "measured", CELL_CHANGE},
                                            {"note", "", CELL_TEXT},
                                            {0}};
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(builds); i++)
        json_array_append_new(rows, text_row(json_array_get(builds, i)));
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display);
}

static void write_changes(GString *out, const char *label, const json_t *object)
{
    g_string_append_printf(out, "  %s against LLVM's default: size %+.1f%%, cost %+.1f%%\n", label,
                           json_number_value(json_object_get(object, "size_change")) * 100,
                           json_number_value(json_object_get(object, "cost_change")) * 100);
}

static double percent_in(const json_t *row, const char *key)
{
    return 100 * json_number_value(json_object_get(row, key));
}

static void write_timings(GString *out, const json_t *timings)
{
    if (json_array_size(timings))
        g_string_append(out, "\nTime against LLVM's default, with its 95% interval. A gain counts only if "
                             "all of that is one.\n");
    for (size_t i = 0; i < json_array_size(timings); i++) {
        const json_t *row = json_array_get(timings, i);
        g_string_append_printf(out, "  build %.0f: %+.1f%% (%+.1f%% to %+.1f%%), from %.0f pairs of runs\n",
                               json_number_value(json_object_get(row, "build")), percent_in(row, "median"),
                               percent_in(row, "low"), percent_in(row, "high"),
                               json_number_value(json_object_get(row, "pairs")));
    }
}

static void write_near_misses(GString *out, const json_t *misses, bool measured)
{
    if (json_array_size(misses))
        g_string_append_printf(out, "Near misses, as %s:\n", measured ? "measured" : "predicted");
    for (size_t i = 0; i < json_array_size(misses); i++) {
        const json_t *row = json_array_get(misses, i);
        g_string_append_printf(out, "  %s admits size %+.1f%%, cost %+.1f%%: %s\n",
                               json_string_value(json_object_get(row, "option")),
                               percent_in(row, "size_change"), percent_in(row, "cost_change"),
                               json_string_value(json_object_get(row, "policy")));
    }
}

void tune_text(GString *out, const json_t *result, struct display display)
{
    const json_t *winner = json_object_get(result, "result"), *builds = json_object_get(result, "builds");
    g_string_append_printf(out, "Goal: %s. Settings simulated: %.0f.\n",
                           json_string_value(json_object_get(result, "goal")),
                           json_number_value(json_object_get(result, "simulated")));
    if (json_array_size(builds))
        write_builds(out, builds, display);
    write_timings(out, json_object_get(result, "timings"));
    if (json_is_true(json_object_get(winner, "default"))) {
        g_string_append(out, "\nNothing beats LLVM's default, so that is the result.\n");
    } else {
        g_string_append_printf(out, "\nResult: %s\n", json_string_value(json_object_get(winner, "policy")));
        const json_t *by_call = json_object_get(winner, "by_call");
        if (json_is_object(by_call))
            g_string_append_printf(out, "  %.0f moves by call from %s\n",
                                   json_number_value(json_object_get(by_call, "moves")),
                                   json_string_value(json_object_get(by_call, "from")));
        write_changes(out, "predicted", json_object_get(winner, "predicted"));
        if (json_array_size(builds))
            write_changes(out, "measured ", json_object_get(winner, "measured"));
    }
    const json_t *misses = json_object_get(result, "near_misses");
    bool is_default = json_is_true(json_object_get(winner, "default"));
    if (is_default || json_array_size(builds))
        write_near_misses(out, misses, json_array_size(builds));
    if (is_default && json_array_size(builds) && !json_array_size(misses))
        g_string_append(
            out,
            "No build came near; try more --builds, or a workload that is more like the recorded one.\n");
    if (!json_array_size(builds))
        g_string_append(out, "This rests on estimates alone; --run or --confirm measures real builds.\n");
    const json_t *accurate = json_object_get(result, "accurate_size_change");
    if (json_is_number(accurate))
        g_string_append_printf(
            out,
            "profile-sample-accurate would change its size by an estimated %+.1f%%. It bets that\n"
            "unsampled code is cold, and is tried only with --allow-accurate.\n",
            json_number_value(accurate) * 100);
    g_string_append_c(out, '\n');
}
