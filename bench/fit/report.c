/* The errors of the estimates, as Markdown. */
#include "bench/fit/builds.h"
#include "sim/calibration/calibration.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <stdio.h>
#include <string.h>

/* Pairs that really differ by less than this are not asked to be in order. */
static const double least_difference[QUANTITIES] = {[BYTES] = 0.03, [INSTRUCTIONS] = 0.01, [TIME] = 0.02};

struct selection {
    const struct real_build *all;
    size_t count;
    const char *program, *kind; /* NULL for every one */
    const enum lto *lto;        /* NULL for every kind of LTO */
    enum quantity quantity;     /* that is asked about */
    bool repeats; /* Whether to select the repeats of the default build, in place of all the others. */
};

static bool selected(const struct selection *selection, const struct real_build *build)
{
    return build->is_repeat == selection->repeats &&
           (!selection->program || build->program == selection->program) &&
           (!selection->kind || build->kind == selection->kind) &&
           (!selection->lto || build->lto == *selection->lto);
}

/* NAN leaves a build out. */
typedef double error_of(const struct selection *selection, const struct real_build *build);

static double quantile(const struct selection *selection, error_of *error, double share)
{
    g_autoptr(DoubleArray) errors = array_new(DoubleArray);
    for (size_t i = 0; i < selection->count; i++) {
        double value = error(selection, &selection->all[i]) * 100;
        if (!isnan(value) && selected(selection, &selection->all[i]))
            array_push(errors, value);
    }
    if (!errors->len)
        return NAN;
    gsl_sort(errors->at, 1, errors->len);
    return isnan(share) ? gsl_stats_mean(errors->at, 1, errors->len)
                        : gsl_stats_quantile_from_sorted_data(errors->at, 1, errors->len, share);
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
                            double expected)
{
    const struct real_build *usual = &selection->all[build->usual];
    return build == usual
               ? NAN
               : fabs(expected - (build->real[selection->quantity] / usual->real[selection->quantity]));
}

static double change_error(const struct selection *selection, const struct real_build *build)
{
    enum quantity asked = selection->quantity;
    return change_missed(selection, build,
                         build->estimate[asked] / selection->all[build->usual].estimate[asked]);
}

static double profiled_change_error(const struct selection *selection, const struct real_build *build)
{
    return g_str_equal(build->setting, "noprofile") ? NAN : change_error(selection, build);
}

static double unrecorded_change_error(const struct selection *selection, const struct real_build *build)
{
    enum quantity asked = selection->quantity;
    return change_missed(selection, build,
                         build->unrecorded[asked] / selection->all[build->usual].unrecorded[asked]);
}

static double change_itself(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build, 1);
}

