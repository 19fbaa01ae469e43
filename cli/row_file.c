/*
 * The file only ever grows by a row, or is replaced whole by renaming. So whenever the sweep is killed or the
 * disk fills, it has every row but perhaps the last. The lock is the kernel's, and dies with its holder.
 */
#include "cli/row_file.h"

#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "notebooks-export/sweep/csv.h"
#include "sim/sweep/rows.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void row_file_close(struct row_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

/* Opens and locks the file, and sets `size`. */
static bool lock(struct row_file *file, off_t *size, struct error *err)
{
    row_file_close(file);
    file->descriptor = open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return error_at(err, file->path, 0, "cannot write: %s", g_strerror(errno));
    /* Some cluster file systems have no locks, and a sweep must still run there. */
    bool held = flock(file->descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    struct stat opened, named;
    if (held || fstat(file->descriptor, &opened) || stat(file->path, &named) || opened.st_ino != named.st_ino)
        return error_at(err, file->path, 0, "another sweep is writing this file; give each shard its own");
    *size = opened.st_size;
    return true;
}

/*
 * Replacing the file leaves the lock on the old one, so the new one is locked again. If another sweep gets to
 * it first, this one fails.
 */
bool row_file_rewrite(struct row_file *file, const struct sweep *sweep, const char *identity,
                      struct error *err)
{
    g_autoptr(GString) text = sweep_csv(sweep, identity);
    off_t size = 0;
    if (!file_write(file->path, text->str, text->len, err) || !lock(file, &size, err))
        return false;
    return (size_t)size == text->len ||
           error_at(err, file->path, 0, "another sweep has just written this file");
}

/* Copies the file to PATH.SUFFIX, or to PATH.SUFFIX.2 and so on if that is taken. */
static bool set_aside(const char *path, const char *suffix, const char *why, struct error *err)
{
    g_autofree char *aside = g_strdup_printf("%s.%s", path, suffix);
    for (unsigned copy = 2; g_file_test(aside, G_FILE_TEST_EXISTS); copy++) {
        g_free(aside);
        aside = g_strdup_printf("%s.%s.%u", path, suffix, copy);
    }
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes || !file_write(aside, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err))
        return false;
    warn("%s %s; %s keeps its rows", path, why, aside);
    return true;
}

static bool take_rows(const struct row_file *file, struct sweep *sweep, const char *identity,
                      struct error *err)
{
    g_auto(SweepRows) rows = {0};
    bool read = sweep_rows_read(&rows, file->path, err);
    if (read && !rows.lines)
        return true;
    bool fits = read && sweep_rows_fit(&rows, sweep);
    if (fits && !strcmp(rows.identity, identity)) {
        if (!file->named)
            warn("going on from the rows that an earlier run left in %s", file->path);
        sweep_resume(sweep, &rows);
        return true;
    }
    if (!file->named)
        return set_aside(file->path, "old", "is not of this sweep", err);
    if (!read)
        return false;
    /*
     * The identity of rows from an earlier release depends on that release's estimates, so it cannot be
     * checked. If their columns fit, they are taken to be of this sweep, and are run again.
     */
    if (!fits || sweep_origin_age(rows.origin) >= 0)
        return error_at(
            err, file->path, 0,
            "its rows are of another sweep: the inputs, the options or the build of inlinesim differ");
    g_autofree char *version = g_strndup(rows.identity, strcspn(rows.identity, "-"));
    return set_aside(file->path, version,
                     "has the estimates of an earlier release, so its points are run again", err);
}

bool row_file_open(struct row_file *file, struct sweep *sweep, const char *identity, struct error *err)
{
    if (g_str_has_suffix(file->path, ".gz"))
        return error_at(err, file->path, 0, "rows cannot be added to a compressed file; unpack it first");
    if (file_is_stream(file->path) || g_str_equal(file->path, "-"))
        return error_at(err, file->path, 0, "rows can be kept only in a regular file");
    if (file->named && !g_file_test(file->path, G_FILE_TEST_EXISTS))
        warn("%s does not exist yet, so the sweep starts from its first point", file->path);
    off_t size = 0;
    /* Rewriting drops a row that was cut short. */
    bool ok = guard_check(file->path, err) && lock(file, &size, err) &&
              (!size || take_rows(file, sweep, identity, err)) &&
              row_file_rewrite(file, sweep, identity, err);
    if (!ok)
        row_file_close(file);
    return ok;
}
