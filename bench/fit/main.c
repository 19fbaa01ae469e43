/* fit-model [--each] < BUILDS: the program behind bench/estimates. */
#include "bench/fit/builds.h"

#include <stdio.h>
#include <string.h>

static void estimate_each(GArray *builds)
{
    for (guint i = 0; i < builds->len; i++) {
        struct build *build = &ELEMENTS(builds, struct build)[i];
        struct model model = builds_fit(builds, build->program);
        build->estimate[BYTES] = model_bytes(&model, &build->terms);
        build->estimate[INSTRUCTIONS] = model_instructions(&model, &build->terms);
        build->guess[BYTES] = model_bytes(&model, &build->guessed_terms);
        build->guess[INSTRUCTIONS] = model_instructions(&model, &build->guessed_terms);
    }
}

static void print_list(const char *name, const double *values, size_t count)
{
    printf("    .%s = {", name);
    for (size_t i = 0; i < count; i++)
        printf("%.3g%s", values[i], i + 1 < count ? ", " : "},\n");
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) builds = ARRAY_OF(struct build);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    struct error err;
    if (!builds_read(builds, strings, &err)) {
        fprintf(stderr, "fit-model: %s\n", err.message);
        return 1;
    }
    estimate_each(builds);
    builds_report(builds, argc > 1 && !strcmp(argv[1], "--each"));
    struct model model = builds_fit(builds, NULL);
    puts("\nFitted on all, for sim/model.c:");
    print_list("size", model.size, SIZE_TERMS);
    print_list("overhead", model.overhead, OVERHEAD_PARTS);
    printf("    .without_profile = %.3g,\n", model.without_profile);
    return 0;
}
