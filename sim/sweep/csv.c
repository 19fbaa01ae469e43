#include "sim/sweep/csv.h"

#include <string.h>

GStrv csv_split(const char *line, char separator)
{
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    g_autoptr(GString) cell = g_string_new(NULL);
    bool quoted = false;
    for (const char *at = line;; at++) {
        if (quoted && *at == '"' && at[1] == '"') {
            g_string_append_c(cell, *at++);
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (*at && (quoted || *at != separator)) {
            g_string_append_c(cell, *at);
        } else {
            g_strv_builder_add(cells, g_strstrip(cell->str));
            g_string_truncate(cell, 0);
        }
        if (!*at)
            return quoted ? NULL : g_strv_builder_end(cells);
    }
}

char *csv_join(char *const *cells)
{
    GString *line = g_string_new(NULL);
    for (char *const *cell = cells; *cell; cell++) {
        /* An apostrophe marks text that a spreadsheet would run, which is always written in quotes. */
        const char *quote = **cell == '\'' || strpbrk(*cell, ",\"") ? "\"" : "";
        g_autoptr(GString) text = g_string_new(*cell);
        g_string_replace(text, "\"", "\"\"", 0);
        g_string_append_printf(line, "%s%s%s%s", cell == cells ? "" : ",", quote, text->str, quote);
    }
    return g_string_free(line, FALSE);
}
