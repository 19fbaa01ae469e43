#include "cli/confirm/file_watch.h"

#include "cli/confirm/command_paths.h"
#include "sim/study/sources.h"

#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define BUILD_TREE "$INLINESIM_BUILD"
/* A folder outside the project may be as large as /usr. */
enum { MOST_OUTSIDE_ENTRIES = 20000, PIECE_BYTES = 1 << 16 };
/* How coarse a file's time may be, in microseconds: the kernel's tick, or that of a file system without
 * fractions. */
enum { TICK = 10000, WHOLE_SECOND_TICK = 2 * G_USEC_PER_SEC };

struct file_watch {
    char *skipped;
    GHashTable *claimed; /* names of files, and of folders to look in */
    /* Of the run in progress. */
    const struct workspace *workspace;
    bool wide;
    GHashTable *before; /* from name to struct state */
    gint64 started;
};

struct state {
    gint64 changed; /* its ctime, which no program can set, in nanoseconds */
    off_t size;
    ino_t inode;
    /* Whether its folder is scanned in full, so that it must be new if the first snapshot lacks it. */
    bool in_whole_scan;
};

struct file_watch *file_watch_new(const char *skipped)
{
    struct file_watch *watch = g_new(struct file_watch, 1);
    *watch = (struct file_watch){g_strdup(skipped),
                                 .claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return watch;
}

void file_watch_free(struct file_watch *watch)
{
    g_free(watch->skipped);
    g_hash_table_unref(watch->claimed);
    g_free(watch);
}

static char *replace_folder(const char *path, const char *from, const char *to)
{
    const char *rest = path_within(path, from);
    return rest ? g_strconcat(to, rest, NULL) : g_strdup(path);
}

void file_watch_claim(struct file_watch *watch, const char *name)
{
    g_hash_table_add(watch->claimed, g_strdup(name));
}

bool file_watch_owns(const struct file_watch *watch, const char *name)
{
    return path_within(name, BUILD_TREE) || g_hash_table_contains(watch->claimed, name);
}

/* A path such as /dev/stdout would lead to our own streams, and not to the workload's. */
static void claim_path(struct file_watch *watch, const char *path)
{
    if (g_str_has_prefix(path, "/dev/std") || path_within(path, "/dev/fd") || path_within(path, "/proc") ||
        path_within(path, "/sys"))
        return;
    g_autofree char *real = realpath(path, NULL);
    if (real && !g_str_equal(real, "/"))
        g_hash_table_add(watch->claimed, replace_folder(real, watch->workspace->build, BUILD_TREE));
}

static void claim_named(struct file_watch *watch, const struct workload *workload, const GPtrArray *seen)
{
    const struct workspace *workspace = watch->workspace;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < workload->commands->all->len; i++)
        command_add_paths(paths, workload->commands->all->pdata[i], workspace->sources,
                          workspace->environment);
    for (guint i = 0; seen && i + 1 < seen->len; i += 2)
        argument_add_paths(paths, seen->pdata[i + 1], seen->pdata[i]);
    for (guint i = 0; i < paths->len; i++)
        claim_path(watch, paths->pdata[i]);
}

static gint64 nanoseconds(struct timespec time)
{
    return ((gint64)time.tv_sec * 1000000000) + time.tv_nsec;
}

static void note_file(const struct file_watch *watch, GHashTable *states, const char *path,
                      const struct stat *status, bool in_whole_scan)
{
    struct state state = {nanoseconds(status->st_ctim), status->st_size, status->st_ino, in_whole_scan};
    g_hash_table_insert(states, replace_folder(path, watch->workspace->build, BUILD_TREE),
                        g_memdup2(&state, sizeof state));
}

static void scan(const struct file_watch *watch, GHashTable *states, const char *folder, bool whole)
{
    FTS *walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | (whole ? 0 : FTS_XDEV), NULL);
    if (!walk)
        return;
    FTSENT *entry = NULL;
    for (size_t count = 0; (whole || count < MOST_OUTSIDE_ENTRIES) && (entry = fts_read(walk)); count++) {
        const char *path = entry->fts_path;
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            note_file(watch, states, path, entry->fts_statp, whole);
        else if (entry->fts_info == FTS_D &&
                 (g_str_equal(entry->fts_name, ".git") || path_within(path, watch->skipped) ||
                  g_str_equal(path, watch->workspace->folder)))
            fts_set(walk, entry, FTS_SKIP);
    }
    fts_close(walk);
}

