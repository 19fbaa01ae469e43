/*
 * The folder that `record`, `tune` or `export` writes. It is checked and locked before any work is done. An
 * earlier study or result in it is replaced in one step, and files that the user has added stay.
 */
#ifndef FOLDER_OUT_FOLDER_H
#define FOLDER_OUT_FOLDER_H

#include "folder/own_files.h"

struct out_folder {
    char *typed; /* as the user gave it */
    char *path;  /* absolute and canonical */
    char *logs;  /* absolute; NULL before out_folder_start_logs() */
    enum folder_kind kind;
    const GPtrArray *inputs; /* which are never replaced: see guarded.h */
    int lock;
    char *first_made; /* the outermost folder on the way that did not exist, or NULL */
};

/* Makes it if need be. `inputs` must outlive it. NULL if it is refused. */
struct out_folder *out_folder_open(const char *typed, enum folder_kind kind, const GPtrArray *inputs,
                                   struct error *err);

/*
 * Makes the subfolder that git ignores and that outlasts a failure: logs/ in a study, or builds/ in a result.
 * If builds/ belongs to an earlier tune, that keeps it until it is replaced, and `logs` is NEW_BUILDS inside
 * it.
 */
bool out_folder_start_logs(struct out_folder *folder, struct error *err);

/* Where a tune that did not finish would have left its builds, to be freed; NULL if the last one finished. */
char *out_folder_unfinished_logs(const struct out_folder *folder);

/* An empty set of files, from name to GBytes. A file that starts with "#!" is made executable. */
GTree *out_files_new(void);
/* Adds a file, and takes ownership of `bytes`. */
void out_files_add(GTree *files, const char *name, GBytes *bytes);

/* Adds a file with a copy of the text. */
void out_files_add_text(GTree *files, const char *name, const char *text);

/*
 * Replaces the files that inlinesim wrote earlier, except any that are inputs. A failure leaves the old
 * files.
 */
bool out_folder_replace(struct out_folder *folder, GTree *files, struct error *err);

/* Unlocks it, and removes it if it is new and still empty. */
void out_folder_close(struct out_folder *folder);
typedef struct out_folder OutFolder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutFolder, out_folder_close)

/* Writes the files one by one, for a folder that nothing uses until they are all there. */
bool out_files_write(GTree *files, const char *folder, const GPtrArray *inputs, struct error *err);

#endif
