/* What only a link shows, against real ThinLTO builds: of small programs, and of the datasets' own. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define FLAGS "-O2 -w -flto=thin -fprofile-sample-use=p -Rpass=inline "
#define VOLATILE "volatile int v;\n#define S v = x;\n#define D S S S S S S S S S S S S\n"

/* Builds the .c files of the scratch folder. The link's dumps go to `link`. */
static void build(const char *profile, const char *options)
{
    scratch_file("p", profile);
    shell_ok(
        "cd $T && for o in %s; do set -- \"$@\" -mllvm=$o -Wl,-mllvm,$o; done && "
        "clang-19 " FLAGS "-gline-tables-only -fdebug-info-for-profiling -mllvm -print-before=sample-profile "
        "-mllvm -ir-dump-directory=ir \"$@\" -c *.c 2>log && clang-19 " FLAGS "-fuse-ld=lld \"$@\" *.o "
        "-Wl,--thinlto-jobs=1,-mllvm,-print-before=sample-profile,-mllvm,-ir-dump-directory=link >>log 2>&1",
        options);
}

static void expect_same_link(const char *options)
{
    cr_expect_str_eq(
        shell_ok("cd $T && inlinesim verify p --program ir --program link --remarks log --llvm='%s' "
                 "--threshold 0 --format json | jq -c '[.link_dumps, ., .cleanup | .agreement]'",
                 options),
        "[1,1,1]\n");
}

Test(link, a_callee_that_never_returns_makes_a_dead_end_of_the_calls_before_it)
{
    scratch_file("a.c", "int log_it(int), die(int);\nint warn(int x) { return log_it(x) + 1; }\n"
                        "int fatal(int x) { log_it(x); return die(x); }\n"
                        "int (*volatile keep[])(int) = {warn, fatal};\n"
                        "int main(int n, char **a) { return keep[n](n); }\n");
    scratch_file("b.c", VOLATILE
                 "void exit(int);\nint log_it(int x) { D return 0; }\nint die(int x) { exit(x); }\n");
    build("main:50000:1\n 0: 50000\n 2: 1\n", "");
    cr_expect_str_eq(shell_ok("grep -o \"'log_it' inlined into '[a-z]*\" $T/log"),
                     "'log_it' inlined into 'warn\n");
    expect_same_link("");
}

/* `bottom` has 85 instructions, which is between the limit of 100 and the 70 that follows a critical call. */
Test(link, a_hot_call_that_the_loader_asks_for_is_only_critical)
{
    static const char options[] =
        "-profile-summary-hot-count=50000 -profile-summary-cold-count=1 -inline-threshold=1000";
    scratch_file("a.c", "int step(int);\nint main(int n, char **a) {\n return step(n) * 3; }\n");
    scratch_file("b.c", "int bottom(int);\nint step(int x) {\n return bottom(x) * 5; }\n");
    scratch_file("c.c", VOLATILE "int bottom(int x) { D D D D D D D return x; }\n");
    build("main:240000:80000\n 0: 80000\n 1: 80000\n 1: step:160000\n  0: 80000\n  1: 400\nstep:800:400\n 1: "
          "400\n",
          options);
    cr_expect_str_eq(shell_ok("grep -c \"'step' inlined into 'main'\" $T/log"), "1\n");
    cr_expect_str_eq(shell("grep -c \"'bottom' inlined into 'main'\" $T/log").out, "0\n");
    expect_same_link(options);
}

Test(link, a_target_too_rare_to_promote_is_still_imported)
{
    scratch_file(
        "a.c",
        "extern int (*volatile table[])(int);\nint main(int n, char **a) {\n return table[n](n) * 3; }\n");
    scratch_file("b.c", "int often(int x) { return x * 5; }\nint seldom(int x) { return x ^ 9; }\n"
                        "int (*volatile table[])(int) = {often, seldom};\n");
    build("main:80000:80000\n 1: 80000 often:78000 seldom:2000\nseldom:2000:2000\n 0: 2000\nrest:20:1\n 1: "
          "10\n 2: 10\n",
          "");
    cr_expect_str_eq(shell_ok("grep -l 'available_externally.*@seldom' $T/link/* | wc -l"), "1\n");
    expect_same_link("");
}

/*
 * The compile step inlines `steps` into `part`, and stops there at its growth limit. The link inlines the
 * busy context of `part` into main. The samples that are left of it have none in `steps`, so its other calls
 * keep their hot counts.
 */
