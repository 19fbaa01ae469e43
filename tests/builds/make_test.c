/* inlinesim.mk reaches every compiler that a tree of Makefiles starts, from any folder that is not refused.
 */
#include "tests/support/plans.h"

#include <criterion/criterion.h>

/* The last knows no header, finds itself by MAKEFILE_LIST, and has an object with variables of its own. */
static void write_makefiles(void)
{
    shell_ok("mkdir -p $T/lib/deep");
    scratch_file("Makefile", "all:\n\t$(MAKE) -C lib\n");
    scratch_file("lib/Makefile", "CC = clang-19\nall:\n\tcd deep && $(MAKE) $(if $(PASS),CC='$(CC)')\n");
    scratch_file("lib/deep/Makefile", "top := $(dir $(firstword $(MAKEFILE_LIST)))../..\n"
                                      "CC = clang-19 -DOWN\n"
                                      "LD := $(CC)\n"
                                      "app: a.o\n\t$(LD) -Wl,-E $^ -o $@\n"
                                      "a.o: CFLAGS += -O2 -flto=thin\n"
                                      "a.o: $(top)/a.c\n\t$(CC) $(CFLAGS) -c $< -o $@\n");
}

Test(make, a_plan_and_its_successor_reach_recursive_makes)
{
    write_program("-flto=thin");
    write_makefiles();
#define MAKE "make -f Makefile -f 'a plan/inlinesim.mk'"
    expect_contains(shell_ok(IN_SCRATCH INLINING("'a plan'") " && " MAKE), "inlinesim-cc clang-19 -DOWN -O2");
    cr_expect(!calls_leaf("lib/deep/app"));
    expect_contains(shell_ok(IN_SCRATCH MAKE), "'app' is up to date");
    shell_ok(IN_SCRATCH NOT_INLINING("'a plan'") " && " MAKE " PASS=1");
    cr_expect(calls_leaf("lib/deep/app"));
}

Test(make, a_plan_reaches_objects_that_are_newer_than_it)
{
    write_program("-flto=thin");
    write_makefiles();
    shell_ok(IN_SCRATCH INLINING("'a plan'") " && " NOT_INLINING("other") " && " MAKE);
    shell_ok(IN_SCRATCH "make -f Makefile -f other/inlinesim.mk");
    cr_expect(calls_leaf("lib/deep/app"));
    expect_contains(shell_ok(IN_SCRATCH "make -B -C lib/deep a.o >plain.log && "
                                        "make -f Makefile -f other/inlinesim.mk"),
                    "inlinesim-cc clang-19 -DOWN -O2");
}

Test(make, a_plan_reaches_a_recipe_that_names_the_compiler)
{
    write_program("");
    scratch_file("Makefile", "app: a.c\n\tclang-19 -O2 a.c -o app\n");
    shell_ok(IN_SCRATCH INLINING("'a plan'") " && " MAKE);
    cr_expect(!calls_leaf("app"));
    shell_ok(IN_SCRATCH NOT_INLINING("'a plan'") " && " MAKE);
    cr_expect(calls_leaf("app"));
}

Test(make, an_odd_folder_works_in_every_build_file)
{
    write_program("-flto=thin");
    write_makefiles();
    scratch_file("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nadd_executable(app a.c)\n");
    scratch_file("meson.build", "project('p', 'c')\nexecutable('app', 'a.c')\n");
    g_setenv("ODD", "it's  #1, 100% [\u00e9] (a=b) <&>`", TRUE);
    shell_ok(IN_SCRATCH INLINING(
        "\"$ODD\"") " && make -f Makefile -f \"$ODD/inlinesim.mk\" && "
                    "CC=clang-19 cmake -B cmake -DCMAKE_PROJECT_INCLUDE=\"$PWD/$ODD/inlinesim.cmake\" && "
                    "cmake --build cmake && "
                    "meson setup meson --buildtype=release --native-file \"$ODD/inlinesim.ini\" && ninja -C "
                    "meson");
    cr_expect(!calls_leaf("lib/deep/app") && !calls_leaf("cmake/app") && !calls_leaf("meson/app"));
}

Test(make, a_folder_that_some_build_file_cannot_name_is_refused)
{
    static const char *const names[][2] = {
        {"a\"b", "CMake"}, {"a$b", "CMake"}, {"a;b/plan", "CMake"},  {"a\\b", "CMake"},   {"a|b", "CMake"},
        {"a:b", "make"},   {"a*b", "make"},  {"a\nb", "line break"}, {"a\tb", "control"}, {"a\xff", "UTF-8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_setenv("ODD", names[i][0], TRUE);
        struct output refused = shell("inlinesim export " TINY " --out \"$T/$ODD\"");
        cr_expect_eq(refused.status, 1);
        expect_contains(refused.err, names[i][1]);
    }
    cr_expect_str_eq(shell_ok("ls $T"), "");
}
