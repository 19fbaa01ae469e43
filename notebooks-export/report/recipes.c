#include "notebooks-export/report/recipes.h"

#include "sim/export/flags.h"

#include <string.h>

static void append_argument(GString *out, const char *option, const char *value)
{
    flags_append_quoted(g_string_append(out, option), value);
}

char *recipe_arguments(const struct input_files *files)
{
    GString *text = g_string_new(NULL);
    append_argument(text, "", files->profile);
    for (guint i = 0; i < files->programs->len; i++)
        append_argument(text, " --program ", files->programs->pdata[i]);
    if (files->profiled_binary)
        append_argument(text, " --profiled-binary ", files->profiled_binary);
    return g_string_free(text, FALSE);
}

static struct recipe export_recipe(const char *arguments, const struct setting *setting)
{
    g_autofree char *spec = setting_spec(setting);
    GString *text = g_string_append(g_string_new("inlinesim export "), arguments);
    append_argument(text, " --policy ", spec);
    g_string_append(text, " --out plan");
    return (struct recipe){
        g_string_free(text, FALSE),
        "Flags alone cannot give this: run the command, then build with @plan/clang.flags."};
}

struct recipe recipe_for(const struct input_files *files, const char *arguments,
                         const struct setting *setting, const struct totals *totals)
{
    if (setting_needs_profile(setting))
        return export_recipe(arguments, setting);
    bool packed = g_str_has_suffix(files->profile, ".gz");
    g_autofree char *path = g_strndup(files->profile, strlen(files->profile) - (packed ? strlen(".gz") : 0));
    const struct setting for_clang = setting_for_clang(setting, totals, false);
    char *lines = flags_text(&for_clang, path, FLAGS_COMPILE);
    return (struct recipe){g_strchomp(g_strdelimit(lines, "\n", ' ')),
                           packed ? "Unpack the profile first, with gunzip -k." : ""};
}
