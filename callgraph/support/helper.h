/* Helpers are the executables beside inlinesim that link a library it must not: LLVM, or Graphviz. */
#ifndef CALLGRAPH_SUPPORT_HELPER_H
#define CALLGRAPH_SUPPORT_HELPER_H

#include "callgraph/support/error.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A helper starts its warnings with this, to tell them from whatever its libraries print. */
#define HELPER_WARNING "inlinesim warning: "

struct helper {
    const char *name;   /* of the executable */
    const char *job;    /* what needs it, as in "reading IR" */
    const char *remedy; /* what to do if it was not built */
};

/* Its path, to be freed; NULL if it is missing. They share a folder in the build and once installed. */
static inline char *helper_find(const struct helper *helper, struct error *err)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *path = g_build_filename(folder, helper->name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer(&path);
    error_format(err, NULL, 0, "%s needs %s; %s", helper->job, path, helper->remedy);
    return NULL;
}

/* For a child that was just forked by a thread which waits for it: it is killed if its parent dies. */
static inline void helper_die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
}

#endif
