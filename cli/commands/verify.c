#include "callgraph/support/file.h"
#include "cli/arguments/inputs.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/scratch.h"
#include "notebooks-export/agreement_output.h"
#include "sim/export/flags.h"

#include <string.h>

struct arguments {
    struct inputs *inputs;
    GPtrArray *remarks, *ir;
    const char *opt;
    double threshold;
    enum format format;
    unsigned top;
};

enum { OPTION_REMARKS = 0x100, OPTION_OPT, OPTION_IR, OPTION_THRESHOLD, OPTION_FORMAT, OPTION_TOP };

static const struct argp_option options[] = {
    {"remarks", OPTION_REMARKS, "FILE", 0,
     "a build's messages under -Rpass=sample-profile-inline, or a YAML optimisation record; may be repeated",
     0},
    {"opt", OPTION_OPT, "PROGRAM", 0, "without --remarks, the opt to run (opt-19)", 0},
    {"ir", OPTION_IR, "FILE", 0,
     "the IR or folder to run it on, if --program is a facts file; may be repeated", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0, "exit with 1 below this agreement (95)", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {"top", OPTION_TOP, "N", 0, "how many functions the text shows (20)", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    static const struct param threshold = {"--threshold", PARAM_REAL, 95, 0, 100, .help = "in percent"};
    struct arguments *arguments = state->input;
    struct error err;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_REMARKS || key == OPTION_IR)
        g_ptr_array_add(key == OPTION_IR ? arguments->ir : arguments->remarks, argument);
    else if (key == OPTION_OPT)
        arguments->opt = argument;
    else if (key == OPTION_THRESHOLD && !param_parse(&threshold, argument, &arguments->threshold, &err))
        argp_error(state, "%s", err.message);
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON);
    else if (key == OPTION_TOP)
        arguments->top = parse_count(state, "--top", argument, 0, UINT32_MAX);
    else if (key == ARGP_KEY_END && !arguments->remarks->len &&
             setting_needs_profile(inputs_setting(arguments->inputs, 0)))
        argp_error(
            state,
            "opt has no options for this setting; build what `inlinesim export` writes, and give --remarks");
    else if (key == ARGP_KEY_END && !arguments->remarks->len && !arguments->inputs->programs->len)
        argp_error(state, "give the compiler's --remarks, or IR as the --program to run opt on");
    else if (key != OPTION_THRESHOLD)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {options, parse, "PROFILE",
                                   "Compares the policy's inlinings with a compiler's, and shows where each "
                                   "function first differs, and why.\v"
                                   "Examples:\n"
                                   "  inlinesim verify app.afdo --program dumps/\n"
                                   "  inlinesim verify app.afdo --program app.json --remarks build.log \\\n"
                                   "      --llvm=-profile-summary-cutoff-hot=900000 --threshold 98",
                                   .children = inputs_children};

static bool add_remarks(struct remarks *remarks, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    return bytes && remarks_parse(remarks, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

/* opt reads no gzip. */
static bool copy_unpacked(const char *path, const char *copy, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    return bytes && file_write(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

static GPtrArray *opt_command(const char *opt, const struct runner *runner, const char *scratch)
{
    GPtrArray *command = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_ptr_array_add(command, g_strdup(opt));
    g_ptr_array_add(command, g_strconcat(scratch, "/ir", NULL));
    g_ptr_array_add(command, g_strconcat("-sample-profile-file=", scratch, "/profile", NULL));
    g_ptr_array_add(command, g_strconcat("-pass-remarks-output=", scratch, "/remarks", NULL));
    g_ptr_array_add(command, g_strdup("-pass-remarks-filter=sample-profile-inline"));
    g_ptr_array_add(command, g_strdup("-passes=sample-profile"));
    g_ptr_array_add(command, g_strdup("-disable-output"));
    struct setting for_llvm = setting_for_clang(&runner->setting, &runner->totals, false);
    g_autofree char *flags = flags_text(&for_llvm, "", FLAGS_COMPILE);
    g_auto(GStrv) lines = g_strsplit(flags, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "-mllvm "))
            g_ptr_array_add(command, g_strdup(*line + strlen("-mllvm ")));
    return command;
}

static bool run_opt(const struct arguments *arguments, const struct runner *runner, struct remarks *remarks,
                    struct error *err)
{
    g_autoptr(Scratch) scratch = scratch_new(err);
    g_autoptr(GPtrArray) files =
        scratch
            ? import_list_ir(arguments->ir->len ? arguments->ir : arguments->inputs->programs, scratch, err)
            : NULL;
    if (!files)
        return false;
    if (!files->len)
        return error_set(err, "opt needs IR: give it with --ir, or give the compiler's --remarks");
    if (!g_file_test(arguments->inputs->profile, G_FILE_TEST_IS_REGULAR))
        return error_set(err, "opt needs the profile in a file, not in a pipe");
    g_autofree char *profile = g_strconcat(scratch, "/profile", NULL),
                    *ir = g_strconcat(scratch, "/ir", NULL);
    g_autofree char *record = g_strconcat(scratch, "/remarks", NULL);
    g_autoptr(GPtrArray) command = opt_command(arguments->opt, runner, scratch);
    bool ok = copy_unpacked(arguments->inputs->profile, profile, err);
    for (guint i = 0; ok && i < files->len; i++) {
        g_autoptr(GBytes) output = copy_unpacked(files->pdata[i], ir, err)
                                       ? run_program((const char *const *)command->pdata, err)
                                       : NULL;
        ok = output && add_remarks(remarks, record, err);
    }
    return ok;
}

static bool gather_remarks(const struct arguments *arguments, const struct runner *runner,
                           struct remarks *remarks, struct error *err)
{
    for (guint i = 0; i < arguments->remarks->len; i++)
        if (!add_remarks(remarks, arguments->remarks->pdata[i], err))
            return false;
    return arguments->remarks->len || run_opt(arguments, runner, remarks, err);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) ir = g_ptr_array_new();
    struct arguments arguments = {&inputs, paths, ir, "opt-19", 95, FORMAT_TEXT, 20};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    struct runner *runner = inputs_run(&inputs, false, &err);
    g_auto(Remarks) remarks = remarks_new();
    if (!runner || !gather_remarks(&arguments, runner, &remarks, &err))
        return fail(&err);

    struct agreement agreement = agreement_measure(runner->plan, &remarks);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON)
        json_append(out, agreement_json(runner->testbed, &agreement));
    else
        agreement_text(out, runner->testbed, &agreement, arguments.top, inputs.raw_names);
    bool enough = agreement.score * 100 >= arguments.threshold;
    agreement_clear(&agreement);
    int status = emit(out, NULL);
    error_format(&err, NULL, 0, "the agreement is below %g%%", arguments.threshold);
    return status || enough ? status : fail(&err);
}

const struct command command_verify = {"verify", "compare a run with what your compiler inlined", 70, run};
