#include "notebooks-export/builds/templates.h"

#include "notebooks-export/embed.h"

#include <glib.h>
#include <string.h>

#define TEMPLATE(name, file) EMBED(name, FILE_AT("notebooks-export/builds/templates/" file))

TEMPLATE(template_cmake, "inlinesim.cmake");
TEMPLATE(template_make, "inlinesim.mk");
TEMPLATE(template_clang_wrapper, "inlinesim-cc");
TEMPLATE(template_rustc_wrapper, "inlinesim-rustc");
TEMPLATE(template_probes_script, "inlinesim-probes.ld");
TEMPLATE(template_no_probes_script, "inlinesim-no-probes.ld");

/* In one pass, so that a text which looks like a mark stays as it is. */
char *template_fill(const char *template, const char *const *marks)
{
    GString *out = g_string_new(NULL);
    while (*template) {
        const char *const *mark = marks;
        while (*mark && !g_str_has_prefix(template, *mark))
            mark += 2;
        if (*mark)
            g_string_append(out, mark[1]);
        else
            g_string_append_c(out, *template);
        template += *mark ? strlen(*mark) : 1;
    }
    return g_string_free(out, FALSE);
}
