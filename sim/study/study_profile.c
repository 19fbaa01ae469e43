#include "sim/study/study_profile.h"

#include "callgraph/profile/copier.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/profile_formats/writer.h"

#include <string.h>

#define UNIQUE_SUFFIX ".__uniq."

enum { HUGE_BYTES = 4 << 20, FIRST_DEPTH = 32, LEAST_DEPTH = 8 };

struct profile *profile_without_unique_names(const struct profile *profile)
{
    struct copier copier = copier_start(profile);
    bool any = false;
    for (uint32_t i = 0; !profile->hashed_names && i < profile->name_count; i++) {
        const char *text = profile->names[i].text, *suffix = strstr(text, UNIQUE_SUFFIX);
        if (suffix)
            copier.names[i] = builder_name(copier.builder, text, (size_t)(suffix - text));
        any |= suffix != NULL;
    }
    if (any)
        copier_add_in_place(&copier, NULL);
    g_autoptr(Profile) plain = copier_finish(&copier);
    return any ? g_steal_pointer(&plain) : NULL;
}

GString *study_profile_bytes(const struct profile *profile, uint32_t *depth)
{
    GString *bytes = profile_write_extbinary(profile, 0);
    *depth = NONE;
    for (uint32_t next = FIRST_DEPTH; bytes->len > HUGE_BYTES && next >= LEAST_DEPTH; next /= 2) {
        g_autoptr(Profile) cut =
            profile_trim(profile, &(struct trimming){.max_depth = next, .cold_cutoff = NONE});
        if (!cut)
            continue;
        g_string_free(bytes, TRUE);
        bytes = profile_write_extbinary(cut, 0);
        *depth = next;
    }
    return bytes;
}

/* LLVM gives calls their probes only on x86. Elsewhere, probes would leave no contexts, and lines do. */
GStrv study_recording_flags(const char *target)
{
    return study_profile_flags(&(struct profile){.probe_based = g_str_has_prefix(target, "x86_64")});
}

GStrv study_profile_flags(const struct profile *profile)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add(flags, "-fdebug-info-for-profiling");
    if (profile->probe_based)
        g_strv_builder_add(flags, "-fpseudo-probe-for-profiling");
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

/* rustc's unstable features change its default scheme of names, and a profile may be from a build without
 * them. */
GStrv study_rust_flags(const struct profile *profile)
{
    char *flags[] = {"-Zdebug-info-for-profiling", "-Zunstable-options", "-Csymbol-mangling-version=legacy",
                     NULL};
    flags[1] = has_legacy_names(profile) ? flags[1] : NULL;
    return g_strdupv(flags);
}
