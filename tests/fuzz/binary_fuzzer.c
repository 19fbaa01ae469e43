/* The reader of raw binary and extbinary profiles. */
#include "callgraph/profile_formats/readers.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!binary_profile_recognise(data, size))
        return -1;
    check_profile(data, size);
    return 0;
}
