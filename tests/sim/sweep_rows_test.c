/* A sweep's rows: merging, resuming, and keeping them through any mishap. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define GRID "inlinesim sweep " TINY " --vary hot-count=1..2000:x3 --vary cold-threshold=0,45,80 "
enum { GRID_POINTS = 21 };

Test(sweep, merged_shards_equal_the_whole)
{
    const char *whole = shell_ok(GRID "--format csv");
    for (int shards = 4; shards <= GRID_POINTS + 3; shards += GRID_POINTS - 1)
        cr_expect_str_eq(shell_ok("for i in $(seq %d); do " GRID
                                  "--format csv --shard $i/%d >$T/$i.csv; done;"
                                  "inlinesim merge $(ls -r $T/*.csv)",
                                  shards, shards),
                         whole);
    cr_expect_str_eq(shell_ok("inlinesim merge $T/*.csv -o $T/all; " GRID "--resume $T/all --format json"),
                     shell_ok(GRID "--format json"));
}

Test(sweep, a_missing_cut_or_foreign_shard_is_an_error)
{
    shell_ok("for i in 1 2 3; do " GRID
             "--format csv --shard $i/3 -o $T/$i; done; head -c -9 $T/2 >$T/cut;" GRID
             "--format csv --shard 2/3 --set limit-min=5 >$T/other; sed '3s/,[^,]*,/,x,/;3s/,x,[^,]*/,0,x/' "
             "$T/2 >$T/bad");
    static const char *const cases[][2] = {
        {"$T/1 $T/3", "7 of 21 points are in no file, and the first is point 2"},
        {"$T/1 $T/3 $T/cut", "1 of 21 points"},
        {"$T/1 $T/3 $T/other", "other:2: this row is of another sweep"},
        {"$T/1 $T/3 $T/bad", "bad:3: expected a number"},
        {"datasets/tiny/facts.json", "facts.json:1: expected the header"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("inlinesim merge %s", cases[i][0]);
        cr_expect_eq(output.status, 1);
        cr_expect_str_empty(output.out);
        expect_contains(output.err, cases[i][1]);
    }
}

Test(sweep, an_interrupted_sweep_keeps_its_rows)
{
    /* The pipe fills, so the sweep cannot end before the signal comes. */
    const char *command = "sweep " TINY " --vary hot-count=1..3000 --format csv";
    struct output output =
        shell("mkfifo $T/pipe; $INLINESIM %s >$T/pipe & exec 3<$T/pipe; read -r -u 3 header;"
              "kill $!; { echo $header; cat <&3; } >$T/part; wait $!",
              command);
    cr_expect_eq(output.status, 128 + 15);
    expect_contains(output.err, "--resume");
    shell_ok("(($(wc -l <$T/part) < 3001)) && inlinesim %s --resume $T/part | cmp - <(inlinesim %s)", command,
             command);
}

/* Builds $T/mine.so. Each run of it adds a line to $T/runs, and then has a shell do $EACH. */
static void build_plugin(const char *summary)
{
    scratch_file("mine.c",
                 "#include <inlinesim/plugin.h>\n#include <stdlib.h>\n"
                 "static void run(void) { system(\"echo >>runs; eval \\\"$EACH\\\"\"); }\n"
                 "const struct inlinesim_policy inlinesim_plugin = {\n"
                 "    .version = INLINESIM_PLUGIN_VERSION, .summary = SUMMARY, .run = (void *)run};\n");
    shell_ok(
        "cc -w -Iinclude -shared -fPIC '-DSUMMARY=\"%s\"' $T/mine.c -o $T/mine.so && ln -sf $PWD/datasets $T",
        summary);
}

/* One run is for the identity, and one for each of the ten points. */
#define TEN "$INLINESIM sweep " TINY " --policy ./mine.so --vary hot-count=1..10 -j1 "
#define AT_RUN(run, command) "rm -f runs; EACH='test $(wc -l <runs) != " #run " || { " command "; }' "
#define KILLED_AT(run) AT_RUN(run, "kill -9 $PPID")

static int lines_of(const char *name)
{
    return (int)g_ascii_strtoll(shell_ok("cd $T; cat %s | wc -l", name), NULL, 10);
}

