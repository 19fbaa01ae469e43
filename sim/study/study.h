/* A study: a folder with all that is known of one program. docs/studies.md gives its format. */
#ifndef SIM_STUDY_STUDY_H
#define SIM_STUDY_STUDY_H

#include "sim/study/sources.h"
#include "sim/study/workloads.h"

#define STUDY_FILE "study.json"
#define SOURCES_MARK "<SOURCES>"
enum { STUDY_VERSION = 2 };

/* What a result's link does with the sections of pseudo probes, which `strip` would leave in the file. */
enum study_probes {
    PROBES_LEFT,        /* There are none, or the user's own flags ask for them. */
    PROBES_UNTIL_STRIP, /* Their descriptors stay for `check --binary`, in a section that `strip` removes. */
    PROBES_DISCARDED,   /* The link itself strips, so they all go. */
};

/* How to build the program again. In a stored study, SOURCES_MARK stands for the folder of its sources. */
struct study_build {
    char *command;
    char *folder;      /* where it ran, from the study's own */
    GStrv environment; /* the user's CC, CFLAGS and the like, each as NAME=VALUE */
    GStrv binaries;    /* in the build's folder: the program, then the project's libraries that it loads */
    GStrv flags;       /* what every compile with the profile needs */
    enum study_probes probes;
    bool links_with_cc; /* If not, a link may get its flags only from $LDFLAGS. */
    /* SOURCES_MARK is still in it, since the sources were not found, or their path would need quotes. */
    bool unplaced;
    char *compiler, *compiler_version, *compiler_digest;
    SourceFileArray *sources;
};

struct study {
    char *folder;
    char *profile, *facts, *calibration; /* names in the folder; the last may be NULL */
    GStrv options;                       /* the build, as --llvm describes one */
    double library_share; /* of what the workload ran, outside the project's binaries; NAN if unknown */
    struct named_workloads workloads; /* `profile` is then the weighted sum of their profiles. */
    struct study_build build;         /* all NULL, unless `record` made it */
};

/* NULL if there is no study, or `record` did not make it. */
static inline const struct study_build *study_recorded_build(const struct study *study)
{
    return study && study->build.command ? &study->build : NULL;
}

/* Whether the path is a study's folder or its STUDY_FILE. */
bool study_recognise(const char *path);

/* NULL on failure. */
struct study *study_open(const char *path, struct error *err);
void study_free(struct study *study);
typedef struct study Study;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/* The text of its STUDY_FILE. */
GString *study_print(const struct study *study);

/* Puts SOURCES_MARK in the place of an absolute path of the sources' folder, before a study is stored. */
void study_mark_sources(struct study *study, const char *folder);

/* The path of a file in it, to be freed. NULL for NULL. */
char *study_path(const struct study *study, const char *name);

/*
 * The folder of its sources: the current directory, or the place where they were relative to the study. To be
 * freed; NULL if they are in neither.
 */
char *study_find_sources(const struct study *study);

/* Adds a text to `warnings` if its sources or its compiler have changed. It starts no program. */
void study_warn_of_changes(const struct study *study, GPtrArray *warnings);

#endif
