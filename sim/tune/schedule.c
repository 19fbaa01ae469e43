/*
 * With real builds, half of the points are simulated first, and the rest wait for what the builds will teach.
 * LLVM's default is built first, as all else counts from it; then, for max-bloat, the build without a
 * profile. Builds go in rounds, and each is chosen as if those before it in its round had come out as
 * expected.
 */
#include "sim/tune/schedule.h"

#include "sim/export/flags.h"

#include <string.h>

enum { DEFAULT_TRIES = 2 };

/* `llvm` stands for whichever of LLVM's two inliners it picks. */
GArray *tune_bases(const struct testbed *testbed, const struct setting *given, bool flags_only)
{
    struct rules rules = rules_resolve(testbed->graph, given->values);
    const struct policy *picked = rules_flag(&rules, P_PRIORITIZED) ? &policy_priority : &policy_replay;
    GArray *bases = ARRAY_OF(struct setting);
    for (const struct policy *const *policy = policies; *policy; policy++) {
        struct setting base = setting_default(*policy);
        memcpy(base.values, given->values, COMMON_PARAM_COUNT * sizeof *given->values);
        if (*policy != picked && *policy != &policy_listed && !(flags_only && setting_needs_profile(&base)))
            g_array_append_val(bases, base);
    }
    return bases;
}

/* Those that have a search before them. A round of the default alone has none. */
static unsigned searching_rounds(const struct schedule *schedule)
{
    return schedule->parallel > 1 ? (schedule->builds + schedule->parallel - 1) / schedule->parallel
                                  : schedule->builds - 1;
}

static size_t points_between_builds(const struct schedule *schedule)
{
    return schedule->points / 2 / searching_rounds(schedule);
}

static size_t first_settings(const struct schedule *schedule)
{
    return schedule->points -
           (schedule->builds ? points_between_builds(schedule) * searching_rounds(schedule) : 0);
}

/* With builds, the search by call waits for what the first of them teaches. */
size_t schedule_first_points(const struct schedule *schedule)
{
    return first_settings(schedule) + (schedule->builds ? 0 : schedule->call_runs);
}

void schedule_search(const struct schedule *schedule, struct tuner *tuner)
{
    tuner_search(tuner, first_settings(schedule));
    if (!schedule->builds && !schedule->stopped())
        tuner_refine(tuner, schedule->call_runs);
}

/* In place of a candidate: the build without a profile. */
#define BASELINE (NONE - 1)

struct builder {
    const struct schedule *schedule;
    struct tuner *tuner;
    GArray *round;  /* of uint32_t: the candidates that are built at once */
    unsigned spent; /* builds before those, failed ones too */
    unsigned default_tries;
    bool has_default, has_baseline;
};

static unsigned room_in_round(const struct builder *builder)
{
    return MIN(builder->schedule->parallel, builder->schedule->builds - builder->spent) - builder->round->len;
}

static void add_references(struct builder *builder)
{
    if (!builder->has_default)
        g_array_append_vals(builder->round, &(uint32_t){TUNE_DEFAULT}, 1);
    bool leaves_a_candidate = builder->spent + builder->round->len + 1 < builder->schedule->builds;
    if (!isnan(builder->tuner->options.max_bloat) && !builder->has_baseline && room_in_round(builder) &&
        leaves_a_candidate)
        g_array_append_vals(builder->round, &(uint32_t){BASELINE}, 1);
}

static void add_candidates(struct builder *builder)
{
    const struct schedule *schedule = builder->schedule;
    struct tuner *tuner = builder->tuner;
    tuner_search(tuner, points_between_builds(schedule));
    tuner_refine(tuner, schedule->call_runs / searching_rounds(schedule));
    guint real = tuner->builds->len;
    if (!builder->has_default)
        tuner_suppose(tuner, TUNE_DEFAULT);
    for (uint32_t next = 0; room_in_round(builder) && (next = tuner_propose(tuner)) != NONE;) {
        g_array_append_val(builder->round, next);
        tuner_suppose(tuner, next);
    }
    tuner_forget(tuner, real);
}

static bool build_round(const struct builder *builder, struct error *err)
{
    guint count = builder->round->len;
    g_autofree const struct setting **settings = g_new(const struct setting *, count);
    for (guint i = 0; i < count; i++) {
        uint32_t candidate = ELEMENTS(builder->round, uint32_t)[i];
        settings[i] = candidate == BASELINE ? NULL : &tuner_candidate(builder->tuner, candidate)->setting;
    }
    return builder->schedule->build(builder->schedule->data, builder->spent + 1, settings, count, err);
}

/* `measured` is NULL if the build failed. */
static void learn(struct builder *builder, guint index, const double *measured)
{
    const struct schedule *schedule = builder->schedule;
    struct tuner *tuner = builder->tuner;
    uint32_t candidate = ELEMENTS(builder->round, uint32_t)[index];
    if (candidate == BASELINE) {
        builder->has_baseline = true;
        if (measured)
            tuner_learn_baseline(tuner, measured[BY_SIZE]);
        return;
    }
    const GArray *functions = measured && schedule->functions ? schedule->functions(schedule->data) : NULL;
    tuner_candidate(tuner, candidate)->number = builder->spent + index + 1;
    tuner_learn(tuner, candidate, measured);
    if (functions)
        tuner_learn_functions(tuner, candidate, ELEMENTS(functions, struct measured_function),
                              functions->len);
}

/* Without the default, the others of its round have nothing to count from. */
static bool measure_round(struct builder *builder, struct error *err)
{
    builder->default_tries += !builder->has_default;
    for (guint i = 0; i < builder->round->len; i++) {
        double measured[JUDGED];
        enum build_result result = builder->schedule->measure(builder->schedule->data, i, measured, err);
        builder->has_default |= result == BUILD_MEASURED;
        if (result == BUILD_ERROR || !builder->has_default)
            return result != BUILD_ERROR;
        learn(builder, i, result == BUILD_MEASURED ? measured : NULL);
    }
    return true;
}

bool schedule_run_builds(const struct schedule *schedule, struct tuner *tuner, struct error *err)
{
    g_autoptr(GArray) round = ARRAY_OF(uint32_t);
    struct builder builder = {schedule, tuner, .round = round};
    while (builder.spent < schedule->builds && !schedule->stopped() &&
           (builder.has_default || builder.default_tries < DEFAULT_TRIES)) {
        g_array_set_size(round, 0);
        add_references(&builder);
        if (room_in_round(&builder))
            add_candidates(&builder);
        if (!round->len || schedule->stopped())
            break;
        if (!build_round(&builder, err) || !measure_round(&builder, err))
            return false;
        builder.spent += round->len;
    }
    return builder.has_default ||
           error_set(
               err,
               "the --confirm command did not measure LLVM's default, so there is nothing to compare with");
}
