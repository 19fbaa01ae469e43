#include "notebooks-export/report/notebook.h"
#include "cli/export_files.h"
#include "cli/surveying.h"

#include <string.h>

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "the folder for inlinesim.ipynb and its CSV files, or the notebook's own path",
     0},
    {"out", OPTION_OUT, NULL, OPTION_ALIAS, NULL, 0},
    SURVEYING_OPTIONS,
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    const struct surveying *surveying = state->input;
    if (key == ARGP_KEY_END && (!surveying->output || !strcmp(surveying->output, "-")))
        argp_error(state, "a notebook is several files; give them a folder with -o");
    return surveying_parse(key, argument, state);
}

static const struct argp parser = {
    options, parse, "PROFILE -o DIR",
    "Writes a Jupyter notebook that draws the report's plots with pandas and matplotlib, and its data as CSV "
    "files. It is about the first --policy, and compares it with the others.\v"
    "Example:\n"
    "  inlinesim notebook app.afdo --program app.json -o study\n"
    "  jupyter notebook study/inlinesim.ipynb",
    .children = inputs_children};

/* The notebook comes last, so that one which has just appeared has all its data. */
static int write_files(const struct notebook_source *source, const char *folder, const char *notebook)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const struct notebook_table *table = notebook_tables; table->file; table++) {
        g_autofree char *path = g_build_filename(folder, table->file, NULL);
        table->write(g_string_truncate(out, 0), source);
        if (emit(out, path) != EXIT_DONE)
            return EXIT_BAD_INPUT;
    }
    notebook_cells(g_string_truncate(out, 0));
    return emit(out, notebook);
}

static int run(int argc, char **argv)
{
    g_auto(Surveying) surveying = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &surveying);
    int status = surveying_run(&surveying);
    if (status != EXIT_DONE)
        return status;
    g_autofree char *notebook = g_str_has_suffix(surveying.output, ".ipynb")
                                    ? g_strdup(surveying.output)
                                    : g_build_filename(surveying.output, "inlinesim.ipynb", NULL);
    g_autofree char *typed_folder = g_path_get_dirname(notebook);
    struct error err;
    g_autofree char *folder = folder_prepare(typed_folder, &err);
    if (!folder)
        return fail(&err);
    struct notebook_source source = {surveying.survey, surveying.recipes, surveying.inputs.raw_names};
    return write_files(&source, folder, notebook);
}

const struct command command_notebook = {"notebook", "write a Jupyter notebook with its data as CSV files",
                                         71, run};
