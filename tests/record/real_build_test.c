/* `record` studies the build that the commands describe, and watches all that they read. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define APP " -o $INLINESIM_BUILD/app"
#define OBJECT(name, flags) "$CC " flags " -c " name ".c -o $INLINESIM_BUILD/" name ".o && "
#define LINK(flags) "$CC " flags " $INLINESIM_BUILD/a.o $INLINESIM_BUILD/b.o" APP

static void make_sources(void)
{
    scratch_file("a.c", "unsigned leaf(unsigned);\n"
                        "int main(int count, char **words) {\n"
                        "    unsigned s = 1;\n"
                        "    for (unsigned i = 0; i < 9000; i++) s = leaf(s + i);\n"
                        "    return s == count;\n"
                        "}\n");
    scratch_file("b.c", "unsigned twin(unsigned x) { return x % 7 ? x * 31 : x / 3; }\n"
                        "unsigned leaf(unsigned x) { return x % 7 ? x * 31 : x / 3; }\n");
    scratch_file("p.prof", "leaf:100000:100\n 0: 100000\n");
}

TestSuite(real_build, .init = make_sources);

/* A profile that is given spares the training build. */
static struct output record_with(const char *profile, const char *build)
{
    return shell(IN_SCRATCH "inlinesim record --profile %s --binary app --out study --build '%s'", profile,
                 build);
}

static const char *expect_record(const char *build)
{
    struct output result = record_with("p.prof", build);
    cr_assert_eq(result.status, 0, "%s", result.err);
    return result.err;
}

static void train(const char *build)
{
    shell_ok(IN_SCRATCH RECORD "--binary app --run '$INLINESIM_RUN' --build '%s'", build);
}

static const char *modules(const char *fields)
{
    return shell_ok(
        IN_SCRATCH "inlinesim import study/program.facts -o - | jq -c '[.modules[] | [%s]] | sort'", fields);
}

static const char *of_study(const char *query)
{
    return shell_ok("jq -c '%s' $T/study/study.json", query);
}

Test(real_build, each_file_and_the_link_have_their_own_levels_and_options)
{
    scratch_file("b.rsp", "-Os -flto=thin -mllvm -inline-threshold -mllvm 7");
    expect_record(OBJECT("a", "-O3 -flto=thin") OBJECT("b", "@b.rsp")
                      LINK("-flto=thin -fuse-ld=lld -Wl,-mllvm,-import-instr-limit=5"));
    cr_expect_str_eq(modules(".name, .opt_level, .options, .link_level, .link_options"),
                     "[[\"a.c\",\"O3\",null,\"O2\",\"-import-instr-limit=5\"],"
                     "[\"b.c\",\"Os\",\"-inline-threshold=7\",\"O2\",\"-import-instr-limit=5\"]]\n");
    cr_expect_str_eq(of_study(".options"), "[]\n");
}

Test(real_build, a_link_that_is_not_told_of_lto_gets_the_profile_all_the_same)
{
    expect_contains(
        expect_record(OBJECT("a", "-flto=thin") OBJECT("b", "-flto=thin") LINK(
            "-fuse-ld=lld -Wl,--lto-O3") " -v 2>&1 | grep -c plugin-opt=sample-profile >>told; true"),
        "again");
    cr_expect_str_eq(shell_ok("cat $T/told"), "0\n1\n");
    cr_expect_str_eq(modules(".link_level"), "[[\"O3\"],[\"O3\"]]\n");
}

Test(real_build, the_linker_drops_only_functions_that_have_sections)
{
    expect_record(OBJECT("a", "") OBJECT("b", "-ffunction-sections")
                      LINK("-Xlinker --gc-sections -Xlinker -s"));
    cr_expect_str_eq(modules(".function_sections"), "[[false],[true]]\n");
}

