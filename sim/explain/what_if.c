/*
 * A decision need not be monotonic in a parameter, so the search walks outwards from the present value: every
 * parameter by a small factor, then every one by a larger. Bisection then finds where in its step a flip
 * lies.
 */
#include "sim/explain/what_if.h"

#include "sim/analysis/frames.h"
#include "sim/pair_map.h"

#include <string.h>

/* The steps, as powers of two. The last is only taken downwards, where a run costs little. */
static const double rungs[] = {0.25, 1, 2, 3, 4, 6, 8, 10, 13, 64};

/* The search ends once its runs have handled this many sites and flows, or at this many runs if that is more.
 */
enum { WORK_LIMIT = 40000000, LEAST_RUNS = 60 };

/* Code can grow exponentially with a threshold, so a parameter goes no further once it has multiplied it by
 * this. */
enum { GROWTH_LIMIT = 3, SMALL_PLAN = 10000 };

struct search {
    const struct outcomes *base;
    const struct match *matches;
    size_t count;
    struct runner *runner;
    GHashTable *tried; /* by parameter with stage, and value: where its answers start */
    GArray *answers;   /* of struct sighting, one for each match */
    size_t ended[FLIP_STAGES][COMMON_PARAM_COUNT + POLICY_PARAM_LIMIT]
                [2]; /* the first rung not to take, down and up */
    uint64_t work, runs;
    bool spent;
};

static bool belongs_to(const struct setting *setting, uint32_t param, enum flip_stage stage)
{
    bool late = param >= P_CLEANUP && param <= P_COLD_CALLEE_THRESHOLD;
    if (stage == FLIP_CLEANUP)
        return late || param == P_HOT_COUNT || param == P_COLD_COUNT;
    /* A percentile is only a coarser way to set a count. */
    return !late && param != P_HOT_PERCENTILE && param != P_COLD_PERCENTILE && param != P_PGSO &&
           param != P_ICACHE_KB && !setting_param(setting, param)->rebuilds_graph;
}

static double present_value(const struct search *search, uint32_t param)
{
    const struct runner *base = search->base->runner;
    return param < COMMON_PARAM_COUNT ? base->plan->rules.values[param] : base->setting.values[param];
}

/* Goes down the same calls in the new plan, and starts again at the callee's root where one is not inlined.
 */
static uint32_t follow_chain(const struct plan *old, const struct outcome *outcome, const struct plan *plan)
{
    g_autoptr(GArray) chain = ARRAY_OF(uint32_t);
    for (uint32_t site = outcome->site; site != NONE; site = old->instances[old->sites[site].instance].site)
        g_array_append_val(chain, site);
    uint32_t instance = plan_root(old, outcome->site);
    while (chain->len > 1) {
        const struct site *step = &old->sites[ARRAY_POP(chain, uint32_t)];
        const struct site *site = &plan->sites[site_in(plan, instance, step->call, step->callee)];
        instance = site->state == SITE_INLINED && site->callee == step->callee ? site->inlined : step->callee;
    }
    return site_in(plan, instance, old->sites[outcome->site].call, outcome->callee);
}

static bool is_inlined(const struct search *search, uint32_t index, uint32_t callee, enum flip_stage stage)
{
    const struct site *site = &search->runner->plan->sites[index];
    bool inlined = site->state == SITE_INLINED && site->callee == callee;
    const GArray *decisions = search->runner->cleanup->decisions;
    for (guint i = 0; stage == FLIP_CLEANUP && i < decisions->len && !inlined; i++) {
        const struct late_decision *late = &ELEMENTS(decisions, struct late_decision)[i];
        inlined = late->inlined && !late->exposed && late->site == index && late->callee == callee;
    }
    return inlined;
}

/* What the last run did with a call. */
struct sighting {
    uint32_t site;
    bool flipped, moved;
    bool swollen; /* The run made too much code to go on in that direction. */
};

/* A change can also hand most of a call's samples to a copy of it in another function, which then counts. */
static struct sighting look_for(const struct search *search, const struct match *match, enum flip_stage stage)
{
    const struct plan *old = search->base->runner->plan, *plan = search->runner->plan;
    const struct outcome *outcome = match->outcome;
    uint32_t site = match->flow != NONE ? plan->links[match->flow].site : follow_chain(old, outcome, plan);
    if (site == NONE || plan->sites[site].state == SITE_FOLDED)
        return (struct sighting){.site = NONE};
    bool was_inlined = stage == FLIP_POLICY ? outcome->inliner == BY_POLICY : outcome->inliner != BY_NEITHER;
    if (is_inlined(search, site, outcome->callee, stage))
        return (struct sighting){site, .flipped = !was_inlined};
    bool mostly = match->flow == NONE && outcome->flow != NONE &&
                  old->graph->flows[outcome->flow].weight * 2 > outcome->weight;
    uint32_t copy = mostly ? plan->links[outcome->flow].site : NONE;
    if (copy != NONE && is_inlined(search, copy, outcome->callee, stage))
        return (struct sighting){copy, !was_inlined, .moved = true};
    return (struct sighting){site, .flipped = was_inlined};
}

