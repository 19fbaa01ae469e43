/* What `tune` searches follows from the parameters' rows. */
#include "sim/tune/space.h"

#include <criterion/criterion.h>

Test(space, a_policys_own_parameters_move_within_their_ranges)
{
    static const struct param params[] = {
        {"searched", PARAM_INTEGER, 10, 0, 1000, TUNED(ALWAYS, 2, 50, .weight = 1)},
        {"left-alone", PARAM_INTEGER, 10, 0, 1000, .help = ""},
    };
    const struct policy policy = {.name = "mine", .params = params, .param_count = G_N_ELEMENTS(params)};
    const struct setting base = setting_default(&policy);
    g_autoptr(SettingArray) bases = array_new(SettingArray);
    const struct space space = {.bases = array_push(bases, base), .hot_count = 100};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double least = INFINITY, most = 0;
    for (int i = 0; i < 200; i++) {
        const struct space_point point = space_move(&space, space_origin(&space, 0), 1, 1, random);
        const struct setting setting = space_setting(&space, &point);
        least = MIN(least, setting.values[COMMON_PARAM_COUNT]);
        most = MAX(most, setting.values[COMMON_PARAM_COUNT]);
        cr_assert(setting.values[COMMON_PARAM_COUNT + 1] == 10);
    }
    gsl_rng_free(random);
    cr_expect(least == 2 && most > 40 && most <= 50, "%g to %g", least, most);
}