Test(real_build, what_cannot_be_simulated_is_refused)
{
    static const char *const cases[][2] = {
        {OBJECT("a", "") OBJECT("b", "-mllvm -sample-profile-hot-inline-threshold=9") LINK(""),
         "compiles b.c has -sample-profile-hot-inline-threshold=9, and the one that compiles a.c lacks it"},
        {OBJECT("a", "-flto") OBJECT("b", "-flto") LINK("-flto -O1 -fuse-ld=lld"),
         "the link of app runs LTO at -O1"},
        {OBJECT("a", "") OBJECT("b", "-fprofile-sample-use=p.prof") LINK(""), "a profile of its own"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output result = record_with("p.prof", cases[i][0]);
        cr_expect_eq(result.status, 1);
        expect_contains(result.err, cases[i][1]);
    }
}

Test(real_build, no_result_is_written_that_the_builds_own_option_would_override)
{
    expect_record("$CC -mllvm -sample-profile-hot-inline-threshold=9 a.c b.c" APP);
    cr_expect_str_eq(of_study(".options"), "[\"-sample-profile-hot-inline-threshold=9\"]\n");
    shell_ok(IN_SCRATCH "inlinesim export study --policy hottest --out plan");
    struct output result = shell(IN_SCRATCH "inlinesim export study --set hot-threshold=3000 --out plan");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "would override this result's hot-threshold");
}

Test(real_build, a_result_names_the_variables_that_it_was_measured_with)
{
    expect_record("$CC $CFLAGS a.c b.c" APP);
    expect_contains(
        shell_ok(IN_SCRATCH "CFLAGS=-DNOW " QUICK_TUNE "--builds 2 --output-varies --run '$INLINESIM_RUN'"),
        " CFLAGS=-DNOW");
}

Test(real_build, a_compiler_whose_ir_cannot_be_read_is_refused_before_the_build)
{
    struct output result = shell(
        IN_SCRATCH
        "mkdir only && cp $INLINESIM{,-import,-launcher,-supervisor} only && CC=clang-22 only/inlinesim "
        "record --profile p.prof --binary app --out study --build false");
    expect_contains(result.err, "no importer here can read the IR of Debian clang version 22");
}

Test(real_build, folded_functions_keep_their_own_samples)
{
    train("$CC -ffunction-sections a.c b.c -fuse-ld=lld -Wl,--icf=all,-s" APP);
    cr_expect_str_eq(shell_ok("inlinesim convert $T/study | grep -oE 'leaf|twin' | sort -u"), "leaf\n");
    cr_expect_str_eq(of_study(".build.probes"), "\"discarded\"\n");
}

#define WITH_LIBRARY                                                                                         \
    "B=$INLINESIM_BUILD && $CC -shared -fPIC b.c -o $B/libb.so && $CC a.c -L$B -lb" APP " && cd $B && "

Test(real_build, a_copy_of_a_library_is_not_counted_again)
{
    expect_record(WITH_LIBRARY "mkdir stage && cp libb.so stage");
    cr_expect_str_eq(of_study(".build.binaries"), "[\"app\",\"libb.so\"]\n");
}

Test(real_build, a_library_that_would_lose_its_samples_is_refused)
{
    skip_without_qemu_plugins();
    expect_contains(shell(IN_SCRATCH RECORD EMULATED
                          "--binary app --run '$INLINESIM_RUN' --build '" WITH_LIBRARY "strip -g libb.so'")
                        .err,
                    "libb.so: the build takes out its debug information");
}

Test(real_build, a_linker_that_cannot_drop_probes_gets_none)
{
    train("$CC a.c b.c -fuse-ld=gold" APP);
    cr_expect_str_eq(of_study("[.build.probes, any(.build.flags[]; test(\"probe\"))]"), "[\"left\",false]\n");
    train("$CC -fpseudo-probe-for-profiling a.c b.c -fuse-ld=gold" APP);
    cr_expect_str_eq(of_study("[.build.probes, any(.build.flags[]; test(\"probe\"))]"), "[\"left\",true]\n");
    shell_ok("mv $T/study/profile.afdo $T/probes.afdo");
    expect_contains(record_with("probes.afdo", "$CC a.c b.c -fuse-ld=gold" APP).err,
                    "would stay in the stripped program");
}

#define WATCHED "[.build.sources[] | [.path, has(\"xxh3\"), .share + 0]]"

Test(real_build, precompiled_headers_and_templates_are_watched_and_generated_code_is_not)
{
    scratch_file("all.h", "#include \"b.c\"\n");
    scratch_file("config.h.in", "extern int twice(int); /* (macros) */ enum { A };\n");
    expect_record(
        "B=$INLINESIM_BUILD && $CC all.h -o $B/all.pch && sed s/A/B/ config.h.in >$B/config.h && "
        "echo \"int made;\" >$B/made.c && $CC -include-pch $B/all.pch -c $B/made.c -o $B/b.o && " OBJECT(
            "a", "-include $B/config.h") LINK(""));
    cr_expect_str_eq(of_study(WATCHED),
                     "[[\"$INLINESIM_BUILD/made.c\",false,1],[\"a.c\",true,0],[\"all.h\",true,1],"
                     "[\"b.c\",true,1],[\"config.h.in\",true,0]]\n");
}

