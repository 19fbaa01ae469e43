/* Real compilation databases, dump folders and build flags, and what verify makes of them. */
#include "callgraph/compiler/ir_file.h"
#include "callgraph/program/remarks.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define FLAGS                                                                                                \
    " -O2 -w -gline-tables-only -fprofile-sample-use=$T/p -Rpass=inline -mllvm "                             \
    "-print-before=sample-profile "                                                                          \
    "-mllvm -ir-dump-directory=ir "
#define CLANG "cd $T && clang-19" FLAGS
#define NAMES " | jq -j '[.modules[].functions[] | select(.size) | .name] | sort | join(\" \")'"

static void write_hot_call(void)
{
    scratch_file("a.c", "int ext(int);\nint leaf(int x) { return ext(x) + ext(x + 1) + ext(x + 2); }\n"
                        "int top(int x) { return leaf(x) + 1; }\n");
    scratch_file("p", "top:9000:10\n 0: 10\n 0: leaf:8000\n  0: 8000\n");
}

/* Each command compiles the file that it ends with. */
static struct output import_commands(const char *const *commands, const char *then)
{
    json_auto_t *entries = json_array();
    for (; *commands; commands++)
        json_array_append_new(entries, json_pack("{ssssss}", "directory", ".", "command", *commands, "file",
                                                 strrchr(*commands, ' ') + 1));
    json_dump_file(entries, scratch_path("db.json"), 0);
    return shell("set -o pipefail; inlinesim import $T/db.json -o - %s", then);
}

Test(toolchain, launchers_go_and_their_environment_and_the_target_stay)
{
    shell_ok("mkdir $T/inc && echo '#define NAME found' >$T/inc/name.h");
    scratch_file("a.c", "#include <name.h>\nint NAME(void) { return 1; }\n");
    struct output got = import_commands(
        (const char *[]){"cmake -E env CPATH=inc buildcache /opt/x/aarch64-linux-gnu-gcc-12 -c a.c", NULL},
        "| jq -j '.modules[0] | .target, \" \", .functions[0].name'");
    cr_expect_str_eq(got.out, "aarch64-unknown-linux-gnu found", "%s%s", got.out, got.err);
}

Test(toolchain, no_file_of_the_build_is_touched)
{
    write_hot_call();
    scratch_file("inner.rsp", "-MD -MF 'a.d'\r\n-Dleaf=renamed\r\n");
    scratch_file("outer.rsp", "@inner.rsp --coverage -gsplit-dwarf -fstack-usage -Wp,-MMD,b.d");
    struct output got = import_commands(
        (const char *[]){
            "clang-19 @outer.rsp -Xclang -dependency-file -Xclang c.d -save-stats -mllvm "
            "-optimize-regalloc -mllvm -ir-dump-directory=own -ftime-trace=t.json --output=a.o -c a.c",
            NULL},
        NAMES);
    cr_expect_str_eq(got.out, "renamed top", "%s", got.err);
    cr_expect_str_eq(shell_ok("ls $T | xargs"), "a.c db.json inner.rsp outer.rsp p\n");

    scratch_file("loop.rsp", "@loop.rsp @loop.rsp");
    cr_expect_eq(import_commands((const char *[]){"cc @loop.rsp a.c", NULL}, "").status, 1);
}

Test(toolchain, foreign_options_headers_and_one_odd_file_are_passed_over)
{
    write_hot_call();
    scratch_file("pch.h", "#define MORE more\n");
    scratch_file("pch.h.gch", "of another compiler");
    scratch_file("pch.h.c", "");
    scratch_file("b.c", "int MORE(void) { return 2; }\n");
    scratch_file("broken.c", "#include <generated.h>\n");
    struct output got = import_commands(
        (const char *[]){
            "gcc -x c-header -include pch.h -c pch.h.c",
            "gcc -fconserve-stack -fsanitize=bounds-strict -include pch.h -c a.c",
            "clang-19 -Xclang -include-pch -Xclang gone.pch -Xclang -include -Xclang pch.h -c b.c",
            "gcc -c broken.c", NULL},
        NAMES);
    cr_expect_str_eq(got.out, "leaf more top", "%s", got.err);
    expect_contains(got.err, "does not take: -fconserve-stack -fsanitize=bounds-strict\n");
    expect_contains(got.err, "skipped 1 of 3 files");
    cr_expect_eq(import_commands((const char *[]){"gcc -c broken.c", NULL}, "").status, 1);
}

Test(toolchain, a_dump_written_over_a_longer_one_gives_the_new_facts)
{
    write_hot_call();
    shell_ok(CLANG "-c a.c 2>log && sed -i 's/ + ext(x + 2)//' a.c && " CLANG "-c a.c 2>log");
    struct output over = shell("inlinesim import $T/ir -o -");
    expect_contains(over.err, "1 of 1 files were dumped twice");
    shell_ok("inlinesim verify $T/p --program $T/ir --threshold 100");
    struct output fresh = shell("rm -r $T/ir && " CLANG "-c a.c 2>log && inlinesim import ir -o -");
    cr_expect_str_eq(over.out, fresh.out);
    cr_expect_str_empty(fresh.err);
}

