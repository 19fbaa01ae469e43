/* Turns a run's terms into estimates, relative to the baseline and to LLVM's default. */
#include "sim/testbed.h"

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

static double bytes_of(const struct runner *runner, const struct terms *terms)
{
    return model_calibrated_bytes(&runner->testbed->model, terms, &runner->testbed->usual);
}

/* Returns the calibrated cost, as a ratio to that of LLVM's default. */
static double cost_of(const struct runner *runner, enum cost cost, const struct terms *terms)
{
    const struct model *model = &runner->testbed->model;
    return pow(ratio(model_cost(model, cost, terms), model_cost(model, cost, &runner->testbed->usual)),
               model->cost_gains[cost]);
}

struct error_bars runner_error_bars(const struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    const struct model *model = &testbed->model;
    const struct build *build = &runner->plan->rules.build;
    /*
     * Each kind of LTO was measured with facts made for it. Facts made for another kind cannot be more
     * accurate, so take the wider bars.
     */
    struct error_bars bars =
        error_bars_wider(model->weights.errors[build->lto], model->weights.errors[build->facts_lto]);
    /* A calibration applies only to the testbed's own build. */
    if (model->calibrated_error > 0 && setting_same_build(&runner->setting, &testbed->usual_setting))
        bars.size = model->calibrated_error;
    return bars;
}

void runner_estimate(struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    struct totals *totals = &runner->totals;
    double bytes = bytes_of(runner, &runner->terms);
    /* Without IR, sizes are guesses, and the measured error does not apply. */
    bool guessed = program_is_guessed(testbed->program);
    const struct error_bars bars = runner_error_bars(runner);
    double size_bar = guessed ? GUESSED_SIZE_FACTOR : 1 + bars.size;
    double speed_bar = guessed ? GUESSED_SPEED_FACTOR : 1 + bars.speed;
    totals->text_bytes = round(bytes);
    totals->text_bytes_low = floor(bytes / size_bar);
    totals->text_bytes_high = ceil(bytes * size_bar);
    totals->hot_bytes = round(MIN(runner->terms.running_bytes * testbed->model.size_scale, bytes));
    totals->bloat = ratio(bytes, bytes_of(runner, &runner->testbed->baseline)) - 1;
    totals->bloat_vs_default = ratio(bytes, bytes_of(runner, &runner->testbed->usual)) - 1;

    double time = cost_of(runner, COST_TIME, &runner->terms);
    totals->instructions = ratio(cost_of(runner, COST_INSTRUCTIONS, &runner->terms),
                                 cost_of(runner, COST_INSTRUCTIONS, &testbed->baseline));
    totals->speedup = ratio(cost_of(runner, COST_TIME, &testbed->baseline), time);
    totals->speedup_low = totals->speedup / speed_bar;
    totals->speedup_high = totals->speedup * speed_bar;
    totals->speedup_vs_default = ratio(cost_of(runner, COST_TIME, &testbed->usual), time);
}

double runner_function_bytes(const struct runner *runner, uint32_t function)
{
    const struct model *model = &runner->testbed->model;
    if (!runner->pipeline->functions[function].linked)
        return 0;
    return model_body_bytes(model, &runner->code[function]) *
           ratio(runner->totals.text_bytes - model->foreign_bytes, model_bytes(model, &runner->terms));
}