static uint64_t bulk_of(const struct runner *runner, bool with_cleanup)
{
    return runner->plan->site_count + (with_cleanup ? runner->cleanup->inlined : 0);
}

static bool run_with(struct search *search, uint32_t param, double value, bool whole)
{
    struct runner *runner = search->runner;
    struct setting setting = search->base->runner->setting;
    struct error ignored; /* A setting that makes too large a plan is no answer. */
    setting.values[param] = value;
    runner_start(runner, &setting);
    setting.policy->run(runner->plan, runner->setting.values + COMMON_PARAM_COUNT);
    bool ok = whole ? runner_finish(runner, &ignored) : !runner->plan->overflowed;
    search->work += bulk_of(runner, whole) + runner->plan->graph->flow_count;
    search->runs++;
    return ok;
}

static struct sighting try_value(struct search *search, size_t match, enum flip_stage stage, uint32_t param,
                                 double value)
{
    const struct sighting nothing = {.site = NONE};
    uint64_t key = ((uint64_t)param * FLIP_STAGES) + stage, bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint32_t first = pair_map_get(search->tried, key, bits);
    if (first == NONE) {
        search->spent |= search->work > WORK_LIMIT && search->runs > LEAST_RUNS;
        if (search->spent)
            return nothing;
        bool ran = run_with(search, param, value, stage == FLIP_CLEANUP);
        pair_map_set(search->tried, key, bits, first = search->answers->len);
        for (size_t i = 0; i < search->count; i++) {
            struct sighting sighting = ran ? look_for(search, &search->matches[i], stage) : nothing;
            sighting.swollen =
                bulk_of(search->runner, stage == FLIP_CLEANUP) >
                (GROWTH_LIMIT * bulk_of(search->base->runner, stage == FLIP_CLEANUP)) + SMALL_PLAN;
            g_array_append_val(search->answers, sighting);
        }
    }
    return ELEMENTS(search->answers, struct sighting)[first + match];
}

/* Changes are measured as factors, on a scale that goes on through zero. */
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
static double distance_of(const struct flip *flip)
{
    return fabs(scaled(flip->to) - scaled(flip->from)) + (flip->moved ? 1000 : 0);
}

static bool has_param(const struct flips *flips, uint32_t param)
{
    for (unsigned i = 0; i < flips->count; i++)
        if (flips->found[i].param == param)
            return true;
    return false;
}

static bool is_numeric(const struct param *param)
{
    return param->kind == PARAM_INTEGER || param->kind == PARAM_REAL;
}

/* Keeps the list in order, and drops what falls off its end. */
static void keep_smallest(struct flips *flips, struct flip flip)
{
    unsigned at = flips->count;
    for (; at && distance_of(&flip) < distance_of(&flips->found[at - 1]); at--)
        if (at < MOST_FLIPS)
            flips->found[at] = flips->found[at - 1];
    if (at < MOST_FLIPS)
        flips->found[at] = flip;
    flips->count = MIN(flips->count + 1, MOST_FLIPS);
}

static void try_rung(struct search *search, size_t match, enum flip_stage stage, uint32_t index, size_t rung,
                     struct flips *flips)
{
    const struct param *param = setting_param(&search->base->runner->setting, index);
    struct flip best = {index, present_value(search, index), .to = INFINITY};
    for (int sign = -1; sign <= (rung + 1 < G_N_ELEMENTS(rungs) ? 1 : -1); sign += 2) {
        double near = step_from(param, best.from, rung ? sign * rungs[rung - 1] : 0),
               far = step_from(param, best.from, sign * rungs[rung]);
        size_t *end = &search->ended[stage][index][sign > 0];
        if (far == near || (*end && rung >= *end))
            continue;
        struct sighting sighting = try_value(search, match, stage, index, far);
        if (sighting.swollen)
            *end = rung + 1;
        if (!sighting.flipped)
            continue;
        for (double middle = 0; (middle = usable(param, (near + far) / 2)) > MIN(near, far) &&
                                middle < MAX(near, far) && !search->spent;)
            *(try_value(search, match, stage, index, middle).flipped ? &far : &near) = middle;
        struct flip found = {index, best.from, far,
                             .moved = try_value(search, match, stage, index, far).moved};
        if (distance_of(&found) < distance_of(&best))
            best = found;
    }
    if (isfinite(best.to))
        keep_smallest(flips, best);
}

