/* Finds the word that someone most likely meant. */
#ifndef CALLGRAPH_SUPPORT_NEAREST_H
#define CALLGRAPH_SUPPORT_NEAREST_H

#include <stddef.h>

struct nearest {
    const char *typed;
    const char *best; /* NULL until a word is offered */
    size_t distance;  /* in edits, whatever the letter case */
};

void nearest_offer(struct nearest *nearest, const char *word);

#endif
