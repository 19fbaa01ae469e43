#include "notebooks-export/results/verify.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "cli/toolchain/opt.h"
#include "sim/analysis/reading.h"
#include "sim/export/flags.h"

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    GPtrArray *remarks, *link_remarks, *ir;
    const char *opt, *binary;
    double threshold, cgscc_threshold;
};

enum {
    OPTION_REMARKS = 0x100,
    OPTION_LINK_REMARKS,
    OPTION_OPT,
    OPTION_IR,
    OPTION_BINARY,
    OPTION_THRESHOLD,
    OPTION_CGSCC_THRESHOLD
};

static const struct argp_option options[] = {
    {"remarks", OPTION_REMARKS, "FILE", 0,
     "a build's messages under -Rpass=inline, or a YAML optimisation record; may be repeated", 0},
    {"link-remarks", OPTION_LINK_REMARKS, "FILE", 0,
     "the same from an LTO link, if they cannot be told from the compiler's; may be repeated", 0},
    {"binary", OPTION_BINARY, "ELF", 0,
     "the build's binary, to compare the functions that are left and their bytes", 0},
    {"opt", OPTION_OPT, "PROGRAM", 0, "without remarks, the opt to run (that of the IR's release)", 0},
    {"ir", OPTION_IR, "FILE", 0,
     "the IR or folder to run it on, if --program is a facts file; may be repeated", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0,
     "exit with 1 below this agreement of the sample loader (95, at the compile step)", 0},
    {"cgscc-threshold", OPTION_CGSCC_THRESHOLD, "PERCENT", 0,
     "the same for the CGSCC inliner, by callee and caller (0)", 0},
    {0},
};

static bool has_remarks(const struct arguments *arguments)
{
    return arguments->remarks->len || arguments->link_remarks->len;
}

static void check_arguments(const struct arguments *arguments, const struct argp_state *state)
{
    if (has_remarks(arguments))
        return;
    if (setting_needs_profile(inputs_setting(arguments->inputs, 0)))
        argp_error(
            state,
            "opt has no options for this setting; build what `inlinesim export` writes, and give --remarks");
    if (!arguments->inputs->programs->len)
        argp_error(state, "give the compiler's --remarks, or IR as the --program to run opt on");
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_REMARKS || key == OPTION_LINK_REMARKS)
        g_ptr_array_add(key == OPTION_REMARKS ? arguments->remarks : arguments->link_remarks,
                        guard_input(argument));
    else if (key == OPTION_IR)
        g_ptr_array_add(arguments->ir, guard_input(argument));
    else if (key == OPTION_OPT)
        arguments->opt = guard_input(argument);
    else if (key == OPTION_BINARY)
        arguments->binary = guard_input(argument);
    else if (key == OPTION_THRESHOLD)
        arguments->threshold = parse_percent(state, "--threshold", argument, 0, 100);
    else if (key == OPTION_CGSCC_THRESHOLD)
        arguments->cgscc_threshold = parse_percent(state, "--cgscc-threshold", argument, 0, 100);
    else if (key == ARGP_KEY_END)
        check_arguments(arguments, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE",
    .doc = "Compares the inlinings of both inliners with a compiler's, at each step of the build, and shows "
           "where each function first differs, and why.\v"
           "Examples:\n"
           "  inlinesim verify app.afdo --program dumps/\n"
           "  inlinesim verify app.afdo --program app.json --remarks build.log \\\n"
           "      --binary app --llvm=-profile-summary-cutoff-hot=900000"};

static bool load_all(struct remarks *remarks, const GPtrArray *paths, struct error *err)
{
    for (guint i = 0; i < paths->len; i++)
        if (!remarks_load(remarks, paths->pdata[i], err))
            return false;
    return true;
}

