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

/* Its name can be foreseen, so one that somebody else made is refused. */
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

/* One that is not set follows the other: clang-19 goes with clang++-19. */
static char *compiler_command(char **environment, const char *variable, const char *other, const char *from,
                              const char *to)
{
    const char *own = g_environ_getenv(environment, variable),
               *partner = g_environ_getenv(environment, other);
    if (own && *own)
        return g_strdup(own);
    const char *at = partner ? g_strrstr(partner, from) : NULL;
    if (at)
        return g_strdup_printf("%.*s%s%s", (int)(at - partner), partner, to, at + strlen(from));
    g_autofree char *numbered = g_find_program_in_path("clang-19"), *plain = g_find_program_in_path("clang");
    return g_strconcat(to, numbered || !plain ? "-19" : "", NULL);
}

static bool find_compilers(struct workspace *workspace, bool rust, struct error *err)
{
    const char *rustc = g_environ_getenv(workspace->environment, "RUSTC");
    if (rust)
        return (workspace->cc = rustc_find(rustc && *rustc ? rustc : "rustc", err));
    g_autofree char *cc = compiler_command(workspace->environment, "CC", "CXX", "clang++", "clang");
    g_autofree char *cxx = compiler_command(workspace->environment, "CXX", "CC", "clang", "clang++");
    workspace->environment = g_environ_setenv(workspace->environment, "CC", cc, TRUE);
    workspace->environment = g_environ_setenv(workspace->environment, "CXX", cxx, TRUE);
    if (!(workspace->cc = compiler_find("CC", cc, err)) || !(workspace->cxx = compiler_find("CXX", cxx, err)))
        return false;
    return workspace->cc->release == workspace->cxx->release ||
           error_set(err, "$CC is clang %u and $CXX is clang %u; they must be of one release",
                     workspace->cc->release, workspace->cxx->release);
}

