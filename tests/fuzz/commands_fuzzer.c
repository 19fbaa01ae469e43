/* compile_commands.json. */
#include "callgraph/compiler/compile_commands.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    CompileCommandArray *commands = compile_commands_parse("input", (const char *)data, size, &err);
    g_clear_pointer(&commands, array_unref);
    return 0;
}
