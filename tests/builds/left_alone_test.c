/* Debug builds, other languages and precompiled headers get nothing that they should not have. */
#include "tests/support/plans.h"

#include <criterion/criterion.h>

static void write_header(void)
{
    scratch_file("all.h", "#define FROM_HEADER 1\n");
    scratch_file("b.c", "int b = FROM_HEADER;\n");
}

Test(left_alone, cmake_spares_debug_configurations_and_fortran)
{
    write_program("-flto=thin");
    write_header();
    scratch_file("tool.f90", "program tool\nend\n");
    scratch_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C Fortran)\n"
                                   "add_executable(app a.c b.c)\n"
                                   "target_precompile_headers(app PRIVATE all.h)\n"
                                   "add_executable(tool tool.f90)\n");
    shell_ok(IN_SCRATCH INLINING(
        "plan") " && CC=clang-19 CFLAGS=-Werror LDFLAGS= FC=gfortran cmake -B b "
                "-G 'Ninja Multi-Config' -DCMAKE_PROJECT_INCLUDE=$PWD/plan/inlinesim.cmake");
    const char *debug = shell_ok(IN_SCRATCH "cmake --build b -v --config Debug");
    expect_contains(debug, "a.c.o");
    cr_expect(!strstr(debug, "inlinesim-compile.cfg") && !strstr(debug, "inlinesim-link.cfg"), "%s", debug);
    shell_ok(IN_SCRATCH "cmake --build b --config Release && b/Release/tool");
    cr_expect(!calls_leaf("b/Release/app"));
}

Test(left_alone, meson_spares_debug_builds_and_names_no_folder)
{
    write_program("-flto=thin");
    write_header();
    scratch_file("meson.build", "project('p', 'c')\nexecutable('app', 'a.c', 'b.c', c_pch: 'pch/all.h')\n");
    shell_ok(IN_SCRATCH "mkdir pch && mv all.h pch && " INLINING(
        "first") " && ! grep -rF $T first && mv first 'a plan'");
    shell_ok(IN_SCRATCH "meson setup b --native-file 'a plan/inlinesim.ini' -Dwerror=true");
    /* Any step that reads a configuration now fails. */
    shell_ok(IN_SCRATCH "echo --no-such-option | tee -a 'a plan'/*.cfg && ninja -C b");
    cr_expect(calls_leaf("b/app"));
    shell_ok(IN_SCRATCH
             "sed -i /no-such-option/d 'a plan'/*.cfg && meson configure b -Doptimization=2 && ninja -C b");
    cr_expect(!calls_leaf("b/app"));
}

Test(left_alone, make_spares_debug_builds_and_links_only_where_it_did)
{
    write_program("-flto=thin");
    write_header();
    scratch_file("Makefile", "CC = clang-19\nCFLAGS = -O2 -Werror\n"
                             "app: a.c b.c all.h.pch\n"
                             "\t$(CC) -v 2>/dev/null\n"
                             "\t$(CC) $(CFLAGS) -include all.h a.c b.c -o $@\n"
                             "all.h.pch: all.h\n"
                             "\t$(CC) $(CFLAGS) -x c-header $< -o $@\n");
    shell_ok(IN_SCRATCH INLINING("plan") " && make -f Makefile -f plan/inlinesim.mk");
    cr_expect(!calls_leaf("app"));
    shell_ok(IN_SCRATCH "make -B CFLAGS=-O0 && mv app plain && make -B -f Makefile -f plan/inlinesim.mk "
                        "CFLAGS=-O0 && cmp app plain");
}
