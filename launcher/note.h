/* Runs a compiler, and writes down what it did. A failure to do either ends the launcher. */
#ifndef LAUNCHER_NOTE_H
#define LAUNCHER_NOTE_H

#include "callgraph/compiler/link_command.h"
#include "launcher/launch.h"

void add_word(struct launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);
void add_words(struct launch *launch, char *const *words);
/* The command so far, ended by NULL. It holds until the next word is added. */
char **command_words(struct launch *launch);
/* If the build's arguments had a response file, the words from `first` on are moved into a new one. */
void keep_response_file(struct launch *launch, guint first, char *const *expanded);

bool workspace_has(const struct launch *launch, const char *name);
/* Of enum link_effect. */
unsigned unwanted_link_effects(const struct launch *launch);

/* Makes the folder, and notes the arguments. */
void note_start(struct launch *launch, const char *kind, char *const *arguments);
/* To be freed. */
char *note_path(const struct launch *launch, const char *name);
void note_write(const struct launch *launch, const char *name, const char *text);
void note_link(const struct launch *launch, const struct link_command *command);

enum kept_streams { KEEP_NOTHING, KEEP_ERRORS, KEEP_BOTH };

/* Gives the exit status. What is kept goes to NOTE_MESSAGES, and is passed on without its remarks. */
int run_command(struct launch *launch, enum kept_streams kept);

/* What the command says on standard error with one more option. To be freed. */
char *ask_command(struct launch *launch, guint place, const char *option);

#endif
