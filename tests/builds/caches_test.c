/* A changed plan reaches the objects through each cache, and its stamp does no harm. */
#include "tests/support/plans.h"

#include <criterion/criterion.h>

#define CONFIG "--config=plan/inlinesim-compile.cfg "

/* Each command compiles a.o twice with the first plan, so that the cache is seen to work. */
static void expect_new_objects(const char *const *commands, const char *count_hits)
{
    shell_ok(IN_SCRATCH INLINING("first") " && " NOT_INLINING(
        "second") " && touch -d 2001-01-01 a.c first/* second/*");
    for (; *commands; commands++) {
        long hits = strtol(shell_ok("%s", count_hits), NULL, 10);
        shell_ok(IN_SCRATCH
                 "rm -rf plan && cp -pr first plan && sed -i s,first/,plan/, plan/clang.flags && %s && %s",
                 *commands, *commands);
        cr_expect_gt(strtol(shell_ok("%s", count_hits), NULL, 10), hits, "no hit in: %s", *commands);
        cr_expect(!calls_leaf("a.o"), "%s", *commands);
        shell_ok(IN_SCRATCH
                 "rm -r plan && cp -pr second plan && sed -i s,second/,plan/, plan/clang.flags && %s",
                 *commands);
        cr_expect(calls_leaf("a.o"), "the old plan's object came from: %s", *commands);
    }
}

Test(caches, ccache_sees_another_plan_in_each_mode)
{
    write_program("");
    g_setenv("CCACHE_DIR", scratch_path("ccache"), TRUE);
    g_setenv("CCACHE_SLOPPINESS", "include_file_ctime", TRUE);
    g_unsetenv("CCACHE_DISABLE");
    expect_new_objects(
        (const char *[]){"ccache clang-19 " CONFIG "-c a.c",
                         "CCACHE_NODIRECT=1 ccache clang-19 " CONFIG "-fwrapv -c a.c",
                         "CCACHE_DEPEND=1 ccache clang-19 " CONFIG "-MMD -c a.c",
                         "ccache clang-19 @plan/clang.flags -O2 -c a.c", NULL},
        "ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ {n += $2} END {print n}'");
}

Test(caches, sccache_sees_another_plan)
{
    write_program("");
    sccache_start();
    expect_new_objects((const char *[]){"sccache clang-19 " CONFIG "-c a.c -o a.o",
                                        "sccache clang-19 @plan/clang.flags -O2 -c a.c -o a.o", NULL},
                       "sccache --show-stats | awk '/^Cache hits +[0-9]/ {print $3}'");
    sccache_stop();
}

Test(caches, a_thinlto_cache_sees_another_profile)
{
    write_program("-flto=thin");
#define BUILD                                                                                                \
    " && clang-19 " CONFIG                                                                                   \
    "--config=plan/inlinesim-link.cfg -fuse-ld=lld -Wl,--thinlto-cache-dir=cache,-E a.c"
    shell_ok(IN_SCRATCH INLINING("plan") BUILD " && ls cache/llvmcache-*");
    cr_expect(!calls_leaf("a.out"));
    shell_ok(IN_SCRATCH NOT_INLINING("plan") BUILD);
    cr_expect(calls_leaf("a.out"));
}

Test(caches, the_stamp_is_harmless)
{
    write_program("");
    scratch_file("b.S", "#define NAME b\n.globl NAME\nNAME:\n");
    scratch_file("module.cppm", "module;\nexport module m;\n");
    scratch_file("script.in", "#define NAME main\nEXTERN(NAME)\n");
    scratch_file("versions.in", "{ global: main; local: *; };\n");
    shell_ok(IN_SCRATCH INLINING("plan"));
    static const char *const commands[] = {
        "-std=c89 -pedantic -Weverything -Wsystem-headers -Werror -c a.c",
        "-Wall -Wextra -Werror -save-temps -c a.c", "-Werror -c b.S",
        "-std=c++20 -Werror --precompile module.cppm",
        "-E -P -x c script.in -o script && clang-19 " CONFIG "-E -P -x c versions.in -o versions && "
        "for linker in bfd gold lld; do "
        "clang-19 -fuse-ld=$linker a.o script -Wl,--version-script=versions,--fatal-warnings || exit; done"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        cr_expect_str_eq(shell_ok(IN_SCRATCH "{ clang-19 " CONFIG "%s; } 2>&1", commands[i]), "");
}
