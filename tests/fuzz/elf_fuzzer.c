/* The reader of ELF binaries, and a run on their facts. */
#include "callgraph/elf/facts.h"
#include "tests/fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    g_autoptr(ElfFacts) facts = elf_facts_new();
    struct elf_file *file = elf_file_of_bytes(g_bytes_new(data, size), "input", &err);
    if (file && elf_facts_add(facts, file, &err)) {
        struct profile *profile = small_profile(false);
        check_runs(profile, elf_program(facts, profile));
    }
    return 0;
}
