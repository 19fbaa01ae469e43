/* The reader of ELF binaries, and a run on their facts. */
#include "callgraph/elf/facts.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    g_autoptr(ElfFacts) facts = elf_facts_new();
    if (elf_facts_parse(facts, "input", data, size, &err)) {
        struct profile *profile = small_profile(false);
        check_runs(profile, elf_program(facts, profile));
    }
    return 0;
}
