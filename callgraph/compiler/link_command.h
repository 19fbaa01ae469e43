/* What the command of an ELF linker says: GNU ld, gold, lld and mold spell their options alike. */
#ifndef CALLGRAPH_COMPILER_LINK_COMMAND_H
#define CALLGRAPH_COMPILER_LINK_COMMAND_H

#include "callgraph/compiler/words.h"

/* The texts point into `words`. */
struct link_command {
    GStrv words;             /* the linker and its arguments, with response files read in */
    const char *output;      /* as typed */
    char lto_level;          /* '0' to '3' */
    bool told_of_lto;        /* clang was given -flto for this link, and so passes a profile on. */
    GPtrArray *llvm_options; /* for LTO, each as "-name=value" */
    bool gc_sections;
    bool folds;          /* --icf gives identical functions one address. */
    bool strips;         /* It leaves out the symbols, or the debug information. */
    bool exports_all;    /* It makes a shared library, or has --export-dynamic. */
    bool takes_a_script; /* It is lld or GNU ld, which know INSERT, and has no script of its own. */
};

/* `words` starts with the linker. `directory` is where it runs, or NULL for ours. */
struct link_command *link_command_read(char *const *words, const char *directory);
void link_command_free(struct link_command *command);
typedef struct link_command LinkCommand;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkCommand, link_command_free)

/* The paths of the objects, libraries and scripts that it may read. Not all of them exist. To be freed. */
GPtrArray *link_command_inputs(const struct link_command *command, const char *directory);

/* The link among the jobs that `clang -###` prints; NULL if there is none. */
struct link_command *link_command_of_jobs(const char *text, const char *directory);

enum link_effect { LINK_STRIPS = 1, LINK_FOLDS = 2 };

/* Gives how many words the first argument takes up, and sets `effect` to its enum link_effect, or to 0. */
unsigned link_argument_length(char *const *words, unsigned *effect);

#endif
