/* Recording with perf, and the trial of the recorder's programs before a build. */
#include "callgraph/elf/linking.h"
#include "callgraph/perf/script.h"
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CHAIN                                                                                                \
    "#define KEPT __attribute__((noinline))\n"                                                               \
    "volatile int sink;\n"                                                                                   \
    "KEPT void inner(void) { for (int i = 0; i < 5000; i++) sink = sink & 1 ? i : sink + 1; }\n"             \
    "KEPT void outer(void) { inner(); sink++; }\n"                                                           \
    "int main(void) { for (int i = 0; i < 20; i++) outer(); }\n"

/* In both binaries, inner is at offset 0x1010, outer at 0x1020 and main at 0x1030, before 8 MB of filling. */
static GPtrArray *link_binaries(const char *program_flags)
{
    scratch_file("a.s", ".text; .globl _start; _start: .skip 16\n"
                        ".irp name,inner,outer,main; .type \\name,@function; \\name: .skip 16; "
                        ".size \\name,16; .endr; .skip 8 << 20\n");
    shell_ok("cd $T && as a.s -o a.o && mkdir 'a (b)' && ln -s 'a (b)' link && "
             "ld.lld-19 -z separate-code %s a.o -o link/app && "
             "ld.lld-19 -z separate-code -shared a.o -o link/lib.so",
             program_flags);
    GPtrArray *binaries = g_ptr_array_new_with_free_func((GDestroyNotify)elf_file_close);
    for (int i = 0; i < 2; i++) {
        struct error err;
        struct elf_file *file = elf_file_open(scratch_path(i ? "link/lib.so" : "link/app"), &err);
        GElf_Phdr code;
        cr_assert(file && elf_file_code_segment(file, &code) && code.p_offset == 0x1000);
        g_ptr_array_add(binaries, file);
    }
    return binaries;
}

/* APP and LIB in the script stand for the two paths, as the kernel would give them. */
static bool rewrite(const char *program_flags, const char *script, struct perf_counts *counts,
                    struct error *err)
{
    g_autoptr(GPtrArray) binaries = link_binaries(program_flags);
    const char *path = scratch_file("script", script);
    shell_ok("cd -P $T && sed -i \"s|APP|$PWD/a (b)/app|g; s|LIB|$PWD/a (b)/lib.so|g\" script");
    bool used[2];
    return perf_script_rewrite(path, binaries, scratch_path("."), used, counts, err);
}

/* Each sample on a line, with offsets for addresses and - for code outside the binary. */
static const char *samples_of(int binary)
{
    return shell_ok(
        "sed -E '1d; s|/P/-/-/0||g; s/0x//g; s/\\b1000\\b/-/g; s/\\b10*([1-9a-f]\\w{3,5})\\b/\\1/g' "
        "$T/trace-%d | awk -v RS= '{$1 = $1} 1'",
        binary);
}

#define MMAP(pid, start, file)                                                                               \
    pid " PERF_RECORD_MMAP2 " pid "/" pid ": [" start "(0x801000) @ 0x1000 fe:00 7 0]: r-xp " file "\n"
#define TWO_COPIES_AND_A_CHILD                                                                               \
    MMAP("11", "0x550000001000", "APP")                                                                      \
    MMAP("11", "0x7f0000001000", "LIB")                                                                      \
    MMAP("11", "0x7e0000001000", "/lib/libc.so.6")                                                           \
    "11 PERF_RECORD_FORK(13:13):(11:11)\n" MMAP("12", "0x560000001000", "APP")                               \
        MMAP("12", "0x7f0000001000", "/lib/libc.so.6")
#define INTO_LIBRARY                                                                                         \
    " 0x550000001022(APP)/0x7f0000001010(LIB)/P/-/-/0/CALL  "                                                \
    "0x550000001032(APP)/0x550000001020(APP)/M/-/-/3/CALL \n"
#define WITHIN_SECOND " 0x560000001028(APP)/0x560000001024(APP)/P/-/-/0/COND \n"

