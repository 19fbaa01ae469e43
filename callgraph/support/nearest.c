#include "callgraph/support/nearest.h"

#include <glib.h>
#include <string.h>

/* Only the start of a word is compared, which keeps the time in bounds. */
enum { COMPARED = 200 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strnlen(b, COMPARED), row[COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    size_t distance = edit_distance(nearest->typed, word);
    /* A word cut short is nearer than its length suggests. */
    if (*nearest->typed && !g_ascii_strncasecmp(word, nearest->typed, strlen(nearest->typed)))
        distance = MIN(distance, 1);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = word;
        nearest->distance = distance;
    }
}
