/*
 * fit-model DATASETS [--each]: the program behind bench/estimates. Its status is 1 if an error is past its
 * limit.
 */
#include "bench/fit/builds.h"

#include <stdio.h>
#include <string.h>

#define NAMED(part) [part] = #part

static const char *const size_names[CODE_PARTS] = {
    NAMED(CODE_OWN),       NAMED(CODE_COPIED),  NAMED(CODE_COPIED_MINSIZE), NAMED(CODE_WARM),
    NAMED(CODE_WARM_IR),   NAMED(CODE_PLAIN),   NAMED(CODE_PROMOTED),       NAMED(CODE_ARGUMENTS),
    NAMED(CODE_REGISTERS), NAMED(CODE_CROWDING)};
static const char *const overhead_names[OVERHEAD_PARTS] = {
    NAMED(OVERHEAD_CALLS),      NAMED(OVERHEAD_TRIVIAL_CALLS), NAMED(OVERHEAD_INDIRECT),
    NAMED(OVERHEAD_LOCALS),     NAMED(OVERHEAD_SPILLS),        NAMED(OVERHEAD_SIZE),
    NAMED(OVERHEAD_MINSIZE),    NAMED(OVERHEAD_SCALAR),        NAMED(OVERHEAD_PLAIN_WORK),
    NAMED(OVERHEAD_PLAIN_CALLS)};
static const char *const cost_names[COSTS] = {NAMED(COST_INSTRUCTIONS), NAMED(COST_TIME)};
static const char *const lto_names[] = {NAMED(LTO_NONE), NAMED(LTO_THIN), NAMED(LTO_FULL)};

static void print_costs(const struct weights *weights)
{
    for (enum cost cost = 0; cost < COSTS; cost++) {
        for (int part = 0; part < OVERHEAD_PARTS; part++)
            printf("    .costs[%s].overhead[%s] = %.3g,\n", cost_names[cost], overhead_names[part],
                   weights->costs[cost].overhead[part]);
        printf("    .costs[%s].library = %.3g,\n", cost_names[cost], weights->costs[cost].library);
    }
    printf("    .library_call = %.3g,\n", weights->library_call);
}

static void print_error_bars(const RealBuildArray *builds, enum lto lto)
{
    const struct error_bars bars = builds_error_bars(builds, lto);
    const struct {
        const char *name;
        double value;
    } fields[] = {{"size", bars.size},
                  {"speed", bars.speed},
                  {"size_change", bars.size_change},
                  {"instructions_change", bars.instructions_change},
                  {"time_change", bars.time_change}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (!isnan(fields[i].value))
            printf("    .errors[%s].%s = %.2g,\n", lto_names[lto], fields[i].name, fields[i].value);
}

static void print_weights(const RealBuildArray *builds)
{
    const struct weights weights = builds_fit(builds, NULL);
    puts("\nFitted on all, for sim/weights.c and inliner/plan/stack.h:");
    for (int part = 0; part < CODE_PARTS; part++)
        printf("    .size[%s] = %.3g,\n", size_names[part], weights.size[part]);
    if (!builds->at->for_aarch64)
        print_costs(&weights);
    for (enum lto lto = LTO_NONE; lto <= LTO_FULL; lto++)
        print_error_bars(builds, lto);
}

int main(int argc, char **argv)
{
    struct error err;
    g_autoptr(RealBuildArray) builds = argc > 1 ? builds_read(argv[1], &err) : NULL;
    if (!builds) {
        fprintf(stderr, "fit-model: %s\n", argc > 1 ? err.message : "usage: fit-model DATASETS [--each]");
        return 1;
    }
    builds_estimate(builds);
    builds_report(builds, argc > 2 && !strcmp(argv[2], "--each"));
    bool has_frames = frames_report(builds);
    print_weights(builds);
    if (has_frames)
        printf("#define SPILL_SHARE %g\n", frames_fit(builds));
    if (!builds->at->for_aarch64) {
        priors_report(builds);
        means_report(builds);
    }
    return !builds_hold_limits(builds);
}
