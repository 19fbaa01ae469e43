/* The policy of run.py, in C. */
#include <inlinesim/plugin.h>
#include <stdbool.h>
#include <stdlib.h>

static bool pays(const struct inlinesim_api *api, struct inlinesim_run *run, uint32_t candidate)
{
    double count = api->feature(run, candidate, INLINESIM_CALL_COUNT);
    return count > 0 && count > 10 * api->feature(run, candidate, INLINESIM_GROWTH) &&
           api->feature(run, candidate, INLINESIM_IS_RECURSIVE) == 0;
}

/* Each batch is judged as a whole, and then inlined. */
static const char *choose(const struct inlinesim_api *api, struct inlinesim_run *run, const double *param)
{
    (void)param;
    for (uint32_t next = 0, end = 0; (end = api->candidates(run)) > next;) {
        uint32_t *chosen = malloc((end - next) * sizeof *chosen), count = 0;
        if (!chosen)
            return "out of memory";
        for (; next < end; next++)
            if (api->is_open(run, next) && pays(api, run, next))
                chosen[count++] = next;
        for (uint32_t i = 0; i < count; i++)
            api->accept(run, chosen[i], INLINESIM_ORIGINAL_BODY);
        free(chosen);
    }
    return NULL;
}

const struct inlinesim_policy inlinesim_plugin = {
    INLINESIM_PLUGIN_VERSION, "inlines what pays for its size", NULL, 0, choose,
};
