/* Which measured build is worth a second timing, and which is the result. */
#include "sim/tune/choice.h"
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>

static struct measurement timed(double size, double median, double margin, bool afresh)
{
    return (struct measurement){
        size, NAN, NAN, NAN, {24, median, median - margin, median + margin}, .timed_afresh = afresh};
}

struct choice_case {
    struct measurement measured;
    bool timed_again, chosen;
};

/* Each case is a new measurement of one candidate, against a default of 1,000 bytes. */
static void expect_choices(struct tune_options options, enum judge judge, const struct choice_case *cases,
                           size_t count)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("truetype");
    struct error err;
    g_autoptr(Tuner) tuner = tuner_new(testbed, &testbed->usual_setting, 1, &options, &err);
    tuner->judge = judge;
    uint32_t other =
        tuner_add(tuner, (struct candidate_build){.setting = setting_default(&policy_none)}, &err);
    tuner_learn(tuner, TUNE_DEFAULT, 1, &(struct measurement){1000, NAN, NAN, .reported = NAN});
    for (size_t i = 0; i < count; i++) {
        tuner_learn(tuner, other, 2, &cases[i].measured);
        cr_expect_eq(tuner_may_choose(tuner, other), cases[i].timed_again, "%zu", i);
        cr_expect_eq(tuner_choose(tuner), cases[i].chosen ? other : TUNE_DEFAULT, "%zu", i);
    }
}

Test(choice, a_gain_in_doubt_is_timed_again_and_counts_only_once_it_is_sure)
{
    const struct tune_options options = {GOAL_SPEED, COST_TIME, .max_bloat = NAN, .will_build = true};
    const struct choice_case cases[] = {{timed(900, -0.007, 0.01, false), true, false},
                                        {timed(1100, -0.007, 0.01, false), false, false},
                                        {timed(900, 0.003, 0.01, false), false, false},
                                        {timed(900, -0.007, 0.004, true), true, true}};
    expect_choices(options, JUDGE_TIME, cases, G_N_ELEMENTS(cases));
}

Test(choice, on_a_noisy_machine_a_build_whose_median_fits_gets_more_pairs)
{
    const struct tune_options options = {GOAL_SIZE, COST_TIME, .tolerance = 0.01, .max_bloat = NAN,
                                         .will_build = true};
    const struct choice_case cases[] = {{timed(700, 0, 0.03, false), true, false},
                                        {timed(700, 0.02, 0.03, false), false, false},
                                        {timed(1100, 0, 0.03, false), false, false},
                                        {timed(700, 0, 0.009, true), true, true}};
    expect_choices(options, JUDGE_NOISY_TIME, cases, G_N_ELEMENTS(cases));
}
