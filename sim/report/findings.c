#include "sim/report/findings.h"

/* The search's budget, in sites and flows. It is less than the runs of a mid-sized program's report take. */
enum { SEARCH_WORK = 2000000, FEWEST_USEFUL_RUNS = 30 };

static bool examine(struct findings *findings, const struct runner *usual, uint32_t point, struct error *err)
{
    for (guint i = 0; i < findings->examined->len; i++)
        if (findings->examined->at[i].point == point)
            return true;
    if (point == NONE || point == findings->usual)
        return true;
    const struct overview *overview = findings->overview;
    g_autoptr(Runner) runner = point ? runner_new(usual->testbed) : NULL;
    if (runner && !runner_run(runner, &overview_point(overview, point)->setting, err))
        return false;
    struct examined examined = {point, advice_changes(usual, runner ? runner : overview->runner)};
    array_push(findings->examined, examined);
    return true;
}

static bool examine_all(struct findings *findings, uint32_t also, struct error *err)
{
    const struct overview *overview = findings->overview;
    g_autoptr(Runner) runner = findings->usual ? runner_new(overview->runner->testbed) : NULL;
    bool ok = !runner || runner_run(runner, &overview_point(overview, findings->usual)->setting, err);
    const uint32_t points[] = {0, findings->picks[AIM_SIZE], findings->picks[AIM_SPEED], also};
    for (size_t i = 0; ok && i < G_N_ELEMENTS(points); i++)
        ok = examine(findings, runner ? runner : overview->runner, points[i], err);
    return ok;
}

/*
 * Whether a parameter is likely to flip the call. The search has a small budget, so it tries only such calls.
 */
static bool a_parameter_is_likely(const struct final_call *call)
{
    return call->reason == REASON_TOO_COSTLY || call->reason == REASON_NOT_IMPORTED ||
           call->reason == REASON_SIZE_LIMIT || call->reason == REASON_COLD;
}

static void search_flips(struct findings *findings)
{
    const struct runner *runner = findings->overview->runner;
    if (what_if_run_work(runner) * FEWEST_USEFUL_RUNS > SEARCH_WORK)
        return;
    struct match matches[SEARCHED_CALLS];
    for (guint i = 0; i < findings->calls->len && findings->searched_count < SEARCHED_CALLS; i++) {
        const struct final_call *call = &findings->calls->at[i];
        if (call->fate != FATE_CALLED || !call->count || !call->outcome ||
            call->outcome->inliner != BY_NEITHER || !a_parameter_is_likely(call))
            continue;
        matches[findings->searched_count] = (struct match){call->outcome, NONE};
        findings->searched[findings->searched_count++] = i;
    }
    what_ifs_find(findings->overview->outcomes, matches, findings->searched_count,
                  (struct what_if_effort){.work = SEARCH_WORK}, findings->what_ifs);
}

/* Prefers a measured build to any estimate. */
static uint32_t pick(const struct overview *overview, const struct tuned_points *tuned, enum aim aim)
{
    if (!advice_measured_pick(tuned->tuning, aim))
        return advice_pick(overview, aim, tuned->tuning);
    return tuned->picks[aim] == advice_default(overview) ? NONE : tuned->picks[aim];
}

struct findings *findings_new(const struct overview *overview, const struct tuned_points *tuned,
                              struct error *err)
{
    g_autoptr(Findings) findings = g_new(struct findings, 1);
    *findings = (struct findings){overview,
                                  advice_default(overview),
                                  {pick(overview, tuned, AIM_SIZE), pick(overview, tuned, AIM_SPEED)},
                                  array_new(ExaminedArray),
                                  final_calls(overview->outcomes),
                                  .shares = callee_shares(overview->runner)};
    if (!examine_all(findings, tuned->result, err))
        return NULL;
    search_flips(findings);
    return g_steal_pointer(&findings);
}

void findings_free(struct findings *findings)
{
    for (guint i = 0; i < findings->examined->len; i++)
        array_unref(findings->examined->at[i].changes);
    for (uint32_t i = 0; i < findings->searched_count; i++)
        for (int question = 0; question < WHAT_IF_QUESTIONS; question++)
            what_ifs_clear(&findings->what_ifs[i][question]);
    array_unref(findings->examined);
    array_unref(findings->calls);
    g_free(findings->shares);
    g_free(findings);
}
