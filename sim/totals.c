#include "sim/totals.h"

#include <string.h>

#define FIGURE(key, style, meaning) {#key, meaning, offsetof(struct totals, key), FIGURE_##style}

const struct figure figures[] = {
    FIGURE(inlined, COUNT, "calls that the policy inlined"),
    FIGURE(text_bytes, COUNT, "estimated .text of the linked program"),
    FIGURE(calls, COUNT, "estimated calls still executed, in samples"),
    FIGURE(bloat, CHANGE, "estimated growth of .text over a build without a profile"),
    FIGURE(speedup, RATIO, "estimated speed over a build without a profile"),
    FIGURE(bloat_vs_default, CHANGE, "estimated growth of .text over LLVM's default"),
    FIGURE(speedup_vs_default, RATIO, "estimated speed over LLVM's default"),
    FIGURE(promoted, COUNT, "indirect-call targets that the policy promoted"),
    FIGURE(cleanup_inlined, COUNT, "calls that the CGSCC inliner inlined"),
    FIGURE(calls_removed, COUNT, "calls that the policy removed, in samples"),
    FIGURE(ir_size, COUNT, "IR instructions in live functions after the policy"),
    FIGURE(ir_growth, CHANGE, "their growth by the policy, which max-bloat limits"),
    FIGURE(text_bytes_low, COUNT, "lower end of the error bar of text_bytes"),
    FIGURE(text_bytes_high, COUNT, "upper end of the error bar of text_bytes"),
    FIGURE(hot_bytes, COUNT, "estimated bytes of code that runs"),
    FIGURE(instructions, RATIO, "estimated instructions executed, over a build without a profile"),
    FIGURE(speedup_low, RATIO, "lower end of the error bar of speedup"),
    FIGURE(speedup_high, RATIO, "upper end of the error bar of speedup"),
    FIGURE(hot_count, COUNT, "the least hot count"),
    FIGURE(cold_count, COUNT, "the greatest cold count"),
    {0},
};

const struct figure *figure_named(const char *name)
{
    for (const struct figure *figure = figures; figure->key; figure++)
        if (!strcmp(figure->key, name))
            return figure;
    return NULL;
}
