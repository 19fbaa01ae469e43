/* Both inliners, at both steps, against real clang builds of small programs. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CLANG                                                                                                \
    "clang-19 -O2 -w -gline-tables-only -fdebug-info-for-profiling -fprofile-sample-use=p -Rpass=inline "
#define DUMP " -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=ir "
#define VERIFY "inlinesim verify p --program ir --threshold 100 --cgscc-threshold 100 "
#define UNSAMPLED "elsewhere:50000:1\n 1: 50000\n 2: 1\n"
/* N(x) is a call that costs 30 or so, and T(x) ten of them. */
#define CALLS                                                                                                \
    "int ext(int);\n#define N(x) x = ext(x);\n#define T(x) N(x) N(x) N(x) N(x) N(x) N(x) N(x) N(x) N(x) "    \
    "N(x)\n"

static void compile(const char *file, const char *source, const char *profile, const char *flags)
{
    scratch_file(file, source);
    scratch_file("p", profile);
    shell_ok("cd $T && rm -rf ir && " CLANG DUMP "%s -c %s 2>log", flags, file);
}

/* Clang inlines the one into the other `times` times, and so does the simulator. */
static void expect_inlinings(const char *callee, const char *caller, int times)
{
    const char *want = keep(g_strdup_printf("%d\n", times));
    cr_expect_str_eq(shell("grep -c \"'%s' inlined into '%s'\" $T/log", callee, caller).out, want,
                     "clang: %s", callee);
    cr_expect_str_eq(
        shell_ok(
            "cd $T && inlinesim run p --program ir --format json | jq '[.decisions[], .cleanup_decisions[] | "
            "select(.inlined and .callee == \"%s\" and .caller == \"%s\")] | length'",
            callee, caller),
        want, "simulator: %s", callee);
}

