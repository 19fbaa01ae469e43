/* `check` passes on nothing that it has not seen. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void expect_stale(const char *command, const char *cause)
{
    struct output output = shell("cd $T; %s", command);
    cr_expect_eq(output.status, 1, "%s: %s", command, output.out);
    expect_contains(output.err, cause);
}

/* A result of the tiny dataset, from a study whose sources are as `filter` leaves those of the sample. */
static void export_with_sources(const char *filter)
{
    shell_ok("mkdir -p $T/s && cp datasets/tiny/{profile.prof,facts.json} $T/s && echo >$T/main.c &&"
             "jq --slurpfile origin tests/samples/origin-v2.json 'del(.calibration) | .options = [] |"
             "  .build.sources = ($origin[0].sources | %s)' tests/samples/study-v1.json >$T/s/study.json &&"
             "cd $T && inlinesim export s --policy hottest --out plan",
             filter);
}

#define ALL_WATCHED "[.[0] | .share = 1]"

Test(check, a_missing_or_changed_file_of_the_result_fails)
{
    export_with_sources(ALL_WATCHED);
    shell_ok("cd $T; cp -r plan crlf; sed -i '/^#!/,$!s/$/\\r/' crlf/*; echo '# edited' >>crlf/calls.txt; "
             "inlinesim "
             "check crlf");
    expect_stale("cp -r plan a; rm a/plan.prof; inlinesim check a",
                 "a/plan.prof: this file of the result is missing");
    expect_stale("cp -r plan b; echo >>b/inlinesim-link.cfg; inlinesim check b", "b/inlinesim-link.cfg");
    shell_ok("cd $T; jq '.version = 1 | del(.files, .binaries, .unlisted, .policy)' plan/origin.json >v1 &&"
             "mv v1 plan/origin.json && inlinesim check plan");
    expect_stale("rm plan/inlinesim-plan.h; inlinesim check plan", "inlinesim-plan.h");
}

Test(check, code_that_cannot_be_watched_counts_as_stale)
{
    const char *shares = "cd $T; inlinesim check plan --max-stale 100 --format json | jq -c '[.stale_share, "
                         ".unwatched_share]'";
    export_with_sources(".");
    expect_stale("inlinesim check plan", "--binary");
    cr_expect_str_eq(shell_ok("%s", shares), "[0.75,0.75]\n");
    cr_expect_str_empty(shell("cd $T; inlinesim run s 2>&1 | grep stale").out);
    /* An older study does not list it, and a header's share does not cover it. */
    export_with_sources("[.[0], (.[0] | .path = \"main.h\" | .share = 1)]");
    cr_expect_str_eq(shell_ok("cp $T/main.{c,h}; %s", shares), "[0.75,0.75]\n");
}

Test(check, an_origin_of_version_2_opens)
{
    shell_ok("mkdir $T/plan && cp tests/samples/origin-v2.json $T/plan/origin.json && echo | tee "
             "$T/{main.c,plan/input.prof}");
    expect_contains(shell_ok("inlinesim check $T/plan --max-stale 80"), "75.0%  $INLINESIM_BUILD/table.c");
}

/* $1 is the folder, and the rest are flags. One library is linked, and the other is opened by name. */
static const char build[] =
    "out=$1; shift; mkdir -p $out/bin $out/a $out/b\n"
    "clang-19 -fPIC -shared \"$@\" linked.c -o $out/a/liblinked.so\n"
    "clang-19 -fPIC -shared \"$@\" opened.c -o $out/b/opened.so\n"
    "clang-19 \"$@\" main.c -L$out/a -llinked -Wl,-rpath,'$ORIGIN/../a' -o $out/bin/app\n";

Test(check, the_projects_libraries_are_found_from_the_program)
{
    scratch_file("build", build);
    scratch_file("linked.c", "unsigned linked(unsigned x) { return x % 7 ? x * 31 : x / 3; }\n");
    scratch_file("opened.c", "unsigned opened(unsigned x) { return x % 5 ? x * 17 : x / 9; }\n");
    scratch_file("main.c",
                 "#include <dlfcn.h>\nunsigned linked(unsigned);\nint main(void) {\n"
                 "  unsigned (*f)(unsigned) = dlsym(dlopen(\"$ORIGIN/../b/opened.so\", RTLD_NOW), "
                 "\"opened\"), s = 1;\n"
                 "  for (unsigned i = 0; i < 20000; i++) s = f(linked(s + i));\n  return s == 1;\n}\n");
    shell_ok(CLEAN "cd $T; " RECORD "--binary bin/app --run '$INLINESIM_RUN' "
                   "--build 'sed s/clang-19/\\$CC/ build | sh -s \"$INLINESIM_BUILD\" $CFLAGS $LDFLAGS' &&"
                   "inlinesim export study --out plan && sh build out --config=plan/inlinesim-compile.cfg");
    expect_contains(shell_ok("cd $T; inlinesim check plan --max-stale 0"), "still fits");
    expect_contains(shell_ok("cd $T; inlinesim check plan --binary out/bin/app"),
                    "0.0% of the samples are stale");
    expect_stale("mv out/b away; inlinesim check plan --binary out/bin/app", "opened.so was not found");
    shell_ok("cd $T; inlinesim check plan --binary out/bin/app --binary away/opened.so");
    expect_stale("echo >>linked.c; touch -d tomorrow linked.c; inlinesim check plan --binary out/bin/app",
                 "older than linked.c");
}
