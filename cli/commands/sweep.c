#include "notebooks-export/results/sweep.h"
#include "cli/arguments/inputs.h"
#include "cli/journal.h"
#include "sim/sweep/rows.h"

#include <string.h>
#include <unistd.h>

enum { JOB_LIMIT = 1024 };

struct arguments {
    struct inputs *inputs;
    GPtrArray *varied;
    enum format format;
    unsigned samples;
    struct sweep_options options;
    const char *resume, *output;
};

enum { OPTION_VARY = 0x100, OPTION_SAMPLES, OPTION_SHARD, OPTION_RESUME, OPTION_FORMAT };

static const struct argp_option options[] = {
    {"vary", OPTION_VARY, "KEY=VALUES", 0,
     "A,B,C or LOW..HIGH, with :STEP, :xFACTOR or :log after it; may be repeated", 0},
    {"samples", OPTION_SAMPLES, "N", 0, "take N quasi-random points, not the whole grid", 0},
    {"jobs", 'j', "N", 0, "threads (one for each processor)", 0},
    {"shard", OPTION_SHARD, "I/N", 0, "run part I of N, counting from 1; `inlinesim merge` joins their CSV",
     0},
    {"resume", OPTION_RESUME, "FILE", 0, "skip the points in this CSV file, and add the rest to it", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json or csv", 0},
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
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
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_VARY)
        g_ptr_array_add(arguments->varied, argument);
    else if (key == OPTION_SAMPLES)
        arguments->samples = parse_count(state, "--samples", argument, 1, SWEEP_POINT_LIMIT);
    else if (key == 'j')
        arguments->options.jobs = parse_count(state, "--jobs", argument, 1, JOB_LIMIT);
    else if (key == OPTION_SHARD)
        parse_shard(state, argument, &arguments->options);
    else if (key == OPTION_RESUME)
        arguments->resume = argument;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV);
    else if (key == 'o')
        arguments->output = strcmp(argument, "-") ? argument : NULL;
    else if (key == ARGP_KEY_END && !arguments->varied->len)
        argp_error(state, "give at least one --vary; `inlinesim policies` lists the keys");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE --vary KEY=VALUES...",
    "Runs a policy, or several, at many settings. Marks the frontier of size and speed, and ranks the "
    "parameters.\v"
    "Examples:\n"
    "  inlinesim sweep app.afdo --program app.json \\\n"
    "      --vary hot-percentile=90,99,99.9 --vary growth-limit=2..20:2\n"
    "  inlinesim sweep app.afdo --program app.json --samples 2000 --format csv \\\n"
    "      --vary hot-count=10..100000:log --vary hot-callsite-threshold=0..3000",
    .children = inputs_children};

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

static GString *report(const struct sweep *sweep, const struct runner *usual, enum format format,
                       const char *identity)
{
    if (format == FORMAT_CSV)
        return journal_csv(sweep, identity);
    GString *out = g_string_new(NULL);
    if (format == FORMAT_JSON)
        json_append(out, sweep_json(sweep, usual));
    else
        sweep_text(out, sweep, usual, display_for_output(true));
    return out;
}

static int run_sweep(struct sweep *sweep, const struct runner *usual, const struct arguments *arguments)
{
    struct error err;
    g_autofree char *identity = sweep_identity(sweep, usual->testbed);
    if (arguments->output && g_file_test(arguments->output, G_FILE_TEST_EXISTS) &&
        !g_file_test(arguments->output, G_FILE_TEST_IS_REGULAR)) {
        error_format(&err, arguments->output, 0, "cannot write: not a regular file");
        return fail(&err);
    }
    g_autofree char *partial =
        arguments->output && !arguments->resume ? g_strconcat(arguments->output, ".partial", NULL) : NULL;
    struct journal_options journal = {arguments->options, identity, partial ? partial : arguments->resume,
                                      arguments->format == FORMAT_CSV && !arguments->output};
    if ((arguments->resume && !journal_resume(sweep, identity, arguments->resume, &err)) ||
        !journal_run(sweep, usual->testbed, &journal, &err))
        return fail(&err);
    if (journal.stream)
        return EXIT_DONE;
    /* A resumed file may hold the rows of other shards. */
    for (size_t point = 0; point < sweep->count; point++)
        sweep->done[point] &= point % journal.sweep.shards == journal.sweep.shard;
    g_autoptr(GString) out = report(sweep, usual, arguments->format, identity);
    int status = emit(out, arguments->output);
    if (partial && status == EXIT_DONE)
        unlink(partial);
    return status;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    g_autoptr(GPtrArray) varied = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    struct arguments arguments = {&inputs, varied, FORMAT_TEXT, .options.shards = 1};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Sweep) sweep = sweep_new(inputs_setting(&inputs, 0), inputs.settings->len,
                                       (const char *const *)varied->pdata, arguments.samples, &err);
    if (!sweep)
        return fail_usage(&err);
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) usual = runner_new(testbed);
    struct setting setting = setting_default(&policy_llvm);
    if (!runner_run(usual, &setting, &err))
        return fail(&err);
    warn_of_percentiles(sweep, usual->plan->rules.summary, P_HOT_PERCENTILE, P_HOT_COUNT);
    warn_of_percentiles(sweep, usual->plan->rules.summary, P_COLD_PERCENTILE, P_COLD_COUNT);
    return run_sweep(sweep, usual, &arguments);
}

const struct command command_sweep = {"sweep", "run many settings, and find the frontier of size and speed",
                                      30, run};
