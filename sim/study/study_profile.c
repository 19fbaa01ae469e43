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
