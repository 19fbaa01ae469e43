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

/* This takes one pass, so that a text which looks like a placeholder is not replaced in turn. */
char *template_fill(const char *template, const char *const *placeholders)
{
    GString *out = g_string_new(NULL);
    while (*template) {
        const char *const *placeholder = placeholders;
        while (*placeholder && !g_str_has_prefix(template, *placeholder))
            placeholder += 2;
        if (*placeholder)
            g_string_append(out, placeholder[1]);
        else
            g_string_append_c(out, *template);
        template += *placeholder ? strlen(*placeholder) : 1;
    }
    return g_string_free(out, FALSE);
}
