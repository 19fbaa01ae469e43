/*
 * A folder is replaced in three steps. The new files are written to a staging folder inside it. A complete
 * copy with those files, made of hard links, is exchanged with the folder by renameat2(). Then the real
 * folder is updated out of sight, and exchanged back. So a reader, or a crash, meets either all the old files
 * or all the new ones.
 */
#include "folder/out_folder.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_text.h"
#include "folder/build_folders.h"
#include "folder/guarded.h"
#include "folder/scratch.h"
#include "sim/report/saved_tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder with more entries, such as a project's root, is updated in place, without the copy. */
enum { MOST_LINKED = 10000 };

static bool cannot_use(const char *folder, struct error *err)
{
    return error_at(err, folder, 0, "cannot use this folder: %s", g_strerror(errno));
}

static char *first_missing(const char *folder)
{
    char *missing = NULL, *path = g_canonicalize_filename(folder, NULL);
    while (access(path, F_OK) && errno == ENOENT) {
        g_free(missing);
        missing = path;
        path = g_path_get_dirname(missing);
    }
    g_free(path);
    return missing;
}

/* Where the file system has no locks, there is nothing to do but go on. */
static bool lock_folder(struct out_folder *folder, struct error *err)
{
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0 || access(folder->path, W_OK))
        return cannot_use(folder->typed, err);
    struct stat held, named;
    bool taken = flock(folder->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    if (!taken && !fstat(folder->lock, &held) && !stat(folder->path, &named) && held.st_ino == named.st_ino)
        return true;
    g_clear_pointer(&folder->first_made, g_free);
    return error_at(err, folder->typed, 0, "another inlinesim is working on this folder");
}

struct out_folder *out_folder_open(const char *typed, enum folder_kind kind, const GPtrArray *inputs,
                                   struct error *err)
{
    g_autoptr(OutFolder) folder = g_new(struct out_folder, 1);
    *folder = (struct out_folder){.typed = g_strdup(typed),
                                  .kind = kind,
                                  .inputs = inputs,
                                  .lock = -1,
                                  .first_made = first_missing(typed)};
    folder->path = g_mkdir_with_parents(typed, 0777) ? NULL : realpath(typed, NULL);
    bool ok = folder->path ? lock_folder(folder, err) && own_folder_check(typed, kind, inputs, err)
                           : cannot_use(typed, err);
    return ok ? g_steal_pointer(&folder) : NULL;
}

void out_folder_close(struct out_folder *folder)
{
    if (!folder)
        return;
    g_autofree char *made = folder->first_made ? realpath(folder->first_made, NULL) : NULL;
    while (made && folder->path && g_str_has_prefix(folder->path, made) && !rmdir(folder->path))
        *strrchr(folder->path, '/') = '\0';
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->typed);
    g_free(folder->path);
    g_free(folder->logs);
    g_free(folder->first_made);
    g_free(folder);
}

static bool write_file(const char *folder, const char *shown_folder, const char *name, GBytes *bytes,
                       struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL),
                    *shown = g_build_filename(shown_folder, name, NULL);
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    mode_t mode = size > 2 && !memcmp(data, "#!", 2) ? 0777 : 0666;
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    if (file >= 0 && !file_append(file, shown, data, size, err)) {
        close(file);
        unlink(path);
        return false;
    }
    return (file >= 0 && !close(file)) || error_at(err, shown, 0, "cannot write: %s", g_strerror(errno));
}

bool out_folder_start_logs(struct out_folder *folder, struct error *err)
{
    g_autofree char *logs = g_build_filename(folder->path, own_logs_name(folder->kind), NULL),
                    *gitignore = g_build_filename(logs, ".gitignore", NULL),
                    *pending = g_build_filename(logs, NEW_BUILDS, NULL),
                    *tuning = g_build_filename(folder->path, TUNING_FILE, NULL);
    g_autoptr(GBytes) text = g_bytes_new_static(IGNORE_ALL, strlen(IGNORE_ALL));
    if (g_mkdir_with_parents(logs, 0777))
        return cannot_use(logs, err);
    if (access(gitignore, F_OK) && !write_file(logs, logs, ".gitignore", text, err))
        return false;
    bool is_pending = folder->kind == FOLDER_RESULT && !access(tuning, F_OK);
    folder->logs = g_strdup(is_pending ? pending : logs);
    if (folder->kind == FOLDER_RESULT)
        build_folders_remove(folder->logs, 1, folder->inputs);
    return true;
}