Test(sweep, resuming_runs_only_the_points_that_are_missing_or_cut)
{
    build_plugin("");
    const char *whole = shell_ok("cd $T; " TEN "--format csv | tee whole");
    for (int cut = 1; cut <= 40; cut += 3) {
        shell_ok("cd $T; head -n 5 whole | head -c -%d >part; rm runs", cut);
        cr_expect_str_eq(shell_ok("cd $T; " TEN "--format csv --resume part"), whole);
        cr_expect_str_eq(shell_ok("cat $T/part"), whole);
        cr_expect_eq(lines_of("runs"), 1 + (cut == 1 ? 6 : 7));
    }
    shell_ok("cd $T; " TEN "--format csv --shard 1/2 --resume part -o part && cmp part whole");
}

Test(sweep, a_killed_sweep_goes_on_from_its_rows_each_time)
{
    build_plugin("");
    cr_expect_eq(shell("cd $T; " KILLED_AT(5) TEN "-o out").status, 128 + 9);
    cr_expect_eq(lines_of("out.partial"), 1 + 3);
    cr_expect_eq(shell("cd $T; " KILLED_AT(4) TEN "-o out").status, 128 + 9);
    cr_expect_eq(lines_of("out.partial"), 1 + 5);
    shell_ok("cd $T; rm runs; " TEN "-o out && ! test -e out.partial");
    cr_expect_eq(lines_of("runs"), 1 + 5);
    shell_ok("cd $T; " TEN "| cmp - out");
}

Test(sweep, a_long_sweep_without_a_file_keeps_its_rows_in_a_spare_one)
{
    build_plugin("");
    /* The first point outlasts the wait for the spare file, and the fourth is killed. */
    shell("cd $T; EACH='case $(wc -l <runs) in 2) sleep 1.1;; 5) kill -9 $PPID;; esac' " TEN);
    cr_expect_eq(lines_of("sweep-*.csv"), 1 + 3);
    expect_contains(shell("cd $T; " TEN).err, "going on from the rows");
    shell_ok("cd $T; ! ls sweep-*.csv");
}

Test(sweep, rows_left_by_another_sweep_or_shard_are_kept)
{
    build_plugin("");
    for (int i = 0; i < 2; i++)
        shell_ok("cd $T; " KILLED_AT(5) TEN "-o out; cp out.partial left; " GRID
                                            "-o out && cmp left out.partial.old%s",
                 i ? ".2" : "");
    shell_ok("cd $T; " KILLED_AT(5) TEN "--shard 1/2 -o out; " TEN "--shard 2/2 -o out");
    cr_expect_eq(lines_of("out.partial"), 1 + 3 + 5);
}

Test(sweep, a_second_writer_is_refused)
{
    build_plugin("");
    static const char *const files[] = {"--resume rows", "-o out"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        shell_ok("cd $T; " AT_RUN(3, "EACH= " TEN "--shard 2/2 %s 2>second; echo $? >>second") TEN
                 "--shard 1/2 %s",
                 files[i], files[i]);
        expect_contains(shell_ok("cat $T/second"),
                        "another sweep is writing this file; give each shard its own\n1\n");
    }
    cr_expect_eq(lines_of("rows"), 1 + 5);
}

/* A limit on the size of files stands for the disk. */
Test(sweep, a_full_disk_stops_a_sweep_and_loses_no_row)
{
    struct output output = shell("ulimit -f 2; " GRID "--resume $T/rows");
    cr_expect_eq(output.status, 1);
    expect_contains(output.err, "rows: cannot write");
    const char *kept = shell_ok("cat $T/rows");
    cr_expect_eq(strlen(kept), 2048);
    cr_expect_eq(shell("ulimit -f 1; " GRID "--resume $T/rows").status, 1);
    cr_expect_str_eq(shell_ok("cat $T/rows"), kept);
    shell_ok(GRID "--resume $T/rows && " GRID "--format csv | cmp - $T/rows");
}

