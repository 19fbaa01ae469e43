#include "notebooks-export/sweep/sweep.h"
#include "callgraph/support/file.h"
#include "cli/arguments/suite.h"
#include "cli/guard.h"
#include "cli/journal.h"
#include "notebooks-export/suite/sweep.h"
#include "notebooks-export/sweep/csv.h"
#include "sim/sweep/identity.h"

#include <string.h>

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    GPtrArray *varied;
    unsigned samples;
    struct sweep_options options;
    const char *resume;
};

enum { OPTION_VARY = 0x100, OPTION_SAMPLES, OPTION_SHARD, OPTION_RESUME };

static const struct argp_option options[] = {
    {"vary", OPTION_VARY, "KEY=VALUES", 0,
     "A,B,C or LOW..HIGH, with :STEP, :xFACTOR or :log after it; may be repeated", 0},
    {"samples", OPTION_SAMPLES, "N", 0, "take N quasi-random points, not the whole grid", 0},
    {"shard", OPTION_SHARD, "I/N", 0, "run part I of N, counting from 1; `inlinesim merge` joins their CSV",
     0},
    {"resume", OPTION_RESUME, "FILE", 0, "skip the points in this CSV file, and add the rest to it", 0},
    {0},
};

static void parse_shard(const struct argp_state *state, const char *text, struct sweep_options *into)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    if (g_strv_length(parts) != 2)
        argp_error(state, "--shard takes I/N, such as 1/4, not \"%s\"", text);
    into->shards = parse_count(state, "the N of --shard I/N", parts[1], 1, SWEEP_POINT_LIMIT);
    into->shard = parse_count(state, "the I of --shard I/N", parts[0], 1, into->shards) - 1;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_VARY)
        g_ptr_array_add(arguments->varied, argument);
    else if (key == OPTION_SAMPLES)
        arguments->samples = parse_count(state, "--samples", argument, 1, SWEEP_POINT_LIMIT);
    else if (key == OPTION_SHARD)
        parse_shard(state, argument, &arguments->options);
    else if (key == OPTION_RESUME)
        arguments->resume = argument;
    else if (key == ARGP_KEY_END && !arguments->varied->len)
        argp_error(state, "give at least one --vary; `inlinesim policies` lists the keys");
    else if (key == ARGP_KEY_END && arguments->common.means && arguments->options.shards > 1)
        argp_error(state, "a shard has no means; merge the shards, and give that file to --resume");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE --vary KEY=VALUES...\nSTUDY... --vary KEY=VALUES...",
    .doc = "Runs a policy, or several, at many settings. Marks the frontier of size and speed, and ranks the "
           "parameters. Given several studies, or a folder of them, it goes by their means.\v"
           "Examples:\n"
           "  inlinesim sweep app.afdo --program app.json \\\n"
           "      --vary hot-percentile=90,99,99.9 --vary growth-limit=2..20:2\n"
           "  inlinesim sweep app.afdo --program app.json --samples 2000 --format csv \\\n"
           "      --vary hot-count=10..100000:log --vary hot-callsite-threshold=0..3000\n"
           "  inlinesim sweep datasets --vary hot-percentile=90,95,99,99.9"};

static bool is_set(const struct sweep *sweep, enum common_param param)
{
    struct setting first = sweep_setting(sweep, 0), last = sweep_setting(sweep, sweep->count - 1);
    return !isnan(first.values[param]) && !isnan(last.values[param]);
}

