/*
 * A seeded evolution strategy over the space of settings. The candidates with the highest acquisition are the
 * parents, and each child has a few of its parent's parameters moved. A child whose functions are to have
 * levels of their own is simulated twice: first with `minsize` for all, which shows where that would cost.
 */
#include "inliner/plan/directives.h"
#include "sim/batch.h"
#include "sim/tune/parts.h"

enum {
    GENERATION = 24,      /* children that are simulated at once */
    PARENTS = 6,          /* the best candidates, which breed */
    PARENT_BASES = 4,     /* as does the best of each of this many policies */
    SCATTERED_ONE_IN = 5, /* One in this many of the first search's points is drawn at random. */
};

/* The chances that a child takes another policy, and that any one parameter moves. */
#define SWITCH_CHANCE 0.15
#define CHILD_MOVE_CHANCE 0.25
#define SCATTERED_MOVE_CHANCE 0.6
/* How far a child's parameters move, as a share of their range, and the chance of the shorter step. */
#define SHORT_STEP 0.1
#define LONG_STEP 0.35
#define SHORT_CHANCE 0.5

struct generation {
    struct tuner *tuner;
    CandidateBuildArray *children;
    Uint32Array *batch; /* those of them that are being simulated */
    bool stopped;
};

static struct level_shares shares_of(const struct generation *generation, const struct candidate_build *child)
{
    return space_levels(&generation->tuner->space, &child->point);
}

static void add_child(struct generation *generation, struct space_point point)
{
    struct candidate_build child = {.point = point,
                                    .setting = space_setting(&generation->tuner->space, &point)};
    struct level_shares shares = shares_of(generation, &child);
    g_autofree char *spec = setting_spec(&child.setting);
    char *key = levels_need_a_list(shares) ? g_strdup_printf("%s %g %g", spec, shares.speed, shares.size)
                                           : g_strdup(spec);
    if (g_hash_table_add(generation->tuner->seen, key))
        array_push(generation->children, child);
}

static struct candidate_build *child_at(const struct generation *generation, size_t place)
{
    return &generation->children->at[generation->batch->at[place]];
}

static struct setting own_setting(void *data, size_t place)
{
    return child_at(data, place)->setting;
}

static struct setting minsize_setting(void *data, size_t place)
{
    struct setting setting = own_setting(data, place);
    setting_set(&setting, P_OPTIMIZE_FOR, OPTIMIZE_FOR_MINSIZE);
    return setting;
}

/*
 * Gives a child the list of levels that its `minsize` run suggests. A result has only one list, calls.txt.
 * For a policy that is exported as a profile, that list also forces calls, and only the policy `listed` reads
 * such a list. So such a child becomes `listed`, with its plan and its levels.
 */
static bool keep_levels(void *data, size_t place, const struct runner *runner)
{
    struct generation *generation = data;
    struct candidate_build *child = child_at(generation, place);
    DirectiveArray *directives = array_new(DirectiveArray);
    g_ptr_array_add(generation->tuner->directives, directives);
    if (setting_always_needs_profile(&child->setting)) {
        g_autofree char *spec = setting_spec(&child->setting);
        plan_list_directives(runner->plan, directives);
        child->origin = g_intern_string(spec);
        child->setting = setting_as_listed(&child->setting, directives);
    }
    levels_list(runner, generation->tuner->options.cost, shares_of(generation, child), directives);
    child->setting.directives = directives;
    return true;
}

static bool keep_run(void *data, size_t place, const struct runner *runner)
{
    struct generation *generation = data;
    const struct tune_options *options = &generation->tuner->options;
    candidate_take_run(child_at(generation, place), generation->tuner, runner);
    generation->stopped |= options->on_point && !options->on_point(options->data);
    return !generation->stopped;
}

/* Runs the children that still lack their list of levels, or the others. */
static void run_batch(struct generation *generation, bool for_levels)
{
    array_resize(generation->batch, 0);
    for (uint32_t i = 0; i < generation->children->len; i++) {
        const struct candidate_build *child = &generation->children->at[i];
        if (for_levels == (levels_need_a_list(shares_of(generation, child)) && !child->setting.directives))
            array_push(generation->batch, i);
    }
    const struct batch batch = {.count = generation->batch->len,
                                .jobs = generation->tuner->options.jobs,
                                .data = generation,
                                .setting = for_levels ? minsize_setting : own_setting,
                                .done = for_levels ? keep_levels : keep_run,
                                .skip_failures = true};
    struct error unused;
    batch_each(generation->tuner->testbed, &batch, &unused);
}

