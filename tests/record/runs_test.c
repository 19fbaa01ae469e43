/* How `tune --run` holds each build to LLVM's default. In answer.c, the one candidate gives another wrong
 * answer. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define RECORD_ANSWER                                                                                        \
    RECORD "--binary answer --build '! rm $T/broken 2>/dev/null && "                                         \
           "$CC $CFLAGS answer.c $LDFLAGS -o $INLINESIM_BUILD/answer' "
#define TUNE_ANSWER QUICK_TUNE "--builds 2 --tolerance 10000 "

static void record_answer(void)
{
    shell_ok("mkdir \"$T/my project\" $T/outside && cp tests/record/answer.c \"$T/my project\" && " IN_PROJECT
             "echo 3000 >$T/rounds && " RECORD_ANSWER "--run '$INLINESIM_RUN 0 right' <$T/rounds");
}

/* `arguments` may use $ANSWER, which is exported. */
static struct output tune(const char *answer, const char *arguments)
{
    return shell(IN_PROJECT "export ANSWER=%s; " TUNE_ANSWER "%s", answer, arguments);
}

static void expect_pass(const char *arguments)
{
    struct output right = tune("right", arguments);
    cr_expect(!right.status && !strstr(right.err, "failed") && !strstr(right.out, "Nothing beats"), "%s\n%s",
              arguments, right.err);
}

static void expect_caught(const char *arguments, const char *difference)
{
    struct output wrong = tune("wrong", arguments);
    cr_expect(!wrong.status && strstr(wrong.err, difference) && strstr(wrong.out, "Nothing beats"), "%s\n%s",
              arguments, wrong.err);
}

static void expect_refusal(struct output result, const char *cause)
{
    cr_expect_eq(result.status, 1, "%s", result.err);
    expect_contains(result.err, cause);
}

