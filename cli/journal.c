/*
 * A sweep that neither has a file for its rows nor prints them gets a fallback file in the current folder.
 * That is named after the sweep's identity, so the same command finds it again. The user did not ask for it,
 * so a short sweep never makes it, and a failure to write it is only a warning.
 */
#include "cli/journal.h"

#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/row_file.h"
#include "notebooks-export/sweep/csv.h"

#include <unistd.h>

enum { FALLBACK_AFTER_MICROSECONDS = G_USEC_PER_SEC };

struct journal {
    struct sweep *sweep;
    const struct journal_options *options;
    struct sweep_writer *writer;
    struct row_file file;
    bool fallback;       /* Whether `file` is the fallback. */
    bool fallback_tried; /* It is opened at most once. */
    size_t next;         /* the first point of the shard that standard output lacks */
    struct progress progress;
    bool failed;
    struct error failure;
};

static char *fallback_name(const struct journal_options *options)
{
    const struct sweep_options *part = &options->sweep;
    return part->shards > 1
               ? g_strdup_printf("sweep-%s-%uof%u.csv", options->identity, part->shard + 1, part->shards)
               : g_strdup_printf("sweep-%s.csv", options->identity);
}

static void give_up_fallback(struct journal *journal, const struct error *cause)
{
    warn("%s; the sweep goes on, but will lose rows if it is stopped", cause->message);
    row_file_close(&journal->file);
}

static void open_fallback(struct journal *journal)
{
    struct error err;
    if (!journal->fallback || journal->fallback_tried)
        return;
    journal->fallback_tried = true;
    if (!row_file_open(&journal->file, journal->sweep, journal->options->identity, &err))
        give_up_fallback(journal, &err);
}

static void keep_row(struct journal *journal, size_t point)
{
    g_autoptr(GString) row = g_string_new(NULL);
    sweep_write_row(journal->writer, row, point);
    if (file_append(journal->file.descriptor, journal->file.path, row->str, row->len, &journal->failure))
        return;
    if (journal->fallback)
        give_up_fallback(journal, &journal->failure);
    else
        journal->failed = true;
}

static void stream_rows(struct journal *journal, bool header)
{
    const struct sweep *sweep = journal->sweep;
    g_autoptr(GString) text = g_string_new(NULL);
    if (header)
        sweep_write_header(journal->writer, text);
    for (; journal->next < sweep->count && sweep->done[journal->next];
         journal->next += journal->options->sweep.shards)
        sweep_write_row(journal->writer, text, journal->next);
    journal->failed = !file_append(STDOUT_FILENO, "standard output", text->str, text->len, &journal->failure);
}

/* After a failed write nothing more is written, since it would follow half a row. */
static bool on_point(void *data, size_t point)
{
    struct journal *journal = data;
    if (journal->file.descriptor >= 0 && !journal->failed)
        keep_row(journal, point);
    if (journal->options->stream && !journal->failed)
        stream_rows(journal, false);
    if (g_get_monotonic_time() - journal->progress.started > FALLBACK_AFTER_MICROSECONDS)
        open_fallback(journal);
    progress_step(&journal->progress);
    return !journal->failed && !interrupted();
}

static void tell_how_to_go_on(const struct journal *journal, const char *event)
{
    if (journal->file.descriptor >= 0)
        warn("%s; the rows so far are in %s, and the same command goes on from them", event,
             journal->file.path);
    else if (journal->options->stream && interrupted())
        warn("%s; to go on, run the same command with --resume FILE, where FILE has the rows so far", event);
}

static bool run_points(struct journal *journal, struct error *err)
{
    const struct journal_options *options = journal->options;
    struct sweep *sweep = journal->sweep;
    interruption_watch();
    if (options->stream)
        stream_rows(journal, true);
    size_t left = 0;
    for (size_t point = options->sweep.shard; point < sweep->count; point += options->sweep.shards)
        left += !sweep->done[point];
    /* Rows that scroll past are progress enough. */
    journal->progress = progress_start(left, !(options->stream && isatty(STDOUT_FILENO)));

    struct sweep_options watched = options->sweep;
    watched.on_point = on_point;
    watched.data = journal;
    bool ok = !journal->failed && options->run(options->data, &watched, err);
    progress_end(&journal->progress);
    if (interrupted()) {
        open_fallback(journal);
        tell_how_to_go_on(journal, "interrupted");
    }
    interruption_obey();
    if (journal->failed)
        *err = journal->failure;
    /* Threads finish points out of order, so the user's file is rewritten in order. */
    return ok && !journal->failed &&
           (!journal->file.named || row_file_rewrite(&journal->file, sweep, options->identity, err));
}

/* Forgets the rows of other shards, which the file may have held. Gives whether there were any. */
static bool keep_to_shard(struct sweep *sweep, const struct sweep_options *part)
{
    bool others = false;
    for (size_t point = 0; point < sweep->count; point++) {
        bool own = point % part->shards == part->shard;
        others |= sweep->done[point] && !own;
        sweep->done[point] &= own;
    }
    return others;
}

int journal_run(struct sweep *sweep, const struct journal_options *options)
{
    const char *path = options->resume ? options->resume : options->partial;
    g_autofree char *fallback = path || options->stream ? NULL : fallback_name(options);
    g_autoptr(SweepWriter) writer = sweep_writer_new(sweep, options->identity);
    struct journal journal = {
        .sweep = sweep,
        .options = options,
        .writer = writer,
        .file = {.path = fallback ? fallback : path, .named = options->resume, .descriptor = -1},
        .fallback = fallback,
        .next = options->sweep.shard};
    struct error err;
    if (path && !row_file_open(&journal.file, sweep, options->identity, &err))
        return fail(&err);
    if (fallback && g_file_test(fallback, G_FILE_TEST_EXISTS))
        open_fallback(&journal);

    int status = run_points(&journal, &err) ? EXIT_DONE : fail(&err);
    bool others = keep_to_shard(sweep, &options->sweep);
    if (status == EXIT_DONE && options->deliver)
        status = options->deliver(options->data);
    if (status != EXIT_DONE)
        tell_how_to_go_on(&journal, "stopped");
    else if (journal.file.descriptor >= 0 && !journal.file.named && !others)
        unlink(journal.file.path);
    row_file_close(&journal.file);
    return status;
}