static void expect_both_binaries_rebased(const char *script)
{
    struct perf_counts counts;
    struct error err;
    cr_assert(rewrite("-pie", script, &counts, &err), "%s", err.message);
    cr_expect_str_eq(samples_of(0), "- 1027 1037 - 1022/- 1032/1020\n"
                                    "1026 1037 - 1028/1024\n");
    cr_expect_str_eq(samples_of(1), "1014 - - - -/1010 -/-\n");
    cr_expect(counts.samples == 2 && counts.called == 2 && !counts.no_caller && !counts.stack_apart);
}

Test(perf, rebases_offsets_in_each_process_and_binary)
{
    expect_both_binaries_rebased(
        TWO_COPIES_AND_A_CHILD
        "   13 \n\t 1014 (LIB)\n\t 1027 (APP)\n\t 1037 (APP)\n"
        "\t 1025 (/lib/libc.so.6)\n" INTO_LIBRARY
        "   12 \n\tffffffff81000000 ([kernel.kallsyms])\n\t 1026 (APP)\n\t 1037 (APP)\n"
        "\t 1025 (/lib/libc.so.6)\n" WITHIN_SECOND);
}

Test(perf, rebases_addresses_to_the_same_traces)
{
    expect_both_binaries_rebased(TWO_COPIES_AND_A_CHILD
                                 "   13 \n\t7f0000001014 (LIB)\n\t550000001027 (APP)\n\t550000001037 (APP)\n"
                                 "\t7e0000001025 (/lib/libc.so.6)\n" INTO_LIBRARY
                                 "   12 \n\t560000001026 (APP)\n\t560000001037 (APP)\n"
                                 "\t7f0000001025 (/lib/libc.so.6)\n" WITHIN_SECOND);
}

#define FIXED_PROGRAM MMAP("11", "0x201000", "APP")
#define WITHIN_INNER " 0x201018(APP)/0x201012(APP)/P/-/-/0 \n"

Test(perf, tells_an_offset_from_an_address_where_either_would_fit)
{
    struct perf_counts counts;
    struct error err;
    cr_assert(rewrite("",
                      FIXED_PROGRAM "11 \n\t1014 (APP)\n\t301000 (APP)\n" WITHIN_INNER
                                    "11 \n\t201014 (APP)\n\t301000 (APP)\n" WITHIN_INNER,
                      &counts, &err));
    cr_expect_str_eq(samples_of(0), "1014 301000 1018/1012\n1014 101000 1018/1012\n");
    shell_ok("test ! -e $T/trace-1");
}

Test(perf, drops_a_late_stack_and_counts_lost_callers)
{
    struct perf_counts counts;
    struct error err;
    cr_assert(rewrite("",
                      FIXED_PROGRAM "11 \n\t1028 (APP)\n\t1037 (APP)\n" WITHIN_INNER
                                    "11 \n\t1014 (APP)\n\t5 ([unknown])\n" WITHIN_INNER
                                    "   11   201014 (APP)" WITHIN_INNER "11 \n\t1014 (APP)\n\n"
                                    "11 \n\t1034 (APP)\n 0x201038(APP)/0x201032(APP)/P/-/-/0 \n",
                      &counts, &err));
    cr_expect_str_eq(samples_of(0), "1012 1018/1012\n1014 - 1018/1012\n1012 1018/1012\n1034 1038/1032\n");
    cr_expect(counts.samples == 4 && counts.called == 3 && counts.no_caller == 2 && counts.stack_apart == 1);
}

Test(perf, names_the_line_that_it_cannot_read)
{
    struct perf_counts counts;
    struct error err;
    cr_assert_not(rewrite("", FIXED_PROGRAM "11 \n\t1014 (APP)\n 0x201018(APP)/0x2010", &counts, &err));
    expect_contains(err.message, "script:4: expected branches");
}

