/*
 * A decision need not be monotonic in a parameter, so the search works outwards from the present values. It
 * first changes each parameter by a small factor, then each by a larger one, and so on. Each factor is a
 * rung. When a rung flips the decision, bisection between it and the rung before finds the exact value.
 */
#include "sim/explain/what_if.h"

#include "callgraph/support/pair_map.h"
#include "sim/analysis/counterparts.h"
#include "sim/analysis/frames.h"

#include <string.h>

/* The rungs, as powers of two. The last is only tried downwards, where a run is cheap. */
static const double rungs[] = {0.25, 1, 2, 3, 4, 6, 8, 10, 13, 64};

/*
 * Code can grow exponentially with a threshold, so a parameter is not pushed further once it has multiplied
 * the number of sites by GROWTH_LIMIT.
 */
enum { GROWTH_LIMIT = 3, SMALL_PLAN = 10000 };

/* What the last run did with a call. */
struct trial_result {
    uint32_t site;
    bool flipped, moved;
    bool too_large; /* The run made too much code to go on in that direction. */
};
DEFINE_ARRAY(TrialResultArray, struct trial_result);

struct search {
    const struct outcomes *base;
    const struct match *matches;
    size_t count;
    struct runner *runner;
    struct counterparts counterparts; /* of its last whole run */
    GHashTable *tried; /* from a parameter, question and value to the index of that run's first result */
    TrialResultArray *results;                               /* for each run, one for each match */
    size_t ended[WHAT_IF_QUESTIONS][SETTING_PARAM_LIMIT][2]; /* the first rung not to take, down and up */
    struct what_if_effort effort;
    uint64_t work, runs;
    bool spent;
    size_t whole_rungs; /* the rungs that every search finished before the work ran out */
};

static bool belongs_to(const struct setting *setting, uint32_t param, enum what_if_question question)
{
    enum param_phase phase = setting_param(setting, param)->phase;
    if (setting_param(setting, param)->kind == PARAM_TEXT)
        return false;
    if (question == WHAT_IF_CGSCC)
        return phase == PARAM_CGSCC || param == P_HOT_COUNT || param == P_COLD_COUNT;
    /* A percentile is only a coarser way to set a count. */
    return phase == PARAM_LOADER || (phase == PARAM_SUMMARY && !setting_param(setting, param)->percent);
}

static double present_value(const struct search *search, uint32_t param)
{
    const struct runner *base = search->base->runner;
    return param < COMMON_PARAM_COUNT ? base->plan->rules.values[param] : base->setting.values[param];
}

/*
 * Goes down the same calls in the new plan, and starts again at the callee's root where one is not inlined.
 */
static uint32_t follow_chain(const struct plan *old, const struct outcome *outcome, const struct plan *plan)
{
    g_autoptr(Uint32Array) chain = array_new(Uint32Array);
    for (uint32_t site = outcome->site; site != NONE; site = old->instances[old->sites[site].instance].site)
        array_push(chain, site);
    uint32_t instance = plan_root(old, outcome->site);
    while (chain->len > 1) {
        const struct site *step = &old->sites[array_pop(chain)];
        const struct site *site = &plan->sites[plan_site_in(plan, instance, step->call, step->callee)];
        instance = site->state == SITE_INLINED && site->callee == step->callee ? site->inlined : step->callee;
    }
    return plan_site_in(plan, instance, old->sites[outcome->site].call, outcome->callee);
}

static bool is_inlined(const struct search *search, uint32_t index, uint32_t callee,
                       enum what_if_question question)
{
    const struct site *site = &search->runner->plan->sites[index];
    bool inlined = site->state == SITE_INLINED && site->callee == callee;
    for (int step = AT_COMPILE; question == WHAT_IF_CGSCC && step <= AT_LINK && !inlined; step++) {
        const struct site *built_site =
            counterpart_site(&search->counterparts, (enum lto_step)step, index, callee);
        inlined = built_site && built_site->inlined != NONE;
    }
    return inlined;
}

/*
 * Looks at what the last run did with a call. If the change moved most of the call's samples to a copy in
 * another function, that copy counts too.
 */
