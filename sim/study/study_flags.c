#include "sim/study/study_flags.h"

#include <string.h>

/*
 * LLVM gives calls their pseudo probes only on x86. Elsewhere a profile by probes would have no contexts, so
 * source lines are used.
 */
GStrv study_recording_flags(bool for_x86, bool may_have_probes)
{
    return study_profile_flags(&(struct profile){.probe_based = may_have_probes && for_x86});
}

GStrv study_profile_flags(const struct profile *profile)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add(flags, "-fdebug-info-for-profiling");
    if (profile->probe_based)
        g_strv_builder_add(flags, STUDY_PROBES_FLAG);
    /* A suffix cannot be cut from a hash. */
    bool unique = profile->hashed_names && profile->unique_names;
    g_strv_builder_add(flags,
                       unique ? "-funique-internal-linkage-names" : "-fno-unique-internal-linkage-names");
    if (profile->fs_discriminators)
        g_strv_builder_add(flags, "-mllvm=-enable-fs-discriminator");
    return g_strv_builder_end(flags);
}

static bool has_legacy_names(const struct profile *profile)
{
    g_autoptr(GRegex) legacy = g_regex_new("^_ZN.*17h[0-9a-f]{16}E", G_REGEX_RAW, 0, NULL);
    uint32_t count = 0;
    for (uint32_t i = 0; profile && i < profile->name_count; i++)
        count += g_regex_match(legacy, profile->names[i].text, 0, NULL) ? 1 : 0;
    return profile && count > profile->name_count / 2;
}

/*
 * Turning on rustc's unstable features changes its default name mangling, and the profile may be from a build
 * without them.
 */
GStrv study_rust_flags(const struct profile *profile)
{
    char *flags[] = {"-Zdebug-info-for-profiling", "-Zunstable-options", "-Csymbol-mangling-version=legacy",
                     NULL};
    if (!has_legacy_names(profile))
        flags[1] = NULL; /* This ends the list after its first flag. */
    return g_strdupv(flags);
}

bool study_flag_is_own(const char *flag)
{
    return word_in(flag, STUDY_PROBES_FLAG
                   " -fdebug-info-for-profiling -funique-internal-linkage-names "
                   "-fno-unique-internal-linkage-names -mllvm=-enable-fs-discriminator "
                   "-Zdebug-info-for-profiling -Zunstable-options -Csymbol-mangling-version=legacy");
}

struct clang_command *study_variable_command(char **environment, const char *name)
{
    const char *text = g_environ_getenv(environment, name);
    g_auto(GStrv) words = words_of_response(text, text ? strlen(text) : 0);
    return clang_command_read(words, NULL);
}