#define RECORD_CHAIN                                                                                         \
    CLEAN "cd $T && chmod +x bin/* && PATH=$T/bin:$PATH LDFLAGS=-no-pie inlinesim record --binary a "        \
          "--out study --run '$INLINESIM_RUN' --build 'touch $T/built; $CC $CFLAGS a.c $LDFLAGS -o "         \
          "$INLINESIM_BUILD/a' "

static void stand_in(const char *name, const char *script)
{
    shell_ok("mkdir -p $T/bin");
    scratch_file("a.c", CHAIN);
    scratch_file(keep(g_strconcat("bin/", name, NULL)), keep(g_strconcat("#!/bin/bash\n", script, NULL)));
}

/* As on Zen 3, it takes no frequency. `perf script` edits the samples with the program for sed in $EDIT. */
static void stand_in_for_perf(void)
{
    stand_in("perf", "[ $1 = record ] || exec sed -E \"$EDIT\" \"${@: -1}\"\n"
                     "[[ $* = *' -c '* ]] || exit 255\n"
                     "while [ $1 != -- ]; do [ $1 = -o ] && data=$2; shift; done; shift\n"
                     "[ $1 = true ] || qemu-x86_64 -plugin $T/softlbr.so,out=$data,period=503 \"$@\"\n");
    build_branch_plugin();
}

Test(perf, keeps_contexts_that_are_printed_as_offsets_and_warns_of_a_thin_profile)
{
    stand_in_for_perf();
    struct output result = shell("export EDIT='s/^(\\s+)40(....)$/\\1\\2/'; " RECORD_CHAIN);
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "too short for a dense profile");
    cr_expect_str_eq(
        shell_ok("inlinesim convert $T/study | sed -nE 's/:[0-9]+ @//g; s/(.*inner]):.{5,}/\\1/p'"),
        "[main outer inner]\n");
}

Test(perf, refuses_samples_without_callers)
{
    stand_in_for_perf();
    struct output result = shell("export EDIT='/^$/{n; b}; /^\\t/d'; " RECORD_CHAIN);
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "100% of perf's samples have lost their callers, as their call chains end");
    shell_ok("test ! -e $T/study/study.json");
}

static void expect_refused_before_building(const char *options, const char *cause, const char *more)
{
    struct output result = shell(RECORD_CHAIN "%s", options);
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, cause);
    expect_contains(result.err, more);
    shell_ok("test ! -e $T/built");
}

Test(recorder_trial, quotes_perf_and_qemu_when_they_refuse)
{
    stand_in("perf", "echo 'perf_event_paranoid setting is 3' >&2; exit 255\n");
    stand_in("qemu-x86_64", "echo \"qemu: unknown option 'plugin'\" >&2; exit 1\n");
    expect_refused_before_building("--recorder perf", "| perf_event_paranoid setting is 3",
                                   "leave out --recorder");
    expect_refused_before_building("--recorder qemu", "| qemu: unknown option 'plugin'", "--enable-plugins");
    stand_in("qemu-x86_64", "exit 0\n");
    expect_refused_before_building("--recorder qemu", "ran a program without it", "--enable-plugins");
}

Test(recorder_trial, runs_llvm_profgen)
{
    stand_in("clang-19", "PATH=${PATH#*:} clang-19 \"$@\" | sed \"/^InstalledDir/s| .*| $T/bin|\"\n");
    stand_in("llvm-profgen", "echo 'libLLVM.so: cannot open' >&2; exit 127\n");
    stand_in("perf", "exit 0\n");
    expect_refused_before_building("--recorder perf", "does not run", "| libLLVM.so: cannot open");
}

Test(recorder_trial, gives_qemu_the_plugin_for_its_version)
{
    stand_in("qemu-x86_64",
             "[ $1 != --version ] || exec echo qemu-x86_64 version $VERSION\nreadlink recorder.so; exit 1\n");
    static const char *const cases[][2] = {
        {"7.2.22", "recorder.so"}, {"11.0.3", "recorder.so"}, {"11.1.0", "recorder-7.so"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("VERSION", cases[i][0], TRUE);
        expect_refused_before_building("--recorder qemu", cases[i][1], "cannot load");
    }
}
