#include "callgraph/compiler/link_command.h"
#include "launcher/note.h"

/* Runs the linker for a compiler that bypassed the launcher, so that the link is still noted. */
int launch_linker(struct launch *launch)
{
    guint first = launch->command->len;
    g_auto(GStrv) words = words_expand(launch->arguments, NULL);
    note_start(launch, "linker", words);
    unsigned unwanted = unwanted_link_effects(launch), effect = 0;
    for (char **word = words; *word;)
        for (char **end = word + link_argument_length(word, &effect); word < end; word++)
            if (!(effect & unwanted))
                add_word(launch, "%s", *word);
    g_autoptr(LinkCommand) link = link_command_read(command_words(launch), NULL);
    keep_response_file(launch, first, words);
    int status = run_command(launch, KEEP_NOTHING);
    if (!status)
        note_link(launch, link);
    return status;
}
