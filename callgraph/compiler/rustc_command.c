#include "callgraph/compiler/rustc_command.h"

#include <string.h>

/* rustc takes "_" for "-" in the name of a codegen option. */
static const char *after_name(const char *word, const char *name)
{
    for (; *name && (*word == *name || (*word == '_' && *name == '-')); name++)
        word++;
    return !*name && (!*word || *word == '=') ? word : NULL;
}

const char *rustc_option(char *const *words, const char *name)
{
    const char *value = NULL;
    for (bool codegen = *name != '-'; *words; words++) {
        const char *word = *words;
        if (codegen && g_str_equal(word, "-O"))
            word = "opt-level=3";
        else if (codegen)
            word = word_in(word, "-C --codegen") ? words[1] : word_after(word, "-C --codegen=");
        const char *end = word ? after_name(word, name) : NULL;
        if (end && *end)
            value = end + 1;
        else if (end)
            value = !codegen && words[1] ? words[1] : "";
    }
    return value;
}

bool rustc_optimises_crate(char *const *words)
{
    return !g_strv_contains((const char *const *)words, "-") && !rustc_option(words, "--print") &&
           !word_in(rustc_option(words, "--crate-type"), "proc-macro") &&
           !word_in(rustc_option(words, "--crate-name"), "build_script_*") &&
           word_in(rustc_option(words, "opt-level"), "2 3 s z");
}

char *rustc_output(char *const *words, const char *suffix)
{
    const char *folder = rustc_option(words, "--out-dir"), *name = rustc_option(words, "--crate-name"),
               *extra = rustc_option(words, "extra-filename");
    return folder && name ? g_strconcat(folder, "/", name, extra ? extra : "", suffix, NULL) : NULL;
}
