/* The errors of the estimates, as Markdown. */
#include "bench/fit/builds.h"
#include "sim/calibration.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <stdio.h>
#include <string.h>

/* Pairs that really differ by less than this are not asked to be in order. */
static const double least_difference[QUANTITIES] = {[BYTES] = 0.03, [INSTRUCTIONS] = 0.01};
#define CLEAR_CHANGE 0.02

struct selection {
    const struct real_build *all;
    size_t count;
    const char *program, *kind; /* NULL for every one */
    const enum lto *lto;        /* likewise */
};

static bool selected(const struct selection *selection, const struct real_build *build)
{
    return (!selection->program || build->program == selection->program) &&
           (!selection->kind || build->kind == selection->kind) &&
           (!selection->lto || build->lto == *selection->lto);
}

/* NAN leaves a build out. */
typedef double error_of(const struct selection *selection, const struct real_build *build);

static double quantile(const struct selection *selection, error_of *error, double share)
{
    g_autoptr(GArray) errors = ARRAY_OF(double);
    for (size_t i = 0; i < selection->count; i++) {
        double value = error(selection, &selection->all[i]) * 100;
        if (!isnan(value) && selected(selection, &selection->all[i]))
            g_array_append_val(errors, value);
    }
    if (!errors->len)
        return NAN;
    gsl_sort(ELEMENTS(errors, double), 1, errors->len);
    return isnan(share)
               ? gsl_stats_mean(ELEMENTS(errors, double), 1, errors->len)
               : gsl_stats_quantile_from_sorted_data(ELEMENTS(errors, double), 1, errors->len, share);
}

static double mean(const struct selection *selection, error_of *error)
{
    return quantile(selection, error, NAN);
}

static double factor_off(double a, double b)
{
    return MAX(a / b, b / a) - 1;
}

static double size_error(const struct selection *selection G_GNUC_UNUSED, const struct real_build *build)
{
    return fabs((build->estimate[BYTES] / build->real[BYTES]) - 1);
}

static double function_error(const struct selection *selection, const struct real_build *build)
{
    return build == &selection->all[build->usual] ? build->function_error : NAN;
}

static double size_factor(const struct selection *selection G_GNUC_UNUSED, const struct real_build *build)
{
    return factor_off(build->estimate[BYTES], build->real[BYTES]);
}

static double guessed_size_factor(const struct selection *selection G_GNUC_UNUSED,
                                  const struct real_build *build)
{
    return factor_off(build->guess[BYTES], build->real[BYTES]);
}

static double change_missed(const struct selection *selection, const struct real_build *build,
                            enum quantity quantity, bool estimated)
{
    const struct real_build *usual = &selection->all[build->usual];
    double expected = estimated ? build->estimate[quantity] / usual->estimate[quantity] : 1;
    return build == usual ? NAN : fabs(expected - (build->real[quantity] / usual->real[quantity]));
}

static double change_error(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build, BYTES, true);
}

static double change_itself(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build, BYTES, false);
}

static double speed_change_error(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build, INSTRUCTIONS, true);
}

static double speed_change_itself(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build, INSTRUCTIONS, false);
}

/* 1 if the estimate moves the other way, of builds whose instructions clearly move. */
static double wrong_sign(const struct selection *selection, const struct real_build *build)
{
    const struct real_build *usual = &selection->all[build->usual];
    double real = (build->real[INSTRUCTIONS] / usual->real[INSTRUCTIONS]) - 1;
    if (fabs(real) <= CLEAR_CHANGE)
        return NAN;
    return real * (build->estimate[INSTRUCTIONS] - usual->estimate[INSTRUCTIONS]) <= 0 ? 1 : 0;
}

static double any_build(const struct selection *selection G_GNUC_UNUSED,
                        const struct real_build *build G_GNUC_UNUSED)
{
    return 1;
}

static int count_of(const struct selection *selection, error_of *error, double value)
{
    int count = 0;
    for (size_t i = 0; i < selection->count; i++)
        count += selected(selection, &selection->all[i]) && error(selection, &selection->all[i]) == value;
    return count;
}

static const struct real_build *sibling(const struct selection *selection, const struct real_build *build,
                                        const char *setting)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->all[i].usual == build->usual && !strcmp(selection->all[i].setting, setting))
            return &selection->all[i];
    return build;
}

static double speedup_factor(const struct selection *selection, const struct real_build *build)
{
    const struct real_build *plain = sibling(selection, build, "noprofile");
    return build == plain ? NAN
                          : factor_off(plain->estimate[INSTRUCTIONS] / build->estimate[INSTRUCTIONS],
                                       plain->real[INSTRUCTIONS] / build->real[INSTRUCTIONS]);
}

static double guessed_speedup_factor(const struct selection *selection, const struct real_build *build)
{
    const struct real_build *plain = sibling(selection, build, "noprofile");
    return build == plain ? NAN
                          : factor_off(plain->guess[INSTRUCTIONS] / build->guess[INSTRUCTIONS],
                                       plain->real[INSTRUCTIONS] / build->real[INSTRUCTIONS]);
}

/* The error of a build that was not among those of the calibration. */
static double calibrated(const struct selection *selection, const struct real_build *build, size_t count)
{
    static const char *const settings[] = {"default", "hot90", "off"};
    /* With a model of one term, the estimates that were fitted elsewhere go in as they are. */
    struct testbed testbed = {.model = {.size = {1}},
                              .usual.size = {selection->all[build->usual].estimate[BYTES]}};
    struct measured_build measured[G_N_ELEMENTS(settings)];
    for (size_t i = 0; i < count; i++) {
        const struct real_build *given = sibling(selection, build, settings[i]);
        if (given == build)
            return NAN;
        measured[i] =
            (struct measured_build){.terms.size = {given->estimate[BYTES]}, .bytes = given->real[BYTES]};
    }
    calibration_fit(&testbed, measured, count);
    const struct terms own = {.size = {build->estimate[BYTES]}};
    return fabs((model_calibrated_bytes(&testbed.model, &own, &testbed.usual) / build->real[BYTES]) - 1);
}