static GHashTable *snapshot(const struct file_watch *watch)
{
    GHashTable *states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter next;
    g_hash_table_iter_init(&next, watch->claimed);
    for (void *name = NULL; g_hash_table_iter_next(&next, &name, NULL);) {
        struct stat status;
        if (path_within(name, BUILD_TREE) || lstat(name, &status))
            continue;
        if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
            note_file(watch, states, name, &status, false);
        else if (S_ISDIR(status.st_mode) && watch->wide && !path_within(name, watch->workspace->sources))
            scan(watch, states, name, false);
    }
    if (watch->wide)
        scan(watch, states, watch->workspace->sources, true);
    scan(watch, states, watch->workspace->build, true);
    return states;
}

/* A file that is written again within one tick of the clock would look unchanged. */
static void wait_for_next_tick(GHashTable *states)
{
    gint64 now = g_get_real_time(), wait = 0;
    GHashTableIter next;
    g_hash_table_iter_init(&next, states);
    for (void *value = NULL; g_hash_table_iter_next(&next, NULL, &value);) {
        gint64 changed = ((const struct state *)value)->changed, age = now - (changed / 1000);
        gint64 tick = changed % 1000000000 ? TICK : WHOLE_SECOND_TICK;
        wait = age < 0 ? wait : MAX(wait, tick - age);
    }
    g_usleep((gulong)wait);
}

void file_watch_begin(struct file_watch *watch, const struct workload *workload, bool wide)
{
    watch->workspace = workload->workspace;
    watch->wide = wide;
    claim_named(watch, workload, NULL);
    watch->before = snapshot(watch);
    wait_for_next_tick(watch->before);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    watch->started = nanoseconds(now);
}

/* An unreadable file counts as empty, so it can never be the only result that builds are compared by. */
static struct digest digest_from(const char *path, off_t offset, const char *masked)
{
    struct digester *digester = digester_new(masked);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char piece[PIECE_BYTES];
    for (ssize_t got = 0; file >= 0 && (got = pread(file, piece, sizeof piece, offset)) > 0; offset += got)
        digester_add(digester, piece, (size_t)got);
    if (file >= 0)
        close(file);
    return digester_end(digester);
}

/*
 * A symbolic link is compared by the path that it holds. It counts as empty, since a link that only sets the
 * workload up must not pass for a result.
 */
static struct digest digest_of_link(const char *target, const char *masked)
{
    struct digester *digester = digester_new(masked);
    digester_add(digester, target, strlen(target));
    return (struct digest){.hash = digester_end(digester).hash};
}

static struct written_file *read_written(const struct file_watch *watch, const char *name, off_t earlier_size)
{
    g_autofree char *path = replace_folder(name, BUILD_TREE, watch->workspace->build);
    g_autofree char *masked = workload_masked_text(watch->workspace);
    g_autofree char *target = g_file_read_link(path, NULL);
    struct written_file *file = g_new(struct written_file, 1);
    file->whole = target ? digest_of_link(target, masked) : digest_from(path, 0, masked);
    file->tail = earlier_size && !target ? digest_from(path, earlier_size, masked) : file->whole;
    return file;
}

GTree *file_watch_end(struct file_watch *watch, const struct workload *workload)
{
    claim_named(watch, workload, workload->paths);
    g_autoptr(GHashTable) before = g_steal_pointer(&watch->before), after = snapshot(watch);
    GTree *files = g_tree_new_full(compare_text_keys, NULL, g_free, g_free);
    GHashTableIter next;
    g_hash_table_iter_init(&next, after);
    for (void *name = NULL, *value = NULL; g_hash_table_iter_next(&next, &name, &value);) {
        const struct state *now = value, *then = g_hash_table_lookup(before, name);
        if (then ? now->changed != then->changed || now->size != then->size || now->inode != then->inode
                 : now->in_whole_scan || now->changed >= watch->started)
            g_tree_insert(files, g_strdup(name), read_written(watch, name, then ? then->size : 0));
    }
    return files;
}
