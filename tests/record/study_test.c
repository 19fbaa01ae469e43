#include "sim/study/pairs.h"
#include "sim/study/study.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

Test(study, stands_for_a_profile_and_a_program_in_every_command)
{
    static const char *const commands[] = {"run --format json",
                                           "show",
                                           "compare --policy llvm --policy none",
                                           "explain leaf",
                                           "bound",
                                           "features",
                                           "sweep --vary hot-count=10,100",
                                           "diff --policy hottest",
                                           "dot --no-title",
                                           "stability"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        int name = (int)strcspn(commands[i], " ");
        cr_expect_str_eq(shell_ok("inlinesim %.*s datasets/tiny%s", name, commands[i], commands[i] + name),
                         shell_ok("inlinesim %.*s " TINY "%s", name, commands[i], commands[i] + name), "%s",
                         commands[i]);
    }
    /* A report's commands name the inputs as they were given. */
    expect_contains(shell_ok("inlinesim report datasets/tiny"), "\"arguments\":\"datasets/tiny\"");
    expect_contains(shell_ok("inlinesim run datasets/tiny --format json >$T/old && inlinesim diff $T/old "
                             "datasets/tiny/study.json"),
                    "(program: facts)");
    shell_ok("for folder in $(dirname datasets/*/*facts.json*); do test -e $folder/study.json || exit; done");
}

Test(study, version_1_opens_and_its_calibration_holds_for_its_own_build_only)
{
    shell_ok("mkdir $T/s && cp datasets/tiny/{profile.prof,facts.json} $T/s && cp "
             "tests/samples/study-v1.json $T/s/study.json && "
             "echo '{\"format\": \"inlinesim-calibration\", \"version\": 1, \"default_text_bytes\": 12345}' "
             ">$T/s/calibration.json");
    const char *run = "inlinesim run $T/s --format json";
    cr_expect_str_eq(shell_ok("%s | jq .summary.text_bytes", run), "12345\n");
    cr_expect_str_neq(shell_ok("%s --llvm=-O2 | jq .summary.text_bytes", run), "12345\n");
    expect_contains(shell_ok("inlinesim run $T/s"), "build: -O3, ThinLTO");
    cr_expect_str_eq(
        shell_ok(
            "mkdir $T/tuned && cp tests/samples/origin-v1.json $T/tuned/origin.json && echo >$T/main.c && "
            "inlinesim check $T/tuned --max-stale 30 --format json | jq .stale_share"),
        "0.25\n");
}

/* Of its 5,000 bytes, only 1,000 are the program's own, so every change is a fifth as large. */
Test(study, a_calibration_of_version_2_holds_foreign_bytes_still)
{
#define BLOAT "inlinesim run datasets/tiny --policy none --set cleanup=0 --format json "
    shell_ok("jq -se 'map(.summary) | (.[0].bloat_vs_default / .[1].bloat_vs_default - 5 | fabs < 1e-6) and "
             ".[1].text_bytes > 4000' "
             "<(" BLOAT ") <(" BLOAT "--calibration tests/samples/calibration-v2.json)");
}

Test(study, a_bad_file_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {".version = 3", "needs a newer inlinesim"},
        {"del(.facts)", "\"facts\" is missing"},
        {".profile = \"gone\"", "gone: No such file"},
        {".options = [1]", "must be a string"},
        {".options = [\"-inline-threshold=x\"]", "study.json: "},
        {".build.flags += [\"-fplugin=x.so\"]", "has -fplugin=x.so, which inlinesim did not write"},
        {".build.probes = \"some\"", "\"probes\" must be"},
        {".facts = \"commands.json\"", "may not have a compilation database"},
        {".build.binaries = []", "must name the program"},
        {".build.sources[0].share = 2", "source 1: "}};
    shell_ok("cp datasets/tiny/{profile.prof,facts.json} $T && echo ' []' >$T/commands.json");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output result = shell(
            "jq 'del(.calibration) | %s' tests/samples/study-v1.json >$T/study.json && inlinesim run $T",
            cases[i][0]);
        cr_expect_eq(result.status, 1, "%s", cases[i][0]);
        expect_contains(result.err, cases[i][1]);
    }
}

static struct study *open_changed(const char *sample, const char *change)
{
    const char *folder = shell_ok("mkdir -p $T/p/study && touch $T/p/main.c && jq '%s' tests/samples/%s "
                                  ">$T/p/study/study.json && printf %%s $T/p/study",
                                  change, sample);
    struct error err;
    struct study *study = study_open(folder, &err);
    cr_assert(study, "%s", err.message);
    return study;
}

