#include "callgraph/support/names.h"

#include <libiberty/demangle.h>
#include <md5.h>
#include <string.h>

uint64_t name_guid(const char *text, size_t length)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)text, length);
    MD5Final(digest, &state);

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

char *name_demangle(const char *text)
{
    g_autofree char *bare = g_strndup(text, name_canonical_length(text, ELIDE_SELECTED, false));
    char *readable = cplus_demangle(bare, DMGL_PARAMS | DMGL_ANSI | DMGL_AUTO);
    return readable ? readable : g_strdup(text);
}
