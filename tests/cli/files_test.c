/* No command loses a user's file, and each writes wherever it is told to. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define COPIES                                                                                               \
    "cp datasets/tiny/{profile.prof,facts.json} tests/samples/{sweep-v2.csv,result-1.json} $T; cd $T; "
#define COPIED "profile.prof --program facts.json"
#define CONTENTS "cd $T; find . -type f | sort | xargs md5sum"

/* Each command runs in $T, must be refused, and must leave every file as it was. */
static void expect_refused(const char *const *commands, size_t count)
{
    const char *before = shell_ok(CONTENTS);
    for (size_t i = 0; i < count; i++) {
        struct output output = shell("cd $T; inlinesim %s", commands[i]);
        cr_expect(output.status == 1 && strstr(output.err, "is the input"), "%s: %d %s", commands[i],
                  output.status, output.err);
        cr_assert_str_eq(shell_ok(CONTENTS), before, "%s", commands[i]);
    }
}

Test(files, an_input_is_known_by_any_name)
{
    shell_ok(
        COPIES
        "mkdir sub; ln -s profile.prof soft; ln -s ../soft sub/softer; ln profile.prof hard; ln -s . here");
    static const char *const commands[] = {
        "run " COPIED " -o profile.prof",       "run " COPIED " -o $T/sub/../facts.json",
        "run " COPIED " -o sub/softer",         "run " COPIED " -o hard",
        "run soft -o here/profile.prof",        "run - -o profile.prof <profile.prof",
        "run /dev/stdin -o hard <profile.prof", "run " COPIED " -o /dev/stdout >>profile.prof"};
    expect_refused(commands, G_N_ELEMENTS(commands));
}

Test(files, no_command_writes_over_its_profile)
{
    shell_ok(COPIES "true");
    static const char *const commands[] = {"bound",
                                           "calibrate --measured 100",
                                           "compare --policy llvm --policy none",
                                           "convert",
                                           "diff --policy none",
                                           "dot",
                                           "explain leaf",
                                           "features",
                                           "report",
                                           "run",
                                           "show",
                                           "stability",
                                           "sweep --vary hot-count=1",
                                           "verify"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *rest = strchrnul(commands[i], ' ');
        const char *line = keep(g_strdup_printf("%.*s " COPIED "%s -o profile.prof",
                                                (int)(rest - commands[i]), commands[i], rest));
        expect_refused(&line, 1);
    }
}

/* `kept` is no valid input of any kind, so the refusal also comes before anything is read. */
Test(files, every_other_input_is_kept_too)
{
    shell_ok("cc -shared -fPIC tests/samples/plugin-v1.c -o $T/mine.so;" COPIES
             "mkdir dumps; echo x | tee kept dumps/a.ll out.partial");
    static const char *const commands[] = {
        "run " COPIED " --calibration kept -o kept",
        "run " COPIED " --profiled-binary kept -o kept",
        "run " COPIED " --score-on kept -o kept",
        "run " COPIED " --policy ./mine.so:take=0 -o mine.so",
        "run profile.prof --program dumps -o dumps/a.ll",
        "policies ./mine.so -o mine.so",
        "compare " COPIED " --policy llvm --policy none --score-on kept -o kept",
        "calibrate " COPIED " --measured kept,5 -o kept",
        "calibrate " COPIED " --baseline kept -o kept",
        "convert profile.prof --weighted 2,kept -o kept",
        "convert profile.prof --program kept -o kept",
        "diff profile.prof result-1.json -o result-1.json",
        "diff " COPIED " --new-program kept -o kept",
        "import dumps -o dumps/a.ll",
        "import facts.json -o facts.json",
        "merge sweep-v2.csv -o sweep-v2.csv",
        "verify " COPIED " --remarks kept -o kept",
        "verify " COPIED " --ir dumps -o dumps/a.ll",
        "layout kept --write kept",
        "layout profile.prof --program kept -o kept",
        "layout kept --program kept --profile profile.prof --facts facts.json --write facts.json",
        "sweep " COPIED " --vary hot-count=1 --resume facts.json",
        "sweep " COPIED " --vary hot-count=1 --resume sweep-v2.csv -o sweep-v2.csv",
        "sweep profile.prof --program out.partial --vary hot-count=1 -o out"};
    expect_refused(commands, G_N_ELEMENTS(commands));
    shell_ok("cd $T; inlinesim import facts.json -o other.json");
}

Test(files, a_source_of_a_compilation_database_is_kept)
{
    shell_ok("cd $T; echo 'int f(void) { return 1; }' >a.c; jq -n --arg d $T "
             "'[{directory: $d, file: \"a.c\", command: \"cc -c a.c\"}]' >compile_commands.json");
    static const char *const commands[] = {"import compile_commands.json -o compile_commands.json",
                                           "import compile_commands.json -o a.c"};
    expect_refused(commands, G_N_ELEMENTS(commands));
}

