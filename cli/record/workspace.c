#include "cli/record/workspace.h"

#include "callgraph/support/file.h"
#include "cli/toolchain/private_file.h"
#include "cli/toolchain/shell.h"
#include "folder/scratch.h"
#include "launcher/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const build_variables[] = {
    "CC",    "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS",
    "RUSTC", "AR",  "CC_LD",  "CXX_LD",   NULL};

static char *folder_for(const char *owner)
{
    g_autofree char *temporary = realpath(g_get_tmp_dir(), NULL);
    bool plain = temporary && g_regex_match_simple("^[A-Za-z0-9_./-]+\\z", temporary, G_REGEX_RAW, 0);
    g_autofree char *key = g_strdup_printf("%u %s", geteuid(), owner);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/inlinesim-%.12s", plain ? temporary : "/tmp", digest);
}

/* Makes and locks the folder. Its name is predictable, so one that another user could write in is refused. */
static bool claim_folder(struct workspace *workspace, const char *owner, struct error *err)
{
    struct stat status;
    if (mkdir(workspace->folder, 0700) && errno != EEXIST)
        return error_at(err, workspace->folder, 0, "cannot make this folder: %s", g_strerror(errno));
    workspace->lock = open(workspace->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (workspace->lock < 0 || fstat(workspace->lock, &status) || status.st_uid != geteuid() ||
        status.st_mode & 077)
        return error_at(err, workspace->folder, 0, "this is not our own private folder; set $TMPDIR");
    return !flock(workspace->lock, LOCK_EX | LOCK_NB) ||
           error_at(err, owner, 0, "another inlinesim is working on this folder");
}

struct workspace *workspace_open(const char *owner, const char *sources, GStrv environment,
                                 const struct toolchain *toolchain, struct error *err)
{
    g_autoptr(Workspace) workspace = g_new(struct workspace, 1);
    *workspace = (struct workspace){.folder = folder_for(owner),
                                    .sources = g_strdup(sources),
                                    .environment = environment,
                                    .toolchain = toolchain,
                                    .lock = -1,
                                    .keep = true};
    workspace->build = workspace_path(workspace, "build");
    if (!toolchain->find_compilers(workspace, err) || !claim_folder(workspace, owner, err))
        return NULL;
    workspace->keep = false;
    workspace->environment =
        g_environ_setenv(workspace->environment, "INLINESIM_BUILD", workspace->build, TRUE);
    if (!file_same(sources, "."))
        workspace->environment = g_environ_setenv(workspace->environment, "PWD", sources, TRUE);
    return g_steal_pointer(&workspace);
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    if (!workspace->keep)
        scratch_remove(g_strdup(workspace->folder));
    if (workspace->lock >= 0)
        close(workspace->lock);
    compiler_free(workspace->cc);
    compiler_free(workspace->cxx);
    g_strfreev(workspace->environment);
    g_free(workspace->folder);
    g_free(workspace->build);
    g_free(workspace->sources);
    g_free(workspace->plain_linker);
    g_free(workspace);
}

char *workspace_path(const struct workspace *workspace, const char *name)
{
    return g_build_filename(workspace->folder, name, NULL);
}

bool workspace_write(const struct workspace *workspace, const char *name, const char *text, struct error *err)
{
    g_autofree char *path = workspace_path(workspace, name);
    return file_write(path, text, strlen(text), err);
}

bool workspace_write_script(const struct workspace *workspace, const char *name, const char *text,
                            struct error *err)
{
    g_autofree char *path = workspace_path(workspace, name),
                    *script = g_strconcat("#!/bin/sh\n", text, "\n", NULL);
    return workspace_write(workspace, name, script, err) &&
           (!chmod(path, 0700) || error_at(err, path, 0, "%s", g_strerror(errno)));
}

bool workspace_empty(const struct workspace *workspace, const char *name, struct error *err)
{
    g_autofree char *path = workspace_path(workspace, name);
    scratch_remove(g_strdup(path));
    return !mkdir(path, 0700) || error_at(err, path, 0, "cannot make this folder: %s", g_strerror(errno));
}

GStrv environment_extend(GStrv environment, const char *variable, const char *before, const char *after)
{
    const char *old = g_environ_getenv(environment, variable);
    g_autofree char *value = g_strstrip(g_strconcat(before, old ? old : "", after, NULL));
    return g_environ_setenv(environment, variable, value, TRUE);
}

char *workspace_build_tag(const struct workspace *workspace)
{
    g_autofree char *path = workspace_path(workspace, WORK_TAG);
    char *tag = NULL;
    g_file_get_contents(path, &tag, NULL, NULL);
    return tag;
}

/* The build's tag is in the script, so a compiler cache in front of it sees a new compiler in each build. */
bool workspace_write_shim(const struct workspace *workspace, const char *name, const char *mode,
                          char *const *command, unsigned prefix_words, struct error *err)
{
    g_autofree char *launcher = private_file("inlinesim-launcher", err),
                    *tag = workspace_build_tag(workspace);
    if (!launcher)
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *path = g_shell_quote(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin");
    g_string_printf(script, "# %s\nexport PATH=%s\nexec", tag, path);
    shell_append(script, launcher);
    g_string_append_printf(script, " %s %s", mode, workspace->folder);
    for (unsigned i = 0; command[i]; i++) {
        shell_append(script, command[i]);
        g_string_append(script, i == prefix_words ? " --" : "");
    }
    return workspace_write_script(workspace, name, g_string_append(script, " \"$@\"")->str, err);
}

bool workspace_intercept(const struct workspace *workspace, const struct compiler *compiler,
                         const char *variable, GStrv *environment, struct error *err)
{
    g_autofree char *base = g_path_get_basename(compiler->name), *name = g_build_filename("bin", base, NULL);
    g_autofree char *place = workspace_path(workspace, name);
    *environment = g_environ_setenv(*environment, variable, place, TRUE);
    return workspace_write_shim(workspace, name, workspace->toolchain->launcher_mode, compiler->command,
                                compiler->prefix_words, err);
}

bool workspace_build(const struct workspace *workspace, const struct build_job *job, struct error *err)
{
    g_auto(GStrv) environment = g_strdupv(workspace->environment);
    g_autofree char *unique = g_uuid_string_random(), *tag = g_strconcat(BUILD_TAG, unique, NULL);
    if (!workspace_empty(workspace, "build", err) || !workspace_empty(workspace, WORK_NOTES, err) ||
        !workspace_empty(workspace, "bin", err) || !workspace_write(workspace, WORK_TAG, tag, err) ||
        (job->kind == JOB_DEFAULT && !workspace_write(workspace, WORK_WANTS_DUMPS, "", err)) ||
        (job->kind == JOB_TRAINING && !workspace_write(workspace, WORK_WANTS_NO_FOLDING, "", err)) ||
        !workspace->toolchain->prepare_build(workspace, job, &environment, err))
        return false;
    unlink(job->log);
    const struct shell_job shell = {job->command, environment,  workspace->sources,
                                    job->log,     job->timeout, .launcher = job->launcher};
    g_auto(ShellResult) result = {0};
    struct error cause;
    if (shell_run(&shell, &result, &cause))
        return true;
    g_autofree char *advice = NULL;
    if (strstr(result.tail->str, "invalid linker name in argument '-fuse-ld=lld'"))
        advice = g_strdup_printf("\nlld is not installed; on Debian or Ubuntu, its package is lld-%u",
                                 workspace->cc->release);
    else if (strstr(result.tail->str, "unrecognized command-line option") &&
             strstr(result.tail->str, "--config="))
        advice = g_strdup(
            "\nThe build ran GCC, and not $CC; with make, add CC=\"$CC\" CXX=\"$CXX\" to its command");
    return error_set(err, "the build failed: %s%s", cause.message, advice ? advice : "");
}
