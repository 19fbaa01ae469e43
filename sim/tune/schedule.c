/*
 * LLVM's default is built first, as every change is measured from it, and then the rivals. Half of the
 * settings are simulated before any build. The other half, and the search by call, run between the later
 * builds, so that they use what has been measured. Builds go in rounds, and each is chosen as if those before
 * it in its round had come out as expected.
 */
#include "sim/tune/schedule.h"

#include <string.h>

enum { DEFAULT_TRIES = 2 };
enum { FIRST_POINTS_ONE_IN = 2 }; /* One in this many points is simulated before any build. */

/* `llvm` runs either `priority` or `replay`, so the one that it would pick is left out. */
SettingArray *tune_bases(const struct testbed *testbed, const struct setting *given, bool flags_only)
{
    struct rules rules = rules_resolve(testbed->graph, given->values);
    const struct policy *picked = rules_flag(&rules, P_PRIORITIZED) ? &policy_priority : &policy_replay;
    SettingArray *bases = array_new(SettingArray);
    for (const struct policy *const *policy = policies; *policy; policy++) {
        struct setting base = setting_default(*policy);
        memcpy(base.values, given->values, COMMON_PARAM_COUNT * sizeof *given->values);
        if (*policy != picked && *policy != &policy_listed && !(flags_only && setting_needs_profile(&base)))
            array_push(bases, base);
    }
    return bases;
}

static size_t first_settings(const struct schedule *schedule)
{
    return schedule->builds ? schedule->points / FIRST_POINTS_ONE_IN : schedule->points;
}

/* With real builds, the search by call waits until the first of them have been measured. */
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

struct builder {
    const struct schedule *schedule;
    struct tuner *tuner;
    Uint32Array *round;       /* the candidates that are built at once */
    unsigned spent;           /* builds before those, failed ones too */
    size_t points, call_runs; /* that are left */
};

static bool has_default(const struct builder *builder)
{
    return tuner_candidate(builder->tuner, TUNE_DEFAULT)->state == CANDIDATE_MEASURED;
}

static unsigned builds_left(const struct builder *builder)
{
    return builder->schedule->builds - builder->spent - builder->round->len;
}

static bool has_room(const struct builder *builder)
{
    bool alone = builder->schedule->default_alone && !has_default(builder);
    return builds_left(builder) && builder->round->len < (alone ? 1 : builder->schedule->parallel);
}

static void add_to_round(struct builder *builder, uint32_t candidate)
{
    if (candidate == NONE || !has_room(builder) ||
        tuner_candidate(builder->tuner, candidate)->state != CANDIDATE_SIMULATED)
        return;
    array_push(builder->round, candidate);
    tuner_expect(builder->tuner, candidate);
}

/* A rival never takes the last build, which is for something that the user would not have tried. */
static void add_rival(struct builder *builder, enum rival rival)
{
    if (builds_left(builder) > 1)
        add_to_round(builder, tuner_rival(builder->tuner, rival));
}

static void add_references(struct builder *builder)
{
    const struct tuner *tuner = builder->tuner;
    add_to_round(builder, TUNE_DEFAULT);
    if (!isnan(tuner->options.max_bloat))
        add_rival(builder, RIVAL_NO_PROFILE);
    if (tuner->options.base_first)
        add_to_round(builder, tuner->first_base);
    for (enum rival rival = RIVAL_NO_PROFILE; rival < RIVALS; rival++)
        add_rival(builder, rival);
}

static size_t take_share(size_t *left, unsigned rounds)
{
    size_t share = *left / rounds;
    *left -= share;
    return share;
}

static void add_proposals(struct builder *builder)
{
    unsigned parallel = builder->schedule->parallel,
             rounds = (builder->schedule->builds - builder->spent + parallel - 1) / parallel;
    tuner_search(builder->tuner, take_share(&builder->points, rounds));
    tuner_refine(builder->tuner, take_share(&builder->call_runs, rounds));
    for (uint32_t next = 0; has_room(builder) && (next = tuner_propose(builder->tuner)) != NONE;)
        add_to_round(builder, next);
}

bool schedule_run_builds(const struct schedule *schedule, struct tuner *tuner, struct error *err)
{
    g_autoptr(Uint32Array) round = array_new(Uint32Array);
    struct builder builder = {
        schedule, tuner, round, 0, schedule->points - first_settings(schedule), schedule->call_runs};
    for (unsigned rounds = 0; !schedule->stopped() && (has_default(&builder) || rounds < DEFAULT_TRIES);
         rounds++) {
        array_resize(round, 0);
        add_references(&builder);
        if (has_room(&builder))
            add_proposals(&builder);
        tuner_forget_pending(tuner);
        if (!round->len || schedule->stopped())
            break;
        if (!schedule->build(schedule->data, tuner, builder.spent + 1, round, err))
            return false;
        builder.spent = MAX(builder.spent + round->len, tuner->builds->len);
    }
    return has_default(&builder) ||
           error_set(
               err,
               "the --confirm command did not measure LLVM's default, so there is nothing to compare with");
}