Test(link, llvm_19_gives_no_count_to_the_calls_beside_a_copy_without_samples)
{
    skip_without_qemu_plugins(); /* Only sampling misses the rare calls. */
    scratch_file("a.c",
                 "unsigned part(unsigned);\nunsigned handle(unsigned x) { return x & 8 ? part(x) : x * 3; }\n"
                 "unsigned (*volatile busy)(unsigned) = handle, (*volatile rare)(unsigned) = part;\n"
                 "int main(void) { unsigned s = 0;\n for (unsigned i = 0; i < 90000; i++) s += busy(i) + (i "
                 "% 9000 ? 0 : rare(i));\n"
                 " return !s; }\n");
    scratch_file("b.c",
                 "unsigned t[256];\n#define B(n) if (x & n) x += t[(x + n) & 255]++; else x ^= x >> 3;\n"
                 "unsigned steps(unsigned x) { B(1) B(2) B(4) B(16) B(32) B(64) B(128) B(256) return x; }\n"
                 "unsigned rest(unsigned x) { B(3) B(5) B(9) B(17) B(33) B(65) B(129) B(257) return x; }\n"
                 "unsigned part(unsigned x) {\n x = steps(x);\n return rest(x) + 1; }\n");
    shell_ok("cd $T && unset CXX CXXFLAGS && TMPDIR=$T CC=clang-19 CFLAGS='-O2 -flto=thin' "
             "LDFLAGS=-fuse-ld=lld inlinesim record "
             "--build '$CC $CFLAGS a.c b.c $LDFLAGS -o $INLINESIM_BUILD/app' --binary app --run "
             "'$INLINESIM_RUN' --recorder qemu --samples 3000 --out study && "
             "jq -e '.cleanup.steps.link.agreement == 1' study/verify.json");
    static const char query[] =
        "cd $T && inlinesim run study --llvm-version %d --format json | jq '[.cleanup_decisions[] | "
        "select(.step == \"link\" and .caller == \"part\" and .callee == \"rest\").inlined] | any'";
    cr_expect_str_eq(shell_ok(query, 19), "true\n");
    cr_expect_str_eq(shell_ok(query, 20), "false\n");
}

/* Each floor is a little under what was measured: docs/benchmarks.md has the figures of all the programs. */
Test(link, real_programs_agree_with_the_remarks_of_their_builds)
{
    static const struct {
        const char *name, *facts;
        double loader, compile, link; /* the last two are the CGSCC inliner's */
    } floors[] = {{"rapidxml", "facts", 0.99, 0.97, 0},
                  {"box2d", "O3-facts", 0.99, 0.99, 0.71},
                  {"lua5.4", "O3-facts", 0.88, 0.97, 0.85},
                  {"mawk", "O3-facts", 0.97, 0.96, 0.93}};
    for (size_t i = 0; i < G_N_ELEMENTS(floors); i++)
        shell_ok("cd datasets/%s && inlinesim verify . --program %s.json.gz --remarks remarks.log.gz "
                 "--threshold 0 "
                 "--format json | jq -e '[., .cleanup.steps.compile, .cleanup.steps.link | "
                 ".by_callee_and_caller // 0] | "
                 "debug | .[0] >= %g and .[1] >= %g and .[2] >= %g'",
                 floors[i].name, floors[i].facts, floors[i].loader, floors[i].compile, floors[i].link);
}

/* The plan names the first file's `twice`, which the linker keeps, and the second file inlines its own. */
Test(link, a_plan_inlines_a_shared_inline_function_when_each_file_is_compiled)
{
    scratch_file("h.h", "extern volatile int v;\ninline int twice(int x) {\n v = x;\n return x * 2; }\n");
    scratch_file("a.cpp",
                 "#include \"h.h\"\nvolatile int v;\nint other(int);\n"
                 "int main() { int s = 0;\n for (int i = 0; i < 90000; i++) s += twice(i) ^ other(i);\n"
                 " return !s; }\n");
    scratch_file("b.cpp",
                 "#include \"h.h\"\n__attribute__((noinline)) int other(int x) {\n return twice(x) + 1; }\n");
    shell_ok(
        "cd $T && TMPDIR=$T CC=clang-19 CXX=clang++-19 CXXFLAGS='-O2 -flto=thin' LDFLAGS=-fuse-ld=lld "
        "inlinesim record --build '$CXX $CXXFLAGS a.cpp b.cpp $LDFLAGS -o $INLINESIM_BUILD/app' --binary app "
        "--run '$INLINESIM_RUN' --out study");
    cr_expect_str_eq(
        shell_ok("cd $T && inlinesim run study --policy cluster --format json | jq -c '[.decisions[] | "
                 "select(.inlined and .callee == \"_Z5twicei\") | .step]'"),
        "[\"compile\",\"compile\"]\n");
}
