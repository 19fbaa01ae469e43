/* Runs a compiler, and writes down what it did. A failure to do either ends the launcher. */
#ifndef LAUNCHER_NOTE_H
#define LAUNCHER_NOTE_H

#include "callgraph/compiler/link_command.h"
#include "launcher/launch.h"

void add_word(struct launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);
void add_words(struct launch *launch, char *const *words);
/* The command so far, ended by NULL. It holds until the next word is added. */
char **command_words(struct launch *launch);
/*
 * If the build gave its arguments in a response file, this moves the command's words from `first` on into a
 * new one. `expanded` is those arguments with their response files read in.
 */
void keep_response_file(struct launch *launch, guint first, char *const *expanded);

bool workspace_has(const struct launch *launch, const char *name);
/* The bits of enum link_effect whose options must be taken out of a link. */
unsigned unwanted_link_effects(const struct launch *launch);

/* Makes the folder of this command's note, and writes the arguments there. */
void note_start(struct launch *launch, const char *kind, char *const *arguments);
/* The path of a file in the note, to be freed. */
char *note_path(const struct launch *launch, const char *name);
void note_write(const struct launch *launch, const char *name, const char *text);
void note_link(const struct launch *launch, const struct link_command *command);

enum kept_streams { KEEP_NOTHING, KEEP_ERRORS, KEEP_BOTH };

/*
 * Runs the command, and gives its exit status. The streams that are kept are written to NOTE_MESSAGES, and
 * then printed without their remarks.
 */
int run_command(struct launch *launch, enum kept_streams kept);

/* What the command prints when `option` is inserted at index `place`, to be freed. NULL if it then fails. */
char *ask_command(struct launch *launch, guint place, const char *option);

#endif