char *out_folder_unfinished_logs(const struct out_folder *folder)
{
    g_autofree char *logs = g_build_filename(folder->path, own_logs_name(folder->kind), NULL),
                    *pending = g_build_filename(logs, NEW_BUILDS, NULL),
                    *first = g_build_filename(pending, "1", NULL),
                    *path = g_build_filename(folder->path, TUNING_FILE, NULL);
    if (g_file_test(first, G_FILE_TEST_IS_DIR) && !g_file_test(first, G_FILE_TEST_IS_SYMLINK))
        return g_steal_pointer(&pending);
    json_auto_t *tuning = json_load_file(path, 0, NULL);
    return access(path, F_OK) || flag_in(tuning, "interrupted") ? g_steal_pointer(&logs) : NULL;
}

GTree *out_files_new(void)
{
    return g_tree_new_full(compare_text_keys, NULL, g_free, (GDestroyNotify)g_bytes_unref);
}

void out_files_add(GTree *files, const char *name, GBytes *bytes)
{
    g_tree_replace(files, g_strdup(name), bytes);
}

void out_files_add_text(GTree *files, const char *name, const char *text)
{
    out_files_add(files, name, g_bytes_new(text, strlen(text)));
}

/*
 * Whether the path is an input that has these bytes already. It is then left alone, which is no overwriting.
 */
static bool is_in_place(const GPtrArray *inputs, const char *path, GBytes *bytes)
{
    g_autoptr(GMappedFile) file = guarded_has(inputs, path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) held = file ? g_mapped_file_get_bytes(file) : NULL;
    return held && g_bytes_equal(held, bytes);
}

bool out_files_write(GTree *files, const char *folder, const GPtrArray *inputs, struct error *err)
{
    if (g_mkdir_with_parents(folder, 0777))
        return cannot_use(folder, err);
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        g_autofree char *path = g_build_filename(folder, g_tree_node_key(file), NULL);
        if (is_in_place(inputs, path, g_tree_node_value(file)))
            continue;
        if (!guarded_check(inputs, path, err) ||
            !write_file(folder, folder, g_tree_node_key(file), g_tree_node_value(file), err))
            return false;
    }
    return true;
}

/*
 * Even an unchanged file is written again, since a build may go by the date of any one to notice a new plan.
 */
static bool stage_files(const struct out_folder *folder, const char *staging, GTree *files, GPtrArray *own,
                        struct error *err)
{
    if (mkdir(staging, 0777) && errno != EEXIST)
        return cannot_use(folder->typed, err);
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        const char *name = g_tree_node_key(file);
        g_autofree char *path = g_build_filename(folder->typed, name, NULL);
        struct stat status;
        if (is_in_place(folder->inputs, path, g_tree_node_value(file)))
            continue;
        if (!guarded_check(folder->inputs, path, err))
            return false;
        if (!lstat(path, &status) && !g_ptr_array_find_with_equal_func(own, name, g_str_equal, NULL))
            return own_name_taken(folder->typed, name, err);
        if (!write_file(staging, folder->typed, name, g_tree_node_value(file), err))
            return false;
    }
    return true;
}

/* Gives `to` hard links to what is in `from`, but for the names in `skipped`, which may be NULL. */
static bool link_all(const char *from, const char *to, GPtrArray *skipped)
{
    g_autoptr(GPtrArray) relatives = folder_names(from);
    for (guint i = 0; i < relatives->len && relatives->len < MOST_LINKED; i++) {
        const char *relative = relatives->pdata[i];
        if (g_str_equal(relative, STAGING_FOLDER) ||
            (skipped && g_ptr_array_find_with_equal_func(skipped, relative, g_str_equal, NULL)))
            continue;
        g_autofree char *old = g_build_filename(from, relative, NULL),
                        *new = g_build_filename(to, relative, NULL);
        struct stat status;
        if (lstat(old, &status))
            return false;
        if (S_ISDIR(status.st_mode) ? access(old, R_OK | W_OK) || mkdir(new, status.st_mode) : link(old, new))
            return false;
        g_autoptr(GPtrArray) inside = S_ISDIR(status.st_mode) ? folder_names(old) : g_ptr_array_new();
        for (guint k = 0; k < inside->len; k++)
            g_ptr_array_add(relatives, g_build_filename(relative, inside->pdata[k], NULL));
    }
    return relatives->len < MOST_LINKED;
}