static bool gather_remarks(const struct arguments *arguments, const struct runner *runner,
                           struct remarks *remarks, unsigned *steps, struct error *err)
{
    if (!has_remarks(arguments)) {
        const struct opt_job job = {.opt = arguments->opt,
                                    .profile = arguments->inputs->profile,
                                    .llvm_options = arguments->inputs->llvm_options,
                                    .paths = arguments->ir->len ? arguments->ir : arguments->inputs->programs,
                                    .runner = runner};
        return opt_run(&job, remarks, steps, err);
    }
    if (!load_all(remarks, arguments->link_remarks, err))
        return false;
    remarks_set_step(remarks, 0, true);
    return load_all(remarks, arguments->remarks, err);
}

/*
 * Whether the simulated loader refused a call by LLVM's cost analysis. If neither side inlined anything, such
 * a refusal is still a prediction that the remarks have confirmed.
 */
static bool loader_refused_by_price(const struct runner *runner)
{
    g_autoptr(ListedDecisionArray) all = runner_planned_decisions(runner);
    for (guint i = 0; i < all->len; i++) {
        enum reason reason = all->at[i].decision.reason;
        if (reason == REASON_NEVER || reason == REASON_TOO_COSTLY)
            return true;
    }
    return false;
}

static bool compared_any(const struct runner *runner, const struct verification *verification,
                         struct error *err)
{
    const struct agreement *loader = &verification->loader.all, *cgscc = &verification->cgscc.all;
    if (loader->real || loader->simulated)
        return true;
    if (!runner_graph(runner)->matched_samples)
        return error_set(err,
                         "nothing was compared: no sample matches the program; `inlinesim show` says why");
    return cgscc->real || cgscc->simulated || loader_refused_by_price(runner) ||
           error_set(err, "nothing was compared: neither side inlined a call");
}

static bool agrees(const struct arguments *arguments, const struct verification *verification,
                   struct error *err)
{
    enum { USUAL_THRESHOLD = 95 };
    const struct inliner_check *loader = &verification->loader;
    bool usual = isnan(arguments->threshold);
    double threshold = usual ? (double)USUAL_THRESHOLD : arguments->threshold;
    /*
     * By default only the compile step is judged. The link is simulated from that step's IR, so it agrees
     * less even if the build is described rightly.
     */
    double score =
        usual && loader->steps & 1U << AT_COMPILE ? loader->each[AT_COMPILE].score : loader->all.score;
    if (score * 100 < threshold)
        return error_set(err, "the agreement is below %g%%", threshold);
    if (arguments->cgscc_threshold > 0 && !verification->cgscc.steps)
        return error_set(err, "no remark is the CGSCC inliner's; build with -Rpass=inline");
    return verification->cgscc.all.pair_score * 100 >= arguments->cgscc_threshold ||
           error_set(err, "the CGSCC inliner's agreement is below %g%%", arguments->cgscc_threshold);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) link_paths = g_ptr_array_new();
    g_autoptr(GPtrArray) ir = g_ptr_array_new();
    struct arguments arguments = {
        .inputs = &inputs,
        .remarks = paths,
        .link_remarks = link_paths,
        .ir = ir,
        .threshold = NAN,
        .common = {.formats = FORMAT_TEXT | FORMAT_JSON,
                   .top_help = "how many functions each list of the text shows (20)",
                   .top = 20}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    struct runner *runner = inputs_run(&inputs, true, &err);
    g_auto(Remarks) remarks = remarks_new();
    unsigned steps = 0;
    if (!runner || !gather_remarks(&arguments, runner, &remarks, &steps, &err))
        return fail(&err);

    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_auto(Verification) verification = verification_new(outcomes, &remarks, steps);
    if (arguments.binary && !binary_check_run(&verification.binary, runner, arguments.binary, &err))
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, verification_json(runner->testbed, &verification));
    else
        verification_text(out, runner->testbed, &verification, arguments.common.top,
                          display_for_output(inputs.raw_names));
    int status = emit(out, arguments.common.output);
    return status || (compared_any(runner, &verification, &err) && agrees(&arguments, &verification, &err))
               ? status
               : fail(&err);
}

const struct command command_verify = {"verify", "compare a run with what your compiler inlined", 70, run};
