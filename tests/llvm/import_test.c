/* From sources to facts, and from there to the decisions of real clang builds. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CLANG "clang-19 -O2 -w -gline-tables-only -fprofile-sample-use=p -Rpass=sample-profile-inline "
#define DUMP(folder) " -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=" folder " "
#define ALL_HOT " -mllvm -profile-summary-hot-count=1 "

/* Each remark without its place in the source. */
static const char *remarks_of(const char *command)
{
    return shell_ok("cd $T && %s 2>&1 | grep -o \"'.*' inlined into .*;\"", command);
}

static void expect_clangs_remarks(const char *source, const char *profile, const char *mention)
{
    scratch_file("a.c", source);
    scratch_file("p", profile);
    const char *real = remarks_of(CLANG ALL_HOT DUMP("ir") "-c a.c");
    const char *simulated = remarks_of("inlinesim run p --program ir --set hot-count=1 --format remarks");
    cr_expect_str_eq(simulated, real, "simulated:\n%s\nreal:\n%s", simulated, real);
    expect_contains(real, mention);
}

Test(import, a_constant_folds_three_levels_down)
{
    /* With k = 0, nothing is left of `low` but its return. */
    expect_clangs_remarks("int ext(int);\n"
                          "int low(int k, int x) { return k ? ext(x) + ext(x + 1) : x; }\n"
                          "int mid(int k, int x) { return low(k, x); }\n"
                          "int high(int k, int x) { return mid(k, x); }\n"
                          "int top(int x) { return high(0, x); }\n",
                          "top:90:1\n 0: high:90\n  0: mid:90\n   0: low:90\n    0: 90\n",
                          "'low' inlined into 'top' to match profiling context with (cost=-40,");
}

Test(import, an_inlined_result_becomes_a_constant_argument)
{
    expect_clangs_remarks("int ext(int);\n"
                          "int zero(void) { return 0; }\n"
                          "int low(int k, int x) { return k ? ext(x) + ext(x + 1) : x; }\n"
                          "int top(int x) { int k = zero();\n return low(k, x); }\n",
                          "top:90:1\n 0: zero:40\n  0: 40\n 1: low:50\n  0: 50\n",
                          "'low' inlined into 'top' to match profiling context with (cost=-40,");
}

Test(import, indirect_calls_are_promoted_or_resolved)
{
    expect_clangs_remarks(
        "int ext(int);\n"
        "int one(int x) { return ext(x); }\n"
        "long other(long x, long y) { return x + y; }\n"
        "int apply(int (*f)(int), int x) { return f(x); }\n"
        "int top(int (*f)(int), int x) { int a = f(x);\n return a + apply(one, x); }\n",
        "top:900:1\n 0: one:100\n  0: 100\n 0: other:200\n  0: 200\n 1: apply:50\n  0: one:50\n   0: 50\n",
        "at callsite apply:0:42 @ top:1:13;");
}

Test(import, attributes_and_the_last_call_to_a_static)
{
    expect_clangs_remarks(
        "int ext(int);\n"
        "static int thrice(int a) { return a * 3; }\n"
        "__attribute__((always_inline)) int must(int a) { return ext(a); }\n"
        "__attribute__((noinline)) int wont(int a) { return ext(a); }\n"
        "__attribute__((weak)) int weak(int a) { return ext(a); }\n"
        "int self(int a) { return a ? ext(self(a - 1)) : 0; }\n"
        "int top(int x) { x = thrice(x);\n x = thrice(x);\n x = must(x);\n x = wont(x);\n x = weak(x);\n "
        "return self(x); }\n",
        "top:900:1\n 0: thrice:9\n  0: 9\n 1: thrice:9\n  0: 9\n 2: must:9\n  0: 9\n 3: wont:9\n  0: 9\n"
        " 4: weak:9\n  0: 9\n 5: self:9\n  0: 9\n",
        "(cost=-15030,");
}

/* Both files have a static `step`, and the hot call from main to `far` crosses between them. */
static void write_project(void)
{
    scratch_file("a.c", "int far(int), ext(int);\n"
                        "static int step(int x) { return ext(x); }\n"
                        "int main(int n, char **v) { n = step(n);\n return far(n); }\n");
    scratch_file("b.c", "int rand(void);\n"
                        "static int step(int x) { return rand() * x + rand(); }\n"
                        "int far(int x) { return step(x); }\n"
                        "__attribute__((noinline)) int ext(int x) { return x * rand(); }\n");
    scratch_file(
        "p",
        "main:300:1\n 0: step:100\n  0: 100\n 1: far:200\n  0: 200\nfar:100:1\n 0: step:100\n  0: 100\n");
}

