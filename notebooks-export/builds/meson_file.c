#include "notebooks-export/builds/meson_file.h"

#include <glib.h>
#include <string.h>

/*
 * A shell script that finds CLANG_WRAPPER beside the native file, and runs it. $0 is @DIRNAME@, which Meson
 * before 1.3 does not replace. The folder is then read from build.ninja; the checks that run before that
 * exists need no plan. The script has no line break, which Meson forbids, and no backslash, which it would
 * double.
 */
static const char find_wrapper[] =
    "d=$0; if [ ! -d \"$d\" ]; then [ -f build.ninja ] && [ -f meson-private/coredata.dat ] || exec \"$@\"; "
    "d=$(grep -a -m 1 \"^build build.ninja:\" build.ninja | grep -aoE \"([^ $]|[$].)*/" MESON_FILE "\" | "
    "sed \"s/[$] / /g; s/[$]:/:/g\"); d=${d%/*}; fi; exec sh \"$d/" CLANG_WRAPPER "\" \"$@\"";

static void append_command(GString *out, const char *name, const char *start, char *const *words)
{
    g_string_append_printf(out, "%s = [%s", name, start);
    for (char *const *word = words; *word; word++) {
        g_autofree char *line = g_strdelimit(g_strdup(*word), "\r\n", '?');
        const char *quote = strchr(line, '\'') ? "'''" : "'";
        g_string_append_printf(out, "%s%s%s%s", word == words ? "" : ", ", quote, line, quote);
    }
    g_string_append(out, "]\n");
}

/*
 * The flags come through a wrapper, since [built-in options] would replace the user's CFLAGS, and would apply
 * to debug builds too.
 */
char *meson_file(char *const *cc, char *const *cxx, const char *archiver)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "# Written by inlinesim. Use: meson setup --native-file path/to/" MESON_FILE "\n"
                    "[constants]\n"
                    "# This runs the " CLANG_WRAPPER " that lies beside this file.\n"
                    "inlinesim = '''%s'''\n"
                    "[binaries]\n",
                    find_wrapper);
    static const char start[] = "'sh', '-c', inlinesim, '''@DIRNAME@''', ";
    append_command(out, "c", start, cc);
    append_command(out, "cpp", start, cxx);
    if (archiver)
        g_string_append_printf(out, "ar = '%s'\n", archiver);
    g_string_append(out, "# Meson asks CMake for some dependencies, and that needs plainer commands.\n"
                         "[cmake]\n");
    append_command(out, "CMAKE_C_COMPILER", "", cc);
    append_command(out, "CMAKE_CXX_COMPILER", "", cxx);
    return g_string_free(out, FALSE);
}
