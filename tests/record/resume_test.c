/* A second `record` after one that stopped gives what a first would. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define TRAINS "[1/5]"
/* It runs `old_way` or `new_way`, by a macro or by the first letter of a file. */
static const char program[] =
    "#include <stdio.h>\n"
    "#include \"mode.h\"\n"
    "__attribute__((noinline)) unsigned old_way(unsigned x) { return x % 7 ? x * 31 : x / 3; }\n"
    "__attribute__((noinline)) unsigned new_way(unsigned x) { return x % 5 ? x * 17 : x / 9; }\n"
    "int main(int argc, char **argv) {\n"
    "    unsigned s = 1, is_new = NEW || fgetc(fopen(argv[1], \"r\")) == 'n';\n"
    "    for (unsigned i = 0; i < 9000; i++) s = is_new ? new_way(s + i) : old_way(s + i);\n"
    "    return printf(\"%u\\n\", s) < 0;\n"
    "}\n";

static void make_project(void)
{
    scratch_file("main.c", program);
    scratch_file("mode.h", "#ifndef NEW\n#define NEW 0\n#endif\n");
    scratch_file("input", "old");
    scratch_file("build.sh", "echo >>builds; test ! -e broken || mkdir once || exit\n"
                             "cp input $INLINESIM_BUILD && $CC $CFLAGS main.c -o $INLINESIM_BUILD/main\n");
}

static struct output record(const char *run)
{
    return shell(CLEAN "cd $T && exec " RECORD "--binary main --build 'sh build.sh' --run '%s'", run);
}

/* The training build succeeds, and the next fails. */
static void stop_halfway(const char *run)
{
    make_project();
    scratch_file("broken", "");
    expect_contains(record(run).err, "The training build is kept");
    shell_ok("rm $T/broken");
}

/* Gives what `record` said. */
static const char *expect_new_way(const char *run, const char *builds)
{
    struct output result = record(run);
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_expect_str_eq(shell_ok("inlinesim convert $T/study | grep -oE '^\\[main.* @ (old|new)_way' | grep -o "
                              "'..._way' | sort -u"),
                     "new_way\n");
    cr_expect_str_eq(shell_ok("wc -l <$T/builds"), builds, "%s", result.err);
    cr_expect_str_empty(shell_ok("find $T -mindepth 1 -name 'inlinesim-*'"));
    return result.err;
}

Test(resume, keeps_the_training_build_and_runs_the_workload_again)
{
    stop_halfway("$INLINESIM_RUN other 2>&1 || $INLINESIM_RUN input");
    scratch_file("other", "new");
    cr_expect(!strstr(expect_new_way("$INLINESIM_RUN other", "3\n"), TRAINS));
}

Test(resume, a_changed_header_is_seen_before_any_work)
{
    stop_halfway("$INLINESIM_RUN input");
    scratch_file("mode.h", "#define NEW 1\n");
    expect_new_way("$INLINESIM_RUN input", "4\n");
}

Test(resume, a_changed_build_script_starts_it_again)
{
    stop_halfway("$INLINESIM_RUN input");
    shell_ok("sed -i 's/main.c/-DNEW &/' $T/build.sh");
    expect_contains(expect_new_way("$INLINESIM_RUN input", "5\n"), "the build has changed");
}

Test(resume, what_no_command_names_is_seen_too)
{
    /* Each is a build of the program with the file `hidden`, what that holds at first, and what later. */
    static const char *const cases[][3] = {
        {"$CC -DNEW=way -include way.h main.c -L. -l:hidden", "way_is 0", "way_is 1"},
        {"$CC --config=./hidden main.c", "echo -DNEW=0 >hidden", "echo -DNEW=1 >hidden"},
        {"cp hidden $B/h.o && $CC -DNEW=way -include way.h -c main.c -o $B/m.o && ar rc $B/all.a $B/?.o && "
         "$CC $B/all.a",
         "way_is 0", "way_is 1"}};
    const char *helper = "way_is() { echo \"int way = $1;\" | clang-19 -xc -c - -o hidden; }; cd $T";
    make_project();
    scratch_file("way.h", "extern int way;\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *build =
            g_strdup_printf("B=$INLINESIM_BUILD; echo >builds; %s -o $B/main", cases[i][0]);
        scratch_file("build.sh", build);
        shell_ok("%s; %s", helper, cases[i][1]);
        expect_contains(record("false").err, "The training build is kept");
        shell_ok("%s; %s", helper, cases[i][2]);
        expect_new_way("$INLINESIM_RUN input", "1\n");
    }
}

Test(resume, a_build_that_embeds_files_is_not_kept)
{
    make_project();
    scratch_file("mode.h", "#define NEW 0\n__asm__(\".incbin \\\"input\\\"\");\n");
    const char *said = record("false").err;
    cr_expect(strstr(said, "never started") && !strstr(said, "is kept"), "%s", said);
}

Test(resume, a_changed_file_that_the_build_gives_the_workload_starts_it_again)
{
    stop_halfway("$INLINESIM_RUN $INLINESIM_BUILD/input");
    scratch_file("input", "new");
    expect_new_way("$INLINESIM_RUN $INLINESIM_BUILD/input", "5\n");
}

Test(resume, a_workload_that_fails_on_a_kept_build_gets_a_new_one)
{
    make_project();
    const char *run = "cat $INLINESIM_BUILD/extra && $INLINESIM_RUN $INLINESIM_BUILD/extra";
    cr_expect_eq(record(run).status, 1);
    shell_ok("echo 'echo new >$INLINESIM_BUILD/extra' >>$T/build.sh");
    expect_new_way(run, "3\n");
}

Test(resume, an_edit_while_it_runs_starts_it_again)
{
    make_project();
    expect_contains(expect_new_way("$INLINESIM_RUN input && echo \"#define NEW 1\" >mode.h", "4\n"),
                    "mode.h has changed since the training build");
}

Test(resume, an_interruption_keeps_the_build)
{
    make_project();
    struct output stopped = record("kill $PPID; sleep 60");
    cr_expect_eq(stopped.status, 128 + SIGTERM);
    expect_contains(stopped.err, "The training build is kept");
    scratch_file("input", "old");
    scratch_file("other", "new");
    cr_expect(!strstr(expect_new_way("$INLINESIM_RUN other", "2\n"), TRAINS));
}
