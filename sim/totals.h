/* The figures of one run. Tables, CSV and JSON all follow the list in totals.c. */
#ifndef SIM_TOTALS_H
#define SIM_TOTALS_H

#include <stddef.h>

struct totals {
    double inlined, promoted, cleanup_inlined;
    double hot_count, cold_count;
    double ir_size, ir_growth; /* after the policy, before the CGSCC inliner */
    double calls_removed;      /* by the policy, in samples */
    double calls;              /* still made after the CGSCC inliner, in samples */
    double text_bytes, text_bytes_low, text_bytes_high, hot_bytes;
    double bloat, speedup, speedup_low, speedup_high; /* against a build without a profile */
    double instructions;                              /* executed, as a share of that build's */
    double bloat_vs_default, speedup_vs_default;
};

enum figure_style {
    FIGURE_COUNT,  /* a whole number */
    FIGURE_CHANGE, /* 0.1 is shown as +10% */
    FIGURE_RATIO,
};

struct figure {
    const char *key, *meaning;
    size_t offset;
    enum figure_style style;
};

/* The list ends with a NULL key. Add new figures at the end, so that existing columns keep their places. */
extern const struct figure figures[];

/* NULL if there is none. */
const struct figure *figure_named(const char *name);

static inline double figure_value(const struct figure *figure, const struct totals *totals)
{
    return *(const double *)(const void *)((const char *)totals + figure->offset);
}

#endif
