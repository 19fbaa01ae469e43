#include "notebooks-export/studies/record.h"

#include "notebooks-export/results/run.h"
#include "sim/open/warnings.h"

/* An agreement below this is warned of. Every program of the benchmarks scores higher. */
#define LOW_AGREEMENT 0.95
/*
 * Code that the build did not compile is warned of above this share of .text, and above these bytes, which
 * the C library may always add.
 */
#define MOST_FOREIGN 0.2
#define START_UP_BYTES 2000

static void append_agreement(GString *out, const char *inliner, const struct inliner_check *check)
{
    g_autofree char *count = grouped_number(check->all.real);
    if (check->steps)
        g_string_append_printf(out, "  %-14s %5.1f%% of %s inlinings\n", inliner,
                               floor(check->all.pair_score * 1000) / 10, count);
    else
        g_string_append_printf(out, "  %-14s the compiler reported no inlining\n", inliner);
}

static void warn_of_low_agreement(GPtrArray *warnings, const struct inliner_check *loader)
{
    const struct agreement *compile = &loader->each[AT_COMPILE];
    if (!(loader->steps & STEPS_COMPILE) || compile->score >= LOW_AGREEMENT || !compile->divergences->len)
        return;
    const struct divergence *first = compile->divergences->at;
    g_autofree char *name = short_name(first->function, false);
    warning_add(warnings,
                "the simulated sample loader agrees with LLVM's on only %.0f%%, and differs most in %s: %s. "
                "Look for "
                "-mllvm options in the build; `tune --run` still measures real builds",
                100 * compile->score, name, first->cause);
}

void record_describe(GString *out, GPtrArray *warnings, const struct runner *runner,
                     const struct verification *verification, const struct study *study, double text_bytes)
{
    g_autofree char *bytes = grouped_number(text_bytes), *binaries = g_strjoinv(", ", study->build.binaries);
    g_autofree char *shown = readable_name(binaries, true);
    g_autofree char *error = change_text(
        ((runner->totals.text_bytes + runner->testbed->model.foreign_bytes) / MAX(text_bytes, 1)) - 1);
    result_describe_inputs(out, runner->testbed);
    g_string_append_printf(out,
                           "\nAt LLVM's default, the .text of %s is %s bytes.\n"
                           "The estimate was off by %s, and is now calibrated.\n"
                           "The simulator's agreement with that build, by callee and caller:\n",
                           shown, bytes, error);
    append_agreement(out, "sample loader", &verification->loader);
    append_agreement(out, "CGSCC inliner", &verification->cgscc);
    warn_of_low_agreement(warnings, &verification->loader);
    double foreign = verification->binary.foreign_bytes;
    if (runner->testbed->build.rust)
        g_string_append_printf(
            out, "%.0f%% of the code is precompiled, as the standard library is, and cannot be tuned.\n",
            100 * foreign / text_bytes);
    else if (foreign > MAX(MOST_FOREIGN * text_bytes, START_UP_BYTES))
        warning_add(
            warnings,
            "%.0f%% of the code was not compiled by this build with optimisation, and cannot be tuned; if "
            "it is the project's own, see that the build reuses no older objects",
            100 * foreign / text_bytes);
}