Test(toolchain, recursive_make_loses_no_source)
{
    write_hot_call();
    shell_ok("cd $T && mkdir -p tree/{a,b} all && cp a.c tree/a/util.c && echo 'int b(void) { return 1; }' "
             ">tree/b/util.c && for d in a b; do (cd tree/$d && clang-19" FLAGS
             "-c util.c 2>log && cp ir/* $T/all); done");
    cr_expect_str_eq(shell_ok("inlinesim import $T/all -o -" NAMES), "b leaf top");
    cr_expect_str_eq(shell_ok("inlinesim import $T/tree -o -" NAMES), "b leaf top");
}

Test(toolchain, the_program_is_judged_and_not_each_module)
{
    write_hot_call();
    scratch_file("b.cpp", "thread_local int depth;\n");
    scratch_file("c.c", "int late(int x) { return x; }\n");
    struct output got = shell(CLANG "-c a.c b.cpp 2>log && inlinesim import ir -o facts");
    cr_expect(!got.status && !*got.err, "%s", got.err);
    got = shell("cd $T && clang-19 -O2 -c -emit-llvm c.c && inlinesim import ir c.bc -o -" NAMES);
    cr_expect_str_eq(got.out, "_ZTW5depth leaf top");
    expect_contains(got.err, "1 of 3 files are skipped, such as c.bc");
}

Test(toolchain, prices_hold_under_flags_that_mark_every_function)
{
    static const char *const flags[] = {
        "-fno-builtin-malloc -mavx2", "-fsanitize=thread",
        "-fsanitize=safe-stack -fno-delete-null-pointer-checks",
        "--target=aarch64-linux-gnu -mbranch-protection=standard -frounding-math"};
    write_hot_call();
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        expect_contains(shell_ok("rm -rf $T/ir && " CLANG
                                 "%s -c a.c 2>log && inlinesim verify p --program ir "
                                 "--remarks log --threshold 100",
                                 flags[i]),
                        "the compiler inlined 1 calls");
}

Test(toolchain, verify_hands_opt_the_options_that_are_not_modelled)
{
    write_hot_call();
    shell_ok("sed -i 's/{ return ext(x) +/{ char b[600]; return ext((long)b) +/' $T/a.c && " CLANG
             "-c a.c 2>log");
    struct output got =
        shell("cd $T && inlinesim verify p --program ir --llvm='-g -mllvm -inline-max-stacksize=256'");
    cr_expect_eq(got.status, 1);
    expect_contains(got.out, "the compiler inlined 0 calls, the simulator 1");
    expect_contains(got.err, "does not take -g;");
}

Test(toolchain, verify_passes_when_both_sides_refuse_the_only_hot_call)
{
    write_hot_call();
    expect_contains(
        shell_ok("sed -i 's/{ return ext(x) +/{ char b[600]; return ext((long)b) +/' $T/a.c && " CLANG
                 "-finline-max-stacksize=256 -c a.c 2>log && inlinesim verify p --program ir"),
        "neither the compiler nor the simulator inlined");
}

Test(toolchain, verify_fails_when_nothing_is_compared)
{
    write_hot_call();
    scratch_file("other", "other:9:1\n 1: 9\n");
    struct output got = shell(CLANG "-c a.c 2>log && inlinesim verify other --program ir");
    cr_expect_eq(got.status, 1);
    expect_contains(got.err, "no sample matches");
    got = shell("cd $T && inlinesim verify p --program ir --policy none --set cleanup=0");
    cr_expect(got.status == 1 && !strstr(got.out, "agreement 100"));
    expect_contains(got.err, "neither side inlined");
}

Test(toolchain, wrapped_remarks_are_joined)
{
    write_hot_call();
    shell_ok(CLANG "-c a.c 2>log && inlinesim import ir -o facts");
    for (int width = 20; width <= 120; width += 50)
        shell_ok(CLANG
                 "-fmessage-length=%d -fcolor-diagnostics -c a.c 2>log && inlinesim verify p --program facts "
                 "--remarks log --threshold 100",
                 width);
}

Test(toolchain, a_refusal_is_read_only_in_its_known_wording)
{
    struct refusal got;
    cr_assert(refusal_parse(
        "a.c:1:2: 'f' not inlined into 'g' because too costly to inline (cost=-5, threshold=45)", &got));
    cr_expect(*got.callee == 'f' && *got.caller == 'g' && got.cost == -5 && got.threshold == 45 &&
              !got.cause);
    cr_assert(
        refusal_parse("'f' not inlined into 'g' because it should never be inlined (cost=never): why", &got));
    cr_expect_str_eq(got.cause, "why");
    cr_expect_not(refusal_parse("'f' not inlined into 'g' because too costly to inline (price=5)", &got));
}

Test(toolchain, the_release_is_the_last_that_the_file_names)
{
    static const struct {
        const char *text;
        uint32_t release;
    } cases[] = {{"c\"clang version 3\" !{!\"Debian clang version 22.1.8\"}", 22},
                 {"clang LLVM (rustc version 1.86.0)", 19},
                 {"rustc version 1.87.0", 20},
                 {"rustc version 1.95.0", 22},
                 {"clang version ", 0},
                 {"define void @f()", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(ir_file_release(cases[i].text, strlen(cases[i].text)), cases[i].release, "%s",
                     cases[i].text);
}