Test(pipeline, the_level_sets_the_thresholds)
{
    static const char source[] =
        CALLS "extern int on;\n"
              "int wide(int x) { if (on) N(x) T(x) return x; }\n"
              "int narrow(int x) { if (on) N(x) N(x) N(x) N(x) return x; }\n"
              "int nest(int n) { int s = narrow(n);\n"
              " for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) s += wide(j);\n"
              " return s; }\n";
    static const struct {
        const char *flag;
        int wide, narrow;
    } levels[] = {{"-O2", 0, 1}, {"-O3", 1, 1}, {"-Os", 0, 0}, {"-Oz", 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        compile("a.c", source, UNSAMPLED, levels[i].flag);
        expect_inlinings("wide", "nest", levels[i].wide);
        expect_inlinings("narrow", "nest", levels[i].narrow);
        expect_contains(shell_ok("cd $T && inlinesim run p --program ir"), levels[i].flag);
    }
}

Test(pipeline, vector_code_has_a_bonus)
{
    compile("a.c",
            "typedef unsigned lanes __attribute__((vector_size(16)));\n"
            "#define R a = (a << 5) + (a ^ k); k += a >> 2;\n#define Q R R R R R\n"
            "lanes mix(lanes a, lanes k) { Q Q Q Q return a; }\n"
            "lanes hash(lanes a) { return mix(a, ~a) * a; }\n",
            UNSAMPLED, "");
    expect_inlinings("mix", "hash", 1);
}

Test(pipeline, the_entry_block_counts_as_often_as_its_function_is_entered)
{
    compile("a.c", CALLS "int big(int x) { T(x) T(x) return x; }\nint rare(int x) {\n return big(x) + 1; }\n",
            "rare:70000:5\n 1: 70000 big:2\nbig:4:2\n 0: 4\n", "");
    expect_inlinings("big", "rare", 0);
}

Test(pipeline, a_call_through_an_alias_is_inlined_after_the_loader)
{
    compile("a.cpp",
            "struct Span { long end; Span(long, long); };\nSpan::Span(long at, long n) : end(at + n) {}\n"
            "extern \"C\" long last(long n) {\n return Span(4, n).end; }\n",
            "last:8000:400\n 1: _ZN4SpanC2Ell:4000\n  0: 4000\n", "");
    expect_inlinings("_ZN4SpanC2Ell", "last", 1);
    shell_ok("cd $T && " VERIFY "--remarks log");
}

Test(pipeline, a_coroutine_is_inlined_once_it_is_split)
{
    compile("a.cpp",
            "#include <coroutine>\nusing std::suspend_never;\nextern \"C\" void tick();\n"
            "struct job { struct promise_type { job get_return_object() { return {}; }\n"
            " std::suspend_always initial_suspend() { return {}; } suspend_never final_suspend() noexcept { "
            "return {}; }\n"
            " void return_void() {} void unhandled_exception() {} }; };\n"
            "extern \"C\" job later() { tick(); co_return; }\n"
            "extern \"C\" void post() { later(); tick(); }\n",
            UNSAMPLED, "-std=c++20");
    expect_inlinings("later", "post", 1);
}

Test(pipeline, a_tail_recursion_is_a_loop_by_the_time_it_is_inlined)
{
    static const char source[] =
        "struct node { struct node *up; int salt; };\n"
        "int top(struct node *n) {\n if (n->up)\n  return top(n->up);\n return n->salt; }\n"
        "int fold(struct node *n) { return n ? n->salt / fold(n->up) : 1; }\n"
        "int unsampled(struct node *n) { return top(n) + fold(n); }\n"
        "int hot(struct node *n) {\n return top(n) * 3; }\n",
                      profile[] = "hot:9000:3000\n 1: top:6000\n  1: 3000\n  3: 3000\n";
    compile("a.c", source, profile, "");
    expect_inlinings("top", "unsampled", 1);
    expect_inlinings("fold", "unsampled", 0);
    shell_ok("cd $T && " VERIFY "--remarks log");
    /* The loader's copy keeps the call, and that takes in the loop. */
    compile("a.c", source, profile, "-mllvm -sample-profile-recursive-inline");
    expect_contains(shell_ok("grep -c \"'top' inlined into 'hot'\" $T/log"), "2");
    shell_ok("cd $T && " VERIFY "--remarks log --llvm=-sample-profile-recursive-inline");
}

Test(pipeline, a_musttail_recursion_becomes_a_loop)
{
    compile(
        "a.c",
        "typedef int step(const char *, int);\nextern step *next[];\n"
        "int inc(const char *at, int n) {\n __attribute__((musttail)) return next[*at](at + 1, n + 1); }\n"
        "int run(const char *at) {\n return 2 * inc(at, 0); }\n",
        "run:5000:5000\n 1: 5000 inc:5000\ninc:9000:9000\n 1: 9000 inc:9000\n", "");
    expect_inlinings("inc", "run", 1);
}

Test(pipeline, each_refusal_has_its_own_cause)
{
    compile(
        "a.c",
        "#include <setjmp.h>\n#include <stdarg.h>\nvoid use(void *);\n"
        "int threaded(int i) { void *to[] = {&&x, &&y}; use(to); goto *to[i]; x: return 1; y: return 2; }\n"
        "int guarded(int i) { jmp_buf at; use(at); return setjmp(at) + i; }\n"
        "int listed(int i, ...) { va_list rest; va_start(rest, i); use(rest); return i; }\n"
        "int roomy(int i) { char room[900]; use(room); return room[i]; }\n"
        "int all(int i) { return threaded(i) + guarded(i) + listed(i, 2) + roomy(i); }\n",
        UNSAMPLED, "-finline-max-stacksize=500");
    const char *causes =
        shell_ok("cd $T && inlinesim run p --program ir --format json | jq -r '.cleanup_decisions[] | "
                 "select(.inlined | not) | \"\\(.callee): \\(.cause)\"'");
    static const char *const wanted[] = {"threaded: [^\n]*(indirect branch|blockaddress)",
                                         "guarded: [^\n]*returns.twice", "listed: [^\n]*[vV]ar[aA]rgs",
                                         "roomy: [^\n]*stack"};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        cr_expect(g_regex_match_simple(wanted[i], causes, 0, 0), "no %s in\n%s", wanted[i], causes);
    expect_inlinings("roomy", "all", 0);
}

Test(pipeline, a_promotion_needs_a_body_that_fits_the_call_and_the_caller)
{
    compile("a.c",
            "long away(long);\nlong (*keep)(long) = away;\n"
            "long plain(char *p) { return *p; }\n"
            "__attribute__((target(\"sse4.2\"))) long crc(long x) { return __builtin_ia32_crc32di(0, x); }\n"
            "long pick(long (*f)(long), long x) {\n return f(x) - 1; }\n",
            "pick:90000:100\n 1: away:30000\n  0: 30000\n 1: plain:30000\n  0: 30000\n 1: crc:30000\n  0: "
            "30000\n",
            "");
    expect_inlinings("plain", "pick", 1);
    expect_inlinings("crc", "pick", 0);
    cr_expect_str_eq(shell_ok("cd $T && inlinesim run p --program ir --format json | jq -c '[.decisions[], "
                              ".cleanup_decisions[] | "
                              "select(.callee == \"away\" and .inlined)]'"),
                     "[]\n");
}

Test(pipeline, a_call_without_a_prototype_is_promoted_by_its_arguments)
{
    compile("a.c",
            "int one(int a) { return a * 7; }\nint two(int a, int b) { return a * b; }\n"
            "int old(int (*f)(), int x) {\n return f(x) - 1; }\n",
            "old:60000:100\n 1: one:30000\n  0: 30000\n 1: two:30000\n  0: 30000\n", "");
    expect_inlinings("one", "old", 1);
    expect_inlinings("two", "old", 0);
}

Test(pipeline, an_ifunc_keeps_its_clones_and_what_they_call)
{
    compile("a.c",
            CALLS
            "static __attribute__((noinline)) int deep(int x) { T(x) return x; }\n"
            "__attribute__((target_clones(\"avx2\", \"default\"))) int pick(int x) { return deep(x) + 1; }\n"
            "int main(int n, char **v) { return pick(n); }\n",
            UNSAMPLED, "-ffunction-sections");
    cr_expect_str_eq(
        shell_ok("cd $T && inlinesim run p --program ir --format json | "
                 "jq -r '.functions[] | select(.text_bytes > 0).name' | sed 's/\\.[0-9]*$//' | sort | xargs"),
        "deep main pick.avx2 pick.default pick.resolver\n");
}

/* The loop is vectorised only for speed, and the jump to the failure is unlikely. */
Test(pipeline, blocks_have_their_jumps_and_their_work_at_each_level)
{
    compile("a.c",
            "void abort(void);\nint sum(int *a, int n) { if (!a) abort(); int s = 0;\n"
            " do s += *a++; while (--n); return s; }\n",
            UNSAMPLED, "-fpseudo-probe-for-profiling");
    static const char facts[] = "cd $T && inlinesim import ir -o - | jq -ec '.modules[0].functions[0] | %s'";
    cr_expect_str_eq(shell_ok(facts, ".jumps"), "[0,2,2,3,3,3,3,4]\n");
    shell_ok(facts, ".work[6:8] | debug | .[0] < 20 and .[1] >= 30 and .[1] <= 50");
}

/*
 * Three files, with calls between them: `mid` has its context, `tiny` is cheap, `huge` is neither, and `hop`
 * is indirect.
 */
static void build_project(const char *flags)
{
    scratch_file("a.c",
                 "int mid(int), huge(int);\nextern int (*volatile hook)(int);\n"
                 "int main(int n, char **v) {\n n = mid(n);\n n = hook(n);\n return huge(n) + huge(3); }\n");
    scratch_file("b.c", CALLS
                 "int tiny(int);\nint mid(int x) {\n T(x)\n return tiny(x); }\n"
                 "int huge(int x) { T(x) T(x) T(x) T(x) T(x) T(x) T(x) T(x) T(x) T(x) T(x) return x; }\n"
                 "int unused(int x) { return huge(x); }\n");
    scratch_file("c.c",
                 "int rand(void);\nint tiny(int x) { return x * 7; }\nint hop(int x) { return x ^ 9; }\n"
                 "int (*volatile hook)(int) = hop;\n"
                 "__attribute__((noinline)) int ext(int x) { return x + rand(); }\n");
    scratch_file("p", "main:90000:9000\n 0: 9000\n 3: 1\n 1: mid:50000\n  0: 9000\n  1: 9000\n  2: 9000\n 2: "
                      "hop:9000\n  0: 9000\n");
    shell_ok("cd $T && rm -rf ir link && " CLANG DUMP "%s -ffunction-sections -c a.c b.c c.c 2>log && " CLANG
             "%s -fuse-ld=lld a.o b.o c.o -o app -Wl,--gc-sections,--thinlto-jobs=1,"
             "-mllvm,-print-before=sample-profile,-mllvm,-ir-dump-directory=link >link.log 2>&1",
             flags, flags);
}

static double figure(const json_t *root, const char *object, const char *inner, const char *key)
{
    const json_t *value = json_object_get(json_object_get(json_object_get(root, object), inner), key);
    cr_assert(json_is_number(value), "%s.%s.%s", object, inner, key);
    return json_number_value(value);
}

Test(pipeline, the_link_of_lto_follows_from_the_compile_steps_ir)
{
    static const char *const builds[] = {"-flto=thin", "-flto=thin -O3", "-flto"};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        build_project(builds[i]);
        expect_contains(shell_ok("cat $T/link.log"), "'mid' inlined into 'main'");
        expect_contains(shell_ok("cat $T/link.log"), "'tiny' inlined into ");
        const json_t *result =
            shell_json("cd $T && " VERIFY "--remarks log --link-remarks link.log --binary app --format json");
        cr_expect_eq(figure(result, "binary", "functions_left", "agreement"), 1, "%s", builds[i]);
        cr_expect_str_eq(shell_ok("cd $T && " VERIFY
                                  "--program link --remarks log --link-remarks link.log --format json | "
                                  "jq .link_dumps.agreement"),
                         "1\n", "%s", builds[i]);
    }
}

