/* The fingerprints by which tune compares builds. */
#include "sim/belief/fingerprint.h"
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>

/* main has a quarter of the samples, and the leaf that it calls has the rest. */
static struct fingerprint *fingerprint_for(const char *spec)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:100:1\n 1: 100 leaf:100\n[main:1 @ leaf]:300:100\n 1: 100\n 2: 200\n",
                   "{'name': 'main', 'size': 10, 'calls': [{'callee': 'leaf', 'offset': 1}]},"
                   "{'name': 'leaf', 'size': 20, 'linkage': 'local'}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, spec);
    return fingerprint_of(runner);
}

Test(fingerprint, work_goes_by_its_source_whichever_inliner_moves_it)
{
    g_autofree struct fingerprint *called = fingerprint_for("none:cleanup=0,optimize-for=size");
    const float *work = called->bins[TRAIT_SIZE_WORK];
    cr_expect(work[0] > 0 && work[1] > work[0] && called->bins[TRAIT_MINSIZE_WORK][1] == 0);
    cr_expect(called->bins[TRAIT_CALLS][0] == 0 && called->bins[TRAIT_CALLS][1] > 0);

    static const char *const specs[] = {
        "llvm:hot-count=10,cleanup=0,optimize-for=size",
        "none:optimize-for=size,cold-callsite-threshold=999,inline-threshold=999"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        g_autofree struct fingerprint *inlined = fingerprint_for(specs[i]);
        cr_expect_float_eq(inlined->bins[TRAIT_SIZE_WORK][1], work[1], 1e-6);
        cr_expect(inlined->bins[TRAIT_BYTES][1] == 0 && inlined->bins[TRAIT_CALLS][1] == 0);
    }
}

Test(fingerprint, gaps_are_as_worked_out_on_paper)
{
    static const struct fingerprint a = {{{0.5F, 0.5F}, {0.25F}, {0.5F, 0.25F}, {0.5F}}, true},
                                    b = {{{0.75F, 0, 0.125F}, {0}, {0, 0.5F}}, false};
    double gaps[GAP_COUNT];
    fingerprint_gaps(&a, &b, gaps);
    cr_expect_eq(gaps[GAP_BYTES], 0.25 + 0.5 + 0.125);
    cr_expect_eq(gaps[GAP_CALLS], 0.25);
    cr_expect_eq(gaps[GAP_LEVELS], 0.5 + 0.25 + 0.5);
    cr_expect_eq(gaps[GAP_ALL_LEVELS], (0.25 * 0.25) + (0.5 * 0.5));
    cr_expect_eq(gaps[GAP_ALL_CALLS], 0.25 * 0.25);
    cr_expect_eq(gaps[GAP_MARKS], 1);
    fingerprint_gaps(&a, &a, gaps);
    cr_expect(gaps[GAP_BYTES] == 0 && gaps[GAP_LEVELS] == 0 && gaps[GAP_MARKS] == 0 && gaps[GAP_ANY] == 1);
}
