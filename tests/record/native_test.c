/* The native recorder's counts are exact, so these tests compare them with those that the source gives. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *record_jobs(const char *options)
{
    return shell_ok(COPY_JOBS RECORD_JOBS "%s 2>&1", options);
}

/* Each context that matches, without the places of its calls, and how often it was entered. */
static const char *contexts(const char *pattern)
{
    return shell_ok("inlinesim convert $T/study | sed -nE 's/:[0-9.]+ @//g; s/^\\[(.*)\\]:[0-9]+:/\\1 /p' | "
                    "grep -E '%s' | LC_ALL=C sort",
                    pattern);
}

#define ENTRIES                                                                                              \
    "inlinesim convert $T/study | sed -nE 's/^\\[(.* )?(.*)\\]:[0-9]+:/\\2 /p' | "                           \
    "awk '{n[$1] += $2} END {for (f in n) print f, n[f]}' | LC_ALL=C sort"

Test(native, calls_equal_callgrinds_in_a_threaded_program)
{
    record_jobs("--run '$INLINESIM_RUN threads 200000'");
    const char *theirs = shell_ok(
        "cd $T && clang-19 -O0 -pthread jobs.c -o plain && valgrind -q --tool=callgrind "
        "--compress-strings=no "
        "--separate-recs=1 --callgrind-out-file=counts ./plain threads 200000 >/dev/null && "
        "awk -F '[= ]' '/^cfn=/ {f = $2} /^calls=/ {n[f] += $2} END {for (f in n) print f, n[f]}' counts | "
        "grep -wE '^(leaf|often|seldom|indirect|descend|compare|in_thread|threads|main)' | LC_ALL=C sort");
    expect_contains(theirs, "often 600000\n");
    cr_expect_str_eq(shell_ok(ENTRIES), theirs);
}

Test(native, an_indirect_call_has_each_target_and_recursion_is_folded)
{
    record_jobs("--run '$INLINESIM_RUN indirect 40000' --run '$INLINESIM_RUN recursion 30000'");
    cr_expect_str_eq(contexts("leaf ....."), "main descend descend leaf 30000\n"
                                             "main indirect often leaf 30000\n"
                                             "main indirect seldom leaf 10000\n");
    expect_contains(shell_ok("inlinesim convert $T/study"), " 40000 often:30000 seldom:10000\n");
}

/* The first is killed by its workload, and the second is left running. */
Test(native, a_server_that_is_stopped_by_a_signal_keeps_its_counts)
{
    record_jobs("--run 'mkfifo ready; $INLINESIM_RUN server 4000 >ready & read _ <ready; kill -KILL $!' "
                "--run 'rm ready; mkfifo ready; $INLINESIM_RUN server 400 >ready & read _ <ready'");
    cr_expect_str_eq(contexts("often [0-9]"), "main indirect often 3300\n");
}

Test(native, contexts_are_cut_to_fit_the_memory_and_no_call_is_lost)
{
    cr_expect(!strstr(record_jobs("--run '$INLINESIM_RUN fan'"), "were cut"));
    const char *whole = shell_ok(ENTRIES), *said = record_jobs("--memory 1 --run '$INLINESIM_RUN fan'");
    expect_contains(said, "contexts were cut");
    expect_contains(said, "raise --memory");
    expect_contains(whole, "often 65536\n");
    cr_expect_str_eq(shell_ok(ENTRIES), whole);
}

static void make_library(void)
{
    scratch_file("lib.c", "static unsigned seen[64];\n"
                          "static unsigned mix(unsigned a, unsigned b) {\n"
                          "  return a & 1 ? a * 31 + seen[b & 63]++ : a >> 3 ^ b; }\n"
                          "unsigned digest(int n) { unsigned s = 1;\n"
                          "  for (int i = 0; i < n; i++) s = mix(s, i);\n  return s; }\n");
}

#define BUILD_LIBRARY "$CC $CFLAGS -fPIC -shared lib.c $LDFLAGS -o $INLINESIM_BUILD/libown.so"

Test(native, a_library_is_counted_whether_it_is_linked_or_loaded_again_and_again)
{
    make_library();
    scratch_file("app.c", "#include <dlfcn.h>\nunsigned digest(int);\nint main(int n, char **v) {\n"
                          "  for (int i = 0; i < 300; i++) { void *h = dlopen(v[1], RTLD_NOW);\n"
                          "    ((unsigned (*)(int))dlsym(h, \"other\"))(10); dlclose(h); }\n"
                          "  return !digest(5000); }\n");
    shell_ok(IN_SCRATCH RECORD
             "--binary app --run '$INLINESIM_RUN $INLINESIM_BUILD/plugin.so' --build '" BUILD_LIBRARY
             " && $CC $CFLAGS -fPIC -shared -Ddigest=other lib.c -o $INLINESIM_BUILD/plugin.so && "
             "$CC $CFLAGS app.c -L$INLINESIM_BUILD -lown -o $INLINESIM_BUILD/app'");
    cr_expect_str_eq(contexts("mix"), "digest mix 5000\nother mix 3000\n");
    cr_expect_str_eq(shell_ok("jq -c .build.binaries $T/study/study.json"),
                     "[\"app\",\"libown.so\",\"plugin.so\"]\n");
}

#define IN_PYTHON                                                                                            \
    "--run '/usr/bin/python3 -c \"import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).digest(7000))\" "       \
    "$INLINESIM_BUILD/libown.so' "

Test(native, a_library_is_recorded_and_tuned_in_a_host_from_elsewhere)
{
    make_library();
    shell_ok(IN_SCRATCH RECORD "--binary libown.so --build '" BUILD_LIBRARY "' " IN_PYTHON);
    cr_expect_str_eq(contexts("mix"), "digest mix 7000\n");
    shell_ok(IN_SCRATCH WITHOUT_QEMU QUICK_TUNE "--builds 2 " IN_PYTHON
                                                " && jq -e '.builds[0].measured.size > 0' tuned/tune.json");
}

/* With a first perf that fails, the choice is the same on any machine. */
static struct output record_by_any(const char *build)
{
    return shell(
        "mkdir -p $T/first && ln -sf /bin/false $T/first/perf && " COPY_JOBS "PATH=$T/first:$PATH "
        "inlinesim record --out study --binary jobs --run '$INLINESIM_RUN indirect 9000' --build '%s'",
        build);
}

Test(native, is_the_default_and_leaves_to_qemu_what_it_cannot_instrument)
{
    struct output usual = record_by_any(JOBS_BUILD);
    cr_expect_eq(usual.status, 0, "%s", usual.err);
    expect_contains(usual.err, "Recording natively");
    struct output round = record_by_any("CC=$(PATH=${PATH#*:} command -v clang-19); " JOBS_BUILD);
    expect_contains(round.err, "names its compiler by a path");
    expect_contains(round.err, qemu_has_plugins() ? "Recording under qemu" : "--enable-plugins");
    cr_expect_eq(round.status, !qemu_has_plugins(), "%s", round.err);
}
