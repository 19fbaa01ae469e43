/* Exported levels against real builds, also of code that the facts have never seen. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CLANG "clang-19 -Werror -Wno-backend-plugin -gline-tables-only "
#define DUMP "-fprofile-sample-use=p -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=ir "
#define EXPORT "inlinesim export p --program facts.json --out plan "
#define OPTNONE "__attribute__((optnone, noinline)) "

/* `mid` costs between the thresholds of minsize and size, and `big` between those of size and speed. */
static void write_sources(const char *flags)
{
    scratch_file("a.c",
                 "extern volatile int sink;\n"
                 "int mid(int), big(int), other(int), odd(int) __asm__(\"it's, \\\"odd\\\"\");\n"
                 "__attribute__((noinline)) static int same(int x) { return sink + x; }\n"
                 "__attribute__((noinline)) int fast(int x) { return mid(x) + big(x); }\n"
                 "__attribute__((noinline)) int small(int x) { return mid(x) - big(x); }\n"
                 "__attribute__((noinline)) int least(int x) { return mid(x) * big(x); }\n"
                 "__attribute__((cold)) int rare(int x) { return sink / x; }\n" OPTNONE
                 "int slow(int x) { return x; }\n"
                 "int main(int n, char **v) {\n"
                 " return fast(n) + small(n) + least(n) + slow(n) + same(n) + other(n) + odd(n) < 0; }\n");
    scratch_file("b.c", "volatile int sink;\n"
                        "#define FIVE(x) x x x x x\n"
                        "int mid(int x) { FIVE(sink = x; sink = 1;) sink = 2; return x; }\n"
                        "int big(int x) { FIVE(FIVE(sink = x;)) FIVE(sink = 1;) return x; }\n"
                        "__attribute__((noinline)) static int same(int x) { return sink * x; }\n"
                        "int other(int x) { return same(x); }\n"
                        "int odd(int) __asm__(\"it's, \\\"odd\\\"\"), colon(int) __asm__(\"a:b\");\n"
                        "int odd(int x) { return x + sink; }\n"
                        "int colon(int x) { return x - sink; }\n");
    scratch_file("p", "main:1000:1\n 1: 1000\n");
    shell_ok(IN_SCRATCH CLANG DUMP "%s -c a.c b.c && inlinesim import ir -o facts.json", flags);
}

/* "name:attributes" for each function in the IR that a command prints; 's' is optsize, and 'z' minsize. */
static const char *marks_in(const char *command)
{
    return shell_ok(IN_SCRATCH
                    "{ %s; } | awk '"
                    "/^; Function Attrs/ { m = (/optsize/ ? \"s\" : \"\") (/minsize/ ? \"z\" : \"\") } "
                    "/^define/ { sub(/.*@/, \"\"); sub(/\\(.*/, \"\"); print $0 \":\" m }' | "
                    "LC_ALL=C sort | tr '\\n' ' '",
                    command);
}

static const char *marks(const char *compile)
{
    return marks_in(
        keep(g_strdup_printf("for file in a.c b.c; do %s -S -emit-llvm -o - $file; done", compile)));
}

#define ODD "\"it's, \\22odd\\22\""

Test(real_levels, a_thinlto_build_has_them_and_inlines_as_simulated)
{
    write_sources("-O3 -flto=thin");
    scratch_file("list", "size small\nminsize least\nminsize slow\nsize same\nminsize it's, \"odd\"\n");
    shell_ok(IN_SCRATCH EXPORT "--set vetoes=list");
    const char *expected =
        "\"a:b\": " ODD ":sz big: fast: least:sz main: mid: other: rare:s same:s same:s slow: small:s ";
    cr_expect_str_eq(marks(CLANG "-O3 -flto=thin @plan/clang.flags"), expected);
    cr_expect_str_eq(marks("sh plan/inlinesim-cc clang-22 -O3 -flto=thin"), expected);
    /* The facts know every `optnone` function, so this link can do without link.flags, and verifies. */
    shell_ok(IN_SCRATCH CLANG
             "-O3 -flto=thin @plan/clang.flags -c a.c b.c && " CLANG
             "-O3 -flto=thin -fuse-ld=lld -fprofile-sample-use=p -Rpass=inline a.o b.o >log 2>&1 && ./a.out");
    const char *inlined = "big fast\nmid fast\nmid small\n";
    cr_expect_str_eq(
        shell_ok(IN_SCRATCH "sed -nE \"s/.*'(mid|big)' inlined into '(.*)' with.*/\\1 \\2/p\" log | sort"),
        inlined);
    cr_expect_str_eq(shell_ok(IN_SCRATCH
                              "inlinesim run p --program facts.json --set vetoes=list --format json | jq -r "
                              "'.cleanup_decisions[] | select(.inlined and (.callee | test(\"mid|big\"))) | "
                              ".callee + \" \" + .caller' | sort"),
                     inlined);
}

Test(real_levels, speed_frees_a_build_for_size_but_for_its_cold_functions)
{
    write_sources("-Oz");
    shell_ok(IN_SCRATCH EXPORT "--set optimize-for=speed");
    /* LLVM's options cannot name "a:b", and `optsize` has to come off by name for the sake of `rare`. */
    cr_expect_str_eq(marks(CLANG "-Oz @plan/clang.flags"),
                     "\"a:b\":s " ODD
                     ": big: fast: least: main: mid: other: rare:s same: same: slow: small: ");
}

