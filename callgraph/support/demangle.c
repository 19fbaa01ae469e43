#include "callgraph/support/demangle.h"

#include "callgraph/support/names.h"

#include <string.h>

/* Red Hat's family installs it outside libiberty's folder. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

enum { LONGEST_MANGLED = 1000 };

/*
 * cplus_demangle() would link in code that exits. Rust is tried first, since its older names are valid C++
 * ones too.
 */
static char *demangle(const char *symbol, int options)
{
    char *rust = rust_demangle(symbol, options | DMGL_AUTO);
    return rust ? rust : cplus_demangle_v3(symbol, options | DMGL_AUTO);
}

char *name_demangle(const char *text)
{
    g_autofree char *bare = g_strndup(text, name_canonical_length(text, ELIDE_SELECTED, false));
    char *readable = demangle(bare, DMGL_PARAMS | DMGL_ANSI);
    return readable ? readable : g_strdup(text);
}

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
            if (!depth)
                g_string_append_len(text, at, (gssize)length);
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

/*
 * libiberty cannot read all the template arguments that clang writes. They would be dropped anyway, so a name
 * that fails is cut before each "I" that may open them, from the last to the first, until it can be read.
 */
static char *demangle_name(const char *symbol)
{
    char *full = demangle(symbol, DMGL_NO_OPTS);
    for (size_t end = strnlen(symbol, LONGEST_MANGLED); !full && end > 2 && g_str_has_prefix(symbol, "_Z");
         end--) {
        g_autofree char *cut = symbol[end] == 'I' ? g_strdup_printf("%.*sE", (int)end, symbol) : NULL;
        full = cut ? demangle(cut, DMGL_NO_OPTS) : NULL;
    }
    return full;
}

char *name_plain(const char *name)
{
    g_autofree char *bare = g_strndup(name, name_canonical_length(name, ELIDE_SELECTED, false));
    g_autofree char *full = demangle_name(bare);
    if (!full)
        return NULL;
    g_autofree char *plain = without_brackets(full);
    g_auto(GStrv) scopes = g_strsplit(plain, "::", -1);
    GString *text = g_string_new(NULL);
    for (char **scope = scopes; *scope; scope++)
        if (**scope)
            g_string_append_printf(text, "%s%s", text->len ? "::" : "", *scope);
    return g_string_free(text->len ? text : g_string_assign(text, full), FALSE);
}

const char *name_tail(const char *plain)
{
    const char *tail = plain + strlen(plain);
    /* A lambda is known by the function around it. */
    for (int scopes = 0; tail > plain && (scopes < 2 || *tail == '{'); scopes++) {
        const char *colons = g_strrstr_len(plain, tail - plain - (scopes ? 2 : 0), "::");
        tail = colons ? colons + 2 : plain;
    }
    return tail;
}

char *readable_name(const char *name, bool raw)
{
    g_autofree char *demangled = raw ? NULL : name_demangle(name);
    char *text = g_utf8_make_valid(demangled ? demangled : name, -1);
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    return text;
}

char *short_name(const char *name, bool raw)
{
    g_autofree char *plain = raw ? NULL : name_plain(name);
    return readable_name(plain ? name_tail(plain) : name, true);
}
