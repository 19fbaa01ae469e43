#include "cli/study/resume.h"

#include "callgraph/elf/file.h"
#include "cli/record/binaries.h"
#include "cli/study/builds.h"
#include "folder/scratch.h"
#include "launcher/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define KEY_FILE "trained"
#define ASIDE "training"

static const char *const kept_folders[] = {"build", WORK_NOTES};

void kept_build_clear(struct kept_build *kept)
{
    g_clear_pointer(&kept->fingerprint, g_free);
    g_clear_pointer(&kept->read, g_ptr_array_unref);
}

/* To be freed. NULL if the build cannot be compared with another. */
static char *fingerprint_of(const struct notes *notes)
{
    const struct toolchain *toolchain = notes->workspace->toolchain;
    return toolchain->fingerprint ? toolchain->fingerprint(notes) : NULL;
}

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)(text ? text : ""), (gssize)(text ? strlen(text) : 0) + 1);
}

/* A digest of the request, the compilers, any instrumenter and the fingerprint. To be freed. */
static char *make_key(const struct recording *recording, const char *fingerprint)
{
    const struct workspace *workspace = recording->workspace;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *cc = file_digest(workspace->cc->path),
                    *cxx = workspace->cxx ? file_digest(workspace->cxx->path) : NULL,
                    *self = file_digest("/proc/self/exe");
    const char *texts[] = {
        recording->request->build, recording->request->binary,       workspace->sources, cc, cxx, self,
        workspace->cc->version,    recording->profiler.instrumenter, fingerprint};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(sum, texts[i]);
    for (const char *const *name = build_variables; *name; name++)
        add_text(sum, g_environ_getenv(workspace->environment, *name));
    return g_strdup(g_checksum_get_string(sum));
}

/* A build works only at the path that it was made for, so it is moved aside and back. */
static bool move_build(const struct workspace *workspace, const char *from, const char *to)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kept_folders); i++) {
        g_autofree char *old = g_build_filename(workspace->folder, from, kept_folders[i], NULL),
                        *new = g_build_filename(workspace->folder, to, kept_folders[i], NULL);
        if (access(old, F_OK))
            return false;
        scratch_remove(g_strdup(new));
        if (rename(old, new))
            return false;
    }
    return true;
}

/*
 * Even with relatime, Linux updates an access time that is older than the file. resume_save() rules out
 * noatime.
 */
bool resume_watch_reads(const struct recording *recording, const struct kept_build *kept, struct error *err)
{
    g_autoptr(GPtrArray) files = kept->fingerprint ? build_folder_files(recording->workspace->build) : NULL;
    const struct timespec times[] = {{0}, {.tv_nsec = UTIME_OMIT}};
    for (guint i = 0; files && i < files->len; i++)
        if (utimensat(AT_FDCWD, files->pdata[i], times, 0))
            return error_at(err, files->pdata[i], 0, "%s", g_strerror(errno));
    return true;
}

bool resume_restore(struct recording *recording, struct kept_build *kept)
{
    struct workspace *workspace = recording->workspace;
    g_autofree char *path = workspace_path(workspace, KEY_FILE), *saved = NULL;
    if (!workspace->toolchain->fingerprint || !g_file_get_contents(path, &saved, NULL, NULL))
        return false;
    move_build(workspace, ASIDE, ".");
    struct error ignored;
    g_autofree char *fingerprint =
        build_reopen_training(recording, &ignored) ? fingerprint_of(&recording->notes) : NULL;
    g_autofree char *key = fingerprint ? make_key(recording, fingerprint) : NULL;
    if (g_strcmp0(key, saved))
        return false;
    kept->fingerprint = g_steal_pointer(&fingerprint);
    workspace->keep = true;
    return true;
}

void resume_discard(struct recording *recording)
{
    g_autofree char *key = workspace_path(recording->workspace, KEY_FILE);
    unlink(key);
    scratch_remove(workspace_path(recording->workspace, ASIDE));
    recording->workspace->keep = false;
}

bool resume_save(struct recording *recording, struct error *err)
{
    struct statvfs system;
    bool shows_reads = !statvfs(recording->workspace->build, &system) && !(system.f_flag & ST_NOATIME);
    g_autofree char *fingerprint = shows_reads ? fingerprint_of(&recording->notes) : NULL;
    g_autofree char *key = fingerprint ? make_key(recording, fingerprint) : NULL;
    recording->workspace->keep = key;
    return !key || workspace_write(recording->workspace, KEY_FILE, key, err);
}

static GPtrArray *list_read(const struct recording *recording)
{
    g_autoptr(GPtrArray) files = build_folder_files(recording->workspace->build);
    GPtrArray *read = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        struct stat status;
        bool listed = stat(files->pdata[i], &status) || status.st_atim.tv_sec;
        for (guint b = 0; listed && b < recording->binaries->len; b++)
            listed =
                !g_str_equal(files->pdata[i], ((const struct elf_file *)recording->binaries->pdata[b])->path);
        if (listed)
            g_ptr_array_add(read, g_strdup(files->pdata[i]));
    }
    return read;
}

bool resume_set_aside(struct recording *recording, struct kept_build *kept, struct error *err)
{
    const struct workspace *workspace = recording->workspace;
    if (kept->fingerprint)
        kept->read = list_read(recording);
    return !workspace->keep || (workspace_empty(workspace, ASIDE, err) &&
                                (move_build(workspace, ".", ASIDE) ||
                                 error_at(err, workspace->folder, 0, "%s", g_strerror(errno))));
}

static char *path_aside(const struct workspace *workspace, const char *path)
{
    return g_build_filename(workspace->folder, ASIDE, path + strlen(workspace->folder), NULL);
}

bool resume_was_right(const struct recording *recording, const struct kept_build *kept)
{
    if (!kept->fingerprint)
        return true;
    const struct workspace *workspace = recording->workspace;
    struct error ignored;
    g_autoptr(GPtrArray) binaries = binaries_find(workspace, recording->request->binary, &ignored);
    g_auto(Notes) notes = binaries ? notes_read(workspace, binaries) : (struct notes){0};
    g_autofree char *fingerprint = binaries ? fingerprint_of(&notes) : NULL;
    bool same = !g_strcmp0(fingerprint, kept->fingerprint);
    for (guint i = 0; same && i < kept->read->len; i++) {
        g_autofree char *old = path_aside(workspace, kept->read->pdata[i]), *then = file_digest(old),
                        *now = file_digest(kept->read->pdata[i]);
        same = !g_strcmp0(then, now);
    }
    /* The workload would also have found a file that only the new build makes. */
    g_autoptr(GPtrArray) files = build_folder_files(workspace->build);
    for (guint i = 0; same && i < files->len; i++) {
        g_autofree char *old = path_aside(workspace, files->pdata[i]);
        same = !access(old, F_OK);
    }
    return same;
}