struct workspace *workspace_open(const char *owner, const char *sources, GStrv environment, bool rust,
                                 struct error *err)
{
    g_autoptr(Workspace) workspace = g_new(struct workspace, 1);
    *workspace = (struct workspace){.folder = folder_for(owner),
                                    .sources = g_strdup(sources),
                                    .environment = environment,
                                    .lock = -1,
                                    .keep = true};
    workspace->build = workspace_path(workspace, "build");
    if (!find_compilers(workspace, rust, err) || !claim_folder(workspace, owner, err))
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

static GStrv add_to_variable(GStrv environment, const char *variable, const char *before, const char *after)
{
    const char *old = g_environ_getenv(environment, variable);
    g_autofree char *value = g_strstrip(g_strconcat(before, old ? old : "", after, NULL));
    return g_environ_setenv(environment, variable, value, TRUE);
}

/* To be freed. NULL before the first build. */
static char *read_mark(const struct workspace *workspace)
{
    g_autofree char *path = workspace_path(workspace, WORK_MARK);
    char *mark = NULL;
    g_file_get_contents(path, &mark, NULL, NULL);
    return mark;
}

/* The mark makes it another program in each build, for any cache that the build puts in front of it. */
static bool write_stand_in(const struct workspace *workspace, const char *name, const char *kind,
                           char *const *command, unsigned launchers, struct error *err)
{
    g_autofree char *launcher = private_file("inlinesim-launcher", err), *mark = read_mark(workspace);
    if (!launcher)
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *path = g_shell_quote(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin");
    g_string_printf(script, "# %s\nexport PATH=%s\nexec", mark, path);
    shell_append(script, launcher);
    g_string_append_printf(script, " %s %s", kind, workspace->folder);
    for (unsigned i = 0; command[i]; i++) {
        shell_append(script, command[i]);
        g_string_append(script, i == launchers ? " --" : "");
    }
    return workspace_write_script(workspace, name, g_string_append(script, " \"$@\"")->str, err);
}

/* A script of the compiler's own name, which is also first on the PATH for builds that ignore $CC. */
static bool stand_in(const struct workspace *workspace, const struct compiler *compiler, const char *variable,
                     GStrv *environment, struct error *err)
{
    g_autofree char *base = g_path_get_basename(compiler->name), *name = g_build_filename("bin", base, NULL);
    g_autofree char *place = workspace_path(workspace, name);
    *environment = g_environ_setenv(*environment, variable, place, TRUE);
    return write_stand_in(workspace, name, compiler->rust ? "rustc" : "clang", compiler->command,
                          compiler->launchers, err);
}

/* The compiler picks plain `ld` by the target, which only a first build shows. */
static bool offer_linkers(const struct workspace *workspace, struct error *err)
{
    bool ok = workspace_empty(workspace, WORK_LINKERS, err);
    for (const char *const *each = (const char *const[]){"ld.lld", "ld.gold", "ld.mold", NULL}; ok && *each;
         each++) {
        g_autofree char *linker = compiler_linker(workspace->cc, NULL, *each),
                        *name = g_build_filename(WORK_LINKERS, *each, NULL);
        ok = !linker || write_stand_in(workspace, name, "linker", (char *[]){linker, NULL}, 0, err);
    }
    char *plain[] = {workspace->plain_linker, NULL};
    return ok && (!*plain || write_stand_in(workspace, WORK_LINKERS "/ld", "linker", plain, 0, err));
}

/* Meson takes the first llvm-ar on the PATH, and an older one cannot read the bitcode of LTO. */
static bool offer_archiver(const struct workspace *workspace, struct error *err)
{
    struct error ignored;
    g_autofree char *archiver = compiler_tool(workspace->cc, "llvm-ar", "llvm", &ignored);
    g_autofree char *link = workspace_path(workspace, "bin/llvm-ar");
    return !archiver || !symlink(archiver, link) || error_at(err, link, 0, "%s", g_strerror(errno));
}

/* CMake looks for llvm-ar beside the compiler and on the PATH. A compiler's cache would skip the notes. */
static GStrv add_flags(const struct workspace *workspace, const struct build_job *job, GStrv environment)
{
    g_autofree char *compile =
        g_strdup_printf(" --config=%s/" WORK_COMPILE_FLAGS " --config=%s/" WORK_STRAY_FLAGS,
                        workspace->folder, workspace->folder);
    g_autofree char *link = g_strdup_printf(" --config=%s/" WORK_LINK_FLAGS, workspace->folder);
    g_autofree char *first = g_strconcat(workspace->folder, "/bin:", NULL);
    g_autofree char *tools = g_path_get_dirname(workspace->cc->path), *last = g_strconcat(":", tools, NULL);
    g_autofree char *linkers = g_strdup_printf(" -B%s/" WORK_LINKERS, workspace->folder);
    environment = add_to_variable(environment, "CFLAGS", "", compile);
    environment = add_to_variable(environment, "CXXFLAGS", "", compile);
    /* The compilers of other languages get $LDFLAGS too, and know -B but not --config. */
    environment = add_to_variable(environment, "LDFLAGS", "", linkers);
    if (!job->links_with_cc)
        environment = add_to_variable(environment, "LDFLAGS", "", link);
    environment = add_to_variable(environment, "PATH", first, last);
    environment = g_environ_setenv(environment, "SCCACHE_RECACHE", "1", TRUE);
    return g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
}

static bool write_flags(const struct workspace *workspace, const struct build_job *job, struct error *err)
{
    g_autoptr(GString) compile = g_string_new(job->compile_flags);
    /* A build that goes round the launcher still gets all that it needs, less surely. */
    g_autofree char *mark = read_mark(workspace);
    g_string_append_printf(compile, "%s-frecord-command-line\n%s\n", job->last_flags, mark);
    if (job->dumps)
        g_string_append_printf(compile,
                               "-Rpass=inline\n-fno-caret-diagnostics\n-mllvm=-print-before=sample-profile\n"
                               "-mllvm=-ir-dump-directory=%s/" WORK_STRAY_DUMPS "\n",
                               workspace->folder);
    g_autofree char *last = g_strconcat(job->last_flags, job->dumps ? "-fno-color-diagnostics\n" : "", NULL);
    g_autofree char *stray = g_strdup_printf(
        "-Xclang -sys-header-deps -Xclang -header-include-file -Xclang %s/" WORK_STRAY_HEADERS "\n",
        workspace->folder);
    return workspace_write(workspace, WORK_COMPILE_FLAGS, compile->str, err) &&
           workspace_write(workspace, WORK_STRAY_FLAGS, job->dumps ? stray : "", err) &&
           workspace_write(workspace, WORK_LINK_FLAGS, job->link_flags, err) &&
           workspace_write(workspace, WORK_LAST_FLAGS, last, err);
}

static bool prepare_clang(const struct workspace *workspace, const struct build_job *job, GStrv *environment,
                          struct error *err)
{
    *environment = add_flags(workspace, job, *environment);
    return offer_archiver(workspace, err) && offer_linkers(workspace, err) &&
           write_flags(workspace, job, err) && stand_in(workspace, workspace->cxx, "CXX", environment, err) &&
           stand_in(workspace, workspace->cc, "CC", environment, err);
}

/* $RUSTFLAGS would displace the flags of Cargo's configuration, so it is added to only if it is set. A cache
 * would skip the dumps. */
static bool prepare_rustc(const struct workspace *workspace, const struct build_job *job, GStrv *environment,
                          struct error *err)
{
    g_autofree char *first = g_strconcat(workspace->folder, "/bin:", NULL),
                    *flags = g_strdup_printf(" @%s/" WORK_RUST_FLAGS, workspace->folder);
    *environment =
        g_environ_setenv(add_to_variable(*environment, "PATH", first, ""), "RUSTC_WRAPPER", "", TRUE);
    /* Its path, even an empty one, would go into the name of every function. */
    *environment = g_environ_unsetenv(*environment, "RUSTC_WORKSPACE_WRAPPER");
    if (g_environ_getenv(*environment, "RUSTFLAGS"))
        *environment = add_to_variable(*environment, "RUSTFLAGS", "", flags);
    g_autoptr(GString) wrapper = g_string_new("exec");
    shell_append(wrapper, job->wrapper);
    return workspace_write(workspace, WORK_RUST_FLAGS, "-Cstrip=none\n", err) &&
           workspace_write_script(workspace, WORK_RUST_WRAPPER, g_string_append(wrapper, " \"$@\"")->str,
                                  err) &&
           stand_in(workspace, workspace->cc, "RUSTC", environment, err);
}

bool workspace_check_objects(const struct workspace *workspace, const char *name, const GPtrArray *commands,
                             struct error *err)
{
    g_autofree char *mark = read_mark(workspace);
    guint fresh = 0, older = 0;
    for (guint i = 0; mark && i < commands->len; i++) {
        fresh += strstr(commands->pdata[i], mark) != NULL;
        older += strstr(commands->pdata[i], BUILD_MARK) && !strstr(commands->pdata[i], mark);
    }
    if (older)
        return error_set(
            err,
            "%s holds objects of an earlier build, which had other flags; build in $INLINESIM_BUILD, "
            "and from nothing",
            name);
    return fresh ||
           error_set(err,
                     "no part of %s was compiled with inlinesim's flags: the build must use $CC and $CXX, or "
                     "$CFLAGS and $CXXFLAGS, and must reuse no older objects",
                     name);
}

bool workspace_build(const struct workspace *workspace, const struct build_job *job, struct error *err)
{
    g_auto(GStrv) environment = g_strdupv(workspace->environment);
    g_autofree char *unique = g_uuid_string_random(), *mark = g_strconcat(BUILD_MARK, unique, NULL);
    if (!workspace_empty(workspace, "build", err) || !workspace_empty(workspace, WORK_NOTES, err) ||
        !workspace_empty(workspace, "bin", err) || !workspace_write(workspace, WORK_MARK, mark, err) ||
        (job->dumps && !workspace_write(workspace, WORK_WANTS_DUMPS, "", err)) ||
        (job->unfolded && !workspace_write(workspace, WORK_WANTS_NO_FOLDING, "", err)) ||
        !(workspace->cc->rust ? prepare_rustc : prepare_clang)(workspace, job, &environment, err))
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
