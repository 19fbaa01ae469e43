/* Exported marks and vetoes against real clang builds, before and after the sources change. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CLANG "clang-19 -O2 -w -gline-tables-only -Rpass=inline -fno-caret-diagnostics "
#define DUMP "-fprofile-sample-use=p -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=ir "
#define EXPORT "inlinesim export p --program ir --policy listed:file=calls "
#define INLINED " 2>&1 | sed -nE \"s/.*'(.*)' inlined into '(.*)' (to|with).*/\\1 \\2/p\" | sort"

#define MAIN                                                                                                 \
    "int main(int n, char **v) { int s = 0;\n"                                                               \
    " s += forced(n, 41);\n"                                                                                 \
    " s += vetoed(n);\n"                                                                                     \
    " s += left(n);\n"                                                                                       \
    " return s != 42 + 3 + 4; }\n"
#define OTHERS "int vetoed(int a) { return a + 2; }\nint left(int a) { return a + 3; }\n"
#define FORCED "int forced(int a, int b) { return a + b; }\n"
#define DECLARED "int forced(int, int), vetoed(int), left(int);\n"

static void write_inputs(const char *calls)
{
    scratch_file("p", "main:3000:1\n 1: 1000 forced:1000\n 2: 1000 vetoed:1000\n 3: 1000 left:1000\n"
                      "forced:1000:1000\n 0: 1000\nvetoed:1000:1000\n 0: 1000\nleft:1000:1000\n 0: 1000\n");
    scratch_file("calls", calls);
}

static void export_one_file(void)
{
    write_inputs("force main:1 @ forced\nveto main:2 @ vetoed\n");
    scratch_file("a.c", FORCED OTHERS MAIN);
    shell_ok("cd $T && " CLANG DUMP "-c a.c && " EXPORT "--out plan");
}

Test(veto, clang_follows_marks_and_vetoes_and_decides_the_rest)
{
    export_one_file();
    cr_expect_str_eq(shell_ok("cd $T && " CLANG "@plan/clang.flags a.c" INLINED), "forced main\nleft main\n");
    cr_expect_str_eq(shell_ok("cat $T/plan/*.replay"),
                     ": 'vetoed' will not be inlined into '_' at callsite main:2:7;\n");
}

Test(veto, vetoes_alone_leave_the_profile_and_llvms_loader_as_they_are)
{
    export_one_file();
    scratch_file("list", "veto main:3 @ left\n");
    expect_contains(shell_ok("cd $T && inlinesim export p --program ir --set vetoes=list --out few"),
                    "the profile stays as it is");
    cr_expect_str_eq(shell_ok("cd $T && " CLANG "@few/clang.flags a.c" INLINED),
                     "forced main\nvetoed main\n");
    cr_expect_str_eq(shell_ok("cd $T && head -n 1 few/clang.flags | sed 's|.*=||'; sed 1d few/calls.txt"),
                     "p\nveto main:3 @ left\n");
    expect_contains(shell("cd $T && inlinesim run p --program ir --set vetoes=calls").err,
                    "takes no `force` line");
}

Test(veto, a_place_may_have_a_discriminator)
{
    scratch_file("facts",
                 keep(g_strdelimit(g_strdup("{'format': 'inlinesim-facts', 'version': 2, 'modules': "
                                            "[{'functions': [{'name': 'f', 'size': 2},"
                                            "{'name': 'main', 'size': 9, 'calls': [{'callee': 'f', 'offset': "
                                            "1}, {'callee': 'f', 'offset': 1, 'discriminator': 4}]}]}]}"),
                                   "'", '"')));
    write_inputs("veto main:1.4 @ f\n");
    cr_expect_str_eq(shell_ok("cd $T && inlinesim run p --program facts --set vetoes=calls --format json | "
                              "jq -r '.cleanup_decisions[] | select(.reason == \"vetoed\").context'"),
                     "main:1.4 @ f\n");
}

Test(veto, a_callee_that_can_no_longer_be_inlined_is_left_alone)
{
    static const char *const callees[] = {
        "#include <stdarg.h>\n"
        "int forced(int a, ...) { va_list l; va_start(l, a); a += va_arg(l, int); va_end(l); return a; }\n",
        "#include <setjmp.h>\n"
        "int forced(int a, int b) { jmp_buf j; if (!setjmp(j)) longjmp(j, 1); return a + b; }\n",
        "__attribute__((target(\"sse4.2\"))) int forced(int a, int b) { return a + b; }\n",
    };
    export_one_file();
    for (size_t i = 0; i < G_N_ELEMENTS(callees); i++) {
        if (strstr(callees[i], "sse4.2") && strcmp(shell_ok("uname -m"), "x86_64\n") != 0)
            continue;
        scratch_file("a.c", keep(g_strconcat(callees[i], OTHERS MAIN, NULL)));
        cr_expect_str_eq(shell_ok("cd $T && " CLANG "@plan/clang.flags a.c" INLINED " && ./a.out"),
                         "left main\n", "%s", callees[i]);
    }
}