static struct trial_result look_for(const struct search *search, const struct match *match,
                                    enum what_if_question question)
{
    const struct plan *old = search->base->runner->plan, *plan = search->runner->plan;
    const struct outcome *outcome = match->outcome;
    uint32_t site = match->flow != NONE ? plan->links[match->flow].site : follow_chain(old, outcome, plan);
    if (site == NONE || plan->sites[site].state == SITE_FOLDED)
        return (struct trial_result){.site = NONE};
    bool was_inlined = question == WHAT_IF_POLICY ? outcome->planned : outcome->inliner != BY_NEITHER;
    if (is_inlined(search, site, outcome->callee, question))
        return (struct trial_result){site, .flipped = !was_inlined};
    bool mostly = match->flow == NONE && outcome->flow != NONE &&
                  old->graph->flows[outcome->flow].weight * 2 > outcome->weight;
    uint32_t copy = mostly ? plan->links[outcome->flow].site : NONE;
    if (copy != NONE && is_inlined(search, copy, outcome->callee, question))
        return (struct trial_result){copy, !was_inlined, .moved = true};
    return (struct trial_result){site, .flipped = was_inlined};
}

static uint64_t bulk_of(const struct runner *runner, bool with_cgscc)
{
    return runner->plan->site_count + (with_cgscc ? expanded_plan(runner->pipeline)->site_count : 0);
}

uint64_t what_if_run_work(const struct runner *runner)
{
    return bulk_of(runner, true) + runner->plan->graph->flow_count;
}

/*
 * Updates the progress meter. The search ends at the latest when both limits of its effort are passed. The
 * runs that confirm its results are extra.
 */
static void show_progress(const struct search *search)
{
    struct meter *meter = search->runner->testbed->meter;
    if (!meter)
        return;
    meter->done = search->runs;
    meter->expected = MAX(search->effort.runs, search->effort.work * search->runs / MAX(search->work, 1));
}

static bool run_with(struct search *search, uint32_t param, double value, bool whole)
{
    struct runner *runner = search->runner;
    struct setting setting = search->base->runner->setting;
    struct error ignored; /* A setting whose plan grows too large is just skipped. */
    setting.values[param] = value;
    bool ok = whole ? runner_run(runner, &setting, &ignored) : runner_plan(runner, &setting, &ignored);
    if (ok && whole) {
        counterparts_clear(&search->counterparts);
        search->counterparts = counterparts_find(runner);
    }
    search->work += bulk_of(runner, whole) + runner->plan->graph->flow_count;
    search->runs++;
    show_progress(search);
    return ok;
}

static struct trial_result try_value(struct search *search, size_t match, enum what_if_question question,
                                     uint32_t param, double value)
{
    const struct trial_result nothing = {.site = NONE};
    uint64_t key = ((uint64_t)param * WHAT_IF_QUESTIONS) + question, bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint32_t first = pair_map_get(search->tried, key, bits);
    if (first == NONE) {
        search->spent |= search->work > search->effort.work && search->runs > search->effort.runs;
        if (search->spent)
            return nothing;
        bool ran = run_with(search, param, value, question == WHAT_IF_CGSCC);
        first = search->results->len;
        pair_map_set(search->tried, key, bits, first);
        for (size_t i = 0; i < search->count; i++) {
            struct trial_result result = ran ? look_for(search, &search->matches[i], question) : nothing;
            result.too_large =
                bulk_of(search->runner, question == WHAT_IF_CGSCC) >
                (GROWTH_LIMIT * bulk_of(search->base->runner, question == WHAT_IF_CGSCC)) + SMALL_PLAN;
            array_push(search->results, result);
        }
    }
    return search->results->at[first + match];
}

/*
 * Maps a value to a signed logarithmic scale, so that changes are measured as factors but can pass through
 * zero.
 */
static double scaled(double value)
{
    return copysign(log2(1 + fabs(value)), value);
}

/* A value that the parameter can have, and that is short to type. */
static double usable(const struct param *param, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    value = param->kind == PARAM_REAL
                ? g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", round(value * 1000) / 1000), NULL)
                : round(value);
    return CLAMP(value, param->min, param->max) + 0.0; /* never -0 */
}

static double step_from(const struct param *param, double value, double rung)
{
    double to = scaled(value) + rung;
    return rung == 0 ? value : usable(param, copysign(exp2(fabs(to)) - 1, to));
}

/* A change that only moves the call comes after any that flips it where it is. */
static double distance_of(const struct what_if *what_if)
{
    return fabs(scaled(what_if->to) - scaled(what_if->from)) + (what_if->moved ? 1000 : 0);
}