static void warn_of_percentiles(const struct sweep *sweep, const struct summary *summary,
                                enum common_param percentile, enum common_param count)
{
    const char *key = common_params[percentile].name, *other = common_params[count].name;
    for (unsigned axis = 0; axis < sweep->axes->len; axis++) {
        if (sweep_axis(sweep, axis)->param != &common_params[percentile])
            continue;
        if (is_set(sweep, count)) {
            warn("%s replaces %s, so varying %s changes nothing", other, key, key);
            return;
        }
        for (size_t point = 0; point < sweep->count; point++) {
            double value = sweep_value(sweep, point, axis);
            uint32_t asked = (uint32_t)lround(value * (double)CUTOFF_SCALE / 100),
                     used = summary_at(summary, asked).cutoff;
            if (used <= asked)
                continue;
            warn("LLVM rounds a percentile up to one of its %u cutoffs, so %s=%g acts as %g; %s is the "
                 "continuous knob",
                 summary->entry_count, key, value, used * 100.0 / (double)CUTOFF_SCALE, other);
            return;
        }
    }
}

static void warn_of_axes(const struct sweep *sweep, const struct runner *usual)
{
    warn_of_percentiles(sweep, runner_rules(usual)->summary, P_HOT_PERCENTILE, P_HOT_COUNT);
    warn_of_percentiles(sweep, runner_rules(usual)->summary, P_COLD_PERCENTILE, P_COLD_COUNT);
}

struct job {
    struct sweep *sweep;
    const struct common_options *common;
    const char *identity;
    const struct runner *usual; /* for one program: the run of LLVM's default */

    /* For a suite. */
    const struct members *members;
    const struct sweep_options *options;
    double (*errors)[MEASURES];
    gint warned, stopped;
};

static bool writes_rows(const struct common_options *common)
{
    return common->format == FORMAT_CSV && !common->means;
}

static void write_suite(GString *out, const struct job *job)
{
    g_autoptr(Suite) suite = sweep_as_suite(job->sweep);
    memcpy(suite->errors, job->errors, suite->studies->len * sizeof *suite->errors);
    if (job->common->format == FORMAT_TEXT) {
        suite_sweep_text(out, job->sweep, suite, display_for_output(true));
        return;
    }
    json_auto_t *result = suite_sweep_json(job->sweep, suite, !job->common->means);
    suite_arguments_print(out, result, job->common);
}

static int deliver(void *data)
{
    const struct job *job = data;
    bool rows = writes_rows(job->common);
    g_autoptr(GString) out = rows ? sweep_csv(job->sweep, job->identity) : g_string_new(NULL);
    if (!rows && job->members)
        write_suite(out, job);
    else if (job->common->format == FORMAT_JSON)
        json_append(out, sweep_json(job->sweep, job->usual));
    else if (!rows)
        sweep_text(out, job->sweep, job->usual, display_for_output(true));
    return emit(out, job->common->output);
}

static bool run_points(void *data, const struct sweep_options *chosen, struct error *err)
{
    const struct job *job = data;
    return sweep_run(job->sweep, job->usual->testbed, chosen, err);
}

static struct sweep_options options_for(const struct job *job, uint32_t study, unsigned jobs)
{
    struct sweep_options own = *job->options;
    own.study = study;
    own.jobs = jobs;
    return own;
}

static bool has_points(const struct job *job, uint32_t study)
{
    const struct sweep_options own = options_for(job, study, 0);
    g_autoptr(SizeArray) points = sweep_pending(job->sweep, &own);
    return points->len;
}

/*
 * The means need each study's error bars, which the rows lack. So for those, a study is loaded even if all
 * its points are done.
 */
static bool wants_study(void *data, uint32_t study)
{
    struct job *job = data;
    return !g_atomic_int_get(&job->stopped) && (!writes_rows(job->common) || has_points(job, study));
}

static bool run_study(void *data, const struct visit *visit, struct error *err)
{
    struct job *job = data;
    g_autoptr(Runner) usual = runner_new(visit->testbed);
    if (!runner_run(usual, &visit->testbed->usual_setting, err))
        return false;
    suite_widen_errors(job->errors[visit->study], usual);
    if (g_atomic_int_compare_and_exchange(&job->warned, 0, 1))
        warn_of_axes(job->sweep, usual);
    g_clear_pointer(&usual, runner_free);
    const struct sweep_options own = options_for(job, visit->study, visit->jobs);
    bool ok = sweep_run(job->sweep, visit->testbed, &own, err);
    if (has_points(job, visit->study))
        g_atomic_int_set(&job->stopped, 1);
    return ok;
}

