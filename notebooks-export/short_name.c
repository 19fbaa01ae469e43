#include "notebooks-export/short_name.h"

#include "callgraph/names.h"
#include "notebooks-export/table.h"

#include <libiberty/demangle.h>
#include <string.h>

/* How much of the text is an operator's name, whose brackets open and close nothing. */
static size_t operator_length(const char *text)
{
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=", ">=",  "->",  "<",   ">"};
    const char *word = "operator";
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && g_str_has_prefix(text, word); i++)
        if (g_str_has_prefix(text + strlen(word), signs[i]))
            return strlen(word) + strlen(signs[i]);
    return 0;
}

/* Drops whatever is in brackets. Rust's "<Type as Trait>::method" keeps its type. */
static char *without_brackets(const char *at)
{
    GString *text = g_string_new(NULL);
    int depth = 0;
    for (at += *at == '<'; *at; at++) {
        size_t length = operator_length(at);
        if (length) {
            g_string_append_len(text, at, depth ? 0 : (gssize)length);
            at += length - 1;
        } else if (strchr("<([", *at) || (!depth && g_str_has_prefix(at, " as "))) {
            depth++;
        } else if (strchr(">)]", *at)) {
            depth -= depth > 0;
        } else if (!depth && g_str_has_prefix(at, " const::")) {
            at += strlen(" const") - 1;
        } else if (!depth) {
            g_string_append_c(text, *at);
        }
    }
    return g_strstrip(g_string_free(text, FALSE));
}

char *short_name(const char *name, bool raw)
{
    g_autofree char *bare = g_strndup(name, name_canonical_length(name, ELIDE_SELECTED, false));
    g_autofree char *full = raw ? NULL : cplus_demangle(bare, DMGL_AUTO);
    if (!full)
        return readable_name(name, true);
    g_autofree char *plain = without_brackets(full);
    g_auto(GStrv) scopes = g_strsplit(plain, "::", -1);
    guint count = g_strv_length(scopes), first = count > 2 ? count - 2 : 0;
    /* A lambda is known by the function around it. */
    while (first && scopes[first][0] == '{')
        first--;
    while (first < count && !scopes[first][0])
        first++;
    g_autofree char *joined = g_strjoinv("::", scopes + first);
    return readable_name(*joined ? joined : full, true);
}
