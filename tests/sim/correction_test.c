/* What the tuner learns from real builds, on cases worked out on paper. */
#include "sim/belief/correction.h"

#include <criterion/criterion.h>

/* These lie on a line: the default, a build at a gap of 1 from it, and others halfway and on the other side.
 */
static const struct fingerprint usual = {.bins = {{1}}}, built = {.bins = {{2}}},
                                halfway = {.bins = {{1.5F}}}, other_way = {.bins = {{0}}};

static struct belief after_one_build(struct prior prior, double estimate, struct observation observed,
                                     struct simulated_build next)
{
    const struct simulated_build builds[] = {{0, &usual}, {estimate, &built}};
    struct correction *correction =
        correction_new(&prior, builds, (struct observation[]){{0, 0}, observed}, 2);
    struct belief belief = correction_apply(correction, next);
    correction_free(correction);
    return belief;
}

Test(correction, it_follows_builds_as_far_as_they_are_alike)
{
    const struct prior prior = {1, .gaps[GAP_BYTES] = 0.1};
    const struct observation exact = {0.25, 0};
    struct belief same = after_one_build(prior, 0.2, exact, (struct simulated_build){0.2, &built});
    cr_expect(fabs(same.mean - 0.25) < 1e-6 && same.deviation < 1e-4);
    /* A random walk that is pinned at both ends has a quarter of the whole variance in the middle. */
    struct belief between = after_one_build(prior, 0.2, exact, (struct simulated_build){0.1, &halfway});
    cr_expect_float_eq(between.mean, 0.125, 1e-6);
    cr_expect_float_eq(between.deviation, 0.05, 1e-6);
    struct belief apart = after_one_build(prior, 0.2, exact, (struct simulated_build){0.3, &other_way});
    cr_expect_float_eq(apart.mean, 0.3, 1e-6);
    cr_expect_float_eq(belief_chance_under(apart, 0.4), 0.8413, 1e-4);
    cr_expect_float_eq(belief_expected_improvement(apart, 0.3), 0.1 / sqrt(2 * G_PI), 1e-6);
    /* A measurement that is as doubtful as the estimate counts for half. */
    cr_expect_float_eq(
        after_one_build(prior, 0.2, (struct observation){0.25, 0.01}, (struct simulated_build){0.2, &built})
            .mean,
        0.225, 1e-6);
}

Test(correction, it_learns_the_scale_of_gains_and_of_losses_apart)
{
    /* An estimate and its outcome, another estimate, and what is then believed of that. */
    static const double cases[][4] = {{0.1, 0.2, 0.05, 0.1},
                                      {0.1, 0.2, 0.7, 0.7 + 0.15},
                                      {0.1, 0.2, -0.3, -0.15},
                                      {-0.05, 0.05, -0.1, 0.1},
                                      {-0.05, 0.05, 0.6, 0.6}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_float_eq(after_one_build((struct prior){0.5, .slope = 1}, cases[i][0],
                                           (struct observation){cases[i][1], 0},
                                           (struct simulated_build){cases[i][2], &halfway})
                               .mean,
                           cases[i][3], 1e-6, "%zu", i);
}

Test(judge, each_goes_by_its_own_figure)
{
    const struct measurement unit = {.instructions = 100, .reported = 4},
                             build = {.instructions = 110, .reported = 5, .time = {24, -0.01, -0.03, 0.02}};
    cr_expect_float_eq(judged_cost(JUDGE_COMMAND, &build, &unit), log(1.25), 1e-12);
    cr_expect_float_eq(judged_cost(JUDGE_INSTRUCTIONS, &build, &unit), log(1.1), 1e-12);
    cr_expect_float_eq(judged_cost(JUDGE_SCALED_INSTRUCTIONS, &build, &unit), TIME_PER_INSTRUCTION * log(1.1),
                       1e-12);
    cr_expect_eq(judged_cost(JUDGE_TIME, &build, &unit), 0); /* The gain is in doubt. */
    cr_expect_eq(judged_cost(JUDGE_NOISY_TIME, &build, &unit), 0.02);
}

Test(judge, instructions_guide_where_a_timing_is_in_doubt)
{
    /* In this program instructions cost no time, as a build with very many more shows exactly. */
    const struct measurement builds[] = {{.instructions = 100},
                                         {.instructions = 10000, .time = {24, 0, 0, 0}},
                                         {.instructions = 105, .time = {24, 0.3, -2, 2}},
                                         {.instructions = 100, .time = {24, 0.03, 0.03, 0.03}}};
    struct observation seen[G_N_ELEMENTS(builds)];
    judge_observe(JUDGE_TIME, builds, G_N_ELEMENTS(builds), seen);
    cr_expect_float_eq(seen[2].value, 0, 0.001);
    cr_expect_float_eq(sqrt(seen[2].variance), TIME_SCATTER, 0.0001);
    cr_expect(seen[3].value == 0.03 && seen[3].variance == 0);
}
