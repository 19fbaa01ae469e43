/* What the two fuzz targets of `inlinesim layout` do with a profile that was accepted. */
#ifndef TESTS_FUZZ_LAYOUT_CHECKS_H
#define TESTS_FUZZ_LAYOUT_CHECKS_H

#include "sim/layout/account.h"
#include "tests/fuzz/checks.h"

/* It is accounted for, trimmed and written, and what is written must be accepted too. */
static inline void check_sections(const char *text, size_t size, const struct block_map *map, bool repair)
{
    struct error err;
    g_autoptr(SectionsProfile) profile = sections_parse(text, size, "input", map, repair, &err);
    g_autoptr(LayoutAccount) account = profile ? layout_account_new(map, profile, &err) : NULL;
    g_autoptr(GString) written = g_string_new(NULL);
    if (!account || !layout_trim(account, profile, 40, &err) || !sections_write(written, profile, &err))
        return;
    g_autoptr(SectionsProfile) again =
        sections_parse(written->str, written->len, "written", map, false, &err);
    if (!again)
        g_error("%s", err.message);
}

#endif
