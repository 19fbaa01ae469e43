/* Cuts a notebook of assets/ into cells. "# %%" starts one, and Markdown is written there as comments. */
#include "notebooks-export/report/notebook.h"

#include "notebooks-export/report/assets.h"

#include <string.h>

static json_t *source_lines(char *text, bool markdown)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    json_t *source = json_array();
    for (char **line = lines; *line; line++) {
        size_t comment_mark = markdown ? MIN(strlen(*line), strlen("# ")) : 0;
        json_array_append_new(source, json_sprintf("%s%s", *line + comment_mark, line[1] ? "\n" : ""));
    }
    return source;
}

/* A notebook must stand alone, so the text of plots.py takes the place of its import. */
static char *with_plots(const char *text)
{
    const char *import = strstr(text, "from plots import ");
    return g_strdup_printf("%.*s%s%s", (int)(import - text), text, asset_plots, strchr(import, '\n'));
}

void notebook_cells(GString *out, bool of_suite)
{
    g_autofree char *text = with_plots(of_suite ? asset_suite_notebook : asset_notebook);
    g_auto(GStrv) pieces = g_strsplit(text, "# %%", -1);
    json_t *cells = json_array();
    for (char **piece = pieces + 1; *piece; piece++) {
        bool markdown = g_str_has_prefix(*piece, " [markdown]");
        json_t *cell = json_pack("{ss so s{} so}", "cell_type", markdown ? "markdown" : "code", "id",
                                 json_sprintf("cell-%td", piece - pieces), "metadata", "source",
                                 source_lines(*piece + strcspn(*piece, "\n"), markdown));
        if (!markdown)
            json_object_update_new(cell, json_pack("{sn s[]}", "execution_count", "outputs"));
        json_array_append_new(cells, cell);
    }
    json_append(out, json_pack("{so s{s{ssssss} s{ss}} si si}", "cells", cells, "metadata", "kernelspec",
                               "display_name", "Python 3", "language", "python", "name", "python3",
                               "language_info", "name", "python", "nbformat", 4, "nbformat_minor", 5));
}
