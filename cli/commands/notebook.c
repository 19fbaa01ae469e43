#include "notebooks-export/report/notebook.h"
#include "cli/arguments/overview.h"
#include "cli/guard.h"
#include "cli/toolchain/export_files.h"

#include <string.h>

static const struct argp parser = {
    .args_doc = "PROFILE -o DIR",
    .doc = "Writes a Jupyter notebook that draws the report's plots with pandas and matplotlib, and its data "
           "as CSV "
           "files. It is about the first --policy, and compares it with the others.\v"
           "Example:\n"
           "  inlinesim notebook app.afdo --program app.json -o study\n"
           "  jupyter notebook study/inlinesim.ipynb"};

static bool check_files(const char *folder, const char *notebook, struct error *err)
{
    for (const struct notebook_table *table = notebook_tables; table->file; table++)
        if (!folder_check(folder, table->file, err))
            return false;
    return guard_check(notebook, err);
}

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
    g_auto(OverviewArgs) overview_args = {
        .common.output_is_folder = true,
        .common.output_help = "the folder for inlinesim.ipynb and its CSV files, or the notebook's own path"};
    overview_args_parse(&overview_args, &parser, argc, argv);
    if (!overview_args.common.output || !strcmp(overview_args.common.output, "-"))
        return fail_usage(&(struct error){"a notebook is several files; give them a folder with -o"});

    g_autofree char *notebook = g_str_has_suffix(overview_args.common.output, ".ipynb")
                                    ? g_strdup(overview_args.common.output)
                                    : g_build_filename(overview_args.common.output, "inlinesim.ipynb", NULL);
    g_autofree char *typed_folder = g_path_get_dirname(notebook);
    struct error err;
    if (!check_files(typed_folder, notebook, &err))
        return fail(&err);
    int status = overview_args_load(&overview_args);
    if (status == EXIT_DONE)
        status = overview_args_run(&overview_args);
    if (status != EXIT_DONE)
        return status;
    g_autofree char *folder = folder_prepare(typed_folder, &err);
    if (!folder)
        return fail(&err);
    struct notebook_source source = {overview_args.overview, overview_args.recipes,
                                     overview_args.inputs.raw_names};
    return write_files(&source, folder, notebook);
}

const struct command command_notebook = {.name = "notebook",
                                         .summary = "write a Jupyter notebook with its data as CSV files",
                                         .rank = 71,
                                         .run = run};
