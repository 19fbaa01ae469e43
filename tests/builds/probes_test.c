/* A stripped result has no pseudo probes, and an unstripped one can still be checked. */
#include "tests/support/plans.h"

#include <criterion/criterion.h>

#define BOTH_CONFIGS "--config=plan/inlinesim-compile.cfg --config=plan/inlinesim-link.cfg "

/* Exports a study of a small C++ file, which says of its probes what `record` would. */
static void export_study(const char *flags, const char *probes)
{
    scratch_file("a.cpp", "inline int twice(int x) { return x + x; }\n"
                          "int main(int n, char **) { return twice(n) != 2; }\n");
    scratch_file("p", "[main]:1000:1\n 1: 1000\n !CFGChecksum: 281479271677951\n");
    shell_ok("jq '.version = 2 | del(.calibration, .options) | .profile = \"p\" | .build += {probes: \"%s\", "
             "sources: [], "
             "environment: [], flags: [\"-fpseudo-probe-for-profiling\"]}' tests/samples/study-v1.json "
             ">$T/study.json",
             probes);
    shell_ok(IN_SCRATCH
             "clang++-19 -O2 %s -fpseudo-probe-for-profiling -fprofile-sample-use=p "
             "-mllvm -print-before=sample-profile -mllvm -ir-dump-directory=ir -c a.cpp -o dumped && "
             "inlinesim import ir -o facts.json && inlinesim export study.json --out plan",
             flags);
}

static const char *probe_sections(const char *file)
{
    return shell_ok(
        IN_SCRATCH "size -A %s >sections && awk '/pseudo_probe/ {print $1}' sections | sort | xargs", file);
}

static void expect_none_after_strip(const char *file)
{
    cr_expect_str_eq(probe_sections(file), ".debug_pseudo_probe_desc\n", "in %s", file);
    shell_ok(IN_SCRATCH "strip %s -o stripped", file);
    cr_expect_str_eq(probe_sections("stripped"), "\n");
}

static void expect_each_link(const char *flags)
{
    export_study(flags, "until-strip");
    static const char *const links[] = {"-fuse-ld=bfd -shared -fPIC", "-fuse-ld=lld -shared -fPIC",
                                        "-fuse-ld=bfd -Wl,--gc-sections", "-fuse-ld=lld -Wl,--gc-sections"};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        shell_ok(IN_SCRATCH "clang++-19 " BOTH_CONFIGS "%s -Wl,--fatal-warnings a.cpp", links[i]);
        expect_none_after_strip("a.out");
    }
    shell_ok(IN_SCRATCH
             "./stripped && inlinesim check plan --binary a.out --format json | jq -e '.exact and .fits'");
}

Test(probes, strip_removes_them_without_lto)
{
    expect_each_link("");
}

Test(probes, strip_removes_them_with_lto)
{
    expect_each_link("-flto=thin");
}

Test(probes, a_study_that_strips_gets_none_and_one_that_wants_them_gets_all)
{
    export_study("", "discarded");
    shell_ok(IN_SCRATCH "clang++-19 " BOTH_CONFIGS "-s a.cpp");
    cr_expect_str_eq(probe_sections("a.out"), "\n");
    export_study("", "left");
    shell_ok(IN_SCRATCH "clang++-19 " BOTH_CONFIGS "-fuse-ld=gold a.cpp");
    cr_expect_str_eq(probe_sections("a.out"), ".pseudo_probe .pseudo_probe_desc\n");
}

Test(probes, each_build_system_drops_them_at_a_link_that_strips_only_now)
{
    export_study("", "until-strip");
    scratch_file("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\nadd_executable(app a.cpp)\n"
                 "add_library(both SHARED a.cpp)\n");
    scratch_file("meson.build",
                 "project('p', 'cpp')\nexecutable('app', 'a.cpp', link_args: '-Wl,-O1,--strip-all')\n"
                 "shared_library('both', 'a.cpp')\n");
    scratch_file("Makefile", "a: a.cpp\n");
    shell_ok(IN_SCRATCH
             "make -f Makefile -f plan/inlinesim.mk LDFLAGS=-s && "
             "meson setup meson --buildtype=release --native-file plan/inlinesim.ini && ninja -C meson && "
             "CXX=clang++-19 cmake -B cmake -DCMAKE_EXE_LINKER_FLAGS=-s "
             "-DCMAKE_PROJECT_INCLUDE=$T/plan/inlinesim.cmake && cmake --build cmake");
    for (const char *const *file = (const char *[]){"a", "meson/app", "cmake/app", NULL}; *file; file++)
        cr_expect_str_eq(probe_sections(*file), "\n", "in %s", *file);
    expect_none_after_strip("meson/libboth.so");
    expect_none_after_strip("cmake/libboth.so");
}
