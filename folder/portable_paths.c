#include "folder/portable_paths.h"

#include "callgraph/support/json_text.h"
#include "sim/study/sources.h"

#include <stdlib.h>
#include <string.h>

/* The path relative to `folder`, or NULL if it is not under it. "/" is no checkout, so it gives NULL too. */
static char *relative_under(const char *folder, const char *path)
{
    const char *rest = folder && path && folder[1] ? path_within(path, folder) : NULL;
    if (!rest)
        return NULL;
    rest += strspn(rest, "/");
    return g_strdup(*rest ? rest : ".");
}

char *portable_path(const char *typed)
{
    if (!g_path_is_absolute(typed))
        return g_strdup(typed);
    g_autofree char *here = g_get_current_dir(), *real_here = realpath(".", NULL),
                    *real = realpath(typed, NULL);
    char *relative = relative_under(here, typed);
    relative = relative ? relative : relative_under(real_here, real);
    return relative ? relative : g_strdup(typed);
}

/* Replaces `folder` with "." where a path starts: at the start of a string, or after "=" or ":" in a spec. */
static void shorten_texts(json_t *root, const char *folder)
{
    g_autofree char *escaped = g_regex_escape_string(folder, -1),
                    *pattern = g_strdup_printf("(?<![^=:])%s(?=/)", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_ptr_array_add(values, root);
    for (guint i = 0; regex && i < values->len; i++) {
        json_t *value = values->pdata[i];
        for (size_t k = 0; k < json_array_size(value); k++)
            g_ptr_array_add(values, json_array_get(value, k));
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
            g_ptr_array_add(values, json_object_iter_value(at));
        g_autofree char *text =
            json_is_string(value)
                ? g_regex_replace_literal(regex, json_string_value(value), -1, 0, ".", 0, NULL)
                : NULL;
        if (text)
            json_string_set(value, text);
    }
}

void portable_tuning(json_t *tuning)
{
    g_autofree char *here = g_get_current_dir(), *real_here = realpath(".", NULL);
    shorten_texts(tuning, here);
    shorten_texts(tuning, real_here ? real_here : here);
    json_t *inputs = json_object_get(tuning, "inputs");
    const char *profile = json_string_value(json_object_get(inputs, "profile"));
    if (profile && g_path_is_absolute(profile))
        json_object_set_new(inputs, "profile", json_text(strrchr(profile, '/') + 1));
}
