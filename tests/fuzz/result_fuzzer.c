/* Saved results, and what a diff makes of any that is accepted. */
#include "sim/analysis/diff.h"
#include "sim/analysis/saved_result.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    saved_result_recognised("input", bytes);
    json_auto_t *result = saved_result_parse("input", bytes, 1, &err);
    if (!result)
        return 0;
    const struct decision_source listed = diff_listed_decisions(result);
    g_autoptr(Diff) diff = diff_new((json_t *[]){result, result}, (struct decision_source[]){listed, listed});
    g_assert(!diff->calls->len);
    return 0;
}