Test(import, without_lto_each_file_stands_alone)
{
    write_project();
    shell_ok("cd $T && " CLANG ALL_HOT DUMP("ir") "-c a.c b.c 2>log");
    shell_ok("cd $T && inlinesim verify p --program ir --set hot-count=1 --remarks log --threshold 100");
    const char *got = shell_ok(
        "cd $T && inlinesim run p --program ir --set hot-count=1 --format json | jq -j '[.decisions[] | "
        "\"\\(.module) \\(.callee) \\(.reason) \\(.cost)\"] | sort | join(\"; \")'");
    expect_contains(got, "a.c far no-definition null; a.c step hot -15000; ");
    expect_contains(got, "b.c step hot -14965");
}

Test(import, the_link_step_of_lto_inlines_across_files)
{
    write_project();
    static const char *const modes[] = {"thin", "full"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        shell_ok("cd $T && rm -rf ir link && " CLANG ALL_HOT DUMP(
                     "ir") "-flto=%s -fuse-ld=lld a.c b.c -Wl,--thinlto-jobs=1,"
                           "-mllvm,-profile-summary-hot-count=1,-mllvm,-print-before=sample-profile,-mllvm,-"
                           "ir-dump-directory=link >log 2>&1",
                 modes[i]);
        expect_contains(shell_ok("cat $T/log"), "'far' inlined into 'main'");
        shell_ok("cd $T && inlinesim verify p --program ir --program link --set hot-count=1 --remarks log "
                 "--threshold 100");
    }
}

Test(import, a_module_of_data_alone_keeps_its_functions_in_an_lto_link)
{
    scratch_file("a.c", "extern int (*table[])(void);\nint listed(void) { return 1; }\n"
                        "__attribute__((optnone, noinline)) int main(int n) { return table[n](); }\n");
    scratch_file("b.c", "int listed(void), (*table[2])(void) = {listed};\n");
    scratch_file("p", "main:9:1\n 0: 9\n");

    cr_expect_str_eq(
        shell_ok("cd $T && " CLANG DUMP("ir") "-flto=thin -c a.c b.c && " CLANG
                                              "-flto=thin -fuse-ld=lld a.o b.o -Wl,--save-temps && "
                                              "inlinesim run p --program ir --program . --format json | jq "
                                              "-c '[.functions[].name] | sort'"),
        "[\"listed\",\"main\"]\n");
}

Test(import, a_compilation_database_gives_the_same_facts_as_dumps)
{
    write_project();
    scratch_file("compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"ccache gcc -O2 -MD -MF a.d -o "
                 "a.o -c a.c\"},\n"
                 " {\"directory\": \".\", \"file\": \"x.S\", \"command\": \"gcc -c x.S\"},\n"
                 " {\"directory\": \".\", \"file\": \"b.c\", \"arguments\": [\"cc\", \"-O2\", \"-c\", "
                 "\"b.c\", \"-ob.o\"]}]");
    const char *facts =
        shell_ok("inlinesim import $T/compile_commands.json -o - | sed 's/\"function_sections\":false,//'");
    cr_expect_str_eq(shell_ok("ls $T"), "a.c\nb.c\ncompile_commands.json\np\n");
    cr_expect_str_eq(facts, shell_ok("cd $T && " CLANG DUMP("a") "-c a.c 2>log && " CLANG DUMP(
                                "b") "-c b.c 2>log && inlinesim import a b -o -"));
}

/* Bytes that no compiler would give show which modules were not measured again. */
Test(import, importing_again_measures_only_the_modules_that_changed)
{
    write_project();
    shell_ok("cd $T && " CLANG DUMP("a") "-c a.c 2>log && " CLANG DUMP(
        "b") "-c b.c 2>log && inlinesim import a b -o f.json && "
             "jq '(.modules[].functions[] | select(.bytes)).bytes = 7777' f.json >marked.json && rm -r a && "
             "echo 'int extra(void) { return 1; }' >>a.c && " CLANG DUMP(
                 "a") "-c a.c 2>log && "
                      "for f in f marked fresh; do inlinesim import a b -o $f.json || exit; done && cmp "
                      "f.json fresh.json");
    cr_expect_str_eq(shell_ok("jq -c '[.modules[] | any(.functions[]; .bytes == 7777)]' $T/marked.json"),
                     "[false,true]\n");
    shell_ok("cd $T && echo junk >f.json && inlinesim import a b -o f.json && cmp f.json fresh.json");
}

