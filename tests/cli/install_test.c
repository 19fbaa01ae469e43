#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* The build under test is up to date, so this only copies. */
#define MAKE "MAKEFLAGS= make -s BUILD=$(dirname $INLINESIM) "

/* From source to bitcode to a decision, far from the checkout and with nothing else on the PATH. */
static void expect_main_job(const char *prefix)
{
    scratch_file("a.c", "int leaf(int x) { return x * 3; }\nint main(int n) {\n return leaf(n);\n}\n");
    scratch_file("a.prof", "[main]:1000:1\n 1: 1000 leaf:1000\n[main:1 @ leaf]:1000:1000\n 0: 1000\n");
    expect_contains(
        shell_ok("cd $T && clang-19 -w -O2 -gline-tables-only -fprofile-sample-use=a.prof -Xclang "
                 "-disable-llvm-passes -emit-llvm -c a.c -o - | "
                 "opt-19 -passes='inferattrs,function(lower-expect,simplifycfg,sroa,early-cse)' -o a.bc && "
                 "PATH=%s/bin inlinesim run a.prof --program a.bc --format remarks",
                 prefix),
        "'leaf' inlined into 'main'");
    expect_contains(shell_ok("cd %s/share/inlinesim && ../../bin/inlinesim report " TINY, prefix),
                    "Chart.js v");
    expect_contains(shell_ok("cd %s/share/inlinesim && ../../bin/inlinesim dot " TINY, prefix), "digraph");
    expect_contains(shell_ok(COPY_PROJECT " && " IN_PROJECT "PATH=%s/bin:$PATH && " QUICK_RECORD, prefix),
                    "100.0% of samples matched");
}

Test(install, works_from_a_prefix_and_uninstalls)
{
    shell_ok(MAKE "install PREFIX=\"$T/my tools\"");
    expect_main_job("\"$T/my tools\"");
    /* The manual's program, with nothing but the public headers and the shared library. */
    cr_expect_str_eq(
        shell_ok("cd \"$T/my tools\" && find include lib/libinlinesim* ! -type d | LC_ALL=C sort"),
        "include/inlinesim/inlinesim.h\ninclude/inlinesim/plugin.h\nlib/libinlinesim.so\nlib/"
        "libinlinesim.so.0\n");
    expect_contains(
        shell_ok(
            "sed -n '/^```c$/,/^```$/{/^```/!p}' docs/library.md >$T/pays.c && cd $T && "
            "export PKG_CONFIG_PATH=\"$T/my tools/lib/pkgconfig\" LD_LIBRARY_PATH=\"$T/my tools/lib\" && "
            "eval c++ -x c++ -Wall -Werror -fsyntax-only pays.c $(pkg-config --cflags inlinesim) && "
            "eval ${CC:-cc} $CFLAGS -Wall -Werror pays.c $(pkg-config --cflags --libs inlinesim) -o pays && "
            "./pays 'my tools/share/inlinesim/datasets/tiny'"),
        "The plan's 1 inlinings are marked in plan/plan.prof");
    cr_expect_str_empty(shell_ok(MAKE "uninstall PREFIX=\"$T/my tools\" && find \"$T/my tools\" ! -type d"));
}

Test(install, the_package_works_and_names_its_libraries)
{
    skip_if_sanitized();
    shell_ok(MAKE "deb DEB_DIR=$T && dpkg-deb -x $T/inlinesim_*.deb $T/root");
    expect_main_job("$T/root/usr");
    const char *depends = shell_ok("dpkg-deb -f $T/inlinesim_*.deb Depends");
    expect_contains(depends, "libllvm19");
    expect_contains(depends, "libgvc6");
    expect_contains(shell_ok("cat $T/root/usr/lib/*/pkgconfig/inlinesim.pc"), "prefix=/usr\n");
    shell_ok("cd $T/root/usr/share && ls man/man1/inlinesim.1.gz bash-completion/completions/inlinesim "
             "doc/inlinesim/docs/tutorial.md inlinesim/datasets/{builds.tsv,programs/rapidxml.cpp}");
    expect_contains(shell_ok("dpkg-deb -f $T/inlinesim_*.deb Built-Using"), "libiberty (= ");
    cr_expect_str_empty(shell("lintian --allow-root $T/inlinesim_*.deb || echo failed").out);
}

/* Their licences do not mix. */
Test(install, no_executable_links_both_gsl_and_graphviz)
{
    cr_expect_str_eq(
        shell_ok("for name in inlinesim{,-import,-draw} libinlinesim.so; do echo $name $(ldd $(dirname "
                 "$INLINESIM)/$name | "
                 "grep -oE 'lib(gsl|cgraph|LLVM)\\b' | sort -u); done"),
        "inlinesim libgsl\ninlinesim-import libLLVM\ninlinesim-draw libcgraph\nlibinlinesim.so\n");
}