static bool has_param(const struct what_ifs *what_ifs, uint32_t param)
{
    for (unsigned i = 0; i < what_ifs->count; i++)
        if (what_ifs->found[i].param == param)
            return true;
    return false;
}

static bool is_numeric(const struct param *param)
{
    return param->kind == PARAM_INTEGER || param->kind == PARAM_REAL;
}

/* Keeps the list in order, and drops what falls off its end. */
static void keep_smallest(struct what_ifs *what_ifs, struct what_if what_if)
{
    unsigned at = what_ifs->count;
    for (; at && distance_of(&what_if) < distance_of(&what_ifs->found[at - 1]); at--)
        if (at < MOST_WHAT_IFS)
            what_ifs->found[at] = what_ifs->found[at - 1];
    if (at < MOST_WHAT_IFS)
        what_ifs->found[at] = what_if;
    what_ifs->count = MIN(what_ifs->count + 1, MOST_WHAT_IFS);
}

static void try_rung(struct search *search, size_t match, enum what_if_question question, uint32_t index,
                     size_t rung, struct what_ifs *what_ifs)
{
    const struct param *param = setting_param(&search->base->runner->setting, index);
    struct what_if best = {index, present_value(search, index), .to = INFINITY};
    for (int sign = -1; sign <= (rung + 1 < G_N_ELEMENTS(rungs) ? 1 : -1); sign += 2) {
        double near = step_from(param, best.from, rung ? sign * rungs[rung - 1] : 0),
               far = step_from(param, best.from, sign * rungs[rung]);
        size_t *end = &search->ended[question][index][sign > 0];
        if (far == near || (*end && rung >= *end))
            continue;
        struct trial_result result = try_value(search, match, question, index, far);
        if (result.too_large)
            *end = rung + 1;
        if (!result.flipped)
            continue;
        for (double middle = 0; (middle = usable(param, (near + far) / 2)) > MIN(near, far) &&
                                middle < MAX(near, far) && !search->spent;)
            if (try_value(search, match, question, index, middle).flipped)
                far = middle;
            else
                near = middle;
        struct what_if found = {index, best.from, far,
                                .moved = try_value(search, match, question, index, far).moved};
        if (distance_of(&found) < distance_of(&best))
            best = found;
    }
    if (isfinite(best.to))
        keep_smallest(what_ifs, best);
}

/*
 * Tries the other values of a flag or a word. Such a change has no size, so it ranks after every numeric one.
 */
static void try_switch(struct search *search, size_t match, enum what_if_question question, uint32_t index,
                       struct what_ifs *what_ifs)
{
    const struct param *param = setting_param(&search->base->runner->setting, index);
    double from = present_value(search, index);
    for (int to = (int)param->min;
         to <= (int)param->max && what_ifs->count < MOST_WHAT_IFS && !has_param(what_ifs, index); to++)
        if (to != from && try_value(search, match, question, index, to).flipped)
            what_ifs->found[what_ifs->count++] = (struct what_if){index, from, .to = to};
}

/*
 * Whether no parameter could get the call inlined, because its body is missing or an attribute forbids it.
 * Only a link sees the bodies in other modules.
 */
static bool is_forbidden(const struct search *search, const struct outcome *outcome,
                         enum what_if_question question)
{
    const struct plan *plan = search->base->runner->plan;
    const struct variant *variant = plan->sites[outcome->site].variant;
    if (outcome->callee == NONE || (variant && variant->verdict == VERDICT_NEVER))
        return true;
    bool linked = question == WHAT_IF_CGSCC && plan->rules.build.lto != LTO_NONE;
    return !function_defined(
        plan_facts(plan, linked ? plan->graph->functions[outcome->callee].body : outcome->callee));
}

/* One round of one search. The round after the last rung tries the switches. */
static void search_round(struct search *search, size_t match, enum what_if_question question, size_t rung,
                         struct what_ifs *what_ifs)
{
    const struct setting *setting = &search->base->runner->setting;
    if (!what_ifs->searched || is_forbidden(search, search->matches[match].outcome, question) ||
        (what_ifs->count == MOST_WHAT_IFS && !what_ifs->found[MOST_WHAT_IFS - 1].moved))
        return;
    for (uint32_t index = 0; index < setting_param_count(setting); index++) {
        if (!belongs_to(setting, index, question) || !isfinite(present_value(search, index)) ||
            has_param(what_ifs, index))
            continue;
        if (is_numeric(setting_param(setting, index)) && rung < G_N_ELEMENTS(rungs))
            try_rung(search, match, question, index, rung, what_ifs);
        else if (!is_numeric(setting_param(setting, index)) && rung == G_N_ELEMENTS(rungs) &&
                 !what_ifs->count)
            try_switch(search, match, question, index, what_ifs);
    }
    what_ifs->cut_short = search->spent;
}

