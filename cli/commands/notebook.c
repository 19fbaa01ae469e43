#include "notebooks-export/report/notebook.h"
#include "callgraph/support/file.h"
#include "cli/arguments/overview.h"
#include "cli/guard.h"
#include "notebooks-export/suite/notebook.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define STAGED ".inlinesim-new"

static const struct argp parser = {
    .args_doc = "PROFILE -o DIR\nSTUDY... -o DIR",
    .doc = "Writes a Jupyter notebook that draws the report's plots with pandas and matplotlib, and its data "
           "as CSV "
           "files. It is about the first --policy, and compares it with the others; or about the means of "
           "several studies. Running it saves each plot as SVG and PDF.\v"
           "Example:\n"
           "  inlinesim notebook app.afdo --program app.json -o study\n"
           "  jupyter notebook study/inlinesim.ipynb"};

static const struct notebook_table *tables_for(bool suite)
{
    return suite ? suite_notebook_tables : notebook_tables;
}

static bool check_files(const char *folder, const char *notebook, bool suite, struct error *err)
{
    for (const struct notebook_table *table = tables_for(suite); table->file; table++)
        if (!folder_check(folder, table->file, err))
            return false;
    return guard_check(notebook, err);
}

static char *text_of(const char *path)
{
    char *text = NULL;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL) ? text
                                                                                                     : NULL;
}

/*
 * A table may be replaced only if inlinesim wrote it. It must have the present header, or lie beside one of
 * our notebooks, as another release may have had other columns.
 */
static bool may_replace(const char *path, const GString *table, const char *notebook, bool of_suite,
                        struct error *err)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text = text_of(path), *cells = text_of(notebook);
    if (text && (!strncmp(text, table->str, strcspn(table->str, "\n") + 1) ||
                 (cells && strstr(cells, of_suite ? "A suite, by inlinesim" : "as simulated by inlinesim"))))
        return true;
    return error_at(err, path, 0, "inlinesim did not write this file; move it, or give -o another folder");
}

static bool stage_file(GPtrArray *staged, const char *path, const GString *text, struct error *err)
{
    g_ptr_array_add(staged, g_strconcat(path, STAGED, NULL));
    return file_write(staged->pdata[staged->len - 1], text->str, text->len, err);
}

/* The files are renamed into place only once all are written, so that a full disk cannot mix two runs. */
static int write_files(const struct notebook_source *source, const char *folder, const char *notebook)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func(g_free);
    struct error err;
    bool ok = true;
    for (const struct notebook_table *table = tables_for(source->suite); ok && table->file; table++) {
        g_autofree char *path = g_build_filename(folder, table->file, NULL);
        table->write(g_string_truncate(out, 0), source);
        ok = may_replace(path, out, notebook, source->suite, &err) && stage_file(staged, path, out, &err);
    }
    notebook_cells(g_string_truncate(out, 0), source->suite);
    ok = ok && stage_file(staged, notebook, out, &err);
    for (guint i = 0; i < staged->len; i++) {
        const char *from = staged->pdata[i];
        g_autofree char *to = g_strndup(from, strlen(from) - strlen(STAGED));
        ok = ok && (!rename(from, to) || error_at(&err, to, 0, "cannot write: %s", g_strerror(errno)));
        if (!ok)
            remove(from);
    }
    return ok ? EXIT_DONE : fail(&err);
}

static int run(int argc, char **argv)
{
    g_auto(OverviewArgs) overview_args = {
        .common.output_is_folder = true,
        .common.output_help = "the folder for inlinesim.ipynb and its CSV files, or the notebook's own path"};
    overview_args_parse(&overview_args, &parser, argc, argv);
    if (is_standard_output(overview_args.common.output))
        return fail_usage(&(struct error){"a notebook is several files; give them a folder with -o"});

    g_autofree char *notebook = g_str_has_suffix(overview_args.common.output, ".ipynb")
                                    ? g_strdup(overview_args.common.output)
                                    : g_build_filename(overview_args.common.output, "inlinesim.ipynb", NULL);
    g_autofree char *typed_folder = g_path_get_dirname(notebook);
    struct error err;
    bool suite = overview_args.inputs.suite;
    if (!check_files(typed_folder, notebook, suite, &err))
        return fail(&err);
    int status = (suite ? overview_args_run_suite : overview_args_load)(&overview_args);
    if (status == EXIT_DONE && !suite)
        status = overview_args_run(&overview_args);
    if (status != EXIT_DONE)
        return status;
    g_autofree char *folder = folder_prepare(typed_folder, &err);
    if (!folder)
        return fail(&err);
    struct notebook_source source = {overview_args.overview, overview_args.recipes,
                                     overview_args.inputs.raw_names, overview_args.suite};
    return write_files(&source, folder, notebook);
}

const struct command command_notebook = {.name = "notebook",
                                         .summary = "write a Jupyter notebook with its data as CSV files",
                                         .rank = 71,
                                         .run = run};