/* A switch has no size, and so comes after every change of a number. */
static void try_switch(struct search *search, size_t match, enum flip_stage stage, uint32_t index,
                       struct flips *flips)
{
    const struct param *param = setting_param(&search->base->runner->setting, index);
    double from = present_value(search, index);
    for (int to = (int)param->min;
         to <= (int)param->max && flips->count < MOST_FLIPS && !has_param(flips, index); to++)
        if (to != from && try_value(search, match, stage, index, to).flipped)
            flips->found[flips->count++] = (struct flip){index, from, .to = to};
}

/* No parameter supplies a body or overrules an attribute. */
static bool is_forbidden(const struct search *search, const struct outcome *outcome)
{
    const struct plan *plan = search->base->runner->plan;
    const struct variant *variant = plan->sites[outcome->site].variant;
    return outcome->callee == NONE || !function_defined(plan_facts(plan, outcome->callee)) ||
           (variant && variant->verdict == VERDICT_NEVER);
}

/* One round of one search. The round after the last rung tries the switches. */
static void search_round(struct search *search, size_t match, enum flip_stage stage, size_t rung,
                         struct flips *flips)
{
    const struct setting *setting = &search->base->runner->setting;
    if (!flips->searched || is_forbidden(search, search->matches[match].outcome) ||
        (flips->count == MOST_FLIPS && !flips->found[MOST_FLIPS - 1].moved))
        return;
    for (uint32_t index = 0; index < setting_param_count(setting); index++) {
        if (!belongs_to(setting, index, stage) || !isfinite(present_value(search, index)) ||
            has_param(flips, index))
            continue;
        if (is_numeric(setting_param(setting, index)) && rung < G_N_ELEMENTS(rungs))
            try_rung(search, match, stage, index, rung, flips);
        else if (!is_numeric(setting_param(setting, index)) && rung == G_N_ELEMENTS(rungs) && !flips->count)
            try_switch(search, match, stage, index, flips);
    }
    flips->cut_short = search->spent;
}

/* Runs the change once more, from start to end, and notes what came of it. */
static bool confirm(struct search *search, const struct match *match, enum flip_stage stage,
                    struct flip *flip)
{
    if (!run_with(search, flip->param, flip->to, true))
        return false;
    struct sighting sighting = look_for(search, match, stage);
    if (!sighting.flipped)
        return false;
    const struct runner *runner = search->runner, *base = search->base->runner;
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    uint32_t site = sighting.site;
    flip->moved = sighting.moved;
    flip->root = plan_root(runner->plan, site);
    flip->reason = REASON_NO_CONTEXT;
    for (uint32_t i = 0; i < outcomes->count; i++) {
        const struct outcome *outcome = &outcomes->all[i];
        if (outcome->site != site || outcome->callee != match->outcome->callee)
            continue;
        flip->inliner = outcome->inliner;
        flip->reason = stage == FLIP_CLEANUP && outcome->late ? outcome->late->reason : outcome->reason;
    }
    flip->context = site_context(runner->plan, site, match->outcome->name);
    flip->text_bytes_change = runner->totals.text_bytes - base->totals.text_bytes;
    flip->calls_change = runner->totals.calls - base->totals.calls;
    return true;
}

static void confirm_all(struct search *search, const struct match *match, enum flip_stage stage,
                        struct flips *flips)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < flips->count; i++)
        if (confirm(search, match, stage, &flips->found[i]))
            flips->found[kept++] = flips->found[i];
    flips->count = kept;
}

void flips_find(const struct outcomes *outcomes, const struct match *matches, size_t count,
                struct flips (*flips)[FLIP_STAGES])
{
    g_autoptr(Runner) runner = runner_new(outcomes->runner->testbed);
    g_autoptr(GHashTable) tried = pair_map_new();
    g_autoptr(GArray) answers = ARRAY_OF(struct sighting);
    struct search search = {outcomes, matches, count, runner, tried, .answers = answers};
    runner->record = true;
    for (size_t m = 0; m < count; m++) {
        flips[m][FLIP_POLICY] = (struct flips){.searched = true};
        flips[m][FLIP_CLEANUP] = (struct flips){.searched = matches[m].outcome->late};
    }
    /* Round by round, so that the work goes first to the small changes for every call. */
    for (size_t rung = 0; rung <= G_N_ELEMENTS(rungs); rung++)
        for (size_t m = 0; m < count; m++)
            for (int stage = 0; stage < FLIP_STAGES; stage++)
                search_round(&search, m, (enum flip_stage)stage, rung, &flips[m][stage]);
    for (size_t m = 0; m < count; m++)
        for (int stage = 0; stage < FLIP_STAGES; stage++)
            confirm_all(&search, &matches[m], (enum flip_stage)stage, &flips[m][stage]);
}

void flips_clear(struct flips *flips)
{
    for (unsigned i = 0; i < flips->count; i++)
        g_free(flips->found[i].context);
    flips->count = 0;
}
