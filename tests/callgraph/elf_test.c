/* The one opener of binaries, and the commands that read through it. */
#include "callgraph/elf/file.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void build_app(void)
{
    scratch_file("a.c", "static __attribute__((noinline)) int leaf(int x) { return x * 3; }\n"
                        "int work(int x) { return leaf(x) + 1; }\n"
                        "int twin(int) __attribute__((alias(\"work\")));\n"
                        "int puts(const char *), data = 1;\n"
                        "int main(int n) { return work(n) + puts(\"\"); }\n");
    scratch_file("a.prof", "[main]:100:1\n 1: 100 work:100\n[main:1 @ work]:100:100\n 1: 100\n");
    scratch_file("sections.txt", "v1\nf work\nc 0\n");
    shell_ok("cd $T && clang-19 -w -O1 -g -gz -fbasic-block-address-map a.c -o app");
}

TestSuite(elf, .init = build_app);

static const struct elf_symbol *symbol_named(const ElfSymbolArray *symbols, const char *name)
{
    for (guint i = 0; i < symbols->len; i++)
        if (g_str_equal(symbols->at[i].name, name))
            return &symbols->at[i];
    return NULL;
}

Test(elf, lists_defined_functions_as_nm_does)
{
    struct error err;
    g_autoptr(ElfFile) file = elf_file_open(scratch_path("app"), &err);
    cr_assert(file, "%s", err.message);
    g_autoptr(ElfSymbolArray) symbols = elf_file_functions(file, &err);
    const struct elf_symbol *work = symbol_named(symbols, "work"), *leaf = symbol_named(symbols, "leaf");
    expect_contains(shell_ok("nm -S $T/app"),
                    keep(g_strdup_printf("%016lx %016lx T work\n", work->address, work->bytes)));
    cr_expect_eq(symbol_named(symbols, "twin")->primary, work->primary);
    cr_expect_eq(&symbols->at[leaf->primary], leaf);
    cr_expect_str_eq(leaf->source, "a.c");
    cr_expect_null(work->source);
    cr_expect_null(symbol_named(symbols, "puts"));
    cr_expect_null(symbol_named(symbols, "data"));
    cr_expect_eq(elf_file_text_bytes(file),
                 g_ascii_strtoull(shell_ok("size -A $T/app | awk '$1 == \".text\" { print $2 }'"), NULL, 10));
}

/* Each ends where the binary's name goes. */
static const char *const readers[] = {
    "run a.prof --program",
    "run a.prof --policy preinliner --profiled-binary",
    "layout sections.txt --program",
    "calibrate a.prof -o calibration --measured",
};

/* All that the command prints and writes. The binary has one name, since some print it. */
static const char *outcome(const char *prepare, const char *reader)
{
    return shell_ok("cd $T && rm -f binary calibration && %s && inlinesim %s binary && "
                    "{ ! test -e calibration || cat calibration; }",
                    prepare, reader);
}

Test(elf, every_reader_takes_a_huge_or_a_gzipped_binary)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        const char *plain = outcome("cp app binary", readers[i]);
        cr_expect_str_eq(outcome("cp app binary && truncate -s 5G binary", readers[i]), plain);
        cr_expect_str_eq(outcome("gzip <app >binary", readers[i]), plain);
    }
}

Test(elf, a_binary_may_come_through_a_pipe)
{
    /* `run --program` has to look at a file to tell its kind, so it takes no pipe. */
    for (size_t i = 1; i < G_N_ELEMENTS(readers); i++)
        cr_expect_str_eq(outcome("exec 9< <(cat app) && ln -s /dev/fd/9 binary", readers[i]),
                         outcome("cp app binary", readers[i]));
}
