#include "cli/arguments/options.h"

#include "callgraph/support/file.h"
#include "cli/arguments/inputs.h"
#include "cli/guard.h"

#include <omp.h>

enum { OPTION_FORMAT = 0x2000, OPTION_TOP, OPTION_MEANS };
enum { MOST_JOBS = 1024 };

static void set_jobs(struct common_options *common, unsigned jobs)
{
    common->jobs = jobs;
    omp_set_num_threads((int)jobs);
}

static error_t parse_common(int key, char *argument, struct argp_state *state)
{
    struct common_options *common = state->input;
    if (key == OPTION_FORMAT)
        common->format = parse_format(state, argument, common->formats);
    else if (key == OPTION_TOP)
        common->top =
            parse_count(state, "--top", argument, 0, common->most_top ? common->most_top : UINT32_MAX);
    else if (key == 'j')
        set_jobs(common, parse_count(state, "--jobs", argument, 1, MOST_JOBS));
    else if (key == OPTION_MEANS)
        common->means = true;
    else if (key == 'o')
        common->output = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* "text (the default), json or csv" */
static char *describe_formats(unsigned formats)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; format_names[i]; i++) {
        if (!(formats & 1U << i))
            continue;
        bool first = !text->len, last = !(formats >> (i + 1));
        if (first)
            g_string_printf(text, last ? "%s, the only one" : "%s (the default)", format_names[i]);
        else
            g_string_append_printf(text, "%s%s", last ? " or " : ", ", format_names[i]);
    }
    return g_string_free(text, FALSE);
}

static void add_option(ArgpOptionArray *options, const char *name, int key, const char *argument,
                       const char *help)
{
    struct argp_option option = {.name = name, .key = key, .arg = argument, .doc = help};
    array_push(options, option);
}

static ArgpOptionArray *list_options(const struct common_options *common, const char *formats)
{
    ArgpOptionArray *options = array_new(ArgpOptionArray);
    if (common->formats)
        add_option(options, "format", OPTION_FORMAT, "FORMAT",
                   common->format_help ? common->format_help : formats);
    if (common->top_help)
        add_option(options, "top", OPTION_TOP, "N", common->top_help);
    if (common->has_means)
        add_option(options, "means", OPTION_MEANS, NULL,
                   "for several studies, make the CSV that of the means");
    if (common->has_jobs)
        add_option(options, "jobs", 'j', "N", "threads (one for each processor)");
    if (!common->no_output)
        add_option(options, "output", 'o', common->output_is_folder ? "DIR" : "FILE",
                   common->output_help ? common->output_help : "write there, not to standard output");
    return options;
}

struct child_inputs {
    void *arguments;
    struct common_options *common;
    struct input_arguments shared; /* Its `inputs` are NULL if there is no such child. */
};

/* The root parser hands each child its input, and ends after them all. */
static error_t share_inputs(int key, char *argument G_GNUC_UNUSED, struct argp_state *state)
{
    struct child_inputs *given = state->input;
    if (key == ARGP_KEY_END && given->common->means &&
        (!given->shared.inputs->suite || given->common->format != FORMAT_CSV))
        argp_error(state,
                   "--means goes with several studies and --format csv; text and JSON have the means anyway");
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = given->arguments;
    state->child_inputs[1] = given->common;
    if (given->shared.inputs)
        state->child_inputs[2] = &given->shared;
    return 0;
}

void require_output(const char *path)
{
    struct error err;
    if (!is_standard_output(path) && !(guard_check(path, &err) && file_can_write(path, &err)))
        exit(fail(&err));
}

/* argp offers a plain argument to the first child first, and ends the last child first. */
void parse_command(const struct argp *parser, int argc, char **argv, void *arguments,
                   struct common_options *common, struct inputs *inputs)
{
    g_autofree char *formats = describe_formats(common->formats);
    common->has_jobs |= inputs != NULL;
    g_autoptr(ArgpOptionArray) options = list_options(common, formats);
    common->format = common->formats & -common->formats; /* The lowest bit is the default. */
    const struct argp own = {.options = parser->options, .parser = parser->parser};
    /* glibc's argp leaks memory for an empty list of options. */
    const struct argp shared = {.options = options->len ? array_terminated(options) : NULL,
                                .parser = parse_common};
    const struct argp_child children[] = {
        {.argp = &own},
        {.argp = &shared},
        {.argp = inputs ? &inputs_parser : NULL, .header = "Inputs:", .group = 10},
        {0}};
    const struct argp root = {
        .parser = share_inputs, .args_doc = parser->args_doc, .doc = parser->doc, .children = children};
    argp_parse(
        &root, argc, argv, 0, NULL,
        &(struct child_inputs){arguments, common, {inputs, common->most_policies, common->takes_suite}});
    if (!common->output_is_folder)
        require_output(common->output);
}