static double change_by_counting(const struct selection *selection, const struct real_build *build)
{
    return change_missed(selection, build,
                         build->real[INSTRUCTIONS] / selection->all[build->usual].real[INSTRUCTIONS]);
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

/*
 * The error of the speed-up over the build without a profile. It goes by instructions where time was not
 * measured.
 */
static double speedup_off(const struct selection *selection, const struct real_build *build, bool guessed)
{
    const struct real_build *plain = sibling(selection, build, "noprofile");
    enum quantity by = isnan(build->real[TIME]) ? INSTRUCTIONS : TIME;
    double estimated =
        guessed ? plain->guess[by] / build->guess[by] : plain->estimate[by] / build->estimate[by];
    return build == plain ? NAN : factor_off(estimated, plain->real[by] / build->real[by]);
}

static double speedup_factor(const struct selection *selection, const struct real_build *build)
{
    return speedup_off(selection, build, false);
}

static double guessed_speedup_factor(const struct selection *selection, const struct real_build *build)
{
    return speedup_off(selection, build, true);
}

/* The error of a build that was not among those of the calibration. */
static double calibrated(const struct selection *selection, const struct real_build *build, size_t count)
{
    static const char *const settings[] = {"default", "hot90", "off"};
    /* With a model of one term, the estimates that were fitted elsewhere go in as they are. */
    struct testbed testbed = {.model = {.weights.size = {1}},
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

/*
 * The percentage of pairs of builds that are ranked in their real order. A tie is wrong for the estimate, but
 * half right for the count of inlinings, which ties often.
 */
static double in_order(const struct selection *selection, bool by_inlines)
{
    enum quantity quantity = selection->quantity;
    double right = 0, pairs = 0;
    for (size_t i = 0; i < selection->count * selection->count; i++) {
        const struct real_build *a = &selection->all[i / selection->count],
                                *b = &selection->all[i % selection->count];
        if (a->usual != b->usual || !selected(selection, a) || !selected(selection, b) ||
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

static double build_count(const struct selection *selection)
{
    return count_of(selection, any_build, 1);
}

static double median_size_error(const struct selection *selection)
{
    return quantile(selection, size_error, 0.5);
}

static double worst_size_error(const struct selection *selection)
{
    return quantile(selection, size_error, 1);
}

static double noise(const struct selection *selection)
{
    struct selection repeats = *selection;
    repeats.repeats = true;
    return mean(&repeats, change_itself);
}

static double in_order_by_estimate(const struct selection *selection)
{
    return in_order(selection, false);
}

static double in_order_by_inlines(const struct selection *selection)
{
    return in_order(selection, true);
}

/* A column shows the mean of `error`, or else `figure`. */
struct column {
    const char *heading;
    error_of *error;
    double (*figure)(const struct selection *selection);
};

enum { MOST_COLUMNS = 9 };

static const struct column tables[QUANTITIES][MOST_COLUMNS] = {
    [BYTES] = {{"Builds", .figure = build_count},
               {"Median error, %", .figure = median_size_error},
               {"Worst, %", .figure = worst_size_error},
               {"Each function, %", .error = function_error},
               {"Error of the change", .error = change_error},
               {"Guessing no change", .error = change_itself},
               {"In order, %", .figure = in_order_by_estimate}},
    [INSTRUCTIONS] = {{"Error of the change", .error = change_error},
                      {"Builds with a profile alone", .error = profiled_change_error},
                      {"With the libraries' share guessed", .error = unrecorded_change_error},
                      {"Guessing no change", .error = change_itself},
                      {"In order, %", .figure = in_order_by_estimate},
                      {"In order by inlinings, %", .figure = in_order_by_inlines}},
    [TIME] = {{"Error of the change", .error = change_error},
              {"Builds with a profile alone", .error = profiled_change_error},
              {"Guessing no change", .error = change_itself},
              {"Going by real instructions", .error = change_by_counting},
              {"The default against itself", .figure = noise},
              {"In order, %", .figure = in_order_by_estimate}},
};

static void print_row(const struct selection *s)
{
    printf("| %s%s%s |", s->kind ? s->kind : "all", s->program ? ", " : "", s->program ? s->program : "");
    for (const struct column *column = tables[s->quantity]; column->heading; column++) {
        double value = column->error ? mean(s, column->error) : column->figure(s);
        if (isnan(value))
            printf(" |");
        else
            printf(" %.*f |", column->figure == build_count ? 0 : 1, value);
    }
    putchar('\n');
}

static void print_table(struct selection all, enum quantity quantity, bool by_program)
{
    static const char *const titles[] = {
        [BYTES] = "`.text`", [INSTRUCTIONS] = "Instructions", [TIME] = "Time"};
    g_autoptr(GString) rule = g_string_new("|---|");
    all.quantity = quantity;
    printf("\n| %s |", titles[quantity]);
    for (const struct column *column = tables[quantity]; column->heading; column++) {
        printf(" %s |", column->heading);
        g_string_append(rule, "--:|");
    }
    printf("\n%s\n", rule->str);
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < all.count; i++) {
        struct selection row = all;
        row.kind = all.all[i].kind;
        row.program = by_program ? all.all[i].program : NULL;
        if (by_program ? all.all[i].usual == i : g_hash_table_add(kinds, (char *)row.kind))
            print_row(&row);
    }
    print_row(&all);
}

static void print_tables(const struct selection *all, bool by_program)
{
    print_table(*all, BYTES, by_program);
    print_table(*all, INSTRUCTIONS, by_program);
    if (!isnan(all->all->real[TIME]))
        print_table(*all, TIME, by_program);
}

static double change_bar(struct selection selection, enum quantity quantity)
{
    selection.quantity = quantity;
    return quantile(&selection, change_error, 0.9) / 100;
}

struct error_bars builds_error_bars(const RealBuildArray *builds, enum lto lto)
{
    const struct selection kind = {builds->at, builds->len, .lto = &lto};
    return (struct error_bars){.size = quantile(&kind, size_factor, 0.9) / 100,
                               .speed = quantile(&kind, speedup_factor, 0.9) / 100,
                               .size_change = change_bar(kind, BYTES),
                               .instructions_change = change_bar(kind, INSTRUCTIONS),
                               .time_change = change_bar(kind, TIME)};
}

static void print_each(const struct selection *selection)
{
    puts("\n| Program | Kind | Setting | Real `.text` | Estimate | Real instructions, over the default's | "
         "Estimate | Real time | Estimate |\n"
         "|---|---|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < selection->count; i++) {
        const struct real_build *build = &selection->all[i], *usual = &selection->all[build->usual];
        printf("| %s | %s | %s | %.0f | %.0f |", build->program, build->kind, build->setting,
               build->real[BYTES], build->estimate[BYTES]);
        for (enum cost cost = 0; cost < COSTS; cost++)
            printf(" %.3f | %.3f |", build->real[cost] / usual->real[cost],
                   build->estimate[cost] / usual->estimate[cost]);
        putchar('\n');
    }
}

/*
 * Each limit is a little above the measured error, so that a change for the worse fails even if its wider
 * error bars are pasted in.
 */
static const struct {
    bool for_aarch64;
    const char *kind, *what;
    enum quantity quantity;
    error_of *error;
    double most;
} limits[] = {
    {false, "O3-thin", "the change of time", TIME, change_error, 2.1},
    {false, "O3-thin", "the change of instructions", INSTRUCTIONS, change_error, 1.6},
    {false, "O3-thin", "the change of .text", BYTES, change_error, 4},
    {false, "O3-thin", "each function's bytes", BYTES, function_error, 20},
    {false, "single", "the change of instructions", INSTRUCTIONS, change_error, 1.8},
    {false, "single", "the change of .text", BYTES, change_error, 3.5},
    {true, "single", "the change of .text", BYTES, change_error, 4.2},
};

bool builds_hold_limits(const RealBuildArray *builds)
{
    bool held = true;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const struct selection kind = {builds->at, builds->len, .kind = g_intern_string(limits[i].kind),
                                       .quantity = limits[i].quantity};
        double error = mean(&kind, limits[i].error);
        if (limits[i].for_aarch64 != kind.all->for_aarch64 || error <= limits[i].most)
            continue;
        fprintf(stderr, "fit-model: for %s, %s errs by %.2f, and the limit is %g\n", limits[i].kind,
                limits[i].what, error, limits[i].most);
        held = false;
    }
    return held;
}

void builds_report(const RealBuildArray *builds, bool each)
{
    const struct selection all = {builds->at, builds->len, .program = NULL};
    print_tables(&all, false);
    printf("\nMedian error of .text: %.1f%% with no real build, %.1f%% after calibrating on one, %.1f%% on "
           "three.\n",
           quantile(&all, size_error, 0.5), quantile(&all, after_one_build, 0.5),
           quantile(&all, after_three_builds, 0.5));
    printf("Nine in ten builds are within %.1f%% for .text and %.1f%% for the speed-up; without facts, "
           "%.0f%% and %.1f%%.\n",
           quantile(&all, size_factor, 0.9), quantile(&all, speedup_factor, 0.9),
           quantile(&all, guessed_size_factor, 0.9), quantile(&all, guessed_speedup_factor, 0.9));
    if (!all.all->for_aarch64)
        printf("\nFor sim/model.h and sim/calibration/file.c:\n#define GUESSED_SIZE_FACTOR %.1f\n#define "
               "GUESSED_SPEED_FACTOR %.1f\n"
               "#define CALIBRATED_SIZE_ERROR %.2g\n",
               1 + (quantile(&all, guessed_size_factor, 0.9) / 100),
               1 + (quantile(&all, guessed_speedup_factor, 0.9) / 100),
               quantile(&all, after_one_build, 0.9) / 100);
    if (!each)
        return;
    print_tables(&all, true);
    print_each(&all);
}
