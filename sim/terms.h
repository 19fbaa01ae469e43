/* What a run amounts to, before the model's weights are applied. */
#ifndef SIM_TERMS_H
#define SIM_TERMS_H

#include "sim/overhead.h"

struct terms {
    double size[CODE_PARTS], overhead[OVERHEAD_PARTS];
    struct work work;
    double running_bytes;
    double overdrawn_bytes; /* from model_overdrawn_bytes(); terms_of() leaves it 0 */
};

/* Also fills `code` and `overhead` for each function of the program. */
struct terms terms_of(const struct pipeline *pipeline, bool profiled, struct code *code,
                      struct overhead *overhead);

#endif
