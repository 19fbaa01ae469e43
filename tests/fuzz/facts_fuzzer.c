/* The facts reader, and what a run makes of any facts that it accepts. */
#include "callgraph/program/facts.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    for (int nested = 0; nested <= 1; nested++) {
        struct program *program = program_new(FACTS_FROM_FILE);
        if (!facts_parse(program, "input", (const char *)data, size, &err)) {
            program_free(program);
            break;
        }
        check_runs(small_profile(nested), program);
    }
    return 0;
}
