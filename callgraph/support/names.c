#include "callgraph/support/names.h"

#include <string.h>

enum { MD5_BYTES = 16 };

/*
 * Each thread reuses one checksum object, since allocating one for each name costs much more than resetting
 * it.
 */
static GChecksum *fresh_md5(void)
{
    static GPrivate kept = G_PRIVATE_INIT((GDestroyNotify)g_checksum_free);
    GChecksum *md5 = g_private_get(&kept);
    if (!md5)
        g_private_set(&kept, md5 = g_checksum_new(G_CHECKSUM_MD5));
    g_checksum_reset(md5);
    return md5;
}

uint64_t name_guid(const char *text, size_t length)
{
    GChecksum *md5 = fresh_md5();
    uint8_t digest[MD5_BYTES];
    g_checksum_update(md5, (const uint8_t *)text, (gssize)length);
    g_checksum_get_digest(md5, digest, &(gsize){sizeof digest});

    uint64_t guid = 0;
    memcpy(&guid, digest, sizeof guid);
    return GUINT64_FROM_LE(guid);
}

uint64_t name_as_guid(const char *text)
{
    guint64 guid = 0;
    return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &guid, NULL) ? guid
                                                                            : name_guid(text, strlen(text));
}

/* A suffix counts only when it is the last dotted part of the name. */
static size_t cut_suffix(const char *text, size_t length, const char *suffix)
{
    const char *start = g_strrstr_len(text, (gssize)length, suffix);
    if (!start)
        return length;
    const char *rest = start + strlen(suffix);
    return memchr(rest, '.', (size_t)(text + length - rest)) ? length : (size_t)(start - text);
}

size_t name_canonical_length(const char *text, enum elision elision, bool keep_unique)
{
    if (elision == ELIDE_ALL)
        return strcspn(text, ".");
    size_t length = strlen(text);
    if (elision == ELIDE_NONE)
        return length;
    length = cut_suffix(text, length, ".llvm.");
    length = cut_suffix(text, length, ".part.");
    return keep_unique ? length : cut_suffix(text, length, ".__uniq.");
}

size_t name_length_before_lto(const char *text)
{
    const char *suffix = strstr(text, ".llvm.");
    return suffix ? (size_t)(suffix - text) : strlen(text);
}
