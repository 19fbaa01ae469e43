#include "notebooks-export/report/recipes.h"

#include "inliner/step_options.h"
#include "sim/export/flags.h"
#include "sim/study/study_flags.h"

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
    if (files->calibration)
        append_argument(text, " --calibration ", files->calibration);
    if (files->profiled_binary)
        append_argument(text, " --profiled-binary ", files->profiled_binary);
    return g_string_free(text, FALSE);
}

/* Why a build needs files that only `export` writes; NULL if flags suffice. */
static const char *need_for_files(const struct recipe_inputs *inputs, const struct setting *setting,
                                  const struct build *build)
{
    const struct study_build *recorded = study_recorded_build(inputs->study);
    if (setting_needs_profile(setting))
        return "a profile of its own";
    if (setting->values[P_VETOES] > 0)
        return "files with its vetoes";
    if (!isnan(setting->values[P_OPTIMIZE_FOR]))
        return "options that go by the attributes of each function";
    if (build->rust)
        return "a wrapper for rustc";
    if (!profile_file_suits_clang(inputs->testbed->profile))
        return "a copy of the profile that clang can read";
    if (recorded && recorded->probes != PROBES_LEFT)
        return "a linker script that keeps pseudo probes out of the stripped binary";
    return NULL;
}

static char *export_command(const struct recipe_inputs *inputs, const struct setting *setting)
{
    g_autofree char *spec = setting_spec(setting);
    GString *text = g_string_append(g_string_new("inlinesim export "), inputs->arguments);
    append_argument(text, " --policy ", spec);
    return g_string_free(g_string_append(text, " --out plan"), FALSE);
}

/*
 * The build that the user really has. The command line counts only for what the study and the facts leave
 * open.
 */
static struct build known_build(const struct recipe_inputs *inputs)
{
    struct setting setting = setting_default(&policy_llvm);
    struct error unused; /* The study's options have been applied before. */
    bool modelled = false;
    for (char **option = inputs->study ? inputs->study->options : NULL; option && *option; option++)
        setting_apply_llvm(&setting, *option, &modelled, &unused);
    const struct build recorded = rules_resolve(inputs->testbed->graph, setting.values).build;
    const double *given = inputs->testbed->usual_setting.values;
    if (recorded.level_source == BUILD_ASSUMED)
        setting.values[P_OPT_LEVEL] = given[P_OPT_LEVEL];
    if (recorded.link_level_source == BUILD_ASSUMED)
        setting.values[P_LINK_OPT_LEVEL] = given[P_LINK_OPT_LEVEL];
    if (recorded.lto_source == BUILD_ASSUMED)
        setting.values[P_LTO] = given[P_LTO];
    return rules_resolve(inputs->testbed->graph, setting.values).build;
}

/* The flags for a level or a kind of LTO that the user's build does not have yet. To be freed. */
static char *other_build_flags(const struct recipe_inputs *inputs, const struct build *build)
{
    static const char *const lto_flags[] = {
        [LTO_NONE] = " -fno-lto", [LTO_THIN] = " -flto=thin", [LTO_FULL] = " -flto=full"};
    const struct build known = known_build(inputs);
    GString *text = g_string_new(build->lto == known.lto ? "" : lto_flags[build->lto]);
    if (build->level != known.level)
        g_string_append_printf(text, " -%s", common_params[P_OPT_LEVEL].words[build->level - OPT_O2]);
    if (build->lto != LTO_NONE && build->link_level_source == BUILD_GIVEN &&
        build->link_level != known.link_level)
        g_string_append(text, build->link_level == OPT_O3 ? " -Wl,--lto-O3" : " -Wl,--lto-O2");
    return g_string_free(text, FALSE);
}

/*
 * One line of flags serves both the compile and the link, so that neither can be forgotten. clang is told not
 * to warn of the flags that a step does not use.
 */
static char *flags_line(const struct recipe_inputs *inputs, const struct setting *for_clang, bool lto,
                        const char *other_build, const char *profile)
{
    g_autofree char *compile = flags_text(for_clang, profile, FLAGS_COMPILE),
                    *link = flags_text(for_clang, profile, FLAGS_LINK);
    GString *text =
        g_string_append(g_string_new("--start-no-unused-arguments -Wno-backend-plugin"), other_build);
    const struct study_build *recorded = study_recorded_build(inputs->study);
    if (recorded)
        for (char **flag = recorded->flags; *flag; flag++)
            append_argument(text, " ", *flag);
    else if (inputs->testbed->profile->probe_based)
        g_string_append(text, " " STUDY_PROBES_FLAG);
    /* Both texts start with the profile's line, so that of the link is skipped. */
    g_string_append_printf(text, " %s%s--end-no-unused-arguments", compile,
                           lto ? strchr(link, '\n') + 1 : "");
    return g_strdelimit(g_string_free(text, FALSE), "\n", ' ');
}

struct recipe recipe_for(const struct recipe_inputs *inputs, const struct setting *setting,
                         const struct totals *totals)
{
    if (setting->values[P_CGSCC] == 0)
        return (struct recipe){g_strdup(""), g_strdup("No real build has cleanup=0."), false};
    struct error err;
    if (!step_options_allow_export(inputs->testbed->program, setting, &err))
        return (struct recipe){g_strdup(""), g_strdup_printf("It cannot be built: %s.", err.message), false};
    const struct build build = rules_resolve(inputs->testbed->graph, setting->values).build;
    const char *need = need_for_files(inputs, setting, &build);
    g_autofree char *other_build = other_build_flags(inputs, &build);
    GString *advice = g_string_new(NULL);
    char *text = NULL;
    if (need) {
        text = export_command(inputs, setting);
        g_string_printf(
            advice, "Flags alone cannot give this, as it needs %s. Run the command, and build as it says.",
            need);
    } else {
        /* The path must be absolute, as a build system compiles in folders of its own. */
        g_autofree char *path = g_canonicalize_filename(inputs->testbed->profile->path, NULL);
        bool packed = g_str_has_suffix(path, ".gz"), lto = build.lto != LTO_NONE;
        path[strlen(path) - (packed ? strlen(".gz") : 0)] = '\0';
        const struct setting for_clang = setting_for_clang(setting, totals, false);
        text = flags_line(inputs, &for_clang, lto, other_build, path);
        g_string_printf(advice, "%sGive these to every compile%s, in place of your -fprofile-sample-use.",
                        packed ? "Unpack the profile first, with gunzip -k. " : "",
                        lto ? " and to the link with lld" : "");
    }
    if (*other_build)
        g_string_append_printf(advice, " It is for another kind of build: put%s after your own flags.",
                               other_build);
    return (struct recipe){text, g_string_free(advice, FALSE), !*other_build};
}

void recipe_clear(struct recipe *recipe)
{
    g_free(recipe->text);
    g_free(recipe->advice);
}
