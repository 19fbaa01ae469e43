/* What a result was made from, and what it is made of. docs/export.md gives the format of its file. */
#ifndef SIM_STUDY_ORIGIN_H
#define SIM_STUDY_ORIGIN_H

#include "callgraph/graph/graph.h"
#include "sim/study/study.h"

#define ORIGIN_FILE "origin.json"
enum { ORIGIN_VERSION = 2 };

struct origin {
    char *profile; /* the path of the one that it builds with */
    char *folder;  /* where the sources are now; NULL if none are known or found */
    SourceFileArray *sources;
    double unlisted; /* the share of the samples in code that was compiled from none of them */
    GStrv binaries;  /* as the study has them; empty if they are not known */
    char *policy;    /* the spec that simulates it, with the folder's own calls.txt; NULL if it has none */
    bool without_profile; /* It is the user's own build. */
    json_t *files;        /* from each file's name to its digest, or to null; NULL in version 1 */
};

/*
 * The text of the file for a result in `folder`, which is absolute. `study` and `policy` may be NULL. It
 * takes `files`.
 */
GString *origin_print(const struct study *study, const struct graph *graph, const char *folder,
                      const char *profile, const char *policy, json_t *files);
bool origin_open(struct origin *origin, const char *folder, struct error *err);
void origin_clear(struct origin *origin);
typedef struct origin Origin;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

/* Fails, naming it, if a file of the result that a build reads is missing or has been changed. */
bool origin_check_files(const struct origin *origin, const char *folder, struct error *err);

#endif
