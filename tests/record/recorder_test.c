#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define LIVELY_BUILD "$CXX $CXXFLAGS -fPIE -pie -pthread tests/record/lively.cpp -o $INLINESIM_BUILD/lively"
#define RECORD_LIVELY                                                                                        \
    CLEAN "inlinesim record --recorder qemu --out $T/study --binary lively --build '" LIVELY_BUILD "' "

/* Each context that ends in one of those parts, without places or the C library's frames. */
#define WORK_CONTEXTS(study)                                                                                 \
    "inlinesim convert " study                                                                               \
    " | sed -nE 's/:[0-9.]+ @ / /g; s/^\\[(.*(in|after|before)_[a-z]*)\\]:[1-9].*/\\1/p' | sort -u"

static void expect_stack_followed(const char *recorder)
{
    shell_ok(RECORD_LIVELY "--recorder %s --run '$INLINESIM_RUN threads 7000' --run '$INLINESIM_RUN leaps' "
                           "--run '$INLINESIM_RUN children'",
             recorder);
    cr_expect_str_eq(shell_ok(WORK_CONTEXTS("$T/study")), "in_handler\n"
                                                          "in_thread\n"
                                                          "main children before_kill\n"
                                                          "main children in_fork\n"
                                                          "main in_exec\n"
                                                          "main leaps after_catch\n"
                                                          "main leaps after_jump\n"
                                                          "main leaps after_signal\n");
}

Test(native, follows_the_stack_through_threads_children_signals_and_throws)
{
    expect_stack_followed("native");
}

TestSuite(emulated, .init = skip_without_qemu_plugins);

Test(emulated, follows_the_stack_through_threads_children_signals_and_throws)
{
    expect_stack_followed("qemu");
}

static double number_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    cr_assert(at, "no \"%s\" in %s", label, text);
    return g_ascii_strtod(at + strlen(label), NULL);
}

/* The two count the C library's start differently, since each shows it another processor. */
Test(emulated, counts_as_callgrind_does_and_keeps_no_more_samples_than_asked)
{
    const char *ours = shell_ok(
        RECORD_LIVELY
        "--samples 500 --run '$INLINESIM_RUN threads 1500000 && cp $INLINESIM_BUILD/lively $T' 2>&1 | "
        "tr -d , | sed -E 's/([0-9]+) (instructions|calls|samples)/\\2=\\1/g'");
    const char *theirs = shell_ok("cd $T && strip -g lively && valgrind -q --tool=callgrind "
                                  "--callgrind-out-file=counts ./lively threads 1500000 && "
                                  "awk -F '[= ]' '/^calls=/ {calls += $2} /^totals:/ {all = $2} "
                                  "END {print \"instructions=\" all, \"calls=\" calls}' counts");
    cr_expect_float_eq(number_after(ours, "instructions=") / number_after(theirs, "instructions="), 1, 0.01,
                       "%s%s", ours, theirs);
    cr_expect_float_eq(number_after(ours, "calls=") / number_after(theirs, "calls="), 1, 0.01, "%s%s", ours,
                       theirs);
    cr_expect_eq(number_after(ours, "samples="), 500);
}

/* With an argument, nearly all of the loop is the C library's. Without, only the start is. */
Test(emulated, a_study_has_the_share_that_ran_in_libraries)
{
    scratch_file("share.c", "#include <stdlib.h>\nvolatile int sink;\nint main(int n, char **v) {\n"
                            " for (int i = 0; i < 300000; i++) sink += n > 1 ? atoi(v[1]) : i; }\n");
    static const char record[] = IN_SCRATCH
        "inlinesim record --recorder qemu --samples 500 --binary a.out --out study "
        "--build '$CC $CFLAGS share.c $LDFLAGS -o $INLINESIM_BUILD/a.out' --run '$INLINESIM_RUN %s' "
        ">/dev/null 2>&1 && jq .library_share study/study.json";
    cr_expect_gt(g_ascii_strtod(shell_ok(record, "1234567"), NULL), 0.85);
    cr_expect_lt(g_ascii_strtod(shell_ok(record, ""), NULL), 0.2);
}

Test(emulated, the_environment_does_not_move_the_samples)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD EMULATED " && mv study $T/first && "
                          "export A=1 BB=22 CCC=333 && " QUICK_RECORD EMULATED
                          " && cmp study/profile.afdo $T/first/profile.afdo");
}

Test(emulated, records_aarch64)
{
    const char *found = shell_ok(
        COPY_PROJECT
        " && " IN_PROJECT
        "export CC='clang-19 -fuse-ld=lld' CFLAGS=--target=aarch64-linux-gnu && " QUICK_RECORD EMULATED);
    expect_contains(found, "100.0% of samples matched");
    const char *contexts = shell_ok(IN_PROJECT "inlinesim convert study | sed -E 's/:[0-9.]+ @ / /g'");
    expect_contains(contexts, "[main median sort_numbers sift rising]");
    expect_contains(contexts, "[main median sort_numbers sift shorter count_digits]");
}

/* A stand-in for perf, which prints what perf's manual says that it does. llvm-profgen is the real one. */
Test(emulated, takes_perf_where_it_has_branch_records)
{
    scratch_file(
        "perf",
        "#!/bin/bash\n"
        "echo \"$*\" >>$T/perf.calls\n"
        "if [ $1 = record ]; then\n"
        "  [[ $* = *ex_ret_brn_tkn* ]] || exit 255\n"
        "  while [ $1 != -- ]; do [ $1 = -o ] && data=$2; shift; done; shift\n"
        "  [ $1 = true ] && exit\n"
        "  echo \"PERF_RECORD_MMAP2 1/1: [0x400000(0x1000) @ 0 00:00 0 0]: r--p $1.other\" >$data\n"
        "  qemu-x86_64 -plugin $T/softlbr.so,out=$data.lbr,period=503 \"$@\" && cat $data.lbr >>$data\n"
        "else cat \"${@: -1}\"; fi\n");
    build_branch_plugin();
    shell_ok("chmod +x $T/perf && " COPY_PROJECT);
    struct output result =
        shell(IN_PROJECT "PATH=$T:$PATH LDFLAGS=-no-pie inlinesim record --build " QUICK_BUILD
                         " --binary main --run '$INLINESIM_RUN 30' --out study");
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "Recording with perf, on the event ex_ret_brn_tkn:u");
    expect_contains(result.out, "100.0% of samples matched");
    expect_contains(shell_ok("cat $T/perf.calls"), "--no-inline -F pid,ip,dso,brstack -i");
}
