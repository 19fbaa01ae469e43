/* A build's messages and optimisation records. */
#include "callgraph/program/remarks.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    g_auto(Remarks) remarks = remarks_new();
    remarks_parse(&remarks, "input", (const char *)data, size, &err);
    return 0;
}