Test(sweep, rows_are_tied_to_what_the_inputs_hold_and_not_to_their_paths)
{
    build_plugin("one");
    shell_ok("cp datasets/tiny/* tests/samples/calibration-v1.json $T; cd $T; gzip -k profile.prof;"
             "echo 'int leaf(int x) { return x * N; } int main(int c) { return leaf(c); }' >a.c;"
             "cc -w -g -DN=1 a.c -o one; cc -w -g -DN=1234567 a.c -o two;"
             "sed 's/\"size\": *\\([0-9]*\\)/\"size\": 1\\1/;' facts.json >other.json; sed s/main/main2/ "
             "profile.prof >other.prof");
    const char *sweep = "cd $T; inlinesim sweep --policy ./mine.so --vary hot-count=1,2 --resume rows";
    const char *usual = "profile.prof --program facts.json --profiled-binary one";
    shell_ok("%s %s; cp rows first; cp one same; %s - --program ./facts.json --profiled-binary same "
             "<profile.prof.gz",
             sweep, usual, sweep);
    static const char *const others[] = {
        "other.prof --program facts.json --profiled-binary one",
        "profile.prof --program other.json --profiled-binary one",
        "profile.prof --program facts.json --profiled-binary two",
        "profile.prof --program facts.json --profiled-binary one --set limit-min=5",
        "profile.prof --program facts.json --profiled-binary one --calibration calibration-v1.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        expect_contains(shell("%s %s", sweep, others[i]).err, "its rows are of another sweep");
    build_plugin("two");
    expect_contains(shell("%s %s", sweep, usual).err, "its rows are of another sweep");
    shell_ok("cmp $T/rows $T/first");
}

Test(sweep, every_version_reads_the_same_as_a_spreadsheet_saves_it)
{
    static const char *const edits[] = {
        "cat",
        "sed '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/'",
        "sed 's/[^,]*/\"&\" /g'",
        "tr , ';'",
        "tr , '\\t'",
        "tr '\\n' '\\r'",
        "tr a-z A-Z",
        "head -c -1",
        "sed -E 's/,/;/g; s/([;-][0-9]+)\\./\\1,/g'",
        "sed -E 's/$/,,/; 2s/^/,,,\\n\\n/'",
        "sed -E 's/,1000,/,1.00E+03,/; s/,72,/,72.00,/'",
        "sed -E 's/^(([^,]*,){3})([^,]*),(.*),([^,]*)$/\\5,\\1\\4,\\3/'",
    };
    for (int version = 1; version <= 3; version++)
        for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
            shell_ok("sample=tests/samples/sweep-v%d.csv; <$sample %s | inlinesim merge - | cmp - $sample",
                     version, edits[i]);
}

Test(sweep, what_a_spreadsheet_spoilt_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"sed -E 's/(,0\\.[0-9]{4})[0-9]+/\\1/'",
         "-:2: this row does not match its `row_check`: a number was rounded"},
        {"sed 's/^/note,/'", "a cell or a column was changed"},
        {"sed 's/,[^,]*$//'", "\"row_check\" has been removed"},
        {"sed -E 's/,v3[^,]*/,4.5E+11/'", "the `sweep` cell was changed"},
        {"sed s/,v3/,v4/", "from a later inlinesim"},
        {"sed 's/,1000,/,\"1,000\",/'", "thousands separator"},
        {"sed -E '2s/,(0\\.[0-9]+)/,\\1%/'", "expected a number for bloat"},
        {"iconv -t utf-16", "UTF-16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("<tests/samples/sweep-v3.csv %s | inlinesim merge -", cases[i][0]);
        cr_expect_eq(output.status, 1, "%s", cases[i][0]);
        expect_contains(output.err, cases[i][1]);
    }
}

#define SAMPLED "inlinesim sweep " TINY " --vary hot-count=auto,100 --vary cold-threshold=-5,45 --format csv"

Test(sweep, rows_of_earlier_releases_are_kept_aside_and_run_again)
{
    for (int version = 1; version <= 2; version++) {
        /* The file also lacks a figure, as it will once one has been added. */
        struct output output = shell(
            "cut -d, -f1-5,7- tests/samples/sweep-v%d.csv | tee $T/kept >$T/old; " SAMPLED " --resume $T/old",
            version);
        cr_expect_eq(output.status, 0);
        cr_expect_str_eq(output.out, shell_ok(SAMPLED));
        expect_contains(output.err, "earlier release");
        cr_expect_str_eq(shell_ok("cmp $T/old.v%d $T/kept && cat $T/old", version), output.out);
        shell_ok("inlinesim merge $T/kept | cmp - $T/kept");
        expect_contains(shell(GRID "--resume $T/kept").err, "another sweep");
    }
}
