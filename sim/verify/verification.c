#include "sim/verify/verification.h"

static struct inliner_check check_inliner(const struct outcomes *outcomes, const struct remarks *remarks,
                                          enum inliner inliner, unsigned steps)
{
    struct inliner_check check = {.steps = steps,
                                  .all = agreement_measure(outcomes, remarks, inliner, steps)};
    for (int step = AT_COMPILE; step <= AT_LINK; step++)
        if (steps & 1U << step)
            check.each[step] = agreement_measure(outcomes, remarks, inliner, 1U << step);
    return check;
}

struct verification verification_new(const struct outcomes *outcomes, const struct remarks *remarks,
                                     unsigned steps)
{
    const struct plan *plan = outcomes->runner->plan;
    bool lto = plan->rules.build.lto != LTO_NONE;
    steps = steps && !lto ? 1U << plan->step : steps;
    unsigned cgscc = steps | remarks_steps(outcomes, remarks, BY_CGSCC);
    /*
     * A log that shows the CGSCC inliner at a step also covers the loader there. One that shows neither is
     * taken to cover the first step.
     */
    unsigned loader = cgscc | remarks_steps(outcomes, remarks, BY_POLICY);
    loader = loader ? loader : 1U << plan->step;
    return (struct verification){.loader = check_inliner(outcomes, remarks, BY_POLICY, loader),
                                 .cgscc = check_inliner(outcomes, remarks, BY_CGSCC, cgscc),
                                 .link_dumps = link_dumps_check(outcomes->runner)};
}

static void clear_check(struct inliner_check *check)
{
    agreement_clear(&check->all);
    for (int step = AT_COMPILE; step <= AT_LINK; step++)
        if (check->steps & 1U << step)
            agreement_clear(&check->each[step]);
}

void verification_clear(struct verification *verification)
{
    clear_check(&verification->loader);
    clear_check(&verification->cgscc);
    g_clear_pointer(&verification->binary.functions, array_unref);
}
