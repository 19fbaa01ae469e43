/*
 * The temporary folder in which the user's project is built and run. It lies outside the sources, as a build
 * may copy those. Its path needs no quotes, since builds use $CC, $CFLAGS and $INLINESIM_RUN unquoted.
 */
#ifndef CLI_RECORD_WORKSPACE_H
#define CLI_RECORD_WORKSPACE_H

#include "cli/record/toolchain.h"
#include "cli/toolchain/tools.h"

struct workspace {
    char *folder;
    char *build;       /* $INLINESIM_BUILD */
    char *sources;     /* where commands run */
    GStrv environment; /* the user's */
    const struct toolchain *toolchain;
    struct compiler *cc;  /* the C compiler, or the only one that the toolchain has */
    struct compiler *cxx; /* may be NULL */
    char *plain_linker;   /* The build's `ld`, once it is known to need a shim; else NULL. */
    int lock;
    bool keep; /* Whether the folder outlives workspace_free(), for a later run to go on from. */
};

/* The variables that tell a build its compiler and flags; ended by NULL. */
extern const char *const build_variables[];

/*
 * `owner` is the absolute path of the study or result that the work is for. The same owner always gets the
 * same workspace, which is locked against other processes. This takes ownership of `environment`. NULL on
 * failure.
 */
struct workspace *workspace_open(const char *owner, const char *sources, GStrv environment,
                                 const struct toolchain *toolchain, struct error *err);
void workspace_free(struct workspace *workspace);
typedef struct workspace Workspace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* The path of a file in it, to be freed. */
char *workspace_path(const struct workspace *workspace, const char *name);
bool workspace_write(const struct workspace *workspace, const char *name, const char *text,
                     struct error *err);
bool workspace_write_script(const struct workspace *workspace, const char *name, const char *text,
                            struct error *err);
/* Leaves an empty folder of that name. */
bool workspace_empty(const struct workspace *workspace, const char *name, struct error *err);

enum job_kind {
    JOB_TRAINING, /* to record a profile with; it is linked without --icf */
    JOB_DEFAULT,  /* with the profile, at LLVM's default; it keeps IR dumps and both inliners' remarks */
    JOB_RESULT,   /* with the files that `tune` has exported for a candidate */
};

/* One build of the user's project. The toolchain turns it into flags. */
struct build_job {
    enum job_kind kind;
    const char *command, *log;
    double timeout;
    const char *launcher; /* as in struct shell_job */
    bool links_with_cc;   /* Whether the links are known to go through the launcher, or to need no flags. */

    /* For JOB_TRAINING and JOB_DEFAULT. */
    char *const *flags; /* the study's */

    /* For JOB_TRAINING. */
    const char *instrumenter; /* the shell command of the importer that is to instrument each module; NULL for
                                 a build to be sampled */

    /* For JOB_DEFAULT. */
    const char *profile;       /* the name of a file in the workspace */
    const char *lto;           /* "-flto=thin" or "-flto=full" if an earlier build has shown LTO; else NULL */
    char *const *llvm_options; /* the user's; read only if `lto` is set */

    /* For JOB_RESULT. */
    const char *result_folder;
};

/* Builds from nothing, and leaves the launcher's notes in notes/. */
bool workspace_build(const struct workspace *workspace, const struct build_job *job, struct error *err);

/* The rest is for the toolchains. */

/* The option that tags the objects of the last build, to be freed. NULL before the first build. */
char *workspace_build_tag(const struct workspace *workspace);

/*
 * Writes a shim: a script that runs `command` through inlinesim-launcher in the given mode. The real program
 * follows the first `launchers` words of the command.
 */
bool workspace_write_shim(const struct workspace *workspace, const char *name, const char *mode,
                          char *const *command, unsigned prefix_words, struct error *err);

/*
 * Writes a shim for a compiler in bin/, and points `variable` at it. The shim has the compiler's own name, so
 * with bin/ first on the PATH it also catches a build that ignores the variable.
 */
bool workspace_intercept(const struct workspace *workspace, const struct compiler *compiler,
                         const char *variable, GStrv *environment, struct error *err);

/* Puts texts before and after a variable's value. Like g_environ_setenv(), it gives the new environment. */
GStrv environment_extend(GStrv environment, const char *variable, const char *before, const char *after);

#endif