/* Each callee costs between -O2's threshold and -O3's. */
Test(pipeline, files_of_one_program_have_their_own_levels_and_options)
{
    scratch_file("p", UNSAMPLED);
    scratch_file("a.c", "int elsewhere(int x) {\n return x; }\n");
    shell_ok("cd $T && for f in a b c; do { echo \"extern volatile int v; int $f(int x) { if (x > 99) { v = "
             "1; v = 2; }\"; "
             "yes 'v = x;' | head -52; echo \"return x; } int top_$f(int x) { return $f(x) + 1; }\"; } "
             ">>$f.c; done && "
             "{ " CLANG DUMP "-c a.c && " CLANG DUMP "-O3 -c b.c && " CLANG DUMP
             "-mllvm -inline-threshold=300 -c c.c; } 2>log && "
             "inlinesim import ir -o - | jq '(.modules[] | select(.name == \"c.c\")).options = "
             "\"-inline-threshold=300\"' >facts");
    cr_expect_str_eq(shell_ok("grep -o \"'.' inlined\" $T/log | xargs"), "b inlined c inlined\n");
    shell_ok("cd $T && for source in '--remarks log' '--ir ir'; do inlinesim verify p --program facts "
             "$source --threshold 100 --cgscc-threshold 100 || exit; done");
}

Test(pipeline, a_setting_moves_the_link_too)
{
    build_project("-flto=thin");
    struct output got =
        shell("cd $T && " VERIFY "--remarks log --link-remarks link.log --set import-limit=0");
    cr_expect_eq(got.status, 1);
    expect_contains(got.out, "only the compiler inlined");
}

Test(pipeline, thinltos_compile_step_leaves_hot_calls_to_the_link)
{
    static const char source[] =
        CALLS "int work(int x) { T(x) return x; }\nint top(int x) {\n return work(x) + 1; }\n";
    static const char profile[] = "top:60000:30000\n 1: 30000 work:30000\nwork:30000:30000\n 0: 30000\n";
    static const char steps[] =
        "cd $T && inlinesim run p --program ir --format json | jq -j '.cleanup_decisions[] | "
        "select(.inlined) | .step'";
    compile("a.c", source, profile, "");
    cr_expect_str_eq(shell_ok(steps), "compile");
    expect_inlinings("work", "top", 1);
    compile("a.c", source, profile, "-flto=thin");
    cr_expect_str_eq(shell_ok(steps), "link");
    cr_expect_str_eq(shell_ok("cat $T/log"), "");
}
