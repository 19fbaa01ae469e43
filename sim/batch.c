#include "sim/batch.h"

/*
 * The work is split into at least this many chunks for each thread, so that all finish at about the same
 * time.
 */
enum { LEAST_CHUNKS = 8 };

struct queue {
    const struct batch *batch;
    size_t next;
    size_t end; /* the first setting that failed, or the count */
    bool stopped;
    GMutex lock;
};

static struct setting setting_at(const struct batch *batch, size_t index)
{
    return batch->settings ? batch->settings[index] : batch->setting(batch->data, index);
}

static int thread_count(const struct batch *batch)
{
    return (int)CLAMP(batch->count, 1, batch->jobs ? batch->jobs : g_get_num_processors());
}

/*
 * Returns the end of the settings from `first` on that share a plan. One thread runs them all, so the plan is
 * made only once.
 */
static size_t chunk_end(const struct batch *batch, size_t first)
{
    size_t most = MIN(first + (batch->count / LEAST_CHUNKS / (size_t)thread_count(batch)), batch->count);
    struct setting setting = setting_at(batch, first);
    size_t end = first + 1;
    for (; end < most; end++) {
        struct setting other = setting_at(batch, end);
        if (!setting_same_plan(&setting, &other))
            break;
    }
    return end;
}

/* Runs one setting. The caller holds the lock, which is released during the run. */
static void run_one(struct queue *queue, struct runner *runner, size_t index, struct error *err)
{
    const struct batch *batch = queue->batch;
    g_mutex_unlock(&queue->lock);
    struct setting setting = setting_at(batch, index);
    struct error failure;
    bool ok = runner_run(runner, &setting, &failure);
    g_mutex_lock(&queue->lock);
    if (ok) {
        queue->stopped |= !batch->done(batch->data, index, runner);
    } else if (!batch->skip_failures && index < queue->end) {
        queue->end = index;
        *err = failure;
    }
}

/* Settings are handed out in order, so all those before a failure are run, and the first one is found. */
static void work(struct queue *queue, struct runner *runner, struct error *err)
{
    g_mutex_lock(&queue->lock);
    while (!queue->stopped && queue->next < queue->end) {
        size_t index = queue->next, end = chunk_end(queue->batch, index);
        queue->next = end;
        for (; !queue->stopped && index < MIN(end, queue->end); index++)
            run_one(queue, runner, index, err);
    }
    g_mutex_unlock(&queue->lock);
}

bool batch_each(struct testbed *testbed, const struct batch *batch, struct error *err)
{
    struct queue queue = {.batch = batch, .end = batch->count};
    g_mutex_init(&queue.lock);
    meter_start(testbed->meter, METER_RUNS, batch->count);
#pragma omp parallel num_threads(thread_count(batch))
    {
        struct runner *runner = runner_new(testbed);
        runner->detail = batch->record ? DETAIL_ALL : DETAIL_TOTALS;
        work(&queue, runner, err);
        runner_free(runner);
    }
    g_mutex_clear(&queue.lock);
    return queue.end == batch->count;
}

static bool keep_totals(void *data, size_t index, const struct runner *runner)
{
    ((struct totals *)data)[index] = runner->totals;
    return true;
}

bool batch_run(struct testbed *testbed, const struct setting *settings, struct totals *totals, size_t count,
               unsigned jobs, struct error *err)
{
    const struct batch batch = {count, jobs, totals, settings, .done = keep_totals};
    return batch_each(testbed, &batch, err);
}
