#include "sim/batch.h"

static int thread_count(size_t count, unsigned jobs)
{
    return (int)CLAMP(count, 1, jobs ? jobs : g_get_num_processors());
}

bool batch_run(struct testbed *testbed, const struct setting *settings, struct totals *totals, size_t count,
               unsigned jobs, struct error *err)
{
    size_t first_failure = count;
#pragma omp parallel num_threads(thread_count(count, jobs))
    {
        struct runner *runner = runner_new(testbed);
        struct error failure;
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; i++) {
            if (runner_run(runner, &settings[i], &failure)) {
                totals[i] = runner->totals;
                continue;
            }
#pragma omp critical
            if (i < first_failure) {
                first_failure = i;
                *err = failure;
            }
        }
        runner_free(runner);
    }
    return first_failure == count;
}
