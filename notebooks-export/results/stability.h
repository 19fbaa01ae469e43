/* The intervals and flips of resampled runs. docs/stability.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_STABILITY_H
#define NOTEBOOKS_EXPORT_RESULTS_STABILITY_H

#include "notebooks-export/results/run.h"
#include "sim/analysis/stability.h"

struct stability_view {
    const struct testbed *testbed;
    const struct setting *setting;
    struct stability_options options;
    const struct stability *stability; /* measured with the three fields above */
    double confidence;                 /* in percent */
};

json_t *stability_json(const struct stability_view *view);
void stability_csv(GString *out, const struct stability_view *view);
/* It shows the first `top` flips. */
void stability_text(GString *out, const struct stability_view *view, unsigned top, struct display display);

#endif