Test(study, version_1_has_its_probes_judged_by_its_variables)
{
    static const struct {
        const char *variables;
        enum study_probes probes;
    } cases[] = {{"[]", PROBES_UNTIL_STRIP},
                 {"[\"LDFLAGS=-Wl,-O1,-s\"]", PROBES_DISCARDED},
                 {"[\"LDFLAGS=-fuse-ld=gold\"]", PROBES_LEFT},
                 {"[\"LDFLAGS=-T own.ld\"]", PROBES_LEFT},
                 {"[\"CFLAGS=-fpseudo-probe-for-profiling\"]", PROBES_LEFT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *change = g_strconcat(
            ".build.flags = [\"-fpseudo-probe-for-profiling\"] | .build.environment = ", cases[i].variables,
            NULL);
        g_autoptr(Study) study = open_changed("study-v1.json", change);
        cr_expect_eq(study->build.probes, cases[i].probes, "%s", cases[i].variables);
    }
}

Test(study, version_2_names_its_sources_wherever_they_are_now)
{
    g_autoptr(Study) study = open_changed("study-v2.json", ".");
    cr_expect_eq(study->build.probes, PROBES_DISCARDED);
    cr_expect_str_eq(study->build.environment[1],
                     shell_ok("printf %%s \"CFLAGS=-O3 -I$(realpath $T/p)/include\""));
}

Test(study, only_whole_paths_of_the_sources_are_marked)
{
    char *variables[] = {g_strdup("CFLAGS=-I/a/b/c -isystem/a/b -I/a/bc -I/x/a/b"), NULL};
    struct study study = {.build = {g_strdup("cd '/a/b' && make -C ../a/b"), .environment = variables,
                                    .compiler = g_strdup("/a/b/clang")}};
    study_mark_sources(&study, "/a/b");
    cr_expect_str_eq(keep(study.build.command), "cd '<SOURCES>' && make -C ../a/b");
    cr_expect_str_eq(keep(study.build.compiler), "<SOURCES>/clang");
    cr_expect_str_eq(keep(variables[0]), "CFLAGS=-I<SOURCES>/c -isystem<SOURCES> -I/a/bc -I/x/a/b");
}

Test(study, paths_between_folders)
{
    static const char *const cases[][3] = {{"/a/b", "/a/b", "."},
                                           {"/a/b", "/a", ".."},
                                           {"/a/b", "/a/bc/d", "../bc/d"},
                                           {"/", "/a", "a"},
                                           {"/a", "/", ".."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(keep(path_between(cases[i][0], cases[i][1])), cases[i][2]);
}

/* Of 12 signs, one or none differs with a chance of 13 / 4096, which is under 0.625%; two, with 79 / 4096. */
Test(pairs, the_interval_is_the_sign_tests)
{
    const double ratios[] = {-9, 50, -1, -2, -3, -4, -5, -6, -7, -8, -10, -11};
    struct time_change change = pairs_compare(ratios, G_N_ELEMENTS(ratios));
    cr_expect(change.low == -10 && change.median == -5.5 && change.high == -1);
    cr_expect_eq(time_change_credited(change), -5.5);
    cr_expect(time_change_is_close(change, -2) && !time_change_is_close(change, 0));
}

Test(pairs, the_time_limit_holds_after_each_pair_from_the_eighth)
{
    double close[PAIRS_MOST];
    for (size_t i = 0; i < PAIRS_MOST; i++)
        close[i] = i % 2 ? 0.1 : -0.1;
    for (unsigned count = 0; count <= PAIRS_MOST; count++) {
        cr_expect_eq(pairs_suffice(close, count, 0, true), count >= 8, "%u", count);
        cr_expect_eq(pairs_suffice(close, count, 0, false), count == PAIRS_MOST, "%u", count);
    }
}

static bool finds_a_gain(GRand *random, double true_change)
{
    double ratios[PAIRS_MOST];
    for (size_t i = 0; i < PAIRS_MOST; i++)
        ratios[i] = true_change + g_rand_double_range(random, -0.1, 0.1);
    unsigned count = 0;
    while (!pairs_suffice(ratios, count, 0, false))
        count++;
    return time_change_credited(pairs_compare(ratios, count)) < 0;
}

Test(pairs, noise_is_seldom_a_gain_and_a_real_gain_is_found)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int false_gains = 0, true_gains = 0;
    for (int i = 0; i < 1000; i++) {
        false_gains += finds_a_gain(random, 0);
        true_gains += finds_a_gain(random, -0.04);
    }
    cr_expect_leq(false_gains, 25);
    cr_expect_geq(true_gains, 980);
}
