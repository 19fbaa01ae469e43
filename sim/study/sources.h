/* The source files that a study or a result was made from, and whether they have changed since. */
#ifndef SIM_STUDY_SOURCES_H
#define SIM_STUDY_SOURCES_H

#include "callgraph/support/json_fields.h"

struct source_file {
    char *path;   /* from the folder in which the build runs */
    char *digest; /* of its bytes; NULL if the build generated it, so that it cannot be watched */
    double share; /* of the samples: those in the modules that read it */
};
DEFINE_ARRAY(SourceFileArray, struct source_file);

/* An empty list, which owns its elements' texts. */
SourceFileArray *sources_new(void);

/* To be freed. NULL if it is no regular file, or cannot be read. */
char *file_digest(const char *path);
char *bytes_digest(GBytes *bytes);

/*
 * Whether a file has this digest. Text that git has checked out with CR LF still matches, unless it is a
 * script, which would then not run.
 */
bool file_matches(const char *path, const char *digest);

json_t *sources_json(const SourceFileArray *sources);
SourceFileArray *sources_read(struct fields *in, const json_t *list);

/* The path of the first that has a digest; NULL if the build generated or copied them all. */
const char *sources_first_watched(const SourceFileArray *sources);

struct source_changes {
    GPtrArray *changed;   /* the source files that were edited or are gone, the largest share first */
    GPtrArray *unwatched; /* the source files without a digest, the largest share first */
    double most_stale;    /* an upper bound on the share of the samples that the changed files affect */
    double most_unwatched;
};

struct source_changes sources_compare(const SourceFileArray *sources, const char *folder);
void source_changes_clear(struct source_changes *changes);
typedef struct source_changes SourceChanges;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourceChanges, source_changes_clear)

/* The first of some folders in which most of the watched files lie. NULL if none has half of them. */
const char *sources_locate(const SourceFileArray *sources, const char *const *folders);

/* What follows the folder in a path: "" or "/...". NULL if the path is neither the folder nor in it. */
const char *path_within(const char *path, const char *folder);

/* The relative path from a folder to a path, as in "../src". Both are absolute and canonical. To be freed. */
char *path_between(const char *folder, const char *path);

#endif
