/* Text in HTML and SVG. */
#ifndef NOTEBOOKS_EXPORT_SUITE_MARKUP_H
#define NOTEBOOKS_EXPORT_SUITE_MARKUP_H

#include "callgraph/support/demangle.h"

/* Appends a name or a path, so that it stays text in an element or an attribute. */
static inline GString *markup_append(GString *out, const char *name)
{
    g_autofree char *readable = readable_name(name, true), *escaped = g_markup_escape_text(readable, -1);
    return g_string_append(out, escaped);
}

#endif
