#include "sim/batch.h"

struct queue {
    const struct batch *batch;
    size_t next, first_failure;
    bool ended;
    GMutex lock;
};

static int thread_count(const struct batch *batch)
{
    return (int)CLAMP(batch->count, 1, batch->jobs ? batch->jobs : g_get_num_processors());
}

/* Settings are handed out in order, so all those before a failure are run, and the first one is found. */
static void work(struct queue *queue, struct runner *runner, struct error *err)
{
    const struct batch *batch = queue->batch;
    g_mutex_lock(&queue->lock);
    while (!queue->ended && queue->next < batch->count) {
        size_t index = queue->next++;
        g_mutex_unlock(&queue->lock);
        struct setting setting = batch->setting(batch->data, index);
        struct error failure;
        bool ok = runner_run(runner, &setting, &failure);
        g_mutex_lock(&queue->lock);
        if (ok) {
            queue->ended |= !batch->done(batch->data, index, runner);
        } else if (!batch->skip_failures && index < queue->first_failure) {
            queue->first_failure = index;
            queue->ended = true;
            *err = failure;
        }
    }
    g_mutex_unlock(&queue->lock);
}

bool batch_each(struct testbed *testbed, const struct batch *batch, struct error *err)
{
    struct queue queue = {.batch = batch, .first_failure = batch->count};
    g_mutex_init(&queue.lock);
#pragma omp parallel num_threads(thread_count(batch))
    {
        struct runner *runner = runner_new(testbed);
        work(&queue, runner, err);
        runner_free(runner);
    }
    g_mutex_clear(&queue.lock);
    return queue.first_failure == batch->count;
}

struct arrays {
    const struct setting *settings;
    struct totals *totals;
};

static struct setting setting_at(void *data, size_t index)
{
    return ((struct arrays *)data)->settings[index];
}

static bool keep_totals(void *data, size_t index, const struct runner *runner)
{
    ((struct arrays *)data)->totals[index] = runner->totals;
    return true;
}

bool batch_run(struct testbed *testbed, const struct setting *settings, struct totals *totals, size_t count,
               unsigned jobs, struct error *err)
{
    struct arrays arrays = {settings, totals};
    struct batch batch = {count, jobs, &arrays, setting_at, .done = keep_totals};
    return batch_each(testbed, &batch, err);
}
