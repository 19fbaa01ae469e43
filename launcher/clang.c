/*
 * Runs one command of clang with inlinesim's flags. It notes the arguments, the included headers, any remarks
 * and, for a link, the linker's own command.
 */
#include "callgraph/compiler/clang_command.h"
#include "launcher/instrumented.h"
#include "launcher/note.h"

#include <string.h>

static void add_config(struct launch *launch, const struct clang_command *command, const char *name)
{
    g_autofree char *option = g_strdup_printf("--config=%s/%s", launch->workspace, name);
    if (!g_strv_contains((const char *const *)command->words, option))
        add_word(launch, "%s", option);
}

static void add_own_flags(struct launch *launch, const struct clang_command *command)
{
    add_config(launch, command, WORK_COMPILE_FLAGS);
    if (command->step == CLANG_LINK)
        add_config(launch, command, WORK_LINK_FLAGS);
    add_word(launch, "--start-no-unused-arguments");
    add_word(launch, "@%s/" WORK_LAST_FLAGS, launch->workspace);
    add_word(launch, NOTE_TAG "%s", strrchr(launch->note, '/') + 1);
    if (workspace_has(launch, WORK_WANTS_DUMPS))
        add_word(launch, "-mllvm=-ir-dump-directory=%s/" NOTE_DUMPS, launch->note);
    add_word(launch, "--end-no-unused-arguments");
}

static void add_arguments(struct launch *launch, const struct clang_command *command)
{
    g_auto(GStrv) filtered =
        command->step == CLANG_LINK ? clang_command_without(command, unwanted_link_effects(launch)) : NULL;
    g_autofree char *other_linkers = g_strdup_printf("-B%s/" WORK_LINKERS, launch->workspace);
    g_autofree char *bypass_config = g_strdup_printf("--config=%s/" WORK_BYPASS_FLAGS, launch->workspace);
    char **word = filtered ? filtered : command->words;
    /* A link may have $LDFLAGS twice, and GNU ld refuses to read a result's script twice. */
    g_autofree char *link_config = g_strdup_printf("--config=%s/" WORK_LINK_FLAGS, launch->workspace);
    for (; *word && !g_str_equal(*word, "--"); word++)
        if (!g_str_equal(*word, other_linkers) && !g_str_equal(*word, bypass_config) &&
            !(g_str_equal(*word, link_config) && g_strv_contains((const char *const *)word + 1, link_config)))
            add_word(launch, "%s", *word);
    add_own_flags(launch, command);
    add_words(launch, word);
}

int launch_clang(struct launch *launch)
{
    g_autoptr(ClangCommand) command = clang_command_read(launch->arguments, NULL);
    if (command->step == CLANG_QUERY) {
        add_words(launch, launch->arguments);
        return run_command(launch, KEEP_NOTHING);
    }
    bool links = command->step == CLANG_LINK;
    note_start(launch, links ? "link" : "compile", command->words);
    guint first = launch->command->len;
    add_arguments(launch, command);
    keep_response_file(launch, first, command->words);
    g_autofree char *headers = note_path(launch, NOTE_HEADERS);
    g_setenv("CC_PRINT_HEADERS", "1", TRUE);
    g_setenv("CC_PRINT_HEADERS_FILE", headers, TRUE);
    /*
     * lld prints its remarks on standard output. A compile may write its result there, as with -E, so only a
     * link has that stream captured.
     */
    enum kept_streams with_remarks = links ? KEEP_BOTH : KEEP_ERRORS;
    int status =
        workspace_has(launch, WORK_RUNTIME)
            ? run_instrumented(launch, first, clang_command_last(command, "-v --verbose"))
            : run_command(launch, workspace_has(launch, WORK_WANTS_DUMPS) ? with_remarks : KEEP_NOTHING);
    /*
     * clang is run again with -### to learn the linker's command. $CC_PRINT_OPTIONS would give it in one run,
     * but it removes the lines of -v that CMake and libtool read.
     */
    g_autofree char *jobs = links && !status ? ask_command(launch, first, "-###") : NULL;
    g_autoptr(LinkCommand) link = jobs ? link_command_of_jobs(jobs, command->directory) : NULL;
    if (link)
        note_link(launch, link);
    return status;
}