/* A setting that fails in the simulator is no candidate. */
static void simulate(struct generation *generation)
{
    run_batch(generation, true);
    run_batch(generation, false);
    const struct candidate_build *children = generation->children->at;
    for (guint i = 0; i < generation->children->len; i++)
        if (children[i].fingerprint)
            array_push(generation->tuner->candidates, children[i]);
    array_resize(generation->children, 0);
}

static int best_first(const void *a, const void *b, void *tuner)
{
    return COMPARE(tuner_candidate(tuner, *(const uint32_t *)b)->acquisition,
                   tuner_candidate(tuner, *(const uint32_t *)a)->acquisition);
}

/*
 * The points of the best candidates. The best of each of a few bases is added too, so that one policy does
 * not take over the population.
 */
static SpacePointArray *pick_parents(struct tuner *tuner)
{
    tuner_update_beliefs(tuner);
    g_autoptr(Uint32Array) ranked = array_new(Uint32Array);
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->point.base != NONE && !candidate->moves && candidate->state != CANDIDATE_FAILED)
            array_push(ranked, i);
    }
    array_sort_with_data(ranked, best_first, tuner);
    SpacePointArray *parents = array_new(SpacePointArray);
    g_autofree bool *present = g_new0(bool, tuner->space.bases->len);
    for (guint i = 0, bases = 0; i < ranked->len; i++) {
        const struct space_point *point = &tuner_candidate(tuner, ranked->at[i])->point;
        if (i < PARENTS || (!present[point->base] && bases < PARENT_BASES))
            array_push(parents, *point);
        bases += !present[point->base];
        present[point->base] = true;
    }
    return parents;
}

static struct space_point mutate(const struct tuner *tuner, const SpacePointArray *parents)
{
    gsl_rng *random = tuner->random;
    struct space_point point = parents->at[gsl_rng_uniform_int(random, parents->len)];
    /* What suits the CGSCC inliner after one policy is a good start for another. */
    if (gsl_rng_uniform(random) < SWITCH_CHANCE)
        point.base = (uint32_t)gsl_rng_uniform_int(random, tuner->space.bases->len);
    double step_size = gsl_rng_uniform(random) < SHORT_CHANCE ? SHORT_STEP : LONG_STEP;
    return space_move(&tuner->space, point, CHILD_MOVE_CHANCE, step_size, random);
}

/*
 * Simulates the first generation: each base as it is and with `minsize`, the first base with some mixes of
 * levels, and some random settings. Gives how many that makes.
 */
static size_t start_search(struct generation *generation, size_t points)
{
    struct tuner *tuner = generation->tuner;
    uint32_t bases = tuner->space.bases->len, first = tuner->candidates->len;
    add_child(generation, space_origin(&tuner->space, 0));
    simulate(generation);
    tuner->first_base = tuner->candidates->len > first ? first : NONE;
    for (uint32_t base = 0; base < bases; base++) {
        add_child(generation, space_origin(&tuner->space, base));
        add_child(generation, space_mix(&tuner->space, base, 0));
    }
    for (uint32_t mix = 1; mix < SPACE_MIXES; mix++)
        add_child(generation, space_mix(&tuner->space, 0, mix));
    for (uint32_t i = 0; i < points / SCATTERED_ONE_IN; i++)
        add_child(generation, space_move(&tuner->space, space_origin(&tuner->space, i % bases),
                                         SCATTERED_MOVE_CHANCE, 1, tuner->random));
    size_t scattered = generation->children->len + 1;
    simulate(generation);
    tuner->has_searched = true;
    return scattered;
}

void tuner_search(struct tuner *tuner, size_t points)
{
    g_autoptr(CandidateBuildArray) children = array_new(CandidateBuildArray);
    g_autoptr(Uint32Array) batch = array_new(Uint32Array);
    struct generation generation = {tuner, children, batch, false};
    size_t spent = tuner->has_searched ? 0 : start_search(&generation, points);
    while (spent < points && !generation.stopped) {
        g_autoptr(SpacePointArray) parents = pick_parents(tuner);
        if (!parents->len)
            return;
        for (int i = 0; i < GENERATION && spent < points; i++, spent++)
            add_child(&generation, mutate(tuner, parents));
        simulate(&generation);
    }
}
