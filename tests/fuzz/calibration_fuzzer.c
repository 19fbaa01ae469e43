/* Calibrations. Any that is accepted must leave the estimates finite. */
#include "sim/calibration/calibration.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    g_autoptr(Testbed) testbed = testbed_new(small_profile(false), NULL, &err);
    if (!calibration_load(testbed, file_with(data, size), &err))
        return 0;
    g_autoptr(Runner) runner = runner_new(testbed);
    struct setting setting = setting_default(&policy_none);
    bool ran = runner_run(runner, &setting, &err);
    g_assert(ran && isfinite(runner->totals.text_bytes) && isfinite(runner->totals.speedup));
    return 0;
}
