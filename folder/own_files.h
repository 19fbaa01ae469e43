/* Tells the files of a study or a result from the user's. */
#ifndef FOLDER_OWN_FILES_H
#define FOLDER_OWN_FILES_H

#include "callgraph/support/error.h"

enum folder_kind { FOLDER_STUDY, FOLDER_RESULT, FOLDER_SUITE /* the flags for a suite */ };

/* In the folder: where new files wait until all are written. */
#define STAGING_FOLDER ".inlinesim-new"
/* The .gitignore of logs/ and builds/, which also marks them as ours. */
#define IGNORE_ALL "# Written by inlinesim.\n*\n"

/* The name of the file that identifies a folder of this kind. */
const char *own_index_name(enum folder_kind kind);

/* The name of its subfolder for logs. */
const char *own_logs_name(enum folder_kind kind);

/* The names in a folder, sorted; none if it cannot be read. */
GPtrArray *folder_names(const char *folder);

/* Whether a folder of that kind can have a file of this name. */
bool own_name(const char *name, enum folder_kind kind);

/* The names of the files that inlinesim wrote there. Those that identify the folder come last. */
GPtrArray *own_files(const char *folder, enum folder_kind kind);

/* Fails unless the folder is empty or ours, and no file of the user's is in the way. */
bool own_folder_check(const char *folder, enum folder_kind kind, const GPtrArray *inputs, struct error *err);

/* Always fails, saying that this file is in the way. */
bool own_name_taken(const char *folder, const char *name, struct error *err);

#endif