/* Runs the change once more, from start to end, and notes what came of it. */
static bool confirm(struct search *search, const struct match *match, enum what_if_question question,
                    struct what_if *what_if)
{
    if (!run_with(search, what_if->param, what_if->to, true))
        return false;
    struct trial_result result = look_for(search, match, question);
    if (!result.flipped)
        return false;
    const struct runner *runner = search->runner, *base = search->base->runner;
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    uint32_t site = result.site;
    what_if->moved = result.moved;
    what_if->root = plan_root(runner->plan, site);
    what_if->reason = REASON_NO_CONTEXT;
    for (uint32_t i = 0; i < outcomes->count; i++) {
        const struct outcome *outcome = &outcomes->all[i];
        if (outcome->site != site || outcome->callee != match->outcome->callee)
            continue;
        what_if->planned = outcome->planned;
        what_if->inliner = outcome->inliner;
        what_if->reason = question == WHAT_IF_CGSCC ? outcome_last_reason(outcome) : outcome->reason;
    }
    what_if->context = site_context(runner->plan, site, match->outcome->name);
    what_if->text_bytes_change = runner->totals.text_bytes - base->totals.text_bytes;
    what_if->calls_change = runner->totals.calls - base->totals.calls;
    return true;
}

static void confirm_all(struct search *search, const struct match *match, enum what_if_question question,
                        struct what_ifs *what_ifs)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < what_ifs->count; i++)
        if (confirm(search, match, question, &what_ifs->found[i]))
            what_ifs->found[kept++] = what_ifs->found[i];
    what_ifs->count = kept;
    double reach = search->whole_rungs ? rungs[MIN(search->whole_rungs, G_N_ELEMENTS(rungs)) - 1] : 0;
    while (what_ifs->settled < kept &&
           (!what_ifs->cut_short || distance_of(&what_ifs->found[what_ifs->settled]) <= reach))
        what_ifs->settled++;
}

void what_ifs_find(const struct outcomes *outcomes, const struct match *matches, size_t count,
                   struct what_if_effort effort, struct what_ifs (*what_ifs)[WHAT_IF_QUESTIONS])
{
    g_autoptr(Runner) runner = runner_new(outcomes->runner->testbed);
    g_autoptr(GHashTable) tried = pair_map_new();
    g_autoptr(TrialResultArray) results = array_new(TrialResultArray);
    struct search search = {outcomes,           matches,         count, runner, .tried = tried,
                            .results = results, .effort = effort};
    runner->detail = DETAIL_ALL;
    meter_start(runner->testbed->meter, METER_RUNS, 0);
    for (size_t m = 0; m < count; m++) {
        what_ifs[m][WHAT_IF_POLICY] = (struct what_ifs){.searched = true};
        what_ifs[m][WHAT_IF_CGSCC] = (struct what_ifs){
            .searched = matches[m].outcome->not_imported ||
                        outcome_last_decision(matches[m].outcome) != matches[m].outcome->decision};
    }
    /* Round by round, so that the work goes first to the small changes for every call. */
    for (size_t rung = 0; rung <= G_N_ELEMENTS(rungs); rung++) {
        for (size_t m = 0; m < count; m++)
            for (int question = 0; question < WHAT_IF_QUESTIONS; question++)
                search_round(&search, m, (enum what_if_question)question, rung, &what_ifs[m][question]);
        search.whole_rungs += !search.spent;
    }
    for (size_t m = 0; m < count; m++)
        for (int question = 0; question < WHAT_IF_QUESTIONS; question++)
            confirm_all(&search, &matches[m], (enum what_if_question)question, &what_ifs[m][question]);
    counterparts_clear(&search.counterparts);
}

void what_ifs_clear(struct what_ifs *what_ifs)
{
    for (unsigned i = 0; i < what_ifs->count; i++)
        g_free(what_ifs->found[i].context);
    what_ifs->count = 0;
}
