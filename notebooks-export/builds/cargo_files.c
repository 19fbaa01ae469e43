#include "notebooks-export/builds/cargo_files.h"

#include <string.h>

static const char wrapper_start[] =
    "# Written by inlinesim. Build scripts, and Cargo's questions to rustc, are left as they are.\n"
    "case \" $* \" in\n"
    "*' - '*) exec \"$@\" ;;\n"
    "*opt-level=[23sz]* | *' -O '*) ;;\n"
    "*) exec \"$@\" ;;\n"
    "esac\n"
    "# With less debug information, inlined functions have no symbols' names.\n"
    "case \" $* \" in\n"
    "*debuginfo=[12f]* | *debuginfo=limited* | *' -g '*) ;;\n"
    "*) set -- \"$@\" -Cdebuginfo=limited ;;\n"
    "esac\n"
    "here=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd) || exit\n"
    "# Sample profiles are an unstable feature of rustc.\n"
    "RUSTC_BOOTSTRAP=1 exec \"$@\"";

static void append_word(GString *out, const char *prefix, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(out, " \\\n  %s%s", prefix, quoted);
}

char *rustc_wrapper_body(const struct rustc_flags *flags)
{
    GString *out = g_string_new(wrapper_start);
    for (char *const *flag = flags->own; *flag; flag++)
        append_word(out, "", *flag);
    if (flags->profile)
        append_word(out, "-Zprofile-sample-use=\"$here\"/", flags->profile);
    for (guint i = 0; flags->for_llvm && i < flags->for_llvm->len; i++)
        append_word(out, "-Cllvm-args=", flags->for_llvm->pdata[i]);
    /* rustc would split the file's path at its spaces. */
    if (flags->replay)
        append_word(
            out,
            "-Cllvm-args=-cgscc-inline-replay=/dev/stdin -Cllvm-args=-cgscc-inline-replay-scope=Module "
            "-Cllvm-args=-cgscc-inline-replay-fallback=Original <\"$here\"/",
            flags->replay);
    return g_string_free(out, FALSE);
}

static void append_toml_text(GString *out, const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text) || strchr("\"\\", *text))
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
        else
            g_string_append_c(out, *text);
}

char *cargo_config(const char *folder, const char *plan)
{
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan, -1);
    GString *out =
        g_string_new("# Written by inlinesim. Use: cargo build --release --config path/to/" CARGO_CONFIG "\n"
                     "[build]\n"
                     "# Cargo starts this path one folder up, so a renamed folder needs its new name here.\n"
                     "rustc-wrapper = \"");
    append_toml_text(out, name);
    g_string_append_printf(out,
                           "/" RUSTC_WRAPPER
                           "\"\n# Another plan causes a rebuild.\nrustflags = [\"--cfg=inlinesim_%.16s\"]\n",
                           digest);
    return g_string_free(out, FALSE);
}
