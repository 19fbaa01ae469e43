/*
 * Stack frames have one constant, so it is found by trying each value. A line of frames.tsv has a name, a
 * kind of build and the bytes of its frame at LLVM's default.
 */
#include "bench/fit/builds.h"

#include "inliner/pipeline/frames.h"
#include "sim/analysis/stack_use.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <stdio.h>
#include <string.h>

enum { NAME, KIND, REAL_BYTES, FIELDS };
#define STEPS 20
#define SMALLEST_FITTED (LARGE_FRAME / 2.0)

struct frame_row {
    double real, own;
    double estimates[STEPS + 1]; /* for each spill share from 0 to 1 */
};

/* From a name to its function, plus one. A name that several statics have gives none. */
static GHashTable *index_linked(const struct runner *runner)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        char *name = (char *)runner->testbed->program->functions[f].name;
        if (runner->pipeline->functions[f].linked)
            g_hash_table_insert(index, name,
                                GUINT_TO_POINTER(g_hash_table_contains(index, name) ? 0 : f + 1));
    }
    return index;
}

static struct frame_row row_of(const struct pipeline *pipeline, uint32_t function, double real)
{
    struct frame_row row = {real, .own = pipeline_own_frame(pipeline, function)};
    for (int step = 0; step <= STEPS; step++)
        row.estimates[step] =
            row.own + pipeline_inlined_frame(pipeline, function, (double)step / STEPS, NULL);
    return row;
}

bool build_read_frames(struct real_build *build, const char *path, const struct runner *runner,
                       struct error *err)
{
    build->frames = array_new(FrameRowArray);
    if (strcmp(build->setting, "default") != 0 || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_auto(GStrv) lines = table_lines(path, err);
    g_autoptr(GHashTable) index = index_linked(runner);
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", FIELDS);
        if (g_strv_length(fields) < FIELDS || strcmp(fields[KIND], build->kind) != 0)
            continue;
        uint32_t function = GPOINTER_TO_UINT(g_hash_table_lookup(index, fields[NAME])) - 1;
        double real = g_ascii_strtod(fields[REAL_BYTES], NULL);
        if (function == NONE || real < SMALLEST_FITTED)
            continue;
        struct frame_row row = row_of(runner->pipeline, function, real);
        array_push(build->frames, row);
    }
    return lines;
}

/*
 * The step of the spill share with the least relative error, over all builds but those of one program, which
 * may be NULL.
 */
static int best_step(const RealBuildArray *builds, const char *left_out)
{
    double errors[STEPS + 1] = {0};
    for (guint b = 0; b < builds->len; b++) {
        const struct real_build *build = &builds->at[b];
        for (guint i = 0; i < build->frames->len && build->program != left_out; i++) {
            const struct frame_row *row = &build->frames->at[i];
            for (int step = 0; step <= STEPS; step++)
                errors[step] += fabs((row->estimates[step] / row->real) - 1);
        }
    }
    return (int)gsl_stats_min_index(errors, 1, STEPS + 1);
}

double frames_fit(const RealBuildArray *builds)
{
    return (double)best_step(builds, NULL) / STEPS;
}

static void print_errors(const char *title, DoubleArray *errors)
{
    gsl_sort(errors->at, 1, errors->len);
    printf("| %s | %u | %.1f%% | %.1f%% |\n", title, errors->len,
           100 * gsl_stats_quantile_from_sorted_data(errors->at, 1, errors->len, 0.5),
           100 * gsl_stats_quantile_from_sorted_data(errors->at, 1, errors->len, 0.9));
}

bool frames_report(const RealBuildArray *builds)
{
    g_autoptr(DoubleArray) all = array_new(DoubleArray), grown = array_new(DoubleArray),
                           unmodelled = array_new(DoubleArray);
    for (guint b = 0; b < builds->len; b++) {
        const struct real_build *build = &builds->at[b];
        int step = build->frames->len ? best_step(builds, build->program) : 0;
        for (guint i = 0; i < build->frames->len; i++) {
            const struct frame_row *row = &build->frames->at[i];
            if (row->real < LARGE_FRAME)
                continue;
            double error = fabs((row->estimates[step] / row->real) - 1),
                   own_error = fabs((row->own / row->real) - 1);
            array_push(all, error);
            array_push(unmodelled, own_error);
            if (row->real >= 2 * row->own)
                array_push(grown, error);
        }
    }
    if (!all->len)
        return false;
    printf("\n| Frames of %d bytes or more | Frames | Median error | Nine in ten |\n|---|--:|--:|--:|\n",
           LARGE_FRAME);
    print_errors("All", all);
    print_errors("Those that inlining has doubled", grown);
    print_errors("All, if inlining were ignored", unmodelled);
    return true;
}