/* Each prints something too, so that a file which is missed would let the wrong build pass. */
Test(runs, files_are_compared_wherever_they_are_written)
{
    static const char *const cases[][2] = {
        {"--run '$INLINESIM_RUN 9 $ANSWER $T/outside/a; echo ok'", "/outside/a.out is not that of"},
        {"--run '$INLINESIM_RUN 9 $ANSWER $T/outside/b; echo ok' --cost time",
         "/outside/b.out is not that of"},
        {"--run '$INLINESIM_RUN 9 $ANSWER | cat >>\"$T\"/outside/c; echo ok'", "/outside/c is not that of"},
        {"--run '$INLINESIM_RUN 9 $ANSWER $(mktemp -d)/d; echo ok'", "its set of files"},
        {"--run '$INLINESIM_RUN 9 status | cat'", "its exit status is not that of"},
        {"--run 'ln -sf \"$($INLINESIM_RUN 9 $ANSWER)\" link; echo ok'", "/my project/link is not that of"},
        {"--run 'eval \"$HIDDEN\"'", "/my project/e is not that of"},
    };
    record_answer();
    g_setenv("HIDDEN", "$INLINESIM_RUN 9 $ANSWER | cat >e; echo ok", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_caught(cases[i][0], cases[i][1]);
    expect_pass(
        "--run '$INLINESIM_RUN 9 right $T/outside/a' --run '$INLINESIM_RUN 9 right >>$T/outside/c' "
        "--run '$INLINESIM_RUN 9 right $(mktemp -d)/d' --run 'ln -sf \"$($INLINESIM_RUN 9 right)\" link'");
}

Test(runs, nothing_to_compare_is_refused)
{
    record_answer();
    expect_refusal(tune("right", "--run '$INLINESIM_RUN 9 right >/dev/null; echo ok'"),
                   "output to /dev/null");
    expect_refusal(tune("right", "--run '$INLINESIM_RUN 9 right | sed d; : >empty'"),
                   "prints nothing and writes no file");
    expect_refusal(tune("right", "--run 'ln -sf answer.c input; $INLINESIM_RUN 9 right >/dev/null'"),
                   "output to /dev/null");
    expect_refusal(tune("right", "--run '$INLINESIM_RUN 9 right; date +%N >stamp'"),
                   "stamp differs between runs");
    expect_pass("--run '$INLINESIM_RUN 9 wrong >/dev/null' --output-varies");
}

Test(runs, other_writers_first_runs_and_folders_change_no_verdict)
{
    record_answer();
    /* Another program's log, a cache in each build tree, and the build's own path in a file and in the
     * output. */
    struct output result = shell(
        IN_PROJECT
        "{ while sleep 0.01; do date +%%N >>other.log; done & } && trap \"kill $!\" EXIT && " TUNE_ANSWER
        "--parallel 2 --run '$INLINESIM_RUN 9 right | tee out; cd $INLINESIM_BUILD; test -e cache || "
        "echo cold | tee cache'");
    cr_expect(!result.status && !strstr(result.err, "failed") && !strstr(result.err, "made again"), "%s",
              result.err);
    expect_pass("--parallel 2 --run '$INLINESIM_RUN 9 right | cksum'");
    expect_caught("--parallel 2 --run '$INLINESIM_RUN 9 wrong'", "its standard output is not that of");
}

/* A workload whose Nth run takes the Nth word as its arguments. */
static const char *in_turn(const char *words)
{
    shell_ok("rm -f $T/turns; printf '%%s\\n' %s | tr , ' ' >$T/words", words);
    return "--run 'echo >>$T/turns; $INLINESIM_RUN $(sed -n \"$(wc -l <$T/turns)p\" $T/words)'";
}

Test(runs, noise_is_no_gain)
{
    skip_without_qemu_plugins();
    record_answer();
    /* Three runs of the default, and then the candidate's warm-up and three more. */
    expect_contains(tune("right", in_turn("9000,r 3000,r 9000,r 1,r 1000,r 6000,r 1000,r")).err,
                    "instructions differ by");
    shell_ok(IN_PROJECT "jq -e '.builds[1].measured.cost_change > 0.3' tuned/tune.json");
}

Test(runs, timing_runs_are_checked)
{
    record_answer();
    /*
     * The candidate is right in its first run, and wrong in the timed pairs. Counting turns would not find
     * that run, because a default that takes 20 ms or more is also timed against itself. Folders keep the
     * state, since files would be compared.
     */
    const char *run = "--run 'default=$T/seen/$(cksum <$INLINESIM_BUILD/answer | tr -d \" \"); a=right; "
                      "test -d $T/seen || mkdir -p $default; "
                      "test -d $default || { test -d $T/ran && a=wrong; mkdir -p $T/ran; }; "
                      "$INLINESIM_RUN 9 $a'";
    expect_contains(shell(IN_PROJECT WITHOUT_QEMU TUNE_ANSWER "--cost time %s", run).err,
                    "build 2 failed: its standard output");
}

Test(runs, workloads_get_the_input_and_take_their_servers_with_them)
{
    record_answer();
    expect_refusal(shell(IN_PROJECT "echo 9 | " RECORD_ANSWER "--run '$INLINESIM_RUN 0 right'"), "`< FILE`");
    expect_refusal(shell(IN_PROJECT "echo 9 | " TUNE_ANSWER "--run '$INLINESIM_RUN 0 right'"), "`< FILE`");
    /* The default's first build fails. The server of one run must serve its second command, and not the next
     * run. */
    shell_ok("touch $T/broken");
    struct output result = tune(
        "right", "--run 'exec 9>$T/lock; flock -n 9 && $INLINESIM_RUN 0 right && { setsid sleep 600 & }' "
                 "--run '! flock -n $T/lock true && $INLINESIM_RUN 0 right' <$T/rounds");
    cr_expect(!result.status && !strstr(result.err, "build 2 failed"), "%s", result.err);
    expect_contains(result.err, "build 1 failed, and is tried once more");
    shell_ok("flock -n $T/lock true");
}

/* A stand-in for the system call, whose counter is the file $COUNTER: a count, and the times for which it was
 * enabled and ran. */
Test(runs, without_qemu_the_processor_counts_the_instructions)
{
    skip_if_sanitized();
    record_answer();
    scratch_file("counter.c",
                 "#include <dlfcn.h>\n#include <fcntl.h>\n#include <stdlib.h>\n#include <sys/syscall.h>\n"
                 "long syscall(long n, long a, long b, long c, long d, long e, long f) {\n"
                 "  long (*real)(long, ...) = dlsym(RTLD_NEXT, \"syscall\");\n"
                 "  return n == SYS_perf_event_open ? open(getenv(\"COUNTER\"), O_CLOEXEC) : real(n, a, b, "
                 "c, d, e, f); }\n");
    shell_ok("cd $T && cc -D_GNU_SOURCE -shared -fPIC counter.c -o counter.so && "
             "perl -e 'print pack(\"Q*\", 12345, 10, 10)' >whole && perl -e 'print pack(\"Q*\", 12345, 10, "
             "5)' >shared");
    static const char counted[] =
        IN_PROJECT WITHOUT_QEMU "COUNTER=$T/%s LD_PRELOAD=$T/counter.so " TUNE_ANSWER
                                "--cost instructions --run '$INLINESIM_RUN 9 right'";
    cr_expect_eq(shell(counted, "whole").status, 0);
    shell_ok(IN_PROJECT "jq -e '.builds[1].measured.instructions == 12345' tuned/tune.json");
    expect_refusal(shell(counted, "shared"), "counted only a part of the run");
    expect_refusal(shell(counted, "none"), "offers no counter");
}
