#include "callgraph/compiler/rustc_command.h"
#include "launcher/note.h"

#include <string.h>

/*
 * The back end runs on one thread, or its remarks would be interleaved. Those of ThinLTO come from LLVM
 * itself, on standard error, which is why -pass-remarks is given too.
 */
static void ask_for_dumps(struct launch *launch)
{
    add_words(launch, (char *[]){"-Zno-parallel-backend", "-Cremark=inline", "-Cremark=sample-profile-inline",
                                 "-Cllvm-args=-pass-remarks=inline",
                                 "-Cllvm-args=-print-before=sample-profile", NULL});
    add_word(launch, "-Zremark-dir=%s/" NOTE_REMARKS, launch->note);
    add_word(launch, "-Cllvm-args=-ir-dump-directory=%s/" NOTE_DUMPS, launch->note);
}

/* rustc's dependency file ends with an empty rule for each source. */
static void note_sources(const struct launch *launch)
{
    g_autofree char *path = rustc_output(launch->arguments, ".d"), *text = NULL;
    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autoptr(GString) sources = g_string_new(NULL);
    for (char *rest = text, *line = NULL; (line = strsep(&rest, "\n"));)
        if (g_str_has_suffix(line, ":"))
            g_string_append_printf(sources, "%.*s\n", (int)strlen(line) - 1, line);
    note_write(launch, NOTE_HEADERS, sources->str);
}

int launch_rustc(struct launch *launch)
{
    g_autofree char *flags = g_strdup_printf("@%s/" WORK_RUST_FLAGS, launch->workspace);
    for (char *const *word = launch->arguments; *word; word++)
        if (!g_str_equal(*word, flags))
            add_word(launch, "%s", *word);
    if (!rustc_optimises_crate(launch->arguments))
        return run_command(launch, KEEP_NOTHING);
    note_start(launch, "crate", launch->arguments);
    add_word(launch, "%s", flags);
    if (workspace_has(launch, WORK_WANTS_DUMPS))
        ask_for_dumps(launch);
    g_ptr_array_insert(launch->command, 0, g_build_filename(launch->workspace, WORK_RUST_WRAPPER, NULL));
    int status = run_command(launch, KEEP_ERRORS);
    note_sources(launch);
    return status;
}
