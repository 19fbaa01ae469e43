#include "cli/confirm/run_result.h"

void run_result_clear(struct run_result *result)
{
    g_clear_pointer(&result->files, g_tree_unref);
}

void run_result_keep_own(struct run_result *result, const struct file_watch *watch)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(result->files); node; node = g_tree_node_next(node))
        if (!file_watch_owns(watch, g_tree_node_key(node)))
            g_ptr_array_add(others, g_tree_node_key(node));
    for (guint i = 0; i < others->len; i++)
        g_tree_remove(result->files, others->pdata[i]);
}

void expectation_clear(struct expectation *expected)
{
    run_result_clear(&expected->usual);
    g_clear_pointer(&expected->first_files, g_tree_unref);
}

static bool same_stream(const struct run_result *a, const struct run_result *b, int stream)
{
    return a->streams[stream].hash == b->streams[stream].hash;
}

/*
 * Two files match if their whole contents do or, for a file that grows with each run, if the appended parts
 * do. A file that is rewritten has no such part, since its length stays the same.
 */
static bool same_file(const struct written_file *usual, const struct written_file *file)
{
    return usual->whole.hash == file->whole.hash ||
           (usual->tail.bytes && usual->tail.hash == file->tail.hash);
}

/*
 * The first file that both runs wrote with different contents, or NULL. Those in `skipped`, which may be
 * NULL, are ignored.
 */
static const char *first_changed(GTree *usual, GTree *files, GTree *skipped)
{
    for (GTreeNode *node = g_tree_node_first(usual); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        const struct written_file *file = g_tree_lookup(files, name);
        if (file && !(skipped && g_tree_lookup(skipped, name)) && !same_file(g_tree_node_value(node), file))
            return name;
    }
    return NULL;
}

/* The files that one run has written and another has not. */
struct unmatched {
    const char *first; /* NULL if there are none */
    uint64_t sum;      /* of their digests */
};

static struct unmatched unmatched_files(GTree *files, GTree *other, GTree *allowed)
{
    struct unmatched unmatched = {0};
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        if (g_tree_lookup(other, name) || (allowed && g_tree_lookup(allowed, name)))
            continue;
        unmatched.first = unmatched.first ? unmatched.first : name;
        unmatched.sum += ((const struct written_file *)g_tree_node_value(node))->whole.hash;
    }
    return unmatched;
}

static bool has_output_or_files(const struct run_result *result)
{
    for (GTreeNode *node = g_tree_node_first(result->files); node; node = g_tree_node_next(node))
        if (((const struct written_file *)g_tree_node_value(node))->whole.bytes)
            return true;
    return result->streams[SHELL_OUTPUT].bytes && !result->discarded;
}

static char *check_files(const struct expectation *expected, GTree *files, enum run_kind kind)
{
    GTree *usual = expected->usual.files, *first = expected->first_files;
    const char *changed = first ? first_changed(first, files, usual) : NULL;
    if (!changed && kind != RUN_WARM_UP)
        changed = first_changed(usual, files, NULL);
    if (changed)
        return g_strdup_printf("file %s", changed);
    struct unmatched missing = unmatched_files(usual, files, NULL),
                     added = unmatched_files(files, usual, first);
    if (kind == RUN_WARM_UP || (!missing.first && !added.first) ||
        (expected->names_vary && (kind == RUN_TIMED || missing.sum == added.sum)))
        return NULL;
    return g_strdup_printf("set of files, as in %s,", missing.first ? missing.first : added.first);
}

/*
 * Timed runs are compared by standard error only if there is nothing else. It may hold a rounded time, which
 * can stay the same for two runs but not for dozens.
 */
char *expectation_check(const struct expectation *expected, const struct run_result *result,
                        enum run_kind kind)
{
    const struct run_result *usual = &expected->usual;
    bool by_errors =
        !expected->errors_vary && (kind == RUN_NORMAL || (kind == RUN_TIMED && !has_output_or_files(usual)));
    if (kind != RUN_WARM_UP && !same_stream(usual, result, SHELL_OUTPUT))
        return g_strdup("standard output");
    if (by_errors && !same_stream(usual, result, SHELL_ERRORS))
        return g_strdup("standard error");
    if (kind == RUN_NORMAL && !expected->statuses_vary && usual->statuses != result->statuses)
        return g_strdup("exit status");
    return check_files(expected, result->files, kind);
}

bool run_results_agree(const struct run_result *a, const struct run_result *b)
{
    g_autofree char *difference = expectation_check(&(struct expectation){.usual = *b}, a, RUN_NORMAL);
    return !difference;
}

bool expectation_learn(struct expectation *expected, const struct run_result *runs, unsigned count,
                       struct error *err)
{
    const struct run_result *last = &runs[count - 1], *before = last - 1;
    *expected =
        (struct expectation){*last, .errors_vary = !same_stream(before, last, SHELL_ERRORS),
                             .statuses_vary = before->statuses != last->statuses,
                             .names_vary = unmatched_files(last->files, before->files, NULL).first != NULL};
    g_tree_ref(last->files);
    g_autofree char *difference = expectation_check(expected, before, RUN_NORMAL);
    expected->first_files = g_tree_ref(runs[0].files);
    if (difference)
        return error_set(
            err,
            "the workload's %s differs between runs of one build, so builds cannot be checked by "
            "it. Leave out what varies, or give --output-varies to check only the exit status",
            difference);
    if (has_output_or_files(last) ||
        (last->streams[SHELL_ERRORS].bytes && !expected->errors_vary && !last->discarded))
        return true;
    return error_set(
        err,
        "%s and writes no file, so a build that computes a wrong result would pass. Have it print or "
        "keep its result, or give --output-varies to check only the exit status",
        last->discarded         ? "the workload sends the program's output to /dev/null"
        : expected->errors_vary ? "the workload prints only to standard error, which varies,"
                                : "the workload prints nothing");
}
