/* A command as a list of words, and the response files that stand for some of them. */
#ifndef CALLGRAPH_COMPILER_WORDS_H
#define CALLGRAPH_COMPILER_WORDS_H

#include "callgraph/support/base.h"

/* Whether the word is in a list whose entries are parted by spaces. An entry that ends in "*" is a prefix. */
bool word_in(const char *word, const char *list);

/* The rest of the word after the first such prefix that it has; NULL if it has none. */
const char *word_after(const char *word, const char *prefixes);

/* Splits the text of a response file, as clang, GCC and the linkers do. To be freed. */
GStrv words_of_response(const char *text, size_t size);

/*
 * Splits what -frecord-command-line keeps, where a backslash escapes a space and quotes are plain characters.
 * To be freed.
 */
GStrv words_of_record(const char *text);

/* The commands that `clang -###` prints, as a list of GStrv. `text` may be NULL. To be freed. */
GPtrArray *words_of_jobs(const char *text);

/*
 * Replaces each "@FILE" with the words in that file. One that cannot be read stays, so that the compiler
 * reports it. To be freed.
 */
GStrv words_expand(char *const *words, const char *directory);

/* The text of a response file with these words. To be freed. */
char *words_to_response(char *const *words);

#endif