Test(real_levels, verify_gives_them_to_opt)
{
    write_sources("-O2");
    shell_ok(IN_SCRATCH "rm -r ir && sed 's/same/twin/' b.c | cat - a.c >both.c && " CLANG DUMP
                        "-O2 -c both.c");
    scratch_file("list", "speed fast\nsize small\n");
    cr_expect_str_eq(shell_ok(IN_SCRATCH
                              "inlinesim verify p --program ir --set optimize-for=minsize --set vetoes=list "
                              "--format json | jq -c '.cleanup | [.compiler, .simulator, .common]'"),
                     "[5,5,5]\n");
}

/* A function turns `optnone`; and there is a new file with another, and a loop that minsize cannot vectorise.
 */
static void change_sources(void)
{
    shell_ok(IN_SCRATCH "sed -i 's/^int mid/" OPTNONE "&/' b.c");
    scratch_file("new.c", OPTNONE
                 "int later(int x) { return x; }\n"
                 "static int cube(int x) { return x * x * x / 7 + x % 13 * x / 5 + (x >> 3) * x / 11; }\n"
                 "void loop(int *a, int n) {\n"
                 "#pragma clang loop vectorize(enable)\n"
                 " for (int i = 0; i < n; i++) a[i] = cube(a[i]) + cube(i); }\n");
    scratch_file("debug.c", "int unoptimised(int x) { return x; }\n");
}

Test(real_levels, later_code_is_marked_and_breaks_no_link)
{
    write_sources("-O2 -flto=thin");
    shell_ok(IN_SCRATCH EXPORT "--set optimize-for=minsize");
    change_sources();
    expect_contains(
        shell_ok(
            IN_SCRATCH CLANG
            "-O2 --config=plan/inlinesim-compile.cfg -fverify-intermediate-code -S -emit-llvm -o - new.c"),
        "minsize nofree");
    shell_ok(IN_SCRATCH CLANG "-O2 -flto=thin @plan/clang.flags -c a.c b.c new.c && " CLANG
                              "-O0 -flto=thin @plan/clang.flags -c debug.c");
    expect_contains(shell(IN_SCRATCH CLANG "-flto=thin -fuse-ld=lld *.o").err, "optnone' are incompatible");
    shell_ok(IN_SCRATCH "for linker in lld bfd; do " CLANG
                        "-flto=thin -fuse-ld=$linker @plan/link.flags *.o && ./a.out || exit; done");
    shell_ok(IN_SCRATCH "sh plan/inlinesim-cc clang-19 -O0 -flto=thin -fuse-ld=lld *.o && ./a.out");
    shell_ok(IN_SCRATCH "sh plan/inlinesim-cc clang-22 -O2 -g -fuse-ld=lld -flto *.c && ./a.out");
}

Test(real_levels, a_target_may_have_lto_where_the_study_had_none)
{
    write_sources("-O2");
    shell_ok(IN_SCRATCH EXPORT "--set optimize-for=size");
    change_sources();
    scratch_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n"
                                   "add_executable(plain a.c b.c)\nadd_executable(lto a.c b.c)\n"
                                   "set_property(TARGET lto PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)\n");
    shell_ok(
        IN_SCRATCH
        "CC=clang-19 CFLAGS= LDFLAGS= cmake -B b -G Ninja -DCMAKE_PROJECT_INCLUDE=$PWD/plan/inlinesim.cmake "
        "&& ninja -C b && b/plain && b/lto");
    shell_ok(
        IN_SCRATCH
        "for lto in -fno-lto -flto; do sh plan/inlinesim-cc clang-19 $lto a.c b.c && ./a.out || exit; done");
}

Test(real_levels, ccache_sees_another_list)
{
    write_sources("-O2");
    g_setenv("CCACHE_DIR", scratch_path("ccache"), TRUE);
    g_setenv("CCACHE_SLOPPINESS", "include_file_ctime,include_file_mtime", TRUE);
    g_unsetenv("CCACHE_DISABLE");
    static const char *const names[] = {"fast", "small", "fast"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        shell_ok(IN_SCRATCH "echo minsize %s >list && " EXPORT "--set vetoes=list", names[i]);
        cr_expect_str_eq(
            shell_ok(IN_SCRATCH
                     "for flags in @plan/clang.flags --config=plan/inlinesim-compile.cfg; do "
                     "ccache clang-19 -O2 -w $flags -emit-llvm -c a.c -o a.bc && llvm-dis-19 a.bc -o - | "
                     "sed -n '/^; Function Attrs.*minsize/{n;s/.*@\\(.*\\)(.*/\\1/p}'; done"),
            keep(g_strdup_printf("%s\n%s\n", names[i], names[i])));
    }
    cr_expect_str_eq(
        shell_ok("ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ {n += $2} END {print n}'"),
        "2\n");
    cr_expect_str_eq(shell_ok("ls $T/plan | grep -c ^levels-"), "1\n");
}

Test(real_levels, rustc_takes_them)
{
    skip_without_rustc();
    scratch_file("lib.rs", "#[no_mangle] pub fn leaf(x: u32) -> u32 { x * 3 }\n"
                           "#[no_mangle] pub fn log(x: u32) -> u32 { x * 5 }\n"
                           "#[no_mangle] pub fn later(x: u32) -> u32 { x * 7 }\n");
    scratch_file("list", "speed leaf\nminsize log\n");
    shell_ok("jq '.modules[].rust = true' datasets/tiny/facts.json >$T/facts.json && "
             "inlinesim export datasets/tiny/profile.prof --program $T/facts.json --set optimize-for=size "
             "--set vetoes=$T/list --out \"$T/a plan\"");
    cr_expect_str_eq(
        marks_in("unset RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER && 'a plan/inlinesim-rustc' rustc -O "
                 "--crate-type lib --emit=llvm-ir lib.rs && cat lib.ll"),
        "later:s leaf: log:sz ");
}