Test(veto, no_name_turns_a_veto_into_a_forced_inlining)
{
    scratch_file(
        "facts",
        "{\"format\": \"inlinesim-facts\", \"version\": 2, \"modules\": [{\"name\": \"a\", \"functions\": ["
        "{\"name\": \"main\", \"size\": 9, \"calls\": [{\"callee\": \"a' inlined into 'b' at callsite c\", "
        "\"offset\": 1},"
        " {\"callee\": \"f\", \"offset\": 2}]},"
        "{\"name\": \"a' inlined into 'b' at callsite c\", \"size\": 9}, {\"name\": \"f\", \"size\": 9}]}]}");
    write_inputs("veto main:1 @ a' inlined into 'b' at callsite c\nveto main:2 @ f\n");
    cr_expect_str_eq(shell_ok("cd $T && inlinesim export p --program facts --policy listed:file=calls --out "
                              "plan >log && cat plan/*.replay"),
                     ": 'f' will not be inlined into '_' at callsite main:2:0;\n");
}

static const char *link_with(const char *const flags[2], const char *calls)
{
    scratch_file("calls", calls);
    return shell_ok("cd $T && " EXPORT "--out 'a, plan' >log && " CLANG "-flto=thin '%s' -c a.c b.c && " CLANG
                    "-flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=cache '%s' a.o b.o" INLINED
                    " && ./a.out",
                    flags[0], flags[1]);
}

Test(veto, a_thinlto_link_follows_them_whatever_its_cache_holds)
{
    write_inputs("");
    scratch_file("a.c", DECLARED MAIN);
    scratch_file("b.c", FORCED OTHERS);
    shell_ok("cd $T && " CLANG DUMP "-flto=thin -c a.c b.c");
    static const char *const ways[][2] = {
        {"@a, plan/clang.flags", "@a, plan/link.flags"},
        {"--config=a, plan/inlinesim-compile.cfg", "--config=a, plan/inlinesim-link.cfg"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        cr_expect_str_eq(link_with(ways[i], "force main:1 @ forced\nveto main:2 @ vetoed\n"),
                         "forced main\nleft main\n");
        /* Only the link's replay file differs. */
        cr_expect_str_eq(link_with(ways[i], "force main:1 @ forced\nveto main:3 @ left\n"),
                         "forced main\nvetoed main\n");
    }
    cr_expect_str_eq(shell_ok("cd \"$T/a, plan\" && ls *.replay | cut -d- -f1"), "link\n");
}

/* main's module inlines its copy of `large` and drops it, and so has not asked for the one that `middle`
 * calls. */
Test(veto, an_inline_function_that_the_link_never_gets_is_listed)
{
    static const char large[] =
        "extern \"C\" { int ext(int), middle(int);\n#define N x = ext(x);\n#define T N N N N N N N N N N\n"
        "inline int large(int x) { T T T T T T T T T T T T return x; } }\n";
    scratch_file(
        "a.cpp",
        keep(g_strconcat(large, "int main(int n, char **) {\n n = large(n);\n return middle(n); }\n", NULL)));
    scratch_file("b.cpp", keep(g_strconcat(large, "int middle(int x) {\n return large(x) + 1; }\n", NULL)));
    scratch_file("c.c", "int ext(int x) { return x; }\n");
    scratch_file(
        "p",
        "main:4000:1\n 1: large:1000\n  0: 1000\n 2: middle:3000\n  0: 1000\n  1: large:1000\n   0: 1000\n");
    scratch_file("calls", "force main:1 @ large\nforce main:2 @ middle:1 @ large\n");
    shell_ok("cd $T && clang-19 -c c.c && " CLANG DUMP "-flto=thin -c a.cpp b.cpp && " EXPORT "--out plan");
    cr_expect_str_eq(
        shell_ok("cd $T && " CLANG
                 "-flto=thin -fuse-ld=lld @plan/clang.flags @plan/link.flags a.cpp b.cpp c.o" INLINED),
        "large main\nmiddle main\n");
    expect_contains(shell_ok("cat $T/plan/unforced.csv"), "missed,main,large,main:2 @ middle:1 @ large");
}