Test(real_build, a_unity_build_is_watched_by_the_files_that_it_includes)
{
    scratch_file("unity", "/* generated */\n#include \"a.c\"\n\n// NOLINT\n#include \"b.c\"\n");
    expect_record("sed 1G unity >$INLINESIM_BUILD/unity.c && $CC -I. $INLINESIM_BUILD/unity.c" APP);
    cr_expect_str_eq(of_study(WATCHED), "[[\"a.c\",true,1],[\"b.c\",true,1]]\n");
}

Test(real_build, a_build_that_goes_round_the_launcher_has_unwatched_headers_and_no_other_programs)
{
    scratch_file("other.c", "int main(void) { return 0; }\n");
    skip_without_qemu_plugins();
    shell_ok(IN_SCRATCH RECORD EMULATED
             "--binary app --run '$INLINESIM_RUN' --build '"
             "cc=$(PATH=${PATH#*:} command -v clang-19) && $cc $CFLAGS other.c -o $INLINESIM_BUILD/other && "
             "$cc $CFLAGS -flto=thin -O3 a.c b.c $LDFLAGS -fuse-ld=lld -Wl,--lto-O2,-s" APP "'");
    cr_expect_str_eq(modules(".name, .opt_level, .link_level"),
                     "[[\"a.c\",\"O3\",\"O2\"],[\"b.c\",\"O3\",\"O2\"]]\n");
    cr_expect_str_eq(
        of_study(".build | [.probes, .links_with_cc, (.sources[] | select(has(\"xxh3\") | not).share + 0)]"),
        "[\"discarded\",false,1]\n");
}

Test(real_build, plain_ld_and_absolute_headers_are_seen_though_they_go_round_the_launcher)
{
    expect_record("$(PATH=${PATH#*:} command -v clang-19) $CFLAGS -flto=thin -O3 -include $PWD/b.c $PWD/a.c "
                  "$LDFLAGS" APP);
    cr_expect_str_eq(of_study(WATCHED), "[[\"a.c\",true,1],[\"b.c\",true,1]]\n");
    cr_expect_str_eq(modules(".link_level"), "[[\"O3\"]]\n");
}

Test(real_build, another_language_can_link_with_the_same_variables)
{
    scratch_file("tool.f90", "end\n");
    expect_record("gfortran tool.f90 $LDFLAGS -o $INLINESIM_BUILD/tool && $CC -flto=thin -fuse-ld=lld a.c "
                  "b.c $LDFLAGS" APP);
    shell_ok(IN_SCRATCH QUICK_TUNE "--builds 2 --output-varies --run '$INLINESIM_RUN'");
}

Test(real_build, a_cache_that_poses_as_the_compiler_is_passed_over)
{
    shell_ok(IN_SCRATCH
             "mkdir links && ln -s $(command -v ccache) links/clang-19 && export PATH=$T/links:$PATH "
             "CCACHE_DIR=$T/cache && inlinesim record --profile p.prof --binary app --out study --build "
             "'llvm-ar --version >archiver && ccache $CC a.c b.c" APP "' && inlinesim run study 2>said");
    expect_contains(shell_ok("cat $T/archiver"), "version 19");
    cr_expect_str_empty(shell_ok("cat $T/said"));
}

Test(real_build, a_study_has_no_absolute_path_and_builds_the_checkout_that_it_is_in)
{
    struct output result = shell(
        CLEAN
        "mkdir $T/first && cd $T/first && mv ../*.c . && CFLAGS=-I$PWD/include " RECORD
        "--out $PWD/study --binary app --run '$INLINESIM_RUN' --build \"\\$CC -v $PWD/a.c $PWD/b.c\"'" APP
        "'");
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "will store the build's command, $CC, $CXX and $CFLAGS.");
    cr_expect_str_empty(shell(IN_SCRATCH "inlinesim import first/study/program.facts -o first/facts.json; "
                                         "grep -rlaE 'first/|inlinesim-[0-9a-f]{12}/' first")
                            .out);
    result = shell(IN_SCRATCH "mv first second && cd second && " QUICK_TUNE
                              "--builds 2 --output-varies --run '$INLINESIM_RUN'");
    cr_expect_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "/second/a.c");
}
