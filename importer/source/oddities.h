/* Counts the IR files that are not what the sample loader should get, by what is wrong with them. */
#ifndef IMPORTER_SOURCE_ODDITIES_H
#define IMPORTER_SOURCE_ODDITIES_H

#include "importer/source/source.h"

struct oddity {
    uint32_t count;
    const char *path, *fault; /* of the first */
};

struct oddities {
    struct oddity fits[SOURCE_MISPLACED + 1], overwritten;
};

void oddities_note(struct oddities *oddities, const struct source *source, enum source_fit fit,
                   const char *fault);

/* A few odd files get a warning, on standard error. It is an error if they are most of the program. */
bool oddities_judge(const struct oddities *oddities, struct error *err);

#endif
