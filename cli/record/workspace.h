/*
 * Where the user's project is built and run. It lies outside the sources, which a build may copy, and its
 * path is plain, since $CC, $CFLAGS and $INLINESIM_RUN are used unquoted.
 */
#ifndef CLI_RECORD_WORKSPACE_H
#define CLI_RECORD_WORKSPACE_H

#include "cli/toolchain/tools.h"

struct workspace {
    char *folder;
    char *build;               /* $INLINESIM_BUILD */
    char *sources;             /* where commands run */
    GStrv environment;         /* the user's */
    struct compiler *cc, *cxx; /* For a Rust build, the first is rustc, and the second NULL. */
    char *plain_linker;        /* The build's `ld`, once it is known to need a stand-in; else NULL. */
    int lock;
    bool keep; /* Whether the folder outlives workspace_free(), for a later run to go on from. */
};

/* The variables that tell a build its compiler and flags; ended by NULL. */
extern const char *const build_variables[];

/*
 * `owner` is the absolute path of the folder that the work is for: the same one gives the same workspace, to
 * one process at a time. This takes `environment` over. NULL on failure.
 */
struct workspace *workspace_open(const char *owner, const char *sources, GStrv environment, bool rust,
                                 struct error *err);
void workspace_free(struct workspace *workspace);
typedef struct workspace Workspace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* To be freed. */
char *workspace_path(const struct workspace *workspace, const char *name);
bool workspace_write(const struct workspace *workspace, const char *name, const char *text,
                     struct error *err);
bool workspace_write_script(const struct workspace *workspace, const char *name, const char *text,
                            struct error *err);
/* Leaves an empty folder of that name. */
bool workspace_empty(const struct workspace *workspace, const char *name, struct error *err);

/* Flags are lines of a clang configuration file. The user's own win over the first two, but not the last. */
struct build_job {
    const char *command, *log;
    const char *compile_flags, *link_flags, *last_flags;
    bool dumps;         /* Whether to keep the sample loader's input, and both inliners' remarks. */
    bool links_with_cc; /* Whether the links are known to go through the launcher, or to need no flags. */
    bool unfolded;      /* Whether to link without --icf. */
    double timeout;
    const char *launcher; /* as a shell job has it */
    const char *
        wrapper; /* In a Rust build, the path of a script that adds the flags, in the place of those three. */
};

/* Builds from nothing, and leaves the launcher's notes in notes/. */
bool workspace_build(const struct workspace *workspace, const struct build_job *job, struct error *err);

/* Fails unless the recorded commands of a binary show that the last build compiled it. */
bool workspace_check_objects(const struct workspace *workspace, const char *name, const GPtrArray *commands,
                             struct error *err);

#endif