static double after_one_build(const struct selection *selection, const struct real_build *build)
{
    return calibrated(selection, build, 1);
}

static double after_three_builds(const struct selection *selection, const struct real_build *build)
{
    return calibrated(selection, build, 3);
}

/* A tie is wrong for the estimate, but half right for the count of inlines, which ties often. */
static double in_order(const struct selection *selection, enum quantity quantity, bool by_inlines)
{
    double right = 0, pairs = 0;
    for (size_t i = 0; i < selection->count * selection->count; i++) {
        const struct real_build *a = &selection->all[i / selection->count],
                                *b = &selection->all[i % selection->count];
        if (a->usual != b->usual || !selected(selection, a) ||
            a->real[quantity] <= b->real[quantity] * (1 + least_difference[quantity]))
            continue;
        pairs++;
        if (by_inlines)
            right += (1 + (COMPARE(a->inlined, b->inlined) * (quantity == BYTES ? 1 : -1))) / 2.0;
        else
            right += a->estimate[quantity] > b->estimate[quantity] ? 1 : 0;
    }
    return 100 * right / pairs;
}

static void print_cell(const char *unit, double value, double beside)
{
    if (isnan(value))
        printf(" |");
    else if (isnan(beside))
        printf(" %.1f%s |", value, unit);
    else
        printf(" %.1f%s (%.1f%s) |", value, unit, beside, unit);
}

static void print_row(const struct selection *s)
{
    int wrong = count_of(s, wrong_sign, 1);
    printf("| %s%s%s | %d |", s->kind ? s->kind : "all", s->program ? ", " : "", s->program ? s->program : "",
           count_of(s, any_build, 1));
    print_cell("%", quantile(s, size_error, 0.5), quantile(s, size_error, 1));
    print_cell("%", mean(s, function_error), NAN);
    print_cell("", mean(s, change_error), mean(s, change_itself));
    print_cell("%", in_order(s, BYTES, false), in_order(s, BYTES, true));
    print_cell("", mean(s, speed_change_error), mean(s, speed_change_itself));
    print_cell("%", in_order(s, INSTRUCTIONS, false), in_order(s, INSTRUCTIONS, true));
    printf(" %d of %d |\n", wrong, wrong + count_of(s, wrong_sign, 0));
}

static void print_table(const struct selection *all, bool by_program)
{
    puts(
        "| Kind | Builds | `.text`: median error (worst) | Each function | Change of `.text` (\"no change\") "
        "| In order (by inlines) | Change of instructions (\"no change\") | In order (by inlines) | Wrong "
        "sign "
        "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < all->count; i++) {
        const struct real_build *build = &all->all[i];
        if (by_program ? build->usual == i : g_hash_table_add(kinds, (char *)build->kind))
            print_row(&(struct selection){all->all, all->count, .kind = build->kind,
                                          .program = by_program ? build->program : NULL});
    }
    print_row(all);
}

struct error_bars builds_error_bars(const GArray *builds, enum lto lto)
{
    const struct selection kind = {ELEMENTS(builds, struct real_build), builds->len, .lto = &lto};
    return (struct error_bars){.size = quantile(&kind, size_factor, 0.9) / 100,
                               .speed = quantile(&kind, speedup_factor, 0.9) / 100,
                               .size_change = quantile(&kind, change_error, 0.9) / 100,
                               .instructions_change = quantile(&kind, speed_change_error, 0.9) / 100};
}

static void print_each(const struct selection *selection)
{
    puts("\n| Program | Kind | Setting | Real `.text` | Estimate | Real instructions against default | "
         "Estimate "
         "|\n|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < selection->count; i++) {
        const struct real_build *build = &selection->all[i], *usual = &selection->all[build->usual];
        printf("| %s | %s | %s | %.0f | %.0f | %.3f | %.3f |\n", build->program, build->kind, build->setting,
               build->real[BYTES], build->estimate[BYTES],
               build->real[INSTRUCTIONS] / usual->real[INSTRUCTIONS],
               build->estimate[INSTRUCTIONS] / usual->estimate[INSTRUCTIONS]);
    }
}

void builds_report(const GArray *builds, bool each)
{
    const struct selection all = {ELEMENTS(builds, struct real_build), builds->len, .program = NULL};
    print_table(&all, false);
    printf("\nMedian error of .text: %.1f%% with no real build, %.1f%% after calibrating on one, %.1f%% on "
           "three.\n",
           quantile(&all, size_error, 0.5), quantile(&all, after_one_build, 0.5),
           quantile(&all, after_three_builds, 0.5));
    printf("Nine in ten builds are within %.1f%% for .text and %.1f%% for the speed-up; without facts, "
           "%.0f%% and %.1f%%.\n",
           quantile(&all, size_factor, 0.9), quantile(&all, speedup_factor, 0.9),
           quantile(&all, guessed_size_factor, 0.9), quantile(&all, guessed_speedup_factor, 0.9));
    printf("After calibrating on one build, nine in ten are within %.1f%% for .text.\n",
           quantile(&all, after_one_build, 0.9));
    if (!each)
        return;
    putchar('\n');
    print_table(&all, true);
    print_each(&all);
}
