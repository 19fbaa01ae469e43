/* A command as a list of words, and the response files that stand for some of them. */
#ifndef CALLGRAPH_COMPILER_WORDS_H
#define CALLGRAPH_COMPILER_WORDS_H

#include "callgraph/support/base.h"

/* Whether the word is in a list whose entries are parted by spaces. An entry that ends in "*" is a prefix. */
bool word_in(const char *word, const char *list);

/* The rest of the word after the first such prefix that it has; NULL if it has none. */
const char *word_after(const char *word, const char *prefixes);

/* The three below give lists to be freed. */

/* Splits the text of a response file, as clang, GCC and the linkers do. */
GStrv words_of_response(const char *text, size_t size);

/* Splits what -frecord-command-line keeps: there a backslash escapes a space, but quotes are plain. */
GStrv words_of_record(const char *text);

/* Puts each "@FILE" in its place. One that cannot be read stays, and the compiler then says why. */
GStrv words_expand(char *const *words, const char *directory);

/* The text of a response file with these words. To be freed. */
char *words_to_response(char *const *words);

#endif
