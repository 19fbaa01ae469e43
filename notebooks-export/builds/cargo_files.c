#include "notebooks-export/builds/cargo_files.h"

#include "notebooks-export/builds/templates.h"

#include <string.h>

static void append_word(GString *out, const char *prefix, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(out, "\\\n    %s%s ", prefix, quoted);
}

static char *flag_words(const struct rustc_flags *flags)
{
    GString *out = g_string_new(NULL);
    for (char *const *flag = flags->own; *flag; flag++)
        append_word(out, "", *flag);
    if (flags->profile)
        append_word(out, "-Zprofile-sample-use=\"$here\"/", flags->profile);
    for (guint i = 0; flags->for_llvm && i < flags->for_llvm->len; i++)
        append_word(out, "-Cllvm-args=", flags->for_llvm->pdata[i]);
    if (flags->levels)
        append_word(out, "@\"$here\"/", flags->levels);
    /* The replay file comes on standard input, as rustc would split its path at any spaces. */
    if (flags->replay)
        append_word(
            out,
            "-Cllvm-args=-cgscc-inline-replay=/dev/stdin -Cllvm-args=-cgscc-inline-replay-scope=Module "
            "-Cllvm-args=-cgscc-inline-replay-fallback=Original <\"$here\"/",
            flags->replay);
    return g_strchomp(g_string_free(out, FALSE));
}

char *rustc_wrapper_body(const struct rustc_flags *flags)
{
    g_autofree char *words = flag_words(flags);
    /* An empty @DEV@ matches no folder, so the dev profile then gets the plan too. */
    const char *placeholders[] = {"@FLAGS@", words,
                                  "@PLAN@",  flags->plan ? flags->plan : "",
                                  "@DEV@",   flags->spares_dev_profile ? "debug" : "",
                                  NULL};
    return template_fill(strchr(template_rustc_wrapper, '\n') + 1, placeholders);
}

char *rustc_flags_digest(const struct rustc_flags *flags, const char *files)
{
    g_autofree char *body = rustc_wrapper_body(flags), *all = g_strconcat(body, files, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

char *cargo_config(const char *folder, const char *plan)
{
    g_autofree char *name = g_path_get_basename(folder);
    g_autoptr(GString) wrapper = g_string_new(NULL);
    for (const char *letter = name; *letter; letter++)
        if (g_ascii_iscntrl(*letter) || strchr("\"\\", *letter))
            g_string_append_printf(wrapper, "\\u%04x", (unsigned)*letter);
        else
            g_string_append_c(wrapper, *letter);
    g_string_append(wrapper, "/" RUSTC_WRAPPER);
    return g_strdup_printf(
        "# Written by inlinesim. Use: cargo build --release --config path/to/" CARGO_CONFIG "\n"
        "[build]\n"
        "# Cargo starts these paths one folder up, so a renamed folder needs its new name here.\n"
        "rustc-wrapper = \"%s\"\n"
        "rustc = \"%s\"\n"
        "[env]\n"
        "INLINESIM_PLAN = { value = \"%s\", force = true }\n",
        wrapper->str, wrapper->str, plan);
}
