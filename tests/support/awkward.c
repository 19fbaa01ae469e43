#include "tests/support/awkward.h"

#include "tests/support/shell.h"

const char *profile_with_odd_names(void)
{
    return scratch_file("odd.prof", "-[Shape draw:at:]:100:10\n"
                                    " 2: 40 -[Pen move:]:30 +[Ink mix:with:]:10\n"
                                    "_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE:20:2\n"
                                    " 1: 20\n"
                                    "main:5000:1\n"
                                    " 1: <b>&amp;\"];x[\\:1000\n  1: 1000\n"
                                    " 2: =cmd|'a',\"b\"%s%n:1000\n  1: 1000\n"
                                    " 3: a\033[31m\xff\\N:1000\n  1: 1000\n");
}

const char *profile_with_deep_context(unsigned frames)
{
    g_autoptr(GString) text = g_string_new("[f0]:10:1\n 1: 10\n[");
    for (unsigned i = 0; i + 1 < frames; i++)
        g_string_append_printf(text, "f%u:1 @ ", i);
    g_string_append_printf(text, "f%u]:900:90\n 1: 900\n", frames - 1);
    return scratch_file("deep.prof", text->str);
}

const char *profile_with_many_targets(unsigned targets)
{
    g_autoptr(GString) text = g_string_new("[main]:10:1\n 1: 10\n");
    for (unsigned i = 0; i < targets; i++)
        g_string_append_printf(text, "[main:1 @ t%u]:%u:%u\n 1: %u\n", i, i + 1, i + 1, i + 1);
    return scratch_file("wide.prof", text->str);
}