static bool run_studies(void *data, const struct sweep_options *chosen, struct error *err)
{
    struct job *job = data;
    job->options = chosen;
    const struct visitor visitor = {job->sweep->study_points / chosen->shards, run_study, wants_study, job};
    return members_visit(job->members, &visitor, err);
}

/* Decides where the rows and the result are written. It fails if one would replace an input. */
static bool choose_files(struct journal_options *journal, char **partial, const struct arguments *arguments,
                         struct error *err)
{
    const char *output = arguments->common.output, *resume = arguments->resume;
    bool csv = writes_rows(&arguments->common), one_file = output && resume && file_same(output, resume);
    if (one_file && !csv)
        return error_at(
            err, output, 0,
            "this is the input of --resume, and its rows would be replaced; write somewhere else");
    *partial = output && !resume && !file_is_stream(output) ? g_strconcat(output, ".partial", NULL) : NULL;
    *journal = (struct journal_options){
        .sweep = arguments->options, .resume = resume, .partial = *partial, .stream = csv && !output};
    journal->deliver = journal->stream || one_file ? NULL : deliver;
    const char *rows = resume ? resume : *partial;
    return !rows || guard_check(rows, err);
}

static int sweep_program(struct job job, const struct inputs *inputs, struct journal_options journal)
{
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) usual = runner_new(testbed);
    g_autofree char *identity = sweep_identity(job.sweep, usual, &err);
    struct setting setting = setting_default(&policy_llvm);
    if (!identity || !runner_run(usual, &setting, &err))
        return fail(&err);
    job.usual = usual;
    warn_of_axes(job.sweep, usual);
    journal.identity = job.identity = identity;
    journal.run = run_points;
    journal.data = &job;
    return journal_run(job.sweep, &journal);
}

static int sweep_suite(struct job job, const struct inputs *inputs, struct journal_options journal)
{
    struct error err;
    g_auto(Members) members = {0};
    if (!suite_arguments_open(&members, inputs, job.common, &err))
        return fail(&err);
    job.members = &members;
    if (!sweep_over_suite(job.sweep, &members, &err))
        return fail_usage(&err);
    g_autofree void *errors = g_malloc0_n(members.paths->len, sizeof *job.errors);
    job.errors = errors;
    g_autofree char *identity = sweep_suite_identity(job.sweep, &members, &err);
    journal.identity = job.identity = identity;
    journal.run = run_studies;
    journal.data = &job;
    return identity ? journal_run(job.sweep, &journal) : fail(&err);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GPtrArray) varied = g_ptr_array_new();
    struct arguments arguments = {.inputs = &inputs,
                                  .varied = varied,
                                  .options.shards = 1,
                                  .common = {
                                      .most_policies = UINT32_MAX,
                                      .takes_suite = true,
                                      .has_means = true,
                                      .formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV,
                                  }};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    g_ptr_array_add(varied, NULL);
    arguments.options.jobs = arguments.common.jobs;
    if (!g_strcmp0(arguments.common.output, "-"))
        arguments.common.output = NULL;
    struct error err;
    g_autoptr(Sweep) sweep = sweep_new(inputs_setting(&inputs, 0), inputs.settings->len,
                                       (const char *const *)varied->pdata, arguments.samples, &err);
    if (!sweep)
        return fail_usage(&err);
    struct journal_options journal;
    g_autofree char *partial = NULL;
    if (!choose_files(&journal, &partial, &arguments, &err))
        return fail(&err);
    const struct job job = {.sweep = sweep, .common = &arguments.common};
    return (inputs.suite ? sweep_suite : sweep_program)(job, &inputs, journal);
}

const struct command command_sweep = {.name = "sweep",
                                      .summary = "run many settings, and find the frontier of size and speed",
                                      .rank = 30,
                                      .run = run};
