#include "cli/journal.h"

#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "notebooks-export/results/sweep.h"
#include "sim/sweep/rows.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct journal {
    const struct sweep *sweep;
    const struct journal_options *options;
    FILE *file;
    GString *text;
    size_t next; /* the first point of the shard that standard output lacks */
    struct progress progress;
    bool failed;
    struct error failure;
};

GString *journal_csv(const struct sweep *sweep, const char *identity)
{
    GString *out = g_string_new(NULL);
    sweep_csv_header(out, sweep);
    for (size_t point = 0; point < sweep->count; point++)
        if (sweep->done[point])
            sweep_csv_row(out, sweep, point, identity);
    return out;
}

static bool has_shape(const struct sweep_rows *rows, const struct sweep *sweep)
{
    g_autoptr(GString) header = g_string_new(NULL);
    sweep_csv_header(header, sweep);
    return rows->lines->len == sweep->count && !strcmp(g_strchomp(header->str), rows->header);
}

static bool set_aside(const char *path, int version, struct error *err)
{
    g_autofree char *aside = g_strdup_printf("%s.v%d", path, version);
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes || !file_write(aside, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err))
        return false;
    warn("%s has the estimates of an earlier release, so its points are run again; %s keeps its rows", path,
         aside);
    return true;
}

bool journal_resume(struct sweep *sweep, const char *identity, const char *path, struct error *err)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        warn("%s does not exist yet, so the sweep starts from its first point", path);
        return true;
    }
    g_auto(SweepRows) rows = {0};
    if (!sweep_rows_read(&rows, path, err))
        return false;
    if (!rows.lines)
        return true;
    /* An earlier hash took in that release's estimates, so it cannot be worked out again. */
    bool earlier = rows.version < SWEEP_VERSION;
    if (!has_shape(&rows, sweep) || (!earlier && strcmp(rows.identity, identity) != 0))
        return error_at(err, path, 0, "its rows are of another sweep: the inputs or options differ");
    if (earlier)
        return set_aside(path, rows.version, err);
    sweep_resume(sweep, &rows);
    return true;
}

static bool save(const struct journal *journal, const char *path, struct error *err)
{
    g_autoptr(GString) text = journal_csv(journal->sweep, journal->options->identity);
    return file_write(path, text->str, text->len, err);
}

static void flush_text(struct journal *journal, FILE *file, const char *name)
{
    if (!journal->failed && (fputs(journal->text->str, file) < 0 || fflush(file))) {
        error_format(&journal->failure, name, 0, "cannot write: %s", g_strerror(errno));
        journal->failed = true;
    }
    g_string_truncate(journal->text, 0);
}

static void stream_rows(struct journal *journal)
{
    const struct sweep *sweep = journal->sweep;
    for (; journal->next < sweep->count && sweep->done[journal->next];
         journal->next += journal->options->sweep.shards)
        sweep_csv_row(journal->text, sweep, journal->next, journal->options->identity);
    flush_text(journal, stdout, "standard output");
}

static bool on_point(void *data, size_t point)
{
    struct journal *journal = data;
    if (journal->file) {
        sweep_csv_row(journal->text, journal->sweep, point, journal->options->identity);
        flush_text(journal, journal->file, journal->options->path);
    }
    if (journal->options->stream)
        stream_rows(journal);
    progress_step(&journal->progress);
    return !journal->failed && !interrupted();
}

/* Rewriting the file first drops a row that was cut short. */
static bool open_file(struct journal *journal, struct error *err)
{
    const char *path = journal->options->path;
    if (g_str_has_suffix(path, ".gz"))
        return error_at(err, path, 0, "rows cannot be added to a compressed file; unpack it first");
    if (!save(journal, path, err))
        return false;
    journal->file = fopen(path, "ae");
    return journal->file || error_at(err, path, 0, "cannot write: %s", g_strerror(errno));
}

static void tell_of_interruption(const struct journal *journal)
{
    const struct journal_options *options = journal->options;
    g_autofree char *spare = g_strdup_printf("sweep-%s.csv", options->identity);
    struct error err;
    if (options->path)
        warn("interrupted; to go on, run the same command with --resume %s", options->path);
    else if (options->stream)
        warn(
            "interrupted; to go on, run the same command with --resume FILE, where FILE has the rows so far");
    else if (save(journal, spare, &err))
        warn("interrupted; to go on, run the same command with --resume %s", spare);
    else
        fail(&err);
}

bool journal_run(struct sweep *sweep, struct testbed *testbed, const struct journal_options *options,
                 struct error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct journal journal = {sweep, options, .text = text, .next = options->sweep.shard};
    if (options->path && !open_file(&journal, err))
        return false;
    interruption_watch();
    if (options->stream) {
        sweep_csv_header(text, sweep);
        stream_rows(&journal);
    }
    size_t left = 0;
    for (size_t point = options->sweep.shard; point < sweep->count; point += options->sweep.shards)
        left += !sweep->done[point];
    /* Rows that scroll past are progress enough. */
    journal.progress = progress_start(left, !(options->stream && isatty(STDOUT_FILENO)));

    struct sweep_options watched = options->sweep;
    watched.on_point = on_point;
    watched.data = &journal;
    bool ok = sweep_run(sweep, testbed, &watched, err);
    progress_end(&journal.progress);
    if (journal.file)
        fclose(journal.file);
    if (interrupted())
        tell_of_interruption(&journal);
    interruption_obey();
    if (journal.failed)
        *err = journal.failure;
    /* Threads finish out of order, and the file should not show it. */
    return ok && !journal.failed && (!options->path || save(&journal, options->path, err));
}