Test(install, a_build_without_the_optional_parts_says_what_to_install)
{
    skip_if_sanitized();
    /* With the objects of the build under test, only Chart.js's place is compiled again. */
    struct output built =
        shell("mkdir $T/b && cp -a $(dirname $INLINESIM)/{obj,libinlinesim.so*} $T/b && MAKEFLAGS= make -s "
              "BUILD=$T/b "
              "GRAPHVIZ_PACKAGES=no-such-package CHART_JS=$T/none LLVM_CONFIG=false LDFLAGS=-fno-lto");
    cr_assert_eq(built.status, 0, "%s", built.err);
    static const char *const cases[][2] = {{"dot " TINY, "libgraphviz-dev"},
                                           {"report " TINY, "libjs-chart.js"},
                                           {"import tests/llvm/two_paths.ll -o $T/facts", "llvm-19-dev"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_contains(built.err, cases[i][1]);
        struct output result = shell("$T/b/inlinesim %s", cases[i][0]);
        cr_expect_eq(result.status, 1, "%s", cases[i][0]);
        expect_contains(result.err, cases[i][1]);
        cr_expect_str_empty(result.out);
    }
    cr_expect_str_eq(shell_ok("$T/b/inlinesim run " TINY), shell_ok("inlinesim run " TINY));
}

Test(install, the_man_page_has_every_option_and_policy)
{
    struct output page =
        shell("groff -man -ww -Tascii -P-cbou $(dirname $INLINESIM)/inlinesim.1 | tee $T/page");
    cr_expect_str_empty(page.err);
    expect_contains(page.out, "hot-percentile");
    expect_contains(page.out, "inlinesim notebook app.afdo");
    cr_expect_str_empty(
        shell_ok("for file in cli/commands/*.c; do inlinesim $(basename $file .c) --help; done | "
                 "grep -oP '^ +(-., )?\\K--(?!help|usage|version)[^ ,]+' | sort -u | "
                 "while read -r option; do grep -qFe \"$option\" $T/page || echo $option; done"));
}

Test(install, completion_knows_commands_options_policies_and_keys)
{
    static const char *const cases[][2] = {
        {"rep", "report"},
        {"help not", "notebook"},
        {"run a.prof --prog", "--program"},
        {"report a.prof --ou", "--out --output"},
        {"run a.prof --format ", "text json csv remarks"},
        {"run a.prof --format=j", "json"},
        {"dot a.prof --view q", "queue"},
        {"run a.prof --policy hott", "hottest"},
        {"run a.prof --policy llvm:hot-perc", "hot-percentile="},
        {"run a.prof --policy=llvm:limit-min=1,growth-l", "1,growth-limit="},
        {"sweep a.prof --vary hot-perc", "hot-percentile="},
        {"run a.prof --program ", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(shell_ok("source packaging/completion.bash; COMP_LINE='inlinesim %s'; "
                                  "COMP_POINT=${#COMP_LINE}; _inlinesim; echo -n \"${COMPREPLY[*]}\"",
                                  cases[i][0]),
                         cases[i][1]);
}

/* With a stand-in for an LLVM that is built from source: it is static, has no number in its names, and lies
 * outside /usr. */
Test(install, make_links_with_any_llvm_and_remembers_which)
{
    scratch_file(
        "llvm-config",
        "#!/bin/sh\ncase $1 in --version) echo 20.1.8 ;; --includedir) llvm-config-19 $1 ;; "
        "--shared-mode) echo static ;; --libdir) echo /opt/own/lib ;; --system-libs) echo -lown ;; esac\n");
    shell_ok("chmod +x $T/llvm-config && MAKEFLAGS= PATH=$T:$PATH make -s BUILD=$T/b LLVM_CONFIG=llvm-config "
             "$T/b/obj/llvm-choice");
    const char *commands = shell_ok(
        "MAKEFLAGS= make -n BUILD=$T/b $T/b/inlinesim-import $T/b/inlinesim | grep -e -lown -e MAIN_LLVM");
    expect_contains(commands, "-DMAIN_LLVM=20 ");
    expect_contains(commands, " -lown -lstdc++ -Xlinker -rpath=/opt/own/lib");
}

Test(install, a_missing_library_is_named)
{
    struct output result = shell("MAKEFLAGS= make -s BUILD=$T/b PACKAGES='glib-2.0 no-such-library'");
    cr_expect_neq(result.status, 0);
    expect_contains(result.err, "pkg-config names: no-such-library.");
    expect_contains(
        shell("ln -s /bin/{bash,cat} $T && PATH=$T scripts/install-packages packages/build.txt").err,
        "GLib 2.68");
}
