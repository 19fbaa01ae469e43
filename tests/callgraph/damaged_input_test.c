/* Inputs that are empty, cut short, too large or compressed are read whole, or refused with the cause. */
#include "callgraph/support/file.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void expect_refused(const char *command, const char *cause)
{
    struct output output = shell("%s", command);
    cr_expect_eq(output.status, 1, "%s", command);
    expect_contains(output.err, cause);
}

Test(damaged_input, a_list_of_calls_is_not_empty)
{
    static const char *const texts[] = {"", " \r\n\t\n", "\xef\xbb\xbf", "\xef\xbb\xbf\n",
                                        "# inlinesim calls "};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        scratch_file("calls.txt", texts[i]);
        const char *cause =
            strchr(texts[i], '#') ? "calls.txt: the file is cut short" : "calls.txt: the file is empty";
        expect_refused("inlinesim run " TINY " --policy listed:file=$T/calls.txt", cause);
        expect_refused("inlinesim run " TINY " --set vetoes=$T/calls.txt", cause);
    }
    scratch_file("calls.txt", "# inlinesim calls 1\n");
    const char *chosen = "--format json | jq -c '[.decisions[] | select(.inlined) | .callee]'";
    cr_expect_str_eq(shell_ok("inlinesim run " TINY " --set vetoes=$T/calls.txt %s", chosen),
                     shell_ok("inlinesim run " TINY " %s", chosen));
}

Test(damaged_input, each_format_has_its_own_limit)
{
    shell_ok("inlinesim import datasets/tiny/facts.json -o $T/big.facts && truncate -s 3001M $T/big.facts && "
             "printf '{%%300000s' >$T/big.json && truncate -s 16001M $T/big.json");
    expect_refused("inlinesim run datasets/tiny/profile.prof --program $T/big.facts", "limit of 3000 MB");
    expect_refused("inlinesim run datasets/tiny/profile.prof --program $T/big.json", "limit of 16000 MB");
    expect_refused("inlinesim run " TINY " --calibration $T/big.facts", "limit of 1000 MB");
}

/* How much of the file was held when it was refused, or all of it if it fits. */
static size_t held(const char *name, size_t limit, bool fits)
{
    struct error err;
    g_auto(FileStream) stream = {0};
    cr_assert(file_open(&stream, scratch_path(name), &err));
    cr_assert_eq(file_read_rest(&stream, limit, &err), fits);
    if (fits)
        cr_expect_arr_eq(stream.bytes->data + stream.bytes->len - 3, "end", 3);
    else
        expect_contains(err.message, "larger than the limit");
    return stream.bytes->len;
}

Test(damaged_input, a_file_past_its_limit_is_not_read_into_memory)
{
    const size_t size = (size_t)64 << 20;
    shell_ok("cd $T && truncate -s %zu plain && printf end >>plain && gzip -1 <plain >packed", size - 3);
    cr_expect_leq(held("plain", size - 1, false), (size_t)1 << 20);
    cr_expect_leq(held("packed", size - 1, false), size / 2);
    cr_expect_eq(held("plain", size, true), size);
    cr_expect_eq(held("packed", size, true), size);
}

#define PREINLINE(binary)                                                                                    \
    "cd $T && inlinesim run cs.prof --policy preinliner --format json --profiled-binary " binary

Test(damaged_input, debug_sections_may_be_compressed_with_zstd)
{
    scratch_file("a.c", "volatile int sink;\n"
                        "__attribute__((noinline)) void leaf(void) { sink++; sink++; }\n"
                        "int main(void) { leaf(); }\n");
    scratch_file("cs.prof",
                 "[main]:300000:1\n 0: 100000 leaf:100000\n[main:0 @ leaf]:200000:100000\n 0: 100000\n");
    shell_ok("cd $T && clang-19 -O2 -g -fbasic-block-address-map a.c -o none && "
             "llvm-objcopy-19 --compress-debug-sections=zstd none zstd && "
             "llvm-readelf-19 -S zstd | grep -E 'debug_info.* C '");
    const char *plain = shell_ok(PREINLINE("none") " | jq -c '[.decisions[].cost]'");
    cr_expect_str_neq(plain, "[]\n");
    cr_expect_str_eq(shell_ok(PREINLINE("zstd") " | jq -c '[.decisions[].cost]'"), plain);
    scratch_file("sections.txt", "v1\nm other.c\nf leaf\nc 0\n");
    expect_contains(shell("cd $T && inlinesim layout sections.txt --program zstd --format json").out,
                    "wrong-module");
    shell_ok("cd $T && LC_ALL=C sed 's/\\x28\\xb5\\x2f\\xfd/oops/g' zstd >broken");
    expect_refused(PREINLINE("broken"), "compressed with zstd, is corrupt");
}