static bool exchange(const char *a, const char *b)
{
    return !renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

/*
 * Removes the old files, and then moves the staged ones in, starting with the index (study.json or
 * origin.json). If this stops halfway, the folder lacks some files, but never mixes old and new.
 */
static bool move_in(const struct out_folder *folder, const GPtrArray *outdated, const GPtrArray *staged)
{
    const char *index = own_index_name(folder->kind);
    for (guint i = 0; i < outdated->len; i++)
        if (!g_str_equal(outdated->pdata[i], index) && unlinkat(folder->lock, outdated->pdata[i], 0))
            return false;
    for (int first = 1; first >= 0; first--)
        for (guint i = 0; i < staged->len; i++) {
            g_autofree char *from = g_build_filename(STAGING_FOLDER, staged->pdata[i], NULL);
            if (g_str_equal(staged->pdata[i], index) == first &&
                renameat(folder->lock, from, folder->lock, staged->pdata[i]))
                return false;
        }
    return true;
}

/*
 * The real folder is exchanged back at the end, so that it keeps its owner, its permissions, its lock and any
 * shell that is in it. If no copy can be exchanged with it, as for a mount point or in a read-only parent, it
 * is updated in place.
 */
static bool swap_files(const struct out_folder *folder, const char *staging, GPtrArray *outdated,
                       struct error *err)
{
    g_autofree char *parent = g_path_get_dirname(folder->path), *name = g_path_get_basename(folder->path);
    g_autofree char *copy = g_strdup_printf("%s/.%s" STAGING_FOLDER, parent, name);
    g_autoptr(GPtrArray) staged = folder_names(staging);
    scratch_remove(g_strdup(copy));
    struct stat status;
    int lock = mkdir(copy, 0700) ? -1 : open(copy, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool exchanged = lock >= 0 && !flock(lock, LOCK_EX | LOCK_NB) && !fstat(folder->lock, &status) &&
                     !fchmod(lock, status.st_mode) && link_all(staging, copy, NULL) &&
                     link_all(folder->path, copy, outdated) && exchange(copy, folder->path);
    bool moved = move_in(folder, outdated, staged) || cannot_use(folder->typed, err);
    if (exchanged && moved)
        exchange(copy, folder->path);
    if (lock >= 0) {
        scratch_remove(g_steal_pointer(&copy));
        close(lock);
    }
    return moved || exchanged;
}

/*
 * The old builds are removed before the swap, and the new ones moved up after it, so that a tune.json never
 * lies beside the builds of another tune.
 */
static bool swap_with_builds(const struct out_folder *folder, const char *staging, GPtrArray *outdated,
                             struct error *err)
{
    g_autofree char *builds = g_build_filename(folder->path, own_logs_name(folder->kind), NULL),
                    *pending = g_build_filename(builds, NEW_BUILDS, NULL),
                    *gitignore = g_build_filename(builds, ".gitignore", NULL);
    bool were_pending = !g_strcmp0(folder->logs, pending);
    if (were_pending || !folder->logs)
        build_folders_remove(builds, 1, folder->inputs);
    if (!were_pending) {
        build_folders_remove(pending, 1, folder->inputs);
        rmdir(pending);
    }
    g_autoptr(GPtrArray) left = folder_names(builds);
    if (left->len == 1)
        unlink(gitignore);
    rmdir(builds);
    bool ok = swap_files(folder, staging, outdated, err);
    if (ok && were_pending)
        build_folders_move_up(builds);
    return ok;
}

static void empty_folder(const char *folder)
{
    g_autoptr(GPtrArray) names = folder_names(folder);
    for (guint i = 0; i < names->len; i++)
        scratch_remove(g_build_filename(folder, names->pdata[i], NULL));
}

bool out_folder_replace(struct out_folder *folder, GTree *files, struct error *err)
{
    g_autoptr(GPtrArray) own = own_files(folder->path, folder->kind), outdated = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        g_autofree char *path = g_build_filename(folder->path, own->pdata[i], NULL);
        if (!guarded_has(folder->inputs, path))
            g_ptr_array_add(outdated, own->pdata[i]);
    }
    char *staging = g_build_filename(folder->path, STAGING_FOLDER, NULL);
    if (g_file_test(staging, G_FILE_TEST_IS_SYMLINK)) {
        g_free(staging);
        return own_name_taken(folder->typed, STAGING_FOLDER, err);
    }
    empty_folder(staging);
    bool ok = stage_files(folder, staging, files, own, err) &&
              (folder->kind == FOLDER_RESULT ? swap_with_builds : swap_files)(folder, staging, outdated, err);
    scratch_remove(staging);
    return ok;
}
