#include "sim/suite/members.h"

#include "sim/batch.h"

#include <omp.h>
#include <sys/stat.h>

/*
 * Loading a study uses only one thread, so up to MOST_OPEN studies are open at once. But with MANY_RUNS for
 * each thread, loading hardly counts, and one study at a time takes less memory.
 */
enum { MOST_OPEN = 4, MANY_RUNS = 32 };

static void pass_on(const struct members *members, uint32_t study, GPtrArray *warnings)
{
    const char *path = members->paths->pdata[study];
    for (guint i = 0; i < warnings->len; i++) {
        g_autofree char *text = warnings->pdata[i];
        warnings->pdata[i] =
            g_str_has_prefix(text, path) ? g_steal_pointer(&text) : g_strconcat(path, ": ", text, NULL);
    }
    members->warn(warnings);
}

static bool blame(const struct members *members, uint32_t study, const struct error *cause, struct error *err)
{
    const char *path = members->paths->pdata[study];
    return error_at(err, g_str_has_prefix(cause->message, path) ? NULL : path, 0, "%s", cause->message);
}

bool members_resolve(struct members *members, const struct inputs *options, struct error *err)
{
    members->inputs = g_new0(struct inputs, members->paths->len);
    for (uint32_t study = 0; study < members->paths->len; study++) {
        struct error cause;
        g_autoptr(GPtrArray) warnings = warnings_new();
        if (!inputs_for_study(&members->inputs[study], options, members->paths->pdata[study], warnings,
                              &cause))
            return blame(members, study, &cause, err);
        pass_on(members, study, warnings);
    }
    return true;
}

void members_clear(struct members *members)
{
    for (guint i = 0; members->inputs && i < members->paths->len; i++)
        inputs_clear(&members->inputs[i]);
    g_free(members->inputs);
    g_clear_pointer(&members->paths, g_ptr_array_unref);
}

static uint64_t bytes_in(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : (uint64_t)status.st_size;
}

uint64_t members_weight(const struct members *members, uint32_t study)
{
    const struct inputs *inputs = &members->inputs[study];
    return bytes_in(inputs->profile) + bytes_in(inputs->programs->pdata[0]);
}

struct queued_study {
    uint64_t weight;
    uint32_t study;
};
DEFINE_ARRAY(QueuedStudyArray, struct queued_study);

struct round {
    const struct members *members;
    const struct visitor *visitor;
    QueuedStudyArray *queue;
    unsigned jobs_each;
    GMutex lock; /* guards the fields below */
    guint next;
    uint32_t failed; /* the first study that failed, or NONE */
    struct error *err;
};

static bool visit_one(const struct round *round, uint32_t study, struct error *err)
{
    const struct members *members = round->members;
    if (round->visitor->wants && !round->visitor->wants(round->visitor->data, study))
        return true;
    g_autoptr(GPtrArray) warnings = warnings_new();
    g_autoptr(Testbed) testbed = inputs_open(&members->inputs[study], warnings, err);
    pass_on(members, study, warnings);
    const struct visit visit = {study, &members->inputs[study], testbed, round->jobs_each};
    bool ok = testbed && round->visitor->visit(round->visitor->data, &visit, err);
    if (members->meter)
        members->meter->done += round->visitor->runs;
    return ok;
}

static void *work_through_queue(void *data)
{
    struct round *round = data;
    omp_set_num_threads((int)round->jobs_each);
    g_mutex_lock(&round->lock);
    while (round->failed == NONE && round->next < round->queue->len) {
        uint32_t study = round->queue->at[round->next++].study;
        struct error cause;
        g_mutex_unlock(&round->lock);
        bool ok = visit_one(round, study, &cause);
        g_mutex_lock(&round->lock);
        if (!ok && study < round->failed) {
            round->failed = study;
            blame(round->members, study, &cause, round->err);
        }
    }
    g_mutex_unlock(&round->lock);
    return NULL;
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct queued_study *)b)->weight, ((const struct queued_study *)a)->weight);
}

/* These are threads of their own, and not OpenMP's, so that each can start a team for its study. */
bool members_visit(const struct members *members, const struct visitor *visitor, struct error *err)
{
    g_autoptr(QueuedStudyArray) queue = array_new(QueuedStudyArray);
    for (uint32_t study = 0; study < members->paths->len; study++)
        array_push(queue, (struct queued_study){members_weight(members, study), study});
    unsigned jobs = members->jobs ? members->jobs : g_get_num_processors();
    unsigned open =
        visitor->runs >= (size_t)MANY_RUNS * jobs ? 1 : CLAMP(MIN(jobs, queue->len), 1, MOST_OPEN);
    if (open > 1)
        array_sort(queue, heaviest_first);
    struct round round = {members, visitor, queue, jobs / open, .failed = NONE, .err = err};
    g_mutex_init(&round.lock);
    meter_start(members->meter, METER_RUNS, queue->len * visitor->runs);
    GThread *others[MOST_OPEN] = {0};
    for (unsigned i = 1; i < open; i++)
        others[i] = g_thread_try_new("study", work_through_queue, &round, NULL);
    work_through_queue(&round);
    for (unsigned i = 1; i < open; i++)
        if (others[i])
            g_thread_join(others[i]);
    omp_set_num_threads((int)jobs);
    g_mutex_clear(&round.lock);
    return round.failed == NONE;
}

struct filling {
    struct suite *suite;
    const struct setting *settings;
    uint32_t study;
};

static bool enter_run(void *data, size_t index, const struct runner *runner)
{
    const struct filling *filling = data;
    *suite_totals(filling->suite, filling->study, index) = runner->totals;
    suite_widen_errors(filling->suite->errors[filling->study], runner);
    return true;
}

bool visit_run(const struct visit *visit, struct suite *suite, const struct setting *settings,
               struct error *err)
{
    struct filling filling = {suite, settings, visit->study};
    const struct batch batch = {suite->settings->len, visit->jobs, &filling, settings, .done = enter_run};
    return batch_each(visit->testbed, &batch, err);
}

static bool run_over_study(void *data, const struct visit *visit, struct error *err)
{
    const struct filling *all = data;
    g_autofree struct setting *settings = g_new(struct setting, all->suite->settings->len);
    for (guint i = 0; i < all->suite->settings->len; i++) {
        settings[i] = setting_default(all->settings[i].policy);
        if (!inputs_apply_study(visit->inputs, &settings[i], err))
            return false;
        settings[i] = setting_overlay(settings[i], &all->settings[i]);
    }
    return visit_run(visit, all->suite, settings, err);
}

struct suite *members_run(const struct members *members, const struct setting *settings, size_t count,
                          struct error *err)
{
    g_autoptr(Suite) suite = suite_new(members->paths, suite_names_of(settings, count), false);
    struct filling all = {suite, settings, NONE};
    return members_visit(members, &(struct visitor){count, run_over_study, .data = &all}, err)
               ? g_steal_pointer(&suite)
               : NULL;
}