Test(files, a_folder_of_outputs_is_checked_before_any_is_written)
{
    shell_ok(COPIES
             "inlinesim tune " COPIED
             " --goal size --points 10 --builds 3 --confirm 'echo 1 1' --out r && cd r &&"
             "for name in plan.prof input.prof clang.flags tune.json contexts.csv builds/3/link.flags; do "
             "cp ../profile.prof $name; done; mkdir ../kept; mv plan.prof ../kept");
    static const char *const commands[] = {
        "export kept/plan.prof --policy hottest --out kept", "export r/clang.flags --policy hottest --out r",
        "tune r/tune.json --goal size --out r",
        "tune r/builds/3/link.flags --goal size --out r --confirm 'touch ran; echo 1 1'",
        "notebook r/contexts.csv -o r"};
    expect_refused(commands, G_N_ELEMENTS(commands));
    /* The flags then only name the input. */
    shell_ok("cd $T; cp profile.prof r/plan.prof; inlinesim export r/plan.prof --out r && cmp r/plan.prof "
             "profile.prof");
}

Test(files, devices_pipes_and_descriptors_are_written_as_they_are)
{
    static const char *const commands[] = {"run " TINY, "sweep " TINY " --vary hot-count=1,2 --format csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *command = commands[i], *plain = shell_ok("inlinesim %s", command);
        cr_expect_str_eq(shell_ok("inlinesim %s -o /dev/stdout", command), plain);
        cr_expect_str_eq(shell_ok("inlinesim %s -o /dev/fd/5 5>&1 >/dev/null", command), plain);
        cr_expect_str_eq(
            shell_ok("rm -f $T/p; mkfifo $T/p; cat $T/p & inlinesim %s -o $T/p; wait; test -p $T/p", command),
            plain);
        cr_expect_str_eq(
            shell_ok("{ echo a; inlinesim %s -o /dev/stdout; echo z; } >$T/log; cat $T/log", command),
            keep(g_strconcat("a\n", plain, "z\n", NULL)));
        cr_expect_str_empty(shell_ok("inlinesim %s -o /dev/null", command));
        expect_contains(shell("inlinesim %s -o /dev/full", command).err, "No space left");
    }
}

Test(files, a_symbolic_link_is_written_through)
{
    const char *plain = shell_ok("inlinesim run " TINY);
    shell_ok("mkdir $T/sub; ln -s ../real $T/sub/link; ln -s loop $T/loop");
    /* The first time, the link leads to no file yet. */
    for (int i = 0; i < 2; i++)
        cr_expect_str_eq(shell_ok("inlinesim run " TINY
                                  " -o $T/sub/link && test -L $T/sub/link && cat $T/real && echo >$T/real"),
                         plain);
    expect_contains(shell("inlinesim run " TINY " -o $T/loop").err, "symbolic links");
}

Test(files, an_output_that_cannot_be_written_is_refused_before_the_inputs_are_read)
{
    expect_contains(shell("inlinesim run no.prof -o $T/no/out").err, "no/out: cannot write: No such file");
    expect_contains(shell("inlinesim run no.prof -o $T").err, "cannot write: Is a directory");
    expect_contains(shell("inlinesim layout no.txt --write $T/a -o $T/./a").err, "name one file");
}

Test(files, a_write_that_fails_leaves_the_old_file)
{
    struct output output =
        shell("echo old >$T/out; ulimit -f 1; inlinesim run " TINY " --format json -o $T/out");
    cr_expect_eq(output.status, 1);
    cr_expect_str_eq(shell_ok("cd $T; ls; cat out"), "out\nold\n");
}

Test(files, running_out_of_memory_is_a_message_and_status_1)
{
    if (shell("ulimit -v 1000000; inlinesim --version").status)
        cr_skip_test("a sanitizer's shadow memory does not fit under a limit");
    int refused = 0, done = 0;
    for (int megabytes = 8; megabytes < 1000 && !done; megabytes += 1 + (megabytes / 40)) {
        if (shell("ulimit -v %d; inlinesim --version", megabytes << 10).status)
            continue; /* The libraries alone do not fit. */
        struct output output =
            shell("ulimit -v %d; inlinesim sweep " DATASET("stb") " --vary hot-count=1,9 -j2 --format csv",
                  megabytes << 10);
        bool explained = g_regex_match_simple("out of memory|allocate memory|Thread creation failed",
                                              output.err, G_REGEX_CASELESS, 0);
        cr_expect(!output.status || (output.status == 1 && explained), "%d MB: %d %s", megabytes,
                  output.status, output.err);
        refused += output.status == 1;
        done += !output.status;
    }
    cr_expect(refused && done);
}