/* `use` passes its constant through `pick` to `deep`, which is in a third module, and feeds `pick` from
 * `seed`. */
Test(import, importing_again_prices_only_what_an_edit_reaches)
{
    static const struct {
        const char *edit, *kept; /* the second: the functions whose marked price stays */
    } cases[] = {
        {"true", "use seed pick deep lone"},
        {"sed -i 's/pick(1/pick(0/' a.c", "seed lone"},
        {"sed -i 's/return 1;/return 0;/' b.c", "use lone"},
        {"sed -i 's/x + 7/x * ext(x)/' d.c", "use seed pick"},
    };
    scratch_file("p", "use:1:1\n 1: 1\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_file("a.c", "int pick(int, int), seed(int);\n"
                            "int use(int x) { return pick(1, x) + pick(seed(x), x + 1); }\n");
        scratch_file("b.c", "int seed(int x) { return 1; }\n");
        scratch_file("c.c", "int deep(int, int), ext(int);\n"
                            "int pick(int k, int x) { return k ? deep(k, x) : ext(deep(k, x + 2)); }\n");
        scratch_file("d.c", "int ext(int);\nint deep(int k, int x) { return k ? ext(x) : x + 7; }\n"
                            "int lone(int x) { return ext(x) + 1; }\n");
        const char *dump = "rm -rf ir; for f in a b c d; do " CLANG DUMP("ir/$f") "-c $f.c 2>log; done";
        shell_ok("cd $T && rm -f *.json && %s && inlinesim import ir/? -o f.json && "
                 "jq '(.modules[].functions[].variants[0]? | objects).cost = 7777' f.json >marked.json && %s "
                 "&& %s && "
                 "for f in f marked fresh; do inlinesim import ir/? -o $f.json || exit; done && cmp f.json "
                 "fresh.json",
                 dump, cases[i].edit, dump);
        const char *kept = shell_ok("jq -j '[.modules[].functions[] | select(.variants[0].cost == "
                                    "7777).name] | join(\" \")' $T/marked.json");
        cr_expect_str_eq(kept, cases[i].kept, "case %zu: %s", i, kept);
    }
}

Test(import, a_dump_from_before_an_edit_is_passed_over)
{
    write_project();
    shell_ok("cd $T && " CLANG DUMP("ir") "-c a.c 2>log && touch -d yesterday ir/* && echo 'int extra(void) "
                                          "{ return 1; }' >>a.c && " CLANG DUMP(
                                              "ir") "-c a.c 2>log && test $(ls ir | wc -l) = 2");
    const json_t *facts = shell_json("inlinesim import $T/ir -o -");
    cr_expect_eq(json_array_size(json_object_get(facts, "modules")), 1);
    expect_contains(shell_ok("inlinesim import $T/ir -o -"), "\"extra\"");
}

Test(import, the_wrong_ir_gets_a_message_that_says_what_to_do)
{
    static const char *const cases[][2] = {
        {CLANG "-Xclang -disable-llvm-passes -emit-llvm -c b.c -o x", "too early"},
        {CLANG "-emit-llvm -c b.c -o x", "too late"},
        {"clang-19 -O2 -emit-llvm -c b.c -o x", "too late"},
        {"echo 'define void @f() { ret void }' >x", "without -fprofile-sample-use"},
        {"echo 'define void @f() \"use-sample-profile\" { ret void }' >x", "no line tables"},
        {"echo 'define void @f(ptr future %p) { ret void } ; clang version 77' >x", "libllvm77"},
        {": >x", "empty"},
    };
    write_project();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output got = shell("cd $T && %s 2>log && inlinesim import x -o facts", cases[i][0]);
        cr_expect_eq(got.status, 1, "%s", cases[i][0]);
        expect_contains(got.err, cases[i][1]);
        cr_expect_not(g_file_test(scratch_path("facts"), G_FILE_TEST_EXISTS));
    }
}

Test(import, a_library_of_an_llvm_that_is_too_old_is_passed_over)
{
    cr_expect_str_eq(
        shell_ok("mkdir -p $T/old/{bin,lib} && touch $T/old/lib/libLLVM.so.18.1 && PATH=$T/old/bin:$PATH "
                 "inlinesim import tests/llvm/two_paths.ll -o - | jq .modules[0].priced_by"),
        "19\n");
}
