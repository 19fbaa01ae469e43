/* fit-model DATASETS [--each]: the program behind bench/estimates. */
#include "bench/fit/builds.h"

#include <stdio.h>
#include <string.h>

static void print_list(const char *name, const double *values, size_t count)
{
    printf("    .%s = {", name);
    for (size_t i = 0; i < count; i++)
        printf("%.3g%s", values[i], i + 1 < count ? ", " : "},\n");
}

static void print_constants(const GArray *builds)
{
    struct model model = builds_fit(builds, NULL);
    puts("\nFitted on all, for sim/model.c and inliner/plan/stack.h:");
    print_list("size", model.size, CODE_PARTS);
    print_list("overhead", model.overhead, OVERHEAD_PARTS);
    printf("    .errors = {");
    for (enum lto lto = LTO_NONE; lto <= LTO_FULL; lto++) {
        struct error_bars bars = builds_error_bars(builds, lto);
        if (!isnan(bars.size))
            printf("%s{%.2g, %.2g, %.2g, %.2g}", lto ? ", " : "", bars.size, bars.speed, bars.size_change,
                   bars.instructions_change);
    }
    puts("},");
}

int main(int argc, char **argv)
{
    struct error err;
    g_autoptr(GArray) builds = argc > 1 ? builds_read(argv[1], &err) : NULL;
    if (!builds) {
        fprintf(stderr, "fit-model: %s\n", argc > 1 ? err.message : "usage: fit-model DATASETS [--each]");
        return 1;
    }
    builds_estimate(builds);
    builds_report(builds, argc > 2 && !strcmp(argv[2], "--each"));
    bool has_frames = frames_report(builds);
    print_constants(builds);
    if (has_frames)
        printf("#define SPILL_SHARE %g\n", frames_fit(builds));
    return 0;
}
