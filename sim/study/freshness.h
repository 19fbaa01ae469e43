/* How much of an exported result still fits the program. docs/export.md gives the format of its file. */
#ifndef SIM_STUDY_FRESHNESS_H
#define SIM_STUDY_FRESHNESS_H

#include "callgraph/elf/facts.h"
#include "sim/study/study.h"

#define ORIGIN_FILE "origin.json"
enum { ORIGIN_VERSION = 1 };

/* What a result was made from. */
struct origin {
    char *profile;   /* the one that it builds with; a path, once opened */
    char *folder;    /* where the sources are now; NULL if none are known or found */
    GArray *sources; /* of struct source_file */
};

/* The text of the file for a result in `folder`, which is absolute. `study` may be NULL. */
GString *origin_print(const struct study *study, const char *folder, const char *profile);
bool origin_open(struct origin *origin, const char *folder, struct error *err);
void origin_clear(struct origin *origin);
typedef struct origin Origin;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

struct stale_function {
    const char *name; /* the profile's */
    double share;
    bool gone; /* or else its control flow has changed */
};

/* Of struct stale_function, by the checksums of pseudo probes; the largest share of the samples first. */
GArray *stale_functions(const struct profile *profile, const struct elf_facts *binaries);

#endif
