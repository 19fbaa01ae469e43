/* A sweep's CSV. Reading it twice is like merging a shard with itself, and must change nothing. */
#include "sim/sweep/rows.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    const char *path = file_with(data, size);
    g_auto(SweepRows) rows = {0};
    if (!sweep_rows_read(&rows, path, &err))
        return 0;
    g_autoptr(GString) once = sweep_rows_join(&rows, &err);
    bool again = sweep_rows_read(&rows, path, &err);
    g_autoptr(GString) twice = sweep_rows_join(&rows, &err);
    g_assert(again && (once ? twice && g_string_equal(once, twice) : !twice));
    return 0;
}
